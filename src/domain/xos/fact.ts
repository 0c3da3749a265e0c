/** A file of XOS's source: a path under `packages/api/src`, or a migration's number. docs/xos.md says how to find it. */
export type Source = `${"handlers" | "runtime" | "catalog"}/${string}.ts` | `migrations/${number}`

/** Something that XOS does and its contract does not say. All of these were read in the source, and none was run. */
export interface Fact {
  readonly source: Source
}

/** Resources or operation ids, written with spaces between them so that a long list stays a few lines. */
export const names = (text: string): ReadonlyArray<string> => text.trim().split(/\s+/)
