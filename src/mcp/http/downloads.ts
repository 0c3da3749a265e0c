// Under `serve` an export is a link. The link is its own secret, so that a browser can open it.
import { randomBytes } from "node:crypto"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as HashMap from "effect/HashMap"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import * as Schedule from "effect/Schedule"
import * as Scope from "effect/Scope"
import { LIMITS } from "../../domain/access/limits.ts"
import { Refused } from "../../errors/Refused.ts"
import { InvalidConfiguration, InvalidParams } from "../../errors/ToolError.ts"
import { AuditLog } from "../../layers/AuditLog.ts"
import { XosConfig } from "../../layers/Config.ts"
import { note, steadyMillis } from "../../layers/CurrentCall.ts"
import type { Exports } from "../../layers/Exports.ts"
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../layers/files.ts"
import type { Person } from "../../layers/People.ts"

export const DOWNLOADS_PATH = "/exports/"

const LIFE_MILLIS = LIMITS.downloadMinutes * 60_000
const PREFIX = "xos-mcp-download-"

interface Download {
  readonly owner: Person
  readonly name: string
  readonly file: string
  readonly size: number
  readonly endsAt: number
  /** Closing it removes the link and the file. It closes with its owner's. */
  readonly scope: Scope.CloseableScope
}

export interface Downloads {
  readonly exportsOf: (person: Person) => Effect.Effect<Exports["Type"]>
  readonly respond: (path: string) => Effect.Effect<HttpServerResponse.HttpServerResponse, Refused, AuditLog>
  readonly removeEnded: Effect.Effect<void>
}

/** Safe in a path, in a header (RFC 8187) and in a Markdown link. */
const encoded = (name: string): string =>
  encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)

/** A server that was killed left its files behind. */
const removeLeftovers = Effect.fnUntraced(function* (fs: FileSystem, folder: string) {
  const oldest = (yield* Clock.currentTimeMillis) - 2 * LIFE_MILLIS
  for (const name of (yield* fs.readDirectory(folder)).filter((name) => name.startsWith(PREFIX))) {
    const path = join(folder, name)
    const removeIfOld = Effect.flatMap(fs.stat(path), ({ mtime }) =>
      Option.exists(mtime, (time) => time.getTime() < oldest) ? fs.remove(path, { recursive: true }) : Effect.void
    )
    // One that has just gone, or is another user's, must not keep the rest.
    yield* Effect.ignore(removeIfOld)
  }
}, Effect.ignore)

export const makeDownloads = Effect.fnUntraced(function* (
  origin: string
): Effect.fn.Return<Downloads, never, XosConfig | FileSystem | Scope.Scope> {
  const [{ exportDir, folders }, fs] = [yield* XosConfig, yield* FileSystem]
  const folder = exportDir ?? (folders ? join(folders.state, "exports") : tmpdir())
  const bySecret = yield* Ref.make(HashMap.empty<string, Download>())
  const live = Effect.map(Ref.get(bySecret), HashMap.toValues)
  yield* Effect.forkScoped(Effect.repeat(removeLeftovers(fs, folder), Schedule.spaced(LIFE_MILLIS)))

  const removeEnded = Effect.gen(function* () {
    const now = yield* steadyMillis
    for (const { endsAt, scope } of yield* live) if (endsAt <= now) yield* Scope.close(scope, Exit.void)
  })

  const keep = Effect.fnUntraced(function* (
    owner: Person,
    name: string,
    content: Uint8Array,
    scope: Scope.CloseableScope
  ) {
    yield* fs.makeDirectory(folder, { recursive: true, mode: PRIVATE_FOLDER })
    const own = yield* Effect.acquireRelease(fs.makeTempDirectory({ directory: folder, prefix: PREFIX }), (made) =>
      Effect.ignore(fs.remove(made, { recursive: true }))
    )
    const [file, secret] = [join(own, "export"), randomBytes(32).toString("base64url")]
    yield* fs.writeFile(file, content, { mode: PRIVATE_FILE })
    const download = { owner, name, file, size: content.length, endsAt: (yield* steadyMillis) + LIFE_MILLIS, scope }
    yield* Effect.acquireRelease(Ref.update(bySecret, HashMap.set(secret, download)), () =>
      Ref.update(bySecret, HashMap.remove(secret))
    )
    return { url: `${origin}${DOWNLOADS_PATH}${secret}/${encoded(name)}` }
  })

  const save = Effect.fn("Exports.save")(function* (owner: Person, name: string, content: Uint8Array) {
    yield* removeEnded
    if ((yield* live).filter((download) => download.owner === owner).length >= LIMITS.downloads)
      return yield* new InvalidParams({
        message: `One person may have ${LIMITS.downloads} exports at a time. Each ends ${LIMITS.downloadMinutes} minutes after it was made; try again then.`
      })
    yield* note(`The link works for ${LIMITS.downloadMinutes} minutes, for anyone who has it.`)
    const scope = yield* Scope.fork(owner.scope, ExecutionStrategy.sequential)
    return yield* Scope.extend(keep(owner, name, content, scope), scope).pipe(
      Effect.onError(() => Scope.close(scope, Exit.void)),
      Effect.mapError(
        (cause) =>
          new InvalidConfiguration({
            detail: `The export was not kept: ${cause.message}. The admin can set --export-dir.`,
            cause
          })
      )
    )
  }, Effect.uninterruptible)

  return {
    removeEnded,
    exportsOf: (owner) =>
      Effect.map(Effect.makeSemaphore(1), (oneAtATime) => ({
        save: (name, content) => oneAtATime.withPermits(1)(save(owner, name, content))
      })),
    respond: Effect.fnUntraced(function* (path) {
      yield* removeEnded
      const [secret = ""] = path.slice(DOWNLOADS_PATH.length).split("/")
      const download = Option.getOrUndefined(HashMap.get(yield* Ref.get(bySecret), secret))
      if (!download) return yield* new Refused({ reason: "not_found", detail: "This link has ended. Export again." })
      yield* (yield* AuditLog).record({ event: "download", person: download.owner.name })
      return HttpServerResponse.stream(fs.stream(download.file), {
        contentType: "application/octet-stream",
        contentLength: download.size,
        headers: {
          "content-disposition": `attachment; filename*=UTF-8''${encoded(download.name)}`,
          "cache-control": "no-store",
          "x-content-type-options": "nosniff"
        }
      })
    })
  }
})
