import { join } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { JournalUnavailable } from "../../errors/ToolError.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER, replaceFile } from "../files.ts"

/** Named texts that only grow, on disk or in memory. */
export interface Store {
  /** With `flush`, the text is on the disk itself before this ends. */
  readonly append: (name: string, text: string, flush: boolean) => Effect.Effect<void, JournalUnavailable>
  readonly put: (name: string, text: string) => Effect.Effect<void, JournalUnavailable>
  /** Empty if there is no such text. */
  readonly read: (name: string) => Effect.Effect<string, JournalUnavailable>
  readonly names: Effect.Effect<ReadonlyArray<string>, JournalUnavailable>
  /** Undefined if someone else holds it. Otherwise held until the scope closes; the function says whether it still is. */
  readonly tryLock: (name: string) => Effect.Effect<(() => boolean) | undefined, JournalUnavailable, Scope.Scope>
}

export const memoryStore = (): Store => {
  const texts = new Map<string, string>()
  const locked = new Set<string>()
  return {
    append: (name, text) => Effect.sync(() => void texts.set(name, (texts.get(name) ?? "") + text)),
    put: (name, text) => Effect.sync(() => void texts.set(name, text)),
    read: (name) => Effect.sync(() => texts.get(name) ?? ""),
    names: Effect.sync(() => [...texts.keys()]),
    tryLock: (name) =>
      Effect.acquireRelease(
        Effect.sync(() => (locked.has(name) ? undefined : locked.add(name) && (() => true))),
        (held) => Effect.sync(() => held && locked.delete(name))
      )
  }
}

const KEPT_MILLIS = 30 * 86_400_000
/** A lock whose holder has not touched it for this long belonged to a process that died. */
const STALE_LOCK_MILLIS = 3000

const utf8 = new TextEncoder()

const unlessMissing = <A>(effect: Effect.Effect<A, PlatformError>, nothing: A): Effect.Effect<A, PlatformError> =>
  Effect.catchIf(
    effect,
    (error) => error._tag === "SystemError" && error.reason === "NotFound",
    () => Effect.succeed(nothing)
  )

export const diskStore = (fs: FileSystem, folder: string): Store => {
  const unavailable = ({ message }: { readonly message: string }): JournalUnavailable =>
    new JournalUnavailable({
      detail: `The journal in ${folder} cannot be used, so nothing was sent (${message}). Free space or mend its permissions, or run with --no-journal.`
    })
  const appendOnce = (name: string, text: string, flush: boolean): Effect.Effect<void, PlatformError> =>
    Effect.scoped(
      Effect.flatMap(fs.open(join(folder, name), { flag: "a", mode: PRIVATE_FILE }), (file) =>
        Effect.zipRight(file.writeAll(utf8.encode(text)), flush ? file.sync : Effect.void)
      )
    )
  return {
    append: (name, text, flush) =>
      appendOnce(name, text, flush).pipe(
        Effect.orElse(() =>
          Effect.zipRight(
            fs.makeDirectory(folder, { recursive: true, mode: PRIVATE_FOLDER }),
            appendOnce(name, text, flush)
          )
        ),
        Effect.mapError(unavailable)
      ),
    put: (name, text) => Effect.mapError(replaceFile(fs, join(folder, name), text), unavailable),
    read: (name) => Effect.mapError(unlessMissing(fs.readFileString(join(folder, name)), ""), unavailable),
    names: Effect.mapError(unlessMissing(fs.readDirectory(folder), []), unavailable),
    tryLock: Effect.fnUntraced(function* (name) {
      const { default: lockfile } = yield* Effect.promise(() => import("proper-lockfile"))
      let held = true
      const onCompromised = (): void => {
        held = false
      }
      const acquire = Effect.tryPromise({
        try: () =>
          lockfile.lock(join(folder, name), { realpath: false, stale: STALE_LOCK_MILLIS, update: 1000, onCompromised }),
        catch: (error) => error as NodeJS.ErrnoException
      })
      return yield* Effect.acquireRelease(acquire, (release) => Effect.ignore(Effect.tryPromise(() => release()))).pipe(
        Effect.as(() => held),
        Effect.catchAll((error) => (error.code === "ELOCKED" ? Effect.succeed(undefined) : unavailable(error)))
      )
    })
  }
}

/** Removes old files under every key's folder: keys are rotated, and nothing opens an old key's folder again. */
export const prune = (fs: FileSystem, root: string): Effect.Effect<void> =>
  Effect.gen(function* () {
    const oldest = (yield* Clock.currentTimeMillis) - KEPT_MILLIS
    for (const name of yield* fs.readDirectory(root, { recursive: true })) {
      const path = join(root, name)
      const removeIfOld = Effect.flatMap(fs.stat(path), ({ mtime, type }) =>
        type === "File" && Option.exists(mtime, (time) => time.getTime() < oldest) ? fs.remove(path) : Effect.void
      )
      yield* Effect.ignore(removeIfOld)
    }
  }).pipe(Effect.ignore)
