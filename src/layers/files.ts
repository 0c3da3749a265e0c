import { createHash, randomBytes } from "node:crypto"
import { dirname } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"

export const PRIVATE_FILE = 0o600
export const PRIVATE_FOLDER = 0o700

export const sha256 = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex")

export const randomName = (): string => randomBytes(5).toString("hex")

/** Readers see the old content or the new, never a part, even with several writers. */
export const replaceFile = (fs: FileSystem, path: string, content: string): Effect.Effect<void, PlatformError> =>
  Effect.suspend(() => {
    const draft = `${path}.${randomName()}.tmp`
    return fs.makeDirectory(dirname(path), { recursive: true, mode: PRIVATE_FOLDER }).pipe(
      Effect.zipRight(fs.writeFileString(draft, content, { mode: PRIVATE_FILE })),
      Effect.zipRight(fs.rename(draft, path)),
      Effect.onError(() => Effect.ignore(fs.remove(draft)))
    )
  })
