// What a planned write takes from the writes before it: bound values, and the row as they left it.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Contract, Operation } from "../contract/Contract.ts"
import { inRouteOrder } from "../contract/routes.ts"
import { mapValues, omit, pick, type Row } from "../json.ts"
import type { Plan, Write } from "./format.ts"
import { type History, hasHappened, recordOf, recordsOf, valuesLeftBy, type WriteRecord } from "./history.ts"
import { asOneRow, bulkRowsOf, isBulkUpdate, kindOf, RESTORE, rowKeyOf, writtenRowKeyOf } from "./rows.ts"

export const splitBinding = (binding: string): readonly [name: string, field: string] => {
  const dot = binding.indexOf(".")
  return [binding.slice(0, dot), binding.slice(dot + 1)]
}

/** The positions of the writes whose replies this one needs. */
export const sourcesOf = ({ writes }: Plan, { bind = {} }: Write): ReadonlyArray<number> =>
  Object.values(bind).map((binding) => writes.findIndex(({ as }) => as === splitBinding(binding)[0]))

/** The fields of a write's reply that later ones need. */
export const fieldsBoundFrom = ({ writes }: Plan, { as }: Write): ReadonlyArray<string> =>
  as === undefined
    ? []
    : writes
        .flatMap(({ bind = {} }) => Object.values(bind).map(splitBinding))
        .flatMap(([name, field]) => (name === as ? [field] : []))

const boundValue = ({ writes }: Plan, history: History, binding: string): unknown => {
  const [name, field] = splitBinding(binding)
  const { outcome } = recordOf(
    history,
    writes.findIndex(({ as }) => as === name)
  )
  if (outcome?.bound && Object.hasOwn(outcome.bound, field)) return outcome.bound[field]
  return field === "id" ? outcome?.id : undefined
}

export const withBoundValues = (plan: Plan, history: History, operation: Operation, planned: Write): Checked<Write> => {
  const { as: _, bind = {}, ...write } = planned
  const values = mapValues(bind, (binding) => boundValue(plan, history, binding))
  const missing = Object.keys(values).find((name) => values[name] === undefined)
  if (missing) return refuse(`The earlier step's reply did not give ${bind[missing]}. Plan the rest again.`)
  return Either.right({
    ...write,
    path: inRouteOrder(operation, { ...write.path, ...mapValues(pick(values, operation.pathNames), String) }),
    body: write.body && { ...write.body, ...omit(values, operation.pathNames) }
  })
}

/** A row as this plan's own writes have left it. */
interface Left {
  readonly values: Row
  /** Undefined where the reply did not say. */
  readonly version: string | undefined
}

export type RowsLeft = ReadonlyMap<string, Left>

const bulkKeyOf = (operation: Operation, id: string): string => JSON.stringify([operation.resource, id])

const leftBy = (operation: Operation, record: WriteRecord): ReadonlyArray<readonly [string, Left]> => {
  const { intent, outcome } = record
  if (!intent || operation.id === RESTORE) return []
  if (isBulkUpdate(operation))
    return bulkRowsOf(intent.body).map(({ id, set }) => [bulkKeyOf(operation, id), { values: set, version: undefined }])
  const key = writtenRowKeyOf(operation, intent.path, outcome?.id)
  const values = valuesLeftBy(record, kindOf(operation) !== "action")
  // An action that answers with some other row leaves its own as it was.
  const version = outcome?.version ?? (kindOf(operation) === "action" && !outcome?.after ? intent.version : undefined)
  return key === undefined ? [] : [[key, { values, version }]]
}

export const rowsLeftBy = (contract: Contract, history: History): RowsLeft => {
  const rows = new Map<string, Left>()
  for (const [, record] of recordsOf(history).filter(([, record]) => hasHappened(record))) {
    const operation = contract.operations.get(record.intent?.operation_id ?? "")
    for (const [key, { values, version }] of operation ? leftBy(operation, record) : [])
      rows.set(key, { values: { ...rows.get(key)?.values, ...values }, version })
  }
  return rows
}

/** What the write should find: the row as it was planned against, with this plan's own changes since. */
export const expectingOwnChanges = (operation: Operation, write: Write, rows: RowsLeft): Write => {
  if (isBulkUpdate(operation)) {
    const own = bulkRowsOf(write.body).flatMap(({ id }) =>
      Object.entries(rows.get(bulkKeyOf(operation, id))?.values ?? {}).map(([name, value]) => [`${id}.${name}`, value])
    )
    const before = { ...write.before, ...Object.fromEntries(own) }
    return { ...write, before: write.before && pick(before, Object.keys(asOneRow(write.body, () => undefined))) }
  }
  const left = rows.get(rowKeyOf(operation, write.path) ?? "")
  if (!left) return write
  const before = { ...write.before, ...left.values }
  return {
    ...write,
    before: kindOf(operation) === "update" ? pick(before, Object.keys(write.body ?? {})) : before,
    basis: write.basis && pick({ ...write.basis, ...left.values }, Object.keys(write.basis)),
    version: left.version
  }
}
