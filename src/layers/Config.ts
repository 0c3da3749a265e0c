import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Redacted from "effect/Redacted"
import envPaths from "env-paths"
import { asRow, asText } from "../domain/json.ts"
import { unknownName } from "../domain/names.ts"
import { baseUrlConfig } from "../domain/settings/connection.ts"
import { type Options, OptionsConfig, SETTINGS } from "../domain/settings/options.ts"
import { readFrom, type SettingsSource, sourceOf } from "../domain/settings/source.ts"
import { InvalidConfiguration } from "../errors/ToolError.ts"
import { Credential } from "./Credential.ts"

export interface Folders {
  readonly cache: string
  readonly state: string
}

/** What a server may use of the machine. These have no flags. */
export interface Surroundings {
  /** Where the catalog cache and the journal live. Without folders, nothing is kept on disk. */
  readonly folders: Folders | undefined
  /** Honour `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
  readonly useProxy: boolean
}

export interface Settings extends Options, Surroundings {
  readonly baseUrl: string
}

type Given = Pick<Settings, "baseUrl"> & Partial<Settings>

const platformFolders = (): Folders => {
  const { cache, log } = envPaths("xos-mcp", { suffix: "" })
  return { cache, state: log }
}

/** A misspelt guard would guard nothing, so an unknown name is refused. */
export const checkSettingNames = (
  given: object,
  known: ReadonlyArray<string>
): Effect.Effect<void, InvalidConfiguration> => {
  const stray = Object.keys(given).find((name) => !known.includes(name))
  return stray === undefined ? Effect.void : new InvalidConfiguration({ detail: unknownName("setting", stray, known) })
}

/** An empty path would put the journal in whichever folder the program was started from. */
const checkSurroundings = ({ folders, useProxy = true }: Given): Effect.Effect<void, InvalidConfiguration> => {
  if (typeof useProxy !== "boolean") return new InvalidConfiguration({ detail: "useProxy must be true or false." })
  return folders === undefined || (asText(asRow(folders).cache) && asText(asRow(folders).state))
    ? Effect.void
    : new InvalidConfiguration({ detail: "folders must be two paths, as { cache, state }, or undefined for none." })
}

/** The server's settings. The key is not among them: see `Credential`. */
export class XosConfig extends Context.Tag("xos-mcp/XosConfig")<XosConfig, Settings>() {
  static readonly layerFrom = (
    source: SettingsSource,
    surroundings: Partial<Surroundings> = {}
  ): Layer.Layer<XosConfig, InvalidConfiguration> =>
    Layer.effect(
      this,
      Effect.gen(function* () {
        const options = yield* readFrom(source, OptionsConfig)
        const baseUrl = yield* readFrom(source, baseUrlConfig(options.allowHttp))
        const folders = "folders" in surroundings ? surroundings.folders : platformFolders()
        return { ...options, baseUrl, folders, useProxy: surroundings.useProxy ?? true }
      })
    )

  /** For a server with several callers, each of whom brings a key. */
  static readonly layerWithoutKey = (given: Given): Layer.Layer<XosConfig, InvalidConfiguration> =>
    Layer.unwrapEffect(
      checkSettingNames(given, [...Object.keys(SETTINGS), "baseUrl", "folders", "useProxy"]).pipe(
        Effect.zipRight(checkSurroundings(given)),
        Effect.as(this.layerFrom(sourceOf(given), given))
      )
    )

  /** For a server with one caller: the settings, and that caller's key. */
  static readonly layer = ({
    apiKey,
    ...given
  }: Given & { readonly apiKey: Redacted.Redacted<string> }): Layer.Layer<
    XosConfig | Credential,
    InvalidConfiguration
  > => Layer.merge(this.layerWithoutKey(given), Credential.layerFrom(sourceOf({ apiKey })))
}
