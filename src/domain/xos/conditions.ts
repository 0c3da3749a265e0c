import { asArray, asRow, asText, omit, type Row } from "../json.ts"
import { microsOf, sameValue } from "../values.ts"
import type { Fact } from "./fact.ts"
import { stateFieldOf } from "./states.ts"

type OneOf = Readonly<Record<string, ReadonlyArray<unknown>>>

/** When a fact about a write holds. Every member that is present must be met. */
export interface Condition {
  /** The body gives one of these fields a value that the row does not have. */
  readonly changes?: ReadonlyArray<string>
  /** The body gives one of these fields a value other than null. */
  readonly gives?: ReadonlyArray<string>
  /** The body has one of these two fields and not the other. */
  readonly splits?: readonly [string, string]
  /** The body gives each field one of its values. `undefined` stands for leaving the field out. */
  readonly sets?: OneOf
  /** The body's text in each field fits the pattern. A list counts as its items, with commas between. */
  readonly matches?: Readonly<Record<string, RegExp>>
  /** After the write, the second instant is before the first, or with `orEqual` not after it. */
  readonly reverses?: { readonly start: string; readonly end: string; readonly orEqual?: true }
  /** Before the write, each field of the row has one of its values. */
  readonly rowIs?: OneOf
  /** Before the write, one of these fields of the row is not null. */
  readonly rowHas?: ReadonlyArray<string>
}

export interface WriteFact extends Fact {
  readonly operations: ReadonlyArray<string>
  readonly when?: Condition
}

export interface Write {
  readonly operationId: string
  readonly body: Row
  /** The row before the write, as far as it was read. */
  readonly row: Row | undefined
}

const isOneOf = (row: Row, wanted: OneOf): boolean =>
  Object.entries(wanted).every(([field, values]) => values.includes(row[field]))

const isReversed = (row: Row, { end, orEqual, start }: NonNullable<Condition["reverses"]>): boolean => {
  const [from, to] = [microsOf(row[start]), microsOf(row[end])]
  return from !== undefined && to !== undefined && (orEqual ? to <= from : to < from)
}

const bodyMeets = ({ changes, gives, matches, reverses, sets, splits }: Condition, { body, row }: Write): boolean =>
  (changes?.some((field) => body[field] !== undefined && !sameValue(body[field], row?.[field])) ?? true) &&
  (gives?.some((field) => body[field] != null) ?? true) &&
  (splits === undefined || splits.filter((field) => body[field] !== undefined).length === 1) &&
  isOneOf(body, sets ?? {}) &&
  Object.entries(matches ?? {}).every(([field, pattern]) => pattern.test([body[field]].flat().map(asText).join())) &&
  (reverses === undefined || isReversed({ ...row, ...body }, reverses))

/** The condition is met by what is known of the row. */
export const surelyHolds = ({ operations, when = {} }: WriteFact, write: Write): boolean =>
  operations.includes(write.operationId) &&
  bodyMeets(when, write) &&
  (when.changes === undefined || write.row !== undefined || write.operationId.endsWith(".create")) &&
  isOneOf(write.row ?? {}, when.rowIs ?? {}) &&
  (when.rowHas?.some((field) => write.row?.[field] != null) ?? true)

/** Nothing that is known of the row rules the condition out. */
export const mayHold = ({ operations, when = {} }: WriteFact, write: Write): boolean => {
  const row = write.row ?? {}
  return (
    operations.includes(write.operationId) &&
    bodyMeets(when, write) &&
    Object.entries(when.rowIs ?? {}).every(([field, values]) => !(field in row) || values.includes(row[field])) &&
    (when.rowHas?.some((field) => row[field] !== null) ?? true)
  )
}

/** The write itself and, for a bulk update, the update and the transition that it makes of each row. */
export const singleWritesIn = (write: Write): ReadonlyArray<Write> => {
  const [resource = "", verb] = write.operationId.split(".")
  if (verb !== "bulkUpdate") return [write]
  const stateField = stateFieldOf(resource) ?? ""
  const ofEachRow = asArray(write.body.rows).flatMap((entry) => {
    const set = asRow(asRow(entry).set)
    const row = asRow(asRow(entry).expect)
    const update = { operationId: `${resource}.update`, body: omit(set, [stateField]), row }
    const transition = { operationId: `${resource}.transition`, body: { to_state: set[stateField] }, row }
    return stateField in set ? [update, transition] : [update]
  })
  return [write, ...ofEachRow]
}
