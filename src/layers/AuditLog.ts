import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { printable } from "../domain/text.ts"
import { XosConfig } from "./Config.ts"

/** Who did what, and how it ended. No argument, row, key or token belongs in one. */
export type AuditEvent =
  | {
      readonly event: "call"
      readonly person: string
      readonly tool: string
      readonly outcome: string
      readonly ms: number
      readonly change_id?: string | undefined
    }
  | {
      readonly event: "refused"
      readonly person: string | undefined
      readonly status: number
      readonly reason: string
      readonly detail: string
    }
  | { readonly event: "download"; readonly person: string }
  | { readonly event: "reloaded"; readonly people: number; readonly signed_out: ReadonlyArray<string> }
  | { readonly event: "reload_failed"; readonly detail: string }

/** The record that a shared server keeps for its admin. */
export class AuditLog extends Context.Tag("xos-mcp/AuditLog")<
  AuditLog,
  { readonly record: (event: AuditEvent) => Effect.Effect<void> }
>() {
  /** One line of JSON an event, on stderr, at every log level but `none`. */
  static readonly layer: Layer.Layer<AuditLog, never, XosConfig> = Layer.effect(
    this,
    Effect.map(XosConfig, ({ logLevel }) => ({
      record: Effect.fn("AuditLog.record")(function* (event) {
        if (logLevel === "none") return
        const line = printable(JSON.stringify({ at: new Date(yield* Clock.currentTimeMillis), ...event }))
        yield* Effect.sync(() => process.stderr.write(`${line}\n`))
      })
    }))
  )
}
