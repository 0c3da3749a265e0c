// XOS deletes a row's children with it, and adding a child leaves the parent's own fields and version as they were.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { memoise, type Operation } from "../../domain/contract/Contract.ts"
import { keyOf, rowShape } from "../../domain/contract/shapes.ts"
import { asText, groupBy, type Row } from "../../domain/json.ts"
import type { Proposed } from "../../domain/plans/preview.ts"
import { kindOf, targetIdOf } from "../../domain/plans/rows.ts"
import type { Condition } from "../../domain/query/conditions.ts"
import { queryOf, where } from "../../domain/query/query.ts"
import { referenceOf } from "../../domain/query/references.ts"
import { counted, listed } from "../../domain/text.ts"
import { canonicalKey } from "../../domain/values.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { note } from "../../layers/CurrentCall.ts"
import { orAbsent } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { orIfUnreadable } from "../write/observe.ts"

const LISTS_SIDE_BY_SIDE = 8
/** More parents than this are not named to XOS one by one. */
const MOST_NAMED = 100
/** XOS makes some children by itself, in the request that makes their parent. */
const SAME_REQUEST_MILLIS = 2000

interface Link {
  readonly list: Operation
  readonly field: string
}

interface Child {
  readonly resource: string
  readonly id: string
  readonly parent: string
  readonly row: Row
}

type ChildLookup<A> = Effect.Effect<A, ToolError, ReadServices>

/** A child cannot be without its parent, so the field that names it is not nullable. */
const linksTo = memoise(
  (parent: Operation): ReadonlyArray<Link> =>
    [...parent.contract.operations.values()]
      .filter(({ pathNames, verb }) => verb === "list" && pathNames.length === 0)
      .flatMap((list) =>
        [...rowShape(list).fields.values()]
          .filter((field) => field.kind === "uuid" && !field.nullable)
          .filter((field) => referenceOf(list, field)?.list.resource === parent.resource)
          .map(({ name }) => ({ list, field: name }))
      )
)

/** The children that this key can see. With `since`, those of many parents are found by when they last changed. */
const childrenOf = (
  operation: Operation,
  parents: ReadonlyArray<string>,
  since?: string
): ChildLookup<ReadonlyArray<Child>> => {
  const wanted = new Set(parents)
  const conditionFor = ({ field, list }: Link): Condition =>
    since !== undefined && wanted.size > MOST_NAMED && rowShape(list).fields.has("updated_at")
      ? where(list, "updated_at", { operator: "gte", value: since })
      : where(list, field, { operator: "in", values: parents })
  const read = Effect.fnUntraced(function* (link: Link) {
    const { field, list } = link
    const found = (yield* Rows).stream(queryOf(list, { conditions: [conditionFor(link)], archived: "include" })).pipe(
      Stream.map((row) => ({
        resource: list.resource,
        id: canonicalKey(String(row[keyOf(list) ?? "id"])),
        parent: canonicalKey(asText(row[field])),
        row
      })),
      Stream.filter(({ parent }) => wanted.has(parent))
    )
    return [...((yield* orIfUnreadable(orAbsent(Stream.runCollect(found)), undefined)) ?? [])]
  })
  const links = parents.length > 0 ? linksTo(operation) : []
  return Effect.map(Effect.forEach(links, read, { concurrency: LISTS_SIDE_BY_SIDE }), (each) => each.flat())
}

const inWords = (children: ReadonlyArray<Child>): string =>
  listed(
    [...groupBy(children, ({ resource }) => resource)].map(
      ([resource, own]) => `${counted(own.length, "row")} of ${resource}`
    ),
    4
  )

const madeAt = (row: Row | undefined): number => Date.parse(asText(row?.created_at))

/**
 * For rows that a change created, by id: what has been added under each since, in words.
 * `own` has the ids of all that the change itself created.
 */
export const addedUnder = Effect.fnUntraced(function* (
  operation: Operation,
  parents: ReadonlyMap<string, Row>,
  own: ReadonlySet<string>
): Effect.fn.Return<ReadonlyMap<string, string>, ToolError, ReadServices> {
  const earliest = Math.min(...[...parents.values()].map(madeAt))
  const since = Number.isFinite(earliest) ? new Date(earliest).toISOString() : undefined
  const cameWithParent = ({ parent, row }: Child): boolean =>
    row.created_by === parents.get(parent)?.created_by &&
    madeAt(row) - madeAt(parents.get(parent)) < SAME_REQUEST_MILLIS
  const added = (yield* childrenOf(operation, [...parents.keys()], since)).filter(
    (child) => !own.has(child.id) && !cameWithParent(child)
  )
  return new Map(
    [...groupBy(added, ({ parent }) => parent)].map(([parent, children]) => [
      parent,
      `it has since gained ${inWords(children)}, which would be deleted with it`
    ])
  )
})

/** Says what a plan's deletes take with them. */
export const noteChildren = Effect.fnUntraced(function* (
  writes: ReadonlyArray<Proposed>
): Effect.fn.Return<void, ToolError, ReadServices> {
  const idOf = ({ operation, write }: Proposed): string => canonicalKey(targetIdOf(operation, write.path) ?? "")
  const deletes = writes.filter(({ operation, write }) => kindOf(operation) === "delete" && !write.bind)
  const named = new Set(deletes.map(idOf))
  for (const [operation, own] of groupBy(deletes, (one) => one.operation)) {
    const resources = [...new Set(linksTo(operation).map(({ list }) => list.resource))]
    const isCounted = own.length <= MOST_NAMED
    const children = isCounted ? (yield* childrenOf(operation, own.map(idOf))).filter(({ id }) => !named.has(id)) : []
    if (isCounted ? children.length === 0 : resources.length === 0) continue
    const what = isCounted ? inWords(children) : `any rows of ${listed(resources, 4)}`
    yield* note(`What ${operation.id} deletes has ${what} under it. XOS deletes those too, or else refuses.`)
  }
})
