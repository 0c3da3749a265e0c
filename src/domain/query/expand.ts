import * as Either from "effect/Either"
import type { Checked } from "../checked.ts"
import type { Operation } from "../contract/Contract.ts"
import { pick, type Row } from "../json.ts"
import { type FieldPath, type Link, parseLinks } from "./paths.ts"
import { column } from "./query.ts"
import { keysIn, type Related } from "./Related.ts"
import { identifyingFields } from "./references.ts"

/** The chains of references whose rows are shown beside the answer. */
export type Expansion = ReadonlyArray<ReadonlyArray<Link>>

export const parseExpand = (owner: Operation, expand: ReadonlyArray<string> = []): Checked<Expansion> =>
  Either.all([...new Set(expand)].map((chain) => parseLinks(owner, chain)))

/** The fields that were asked for, with the references that are expanded. */
export const withExpanded = (fields: ReadonlyArray<string>, expansion: Expansion): ReadonlyArray<string> =>
  fields.length === 0 ? fields : [...new Set([...fields, ...expansion.flatMap((chain) => chain[0]?.field.name ?? [])])]

const shownOf = ({ key, list }: Link): ReadonlyArray<string> => [key, ...identifyingFields(list)]

export const expandedPaths = (expansion: Expansion): ReadonlyArray<FieldPath> =>
  expansion.flatMap((chain) =>
    chain.flatMap((link, at) =>
      shownOf(link).map((name) => ({ ...column(link.list, name), links: chain.slice(0, at + 1) }))
    )
  )

/** `included` for these rows, and `unresolved` for keys whose rows are gone or hidden from this API key. */
export const includedFor = (rows: ReadonlyArray<Row>, expansion: Expansion, related: Related): Row => {
  const included = new Map<string, Map<string, Row>>()
  const unresolved = new Map<string, Set<string>>()
  const visit = (from: ReadonlyArray<Row>, [link, ...rest]: ReadonlyArray<Link>): void => {
    if (!link) return
    const { resource } = link.list
    const known = included.get(resource) ?? new Map<string, Row>()
    included.set(resource, known)
    const shown = [...shownOf(link), ...rest.slice(0, 1).map(({ field }) => field.name)]
    const reached: Array<Row> = []
    for (const key of new Set(from.flatMap((row) => keysIn(row, link)))) {
      const row = related.rowAt(link, key)
      if (row) {
        known.set(key, { ...known.get(key), ...pick(row, shown) })
        reached.push(row)
      } else unresolved.set(resource, (unresolved.get(resource) ?? new Set<string>()).add(key))
    }
    visit(reached, rest)
  }
  for (const chain of expansion) visit(rows, chain)
  return {
    ...(expansion.length > 0 && {
      included: Object.fromEntries([...included].map(([name, found]) => [name, Object.fromEntries(found)]))
    }),
    ...(unresolved.size > 0 && {
      unresolved: Object.fromEntries([...unresolved].map(([name, keys]) => [name, [...keys]]))
    })
  }
}
