import type * as Config from "effect/Config"
import type * as ConfigError from "effect/ConfigError"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import { InvalidConfiguration } from "../../errors/ToolError.ts"

/** Where settings come from. The command's flags and a library's object both become one, and so meet the same checks. */
export interface SettingsSource {
  readonly provider: ConfigProvider.ConfigProvider
  /** A setting as its user spelt it: `--write`, `XOS_MCP_WRITE` or `write`. */
  readonly spelling: (name: string) => string
}

export const sourceOf = (values: object, spelling: SettingsSource["spelling"] = (name) => name): SettingsSource => ({
  provider: ConfigProvider.fromMap(
    new Map(
      Object.entries(values)
        .map(([name, value]) => [name, Redacted.isRedacted(value) ? Redacted.value(value) : value])
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => [name, String(value)])
    )
  ),
  spelling
})

const firstFault = (error: ConfigError.ConfigError, spelling: SettingsSource["spelling"]): string =>
  error._op === "And" || error._op === "Or"
    ? firstFault(error.left, spelling)
    : `${spelling(error.path.at(-1) ?? "")} ${error._op === "MissingData" ? "is not set." : error.message}`

export const readFrom = <A>(
  { provider, spelling }: SettingsSource,
  config: Config.Config<A>
): Effect.Effect<A, InvalidConfiguration> =>
  Effect.mapError(
    provider.load(config),
    (cause) => new InvalidConfiguration({ detail: firstFault(cause, spelling), cause })
  )
