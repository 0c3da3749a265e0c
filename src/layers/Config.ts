import * as Context from "effect/Context"
import * as Layer from "effect/Layer"
import envPaths from "env-paths"
import { type Connection, DEFAULT_OPTIONS, type Options } from "../domain/settings.ts"

export interface Folders {
  readonly cache: string
  readonly state: string
}

export interface Settings extends Connection, Options {
  /** Where the catalog cache and the journal live. Without folders, nothing is kept on disk. */
  readonly folders: Folders | undefined
  /** Honour `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`. */
  readonly useProxy: boolean
}

const platformFolders = (): Folders => {
  const { cache, log } = envPaths("xos-mcp", { suffix: "" })
  return { cache, state: log }
}

export class XosConfig extends Context.Tag("xos-mcp/XosConfig")<XosConfig, Settings>() {
  static readonly layer = (settings: Connection & Partial<Settings>): Layer.Layer<XosConfig> =>
    Layer.sync(this, () => ({ ...DEFAULT_OPTIONS, folders: platformFolders(), useProxy: true, ...settings }))
}
