import { join, resolve } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { quote } from "../domain/text.ts"
import { InvalidConfiguration, InvalidParams } from "../errors/ToolError.ts"
import { XosConfig } from "./Config.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER } from "./files.ts"

export type Destination = { readonly path: string } | { readonly url: string }

const notWritten = (cause: Error): InvalidConfiguration =>
  new InvalidConfiguration({
    detail: `The export was not written: ${cause.message}. The operator can choose another folder with --export-dir.`,
    cause
  })

/** Where the files of `xos_export` go. */
export class Exports extends Context.Tag("xos-mcp/Exports")<
  Exports,
  {
    /** `name` has been checked to be a plain file name. */
    readonly save: (
      name: string,
      content: Uint8Array
    ) => Effect.Effect<Destination, InvalidParams | InvalidConfiguration>
  }
>() {
  /** Private files in the export folder. A server that keeps nothing on disk makes a temporary folder for them. */
  static readonly layer: Layer.Layer<Exports, never, XosConfig | FileSystem> = Layer.effect(
    this,
    Effect.gen(function* () {
      const [{ exportDir, folders }, fs] = [yield* XosConfig, yield* FileSystem]
      const chosen = exportDir ?? (folders && join(folders.state, "exports"))

      const save = Effect.fn("Exports.save")(
        function* (name: string, content: Uint8Array) {
          const folder =
            chosen === undefined ? yield* fs.makeTempDirectory({ prefix: "xos-mcp-export-" }) : resolve(chosen)
          const path = join(folder, name)
          yield* fs.makeDirectory(folder, { recursive: true, mode: PRIVATE_FOLDER })
          // "wx" fails on anything that is already there, a link included.
          const file = yield* fs.open(path, { flag: "wx", mode: PRIVATE_FILE }).pipe(
            Effect.catchIf(
              (error) => error._tag === "SystemError" && error.reason === "AlreadyExists",
              () =>
                new InvalidParams({
                  message: `${quote(name)} already exists in ${folder}, and is never written over. Give another name.`
                })
            )
          )
          yield* Effect.tapError(file.writeAll(content), () => Effect.ignore(fs.remove(path)))
          return { path }
        },
        Effect.scoped,
        Effect.uninterruptible,
        Effect.mapError((error) => (error._tag === "InvalidParams" ? error : notWritten(error)))
      )

      return Exports.of({ save })
    })
  )
}
