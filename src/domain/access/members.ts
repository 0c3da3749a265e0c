import type * as Redacted from "effect/Redacted"
import type { Permissions } from "../settings/options.ts"

/** Where people sign in. */
export interface Provider {
  readonly issuer: string
  /** Undefined for the public URL of `/mcp`. */
  readonly audience: string | undefined
}

/** Someone who may use a shared server, with their key in hand. */
export interface Member {
  /** Undefined for the one caller of a server without an access file, who shares the journal of stdio. */
  readonly name: string | undefined
  readonly subject: string | undefined
  readonly tokenSha256: string | undefined
  readonly apiKey: Redacted.Redacted<string>
  readonly permissions: Permissions
}

export interface Access {
  readonly provider: Provider | undefined
  readonly members: ReadonlyArray<Member>
}

/** The server's own guards bind everyone. They can take rights away, and give none. */
export const underGuards = (own: Permissions, { confirm, maxWrites }: Permissions): Permissions => ({
  ...own,
  confirm: own.confirm || confirm,
  maxWrites: maxWrites === undefined ? own.maxWrites : Math.min(maxWrites, own.maxWrites ?? maxWrites)
})
