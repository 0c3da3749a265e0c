// Hashes, random names and private files: what the services, and the code above them, share of Node's own.
import { createHash, randomBytes } from "node:crypto"
import { dirname } from "node:path"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { lazily } from "../domain/lazy.ts"

const atomicWriter = lazily(() => import("write-file-atomic"))

export const PRIVATE_FILE = 0o600
export const PRIVATE_FOLDER = 0o700

export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex")

export const randomName = (): string => randomBytes(5).toString("hex")

export const asError = (cause: unknown): Error => (cause instanceof Error ? cause : new Error(String(cause)))

/** Readers see the old content or the new, never a part, even with several writers. */
export const replaceFile = Effect.fnUntraced(function* (
  fs: FileSystem,
  path: string,
  content: string | Buffer,
  { fsync } = { fsync: true }
): Effect.fn.Return<void, Error> {
  const { default: writeFileAtomic } = yield* atomicWriter
  yield* fs.makeDirectory(dirname(path), { recursive: true, mode: PRIVATE_FOLDER })
  yield* Effect.tryPromise({ try: () => writeFileAtomic(path, content, { mode: PRIVATE_FILE, fsync }), catch: asError })
})
