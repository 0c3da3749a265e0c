import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import { ApiKeyConfig } from "../domain/settings/connection.ts"
import { readFrom, type SettingsSource } from "../domain/settings/source.ts"
import type { InvalidConfiguration } from "../errors/ToolError.ts"

/** One caller's key. It has no default: a service that needs a key cannot be built for the whole server. */
export class Credential extends Context.Tag("xos-mcp/Credential")<
  Credential,
  {
    readonly apiKey: Redacted.Redacted<string>
    /** Tells apart callers who share a key, so that each has a journal of their own. */
    readonly name: string | undefined
  }
>() {
  static readonly layerFrom = (source: SettingsSource, name?: string): Layer.Layer<Credential, InvalidConfiguration> =>
    Layer.effect(
      this,
      Effect.map(readFrom(source, ApiKeyConfig), (apiKey) => ({ apiKey, name }))
    )

  /** For work that sends nothing under a key. */
  static readonly absent: Layer.Layer<Credential> = Layer.succeed(this, { apiKey: Redacted.make(""), name: undefined })
}
