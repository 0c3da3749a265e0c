import { brotliCompressSync, constants, gzipSync } from "node:zlib"
import { type Answer, withHeaders } from "../api/answer.ts"

type Encoding = "br" | "gzip"

/** Fast settings: the default brotli quality would take seconds over the full-size contract. */
const ENCODERS: Readonly<Record<Encoding, (body: string | Uint8Array) => Buffer>> = {
  br: (body) => brotliCompressSync(body, { params: { [constants.BROTLI_PARAM_QUALITY]: 3 } }),
  gzip: (body) => gzipSync(body, { level: 3 })
}

/** Only the document is sent as bytes, and it is the one body worth encoding just once. */
const encodedBytes = { br: new WeakMap<Uint8Array, Buffer>(), gzip: new WeakMap<Uint8Array, Buffer>() }

const encode = (body: string | Uint8Array, encoding: Encoding): Buffer => {
  if (typeof body === "string") return ENCODERS[encoding](body)
  const encoded = encodedBytes[encoding].get(body) ?? ENCODERS[encoding](body)
  encodedBytes[encoding].set(body, encoded)
  return encoded
}

export const compressed = (answer: Answer, acceptEncoding = ""): Answer => {
  const accepted = acceptEncoding
    .split(",")
    .filter((entry) => !/;\s*q=0(\.0*)?\s*$/.test(entry))
    .map((entry) => entry.split(";")[0]?.trim())
  const encoding = (["br", "gzip"] as const).find((name) => accepted.includes(name))
  if (encoding === undefined || answer.body.length === 0) return answer
  const headers = { "Content-Encoding": encoding, Vary: "Accept-Encoding" }
  return withHeaders({ ...answer, body: encode(answer.body, encoding) }, headers)
}
