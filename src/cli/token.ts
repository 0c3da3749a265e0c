import { randomBytes } from "node:crypto"
import * as Effect from "effect/Effect"
import { sha256 } from "../layers/files.ts"
import { columns, type Report } from "./print.ts"

export interface FixedToken {
  readonly token: string
  readonly token_sha256: string
}

/** 256 random bits, so a plain hash is safe to keep. The prefix lets a scanner for secrets know it. */
export const newToken: Effect.Effect<FixedToken> = Effect.sync(() => {
  const token = `xos_mcp_${randomBytes(32).toString("hex")}`
  return { token, token_sha256: sha256(token) }
})

export const token: Effect.Effect<Report> = Effect.map(newToken, (made) => ({
  json: made,
  lines: [
    ...columns(Object.entries(made)),
    "",
    "Give the token to its holder, and put token_sha256 in their entry in the access file. Nothing keeps the token."
  ]
}))
