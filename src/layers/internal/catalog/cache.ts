import { join } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { DIGEST_FORMAT } from "../../../domain/contract/digest.ts"
import { VERSION } from "../../../domain/version.ts"
import { replaceFile, sha256 } from "../../files.ts"

export interface Cached {
  readonly digest: string
  readonly fetchedAt: number
}

export const cacheFileOf = (folder: string, baseUrl: string): string =>
  join(folder, `catalog-${sha256(baseUrl).slice(0, 16)}.jsonl`)

// The first line vouches for the rest. A digest that is damaged, or from another release, is as good as none.
const seal = (digest: string | Uint8Array): string => `["xos-mcp ${VERSION}",${DIGEST_FORMAT},"${sha256(digest)}"]\n`

export const readCache = (fs: FileSystem, file: string): Effect.Effect<Cached | undefined> =>
  Effect.zipWith(fs.readFile(file), fs.stat(file), (bytes, { mtime }) => {
    const content = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
    const start = content.indexOf("\n") + 1
    if (content.toString("utf8", 0, start) !== seal(content.subarray(start))) return undefined
    return { digest: content.toString("utf8", start), fetchedAt: Option.getOrUndefined(mtime)?.getTime() ?? 0 }
  }).pipe(Effect.orElseSucceed(() => undefined))

/** Not flushed to the disk: one that a power cut tears fails its seal. */
export const writeCache = (fs: FileSystem, file: string, digest: string): Effect.Effect<void, Error> =>
  replaceFile(fs, file, seal(digest) + digest, { fsync: false })
