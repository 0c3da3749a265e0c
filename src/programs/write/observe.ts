// Reading the row that a write is aimed at.
import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { PathValues } from "../../domain/contract/routes.ts"
import { keyOf, rowReaderOf } from "../../domain/contract/shapes.ts"
import { asText, groupBy, pick, type Row } from "../../domain/json.ts"
import { BLIND, type Observation, type SeenRow } from "../../domain/plans/findings.ts"
import type { Write } from "../../domain/plans/format.ts"
import { goesToTrash } from "../../domain/plans/reversal.ts"
import { asOneRow, bulkRowsOf, isBulkUpdate, kindOf, RESTORE, rowKeyOf, targetIdOf } from "../../domain/plans/rows.ts"
import { canonicalKey, versionOf } from "../../domain/values.ts"
import { orAbsent, type ReadError, type Reader, readRow } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"
import { lacksScope } from "../../layers/XosApi.ts"

export type Observing<A> = Effect.Effect<A, ReadError, Reader | Rows | WritePolicy>

/** A write, as far as its row goes. */
export interface Targeted {
  readonly operation: Operation
  readonly write: Pick<Write, "path" | "body">
}

export const GONE: Observation = { _tag: "Gone" }

/** Rows that are not worth a batch. */
const FEW = 3
const READS_SIDE_BY_SIDE = 8

export const seenAs = (row: Row, version = versionOf(row)): SeenRow => ({ _tag: "Row", row, version })

/** A key may write what it may not read. */
export const orIfUnreadable = <A, B>(reading: Observing<A>, otherwise: B): Observing<A | B> =>
  Effect.catchIf(
    reading,
    (error) => error._tag === "Denied" || (error._tag === "ApiProblem" && lacksScope(error.problem)),
    () => Effect.succeed(otherwise)
  )

/** The items in Trash for these rows, by the rows' ids. Undefined if this key cannot look there. */
export const findInTrash = (
  { contract }: Operation,
  ids: ReadonlyArray<string>
): Observing<ReadonlyMap<string, Row> | undefined> => {
  const list = contract.operations.get("trashItems.list")
  if (!list) return Effect.succeed(undefined)
  const lookup = Effect.flatMap(Rows, (rows) => rows.lookUp({ list, key: "subject_id" }, ids.map(canonicalKey)))
  return orIfUnreadable(orAbsent(lookup), undefined)
}

const observeRow = ({ operation, write }: Targeted): Observing<Observation> => {
  const get = rowReaderOf(operation)
  if (!get) return Effect.succeed(BLIND)
  return Effect.map(orAbsent(readRow(get, write.path)), (now) => (now ? { _tag: "Row", ...now } : GONE))
}

/** One request if the row is where it is expected. Trash also says who deleted it, and when. */
const observeDeleted = Effect.fnUntraced(function* (target: Targeted, expecting: "there" | "gone") {
  const { operation, write } = target
  const id = canonicalKey(targetIdOf(operation, write.path) ?? "")
  const inTrash = goesToTrash(operation)
    ? Effect.orElseSucceed(
        Effect.map(findInTrash(operation, [id]), (items) => items?.get(id)),
        () => undefined
      )
    : Effect.succeed(undefined)
  const early = expecting === "gone" ? yield* inTrash : undefined
  const seen = early ? GONE : yield* observeRow(target)
  if (seen._tag !== "Gone") return seen
  return { ...seen, inTrash: expecting === "gone" ? early : yield* inTrash }
})

const observeTrashItem = ({ operation, write }: Targeted): Observing<Observation> => {
  const id = canonicalKey(asText(write.body?.subject_urn).split(":").at(-1) ?? "")
  return Effect.map(findInTrash(operation, [id]), (items) => {
    const item = items?.get(id)
    return item ? seenAs(item) : items ? GONE : BLIND
  })
}

const observeBulk = Effect.fnUntraced(function* ({ operation, write: { body } }: Targeted) {
  const [list, key] = [operation.sibling("list", "GET"), keyOf(operation)]
  if (!list || !key) return BLIND
  const rows = yield* (yield* Rows).lookUp(
    { list, key },
    bulkRowsOf(body).map(({ id }) => id)
  )
  return seenAs(asOneRow(body, (id) => rows.get(id)))
})

export const observe = (target: Targeted, expecting: "there" | "gone" = "there"): Observing<Observation> => {
  const { operation } = target
  if (operation.id === RESTORE) return observeTrashItem(target)
  if (isBulkUpdate(operation)) return orIfUnreadable(observeBulk(target), BLIND)
  return orIfUnreadable(kindOf(operation) === "delete" ? observeDeleted(target, expecting) : observeRow(target), BLIND)
}

const parentOf = ({ operation, write }: Targeted): PathValues =>
  pick(write.path, operation.sibling("list", "GET")?.pathNames ?? []) as PathValues

/** The rows that a list gives for these writes, by row key, and which of them were asked for in that way. */
export const listRows = Effect.fnUntraced(function* (
  targets: ReadonlyArray<Targeted>
): Effect.fn.Return<ReadonlyMap<string, SeenRow | undefined>, ReadError, Rows | WritePolicy> {
  const [{ decide }, { lookUp }] = [yield* WritePolicy, yield* Rows]
  const atRows = targets.filter(({ operation, write }) => rowKeyOf(operation, write.path) !== undefined)
  const groups = groupBy(atRows, (target) => JSON.stringify([target.operation.resource, parentOf(target)])).values()
  const found = yield* Effect.forEach(
    groups,
    Effect.fnUntraced(function* (group) {
      const [first] = group
      const [list, key] = [first?.operation.sibling("list", "GET"), first && keyOf(first.operation)]
      if (!first || !list?.takes("filter") || !key || group.length <= FEW || decide(list).verdict !== "allowed")
        return []
      const idOf = ({ operation, write }: Targeted): string => canonicalKey(targetIdOf(operation, write.path) ?? "")
      const rows = yield* lookUp({ list, key, path: parentOf(first) }, [...new Set(group.map(idOf))])
      // A listed row whose version cannot be derived needs a read of its own.
      if ([...rows.values()].some((row) => versionOf(row) === undefined)) return []
      return group.map((target) => {
        const row = rows.get(idOf(target))
        return [rowKeyOf(target.operation, target.write.path) ?? "", row && seenAs(row)] as const
      })
    }),
    { concurrency: READS_SIDE_BY_SIDE }
  )
  return new Map(found.flat())
})

/** Each write's row, in batches where there are many. A row that a batch did not bring counts as gone. */
export const observeAll = Effect.fnUntraced(function* (
  targets: ReadonlyArray<Targeted>
): Effect.fn.Return<ReadonlyArray<Observation>, ReadError, Reader | Rows | WritePolicy> {
  const listed = yield* listRows(targets)
  return yield* Effect.forEach(
    targets,
    (target) => {
      const key = rowKeyOf(target.operation, target.write.path) ?? ""
      return listed.has(key) ? Effect.succeed(listed.get(key) ?? GONE) : observe(target)
    },
    { concurrency: READS_SIDE_BY_SIDE }
  )
})
