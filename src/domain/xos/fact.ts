/** A file of XOS's source: a handler, a migration's number, or a whole path. docs/xos.md says how to find it. */
export type Source =
  `${"handlers" | "runtime" | "catalog"}/${string}.ts` | `migrations/${number}` | `packages/${string}`

/** Something that XOS does and its contract does not say. All of these were read in the source, and none was run. */
export interface Fact {
  readonly source: Source
}

/** Resources or operation ids, written with spaces between them so that a long list stays a few lines. */
export const names = (text: string): ReadonlyArray<string> => text.trim().split(/\s+/)

export interface Caution extends Fact {
  readonly operations: ReadonlyArray<string>
  /** A sentence or two for an agent that is about to call the operation, or has its answer. */
  readonly text: string
}
