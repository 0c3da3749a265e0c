import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Settings, XosConfig } from "./Config.ts"
import { diskStore } from "./internal/journal/disk.ts"
import type { Store } from "./internal/journal/Folder.ts"
import { memoryStore } from "./internal/journal/memory.ts"

/** Undefined if nothing about writes is kept on disk. */
export const journalRootOf = ({ folders, noJournal }: Settings): string | undefined =>
  folders && !noJournal ? join(folders.state, "journal") : undefined

/** Where every caller's journal is kept. Its `prune` starts in the background, at most once a day. */
export class JournalStore extends Context.Tag("xos-mcp/JournalStore")<JournalStore, Store>() {
  static readonly layer: Layer.Layer<JournalStore, never, XosConfig | FileSystem> = Layer.scoped(
    this,
    Effect.gen(function* () {
      const root = journalRootOf(yield* XosConfig)
      const store = root === undefined ? yield* memoryStore : diskStore(yield* FileSystem, root)
      const inBackground = Effect.forkIn(Effect.interruptible(store.prune), yield* Effect.scope)
      return { ...store, prune: yield* Effect.cachedWithTTL(Effect.asVoid(inBackground), "1 day") }
    })
  )
}
