import { join } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { asRow } from "../../../domain/json.ts"
import { JournalUnavailable } from "../../../errors/ToolError.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER, replaceFile } from "../../files.ts"
import { type Folder, KEPT_MILLIS, type Store } from "./Folder.ts"
import { tryLockFile } from "./lock.ts"

const isMissing = (error: Error): boolean => asRow(error).reason === "NotFound" || asRow(error).code === "ENOENT"

const diskFolder = (fs: FileSystem, root: string, own: string): Folder => {
  const path = join(root, own)
  const unavailable = (cause: Error): JournalUnavailable => new JournalUnavailable({ folder: path, cause })
  const unlessMissing = <A>(reading: Effect.Effect<A, Error>, nothing: A): Effect.Effect<A, JournalUnavailable> =>
    Effect.catchAll(reading, (error) => (isMissing(error) ? Effect.succeed(nothing) : unavailable(error)))
  const makeFolder = fs.makeDirectory(path, { recursive: true, mode: PRIVATE_FOLDER })
  const inFolder = <A, R>(writing: Effect.Effect<A, Error, R>): Effect.Effect<A, JournalUnavailable, R> =>
    writing.pipe(
      Effect.catchIf(isMissing, () => Effect.zipRight(makeFolder, writing)),
      Effect.mapError(unavailable)
    )

  return {
    path,
    names: unlessMissing(fs.readDirectory(path), []),
    lines: (name) =>
      fs.stream(join(path, name), { chunkSize: 2 ** 18 }).pipe(
        Stream.decodeText(),
        Stream.splitLines,
        Stream.catchAll((error) => (isMissing(error) ? Stream.empty : Stream.fail(unavailable(error))))
      ),
    append: (name, text, options) =>
      fs.open(join(path, name), { flag: "a", mode: PRIVATE_FILE }).pipe(
        Effect.tap((file) => file.writeAll(Buffer.from(text))),
        Effect.flatMap((file) => (options?.flush ? file.sync : Effect.void)),
        Effect.scoped,
        inFolder
      ),
    // Line by line into bytes, which live outside the heap: a plan can be a hundred megabytes.
    put: (name, lines) =>
      Effect.suspend(() =>
        replaceFile(fs, join(path, name), Buffer.concat(Array.from(lines, (line) => Buffer.from(`${line}\n`))))
      ).pipe(Effect.mapError(unavailable)),
    remove: (name) => unlessMissing(fs.remove(join(path, name)), undefined),
    take: (from, name) =>
      unlessMissing(Effect.zipRight(makeFolder, fs.rename(join(root, from, name), join(path, name))), undefined),
    tryLock: (name) => inFolder(tryLockFile(fs, join(path, name)))
  }
}

export const diskStore = (fs: FileSystem, root: string): Store => ({
  folder: (name) => diskFolder(fs, root, name),
  folderNames: diskFolder(fs, root, "").names,
  prune: Effect.gen(function* () {
    const oldest = (yield* Clock.currentTimeMillis) - KEPT_MILLIS
    for (const name of yield* fs.readDirectory(root, { recursive: true })) {
      const path = join(root, name)
      const removeIfOld = Effect.flatMap(fs.stat(path), ({ mtime, type }) =>
        type === "File" && Option.exists(mtime, (time) => time.getTime() < oldest) ? fs.remove(path) : Effect.void
      )
      yield* Effect.ignore(removeIfOld)
    }
  }).pipe(Effect.ignore)
})
