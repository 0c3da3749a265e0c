import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import { asRow } from "../../../domain/json.ts"
import { lazily } from "../../../domain/lazy.ts"
import { asError, PRIVATE_FILE, randomName } from "../../files.ts"
import type { Lock } from "./Folder.ts"

const lockfiles = lazily(() => import("proper-lockfile"))

/** A lock whose holder has not touched it for this long belonged to a process that died. */
const STALE_MILLIS = 3000
const TOUCH_MILLIS = 1000

/** A lock from before the clock was set back would look fresh until the clock caught up. Dated now, it ages as usual. */
const redateIfFromTheFuture = (fs: FileSystem, path: string): Effect.Effect<void> =>
  Effect.flatMap(fs.stat(path), ({ mtime }) =>
    Option.exists(mtime, (time) => time.getTime() > Date.now() + STALE_MILLIS)
      ? fs.utimes(path, new Date(), new Date())
      : Effect.void
  ).pipe(Effect.ignore)

/** A lock between processes. Undefined if another holds it. */
export const tryLockFile = Effect.fnUntraced(function* (
  fs: FileSystem,
  path: string
): Effect.fn.Return<Lock | undefined, Error, Scope.Scope> {
  const { default: lockfile } = yield* lockfiles
  const options = { realpath: false, stale: STALE_MILLIS, update: TOUCH_MILLIS, onCompromised: () => {} }
  const release = yield* Effect.tryPromise({ try: () => lockfile.lock(path, options), catch: asError }).pipe(
    Effect.catchIf(
      (error) => asRow(error).code === "ELOCKED",
      () => Effect.as(redateIfFromTheFuture(fs, `${path}.lock`), undefined)
    )
  )
  if (!release) return undefined

  // The library notices a takeover up to a second late. Each holder's own token shows it at once.
  const [holder, token] = [`${path}.holder`, randomName()]
  const unlock = Effect.ignore(Effect.tryPromise(() => release()))
  const isOurs = Effect.map(fs.readFileString(holder), (text) => text === token)
  yield* Effect.tapError(fs.writeFileString(holder, token, { mode: PRIVATE_FILE }), () => unlock)
  yield* Effect.addFinalizer(() =>
    Effect.matchEffect(isOurs, {
      onSuccess: (ours) => (ours ? Effect.zipRight(Effect.ignore(fs.remove(holder)), unlock) : Effect.void),
      // The library keeps a lock fresh until it is released, so this one would shut everyone out while the process lives.
      onFailure: () => unlock
    })
  )
  return { isHeld: Effect.orElseSucceed(isOurs, () => false) }
}, Effect.uninterruptible)
