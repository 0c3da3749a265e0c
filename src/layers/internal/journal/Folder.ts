import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type * as Stream from "effect/Stream"
import type { JournalUnavailable } from "../../../errors/ToolError.ts"

export type Stored<A> = Effect.Effect<A, JournalUnavailable>

/** Journal files are removed this long after their last change. */
export const KEPT_MILLIS = 30 * 86_400_000

export interface Lock {
  /** False once another process has taken it over, as one may from a process that was stopped for a while. */
  readonly isHeld: Effect.Effect<boolean>
}

/** Named texts, on disk or in memory. One that does not exist reads as empty. */
export interface Folder {
  /** Where it is on disk, if it is. */
  readonly path: string | undefined
  readonly names: Stored<ReadonlyArray<string>>
  readonly lines: (name: string) => Stream.Stream<string, JournalUnavailable>
  /** With `flush`, the text is on the disk itself before this ends. */
  readonly append: (name: string, text: string, options?: { readonly flush: boolean }) => Stored<void>
  /** Writes the whole text or none of it. */
  readonly put: (name: string, lines: Iterable<string>) => Stored<void>
  readonly remove: (name: string) => Stored<void>
  /** Moves a text here from another folder of the same store. */
  readonly take: (from: string, name: string) => Stored<void>
  /** Undefined if someone else holds it. Otherwise held until the scope closes. */
  readonly tryLock: (name: string) => Effect.Effect<Lock | undefined, JournalUnavailable, Scope.Scope>
}

export interface Store {
  readonly folder: (name: string) => Folder
  readonly folderNames: Stored<ReadonlyArray<string>>
  /** Removes what is older than 30 days, from every folder. */
  readonly prune: Effect.Effect<void>
}
