// What a plan leaves behind where XOS does nothing by itself: tasks out of order, and people in two places.
import { groupBy, type Row } from "../json.ts"
import { canonicalKey } from "../values.ts"
import type { Proposed } from "./preview.ts"
import { bulkRowsOf, isBulkUpdate, kindOf, lifecycleFieldOf, targetIdOf } from "./rows.ts"

/** What a plan's writes set on each row of a resource. Null for a row that it deletes. A new row's key is `new N`. */
export type Edits = ReadonlyMap<string, Row | null>

export const isNew = (key: string): boolean => key.startsWith("new ")

const editsBy = ({
  index,
  operation,
  write: { body = {}, path }
}: Proposed): ReadonlyArray<readonly [string, Row | null]> => {
  if (isBulkUpdate(operation)) return bulkRowsOf(body).map(({ id, set }) => [id, set])
  const [kind, id] = [kindOf(operation), targetIdOf(operation, path)]
  if (kind === "create") return [[`new ${index}`, body]]
  if (id === null) return []
  const state = body.to_state === undefined ? {} : { [lifecycleFieldOf(operation) ?? ""]: body.to_state }
  return [[canonicalKey(id), kind === "delete" ? null : kind === "update" ? body : state]]
}

export const editsOf = (writes: ReadonlyArray<Proposed>, resource: string): Edits => {
  const edits = new Map<string, Row | null>()
  for (const [key, set] of writes.filter(({ operation }) => operation.resource === resource).flatMap(editsBy))
    edits.set(key, set && { ...edits.get(key), ...set })
  return edits
}

export const keysThatSet = (edits: Edits, fields: ReadonlyArray<string>): ReadonlyArray<string> =>
  [...edits].filter(([, set]) => fields.some((name) => set && name in set)).map(([key]) => key)

/** The rows as the plan will leave them, without those that it deletes. */
export const afterEdits = (rows: ReadonlyMap<string, Row>, edits: Edits): ReadonlyMap<string, Row> =>
  new Map(
    [...new Set([...rows.keys(), ...edits.keys()])]
      .filter((key) => edits.get(key) !== null)
      .map((key) => [key, { ...rows.get(key), ...edits.get(key) }])
  )

/** NaN for no time, which fails every comparison. */
export const millisOf = (row: Row | undefined, field: string): number => Date.parse(String(row?.[field]))

export interface EarlyTask {
  readonly predecessor: Row
  readonly successor: Row
  readonly minutes: number
}

/** How many minutes sooner the successor comes than its dependency, with its lag, allows. */
const minutesEarly = (dependency: Row, records: ReadonlyMap<string, Row>): number => {
  const [predecessor, successor] = [dependency.predecessor_id, dependency.successor_id].map((id) =>
    records.get(String(id))
  )
  if ([predecessor, successor].some((row) => row?.record_state === "Canceled")) return 0
  const [from, to] = String(dependency.dependency_type)
    .split("_to_")
    .map((end) => (end === "finish" ? "ends_at" : "starts_at"))
  const gap = (millisOf(successor, to ?? "") - millisOf(predecessor, from ?? "")) / 60_000
  return Number(dependency.lag_minutes ?? 0) - gap || 0
}

/** The dependencies that the plan breaks, or breaks further. */
export const earlyTasks = (
  dependencies: ReadonlyArray<Row>,
  before: ReadonlyMap<string, Row>,
  edits: Edits
): ReadonlyArray<EarlyTask> => {
  const after = afterEdits(before, edits)
  return dependencies.flatMap((dependency) => {
    const [predecessor, successor] = [dependency.predecessor_id, dependency.successor_id].map((id) =>
      after.get(String(id))
    )
    const minutes = minutesEarly(dependency, after)
    const isWorse = minutes > Math.max(0, minutesEarly(dependency, before))
    return isWorse && predecessor && successor ? [{ predecessor, successor, minutes: Math.ceil(minutes) }] : []
  })
}

export interface DoubleBooking {
  readonly person: string
  /** When the second of the two shifts starts. */
  readonly from: number
}

const overlap = (one: Row | undefined, other: Row | undefined): boolean =>
  [one, other].every((shift) => shift?.shift_state !== "Canceled") &&
  millisOf(one, "starts_at") < millisOf(other, "ends_at") &&
  millisOf(other, "starts_at") < millisOf(one, "ends_at")

/** The pairs of one person's shifts that overlap after the plan and did not before. */
export const doubleBookings = (
  before: ReadonlyMap<string, Row>,
  edits: Edits,
  personOf: (shift: Row | undefined) => string | undefined
): ReadonlyArray<DoubleBooking> => {
  const clashedBefore = (one: string, other: string): boolean =>
    personOf(before.get(one)) === personOf(before.get(other)) && overlap(before.get(one), before.get(other))
  const inOrder = [...afterEdits(before, edits)].sort(
    ([, a], [, b]) => millisOf(a, "starts_at") - millisOf(b, "starts_at")
  )
  return [...groupBy(inOrder, ([, shift]) => personOf(shift))].flatMap(([person, own]) =>
    person === undefined
      ? []
      : own
          .filter(([key, shift], at) =>
            own.slice(0, at).some(([earlier, other]) => overlap(shift, other) && !clashedBefore(key, earlier))
          )
          .map(([, shift]) => ({ person, from: millisOf(shift, "starts_at") }))
  )
}
