import MiniSearch from "minisearch"

export interface Searchable {
  readonly id: string
  readonly resource: string
  readonly verb: string
  readonly module: string
  readonly method: string
  readonly path: string
  readonly summary: string
  /** The contract's one sentence on the resource. */
  readonly about: string
}

/** Best first, at most `limit`; `accept` narrows before the cut. Nothing relevant gives []. */
export const makeSearch = <A extends Searchable>(
  operations: ReadonlyArray<A>
): ((phrase: string, limit: number, accept?: (operation: A) => boolean) => ReadonlyArray<A>) => {
  const byId = new Map(operations.map((operation) => [operation.id, operation]))
  const index = new MiniSearch<A>({
    fields: ["id", "module", "summary", "about"],
    tokenize: (text) => text.replace(/([a-z])([A-Z])/g, "$1 $2").split(/[^\p{L}\p{N}]+/u)
  })
  index.addAll([...byId.values()])
  return (phrase, limit, accept = () => true) =>
    index
      .search(phrase, { boost: { id: 3 }, fuzzy: 0.2, prefix: true })
      .flatMap((hit) => byId.get(hit.id) ?? [])
      .filter(accept)
      .slice(0, limit)
}
