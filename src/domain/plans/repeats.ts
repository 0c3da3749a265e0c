// A change that is unfinished, in doubt or unheard of holds its writes, so that asking again does not do them twice.
import { PossibleRepeat } from "../../errors/ToolError.ts"
import { requiredFieldsOf } from "../contract/body.ts"
import type { Contract, Operation } from "../contract/Contract.ts"
import { asText, isRow, omit, pick } from "../json.ts"
import { canonicalKey, microsOf } from "../values.ts"
import { adviceOn } from "./advice.ts"
import { sameStored } from "./findings.ts"
import type { Write } from "./format.ts"
import {
  fateOf,
  type History,
  hasHappened,
  hasStuckWrite,
  mayHaveHappened,
  recordOf,
  recordsOf,
  valuesLeftBy,
  type WriteRecord
} from "./history.ts"
import { isPreview, kindOf, rowKeyOf } from "./rows.ts"

/** An agent that asks again rarely words these the same way. */
const COMMENTARY = ["reason", "note"]

const canonical = (value: unknown): unknown => {
  if (typeof value === "string")
    return String(microsOf(value) ?? canonicalKey(value).trim().toLowerCase().replace(/\s+/g, " "))
  if (Array.isArray(value)) return value.map((item) => JSON.stringify(canonical(item))).sort()
  if (!isRow(value)) return String(value)
  return Object.entries(value)
    .filter(([, member]) => member !== null && member !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, member]) => [name, canonical(member)])
}

/** The same text for two POSTs that would do the same thing. Undefined for any other write. */
export const essenceOf = (
  operation: Operation,
  { body = {}, path }: Pick<Write, "body" | "path">
): string | undefined => {
  if (operation.method !== "POST" || isPreview(operation)) return undefined
  const meant = kindOf(operation) === "create" ? body : omit(body, [...COMMENTARY, "expected_state"])
  return JSON.stringify([operation.id, canonical(path), canonical(meant)])
}

/** An agent that asks again may add or drop a field that XOS does not require. */
export const coreOf = (operation: Operation, { body = {}, path }: Pick<Write, "body" | "path">): string | undefined =>
  essenceOf(operation, { path, body: pick(body, requiredFieldsOf(operation)) })

/** They have the same required fields, and differ in nothing that both give. */
const isReworded = (old: Write, write: Write): boolean =>
  old.likeness !== undefined &&
  old.likeness === write.likeness &&
  Object.entries(omit(old.body ?? {}, COMMENTARY)).every(
    ([name, value]) =>
      write.body?.[name] === undefined ||
      JSON.stringify(canonical(value)) === JSON.stringify(canonical(write.body[name]))
  )

const timeMovedBy = ({ before, body }: Write, field: string): number =>
  Date.parse(asText(body?.[field])) - Date.parse(asText(before?.[field]))

/** Both move a time, and not by the same amount, even allowing for short months and clock changes. */
const isAnotherShift = (old: Write, write: Write, field: string): boolean =>
  Math.abs(timeMovedBy(write, field) / timeMovedBy(old, field) - 1) > 0.2

/** A change that may hold writes. */
export interface OpenChange {
  readonly id: string
  /** A single write has no plan, and its one write is in its history. */
  readonly planned: ReadonlyArray<Write>
  readonly history: History
  /** Nothing of it has happened, and no call is running it. */
  readonly isIdle: boolean
  /** "going": the rest of it can still be applied. "undone": an undo has put back what it could. */
  readonly state: "going" | "over" | "undone"
}

export interface Repeat {
  readonly change: OpenChange
  /** The position, among the new writes, of the first that repeats one of the change's. */
  readonly position: number
  readonly of:
    | "a write that happened"
    | "a write that may have"
    | "a write in doubt"
    | "a write still to come"
    | "a write given up"
}

const SERIOUSNESS: ReadonlyArray<Repeat["of"]> = [
  "a write in doubt",
  "a write that may have",
  "a write that happened",
  "a write still to come",
  "a write given up"
]

/** What a write could be a repeat of. */
export const topicsOf = (operation: Operation, write: Write, fields: ReadonlyArray<string>): ReadonlyArray<string> =>
  write.fingerprint !== undefined
    ? [write.fingerprint]
    : fields.map((field) => `${rowKeyOf(operation, write.path)} ${field}`)

export const fieldsWrittenBy = ({ body = {}, withheld = [] }: Write): ReadonlyArray<string> => [
  ...Object.keys(body),
  ...withheld
]

/** Its attempt is over, and nobody knows what came of it. */
const isUncertain = (record: WriteRecord): boolean => record.outcome?.outcome === "unknown"

/** The most serious way in which the new writes repeat this change, if they do. */
export const repeatOf = (
  contract: Contract,
  change: OpenChange,
  writes: ReadonlyArray<{ readonly operation: Operation; readonly write: Write }>
): Repeat | undefined => {
  const { history, planned, state } = change
  const wanted = new Map(
    writes.flatMap(({ operation, write }, position) =>
      topicsOf(operation, write, write.relative ?? []).map((topic) => [topic, { position, write }] as const)
    )
  )
  const cannotGoOn = state !== "going" || hasStuckWrite(history)
  const goesOn = !cannotGoOn && !change.isIdle
  const indexes = planned.length > 0 ? [...planned.keys()] : recordsOf(history).map(([index]) => index)

  const repeats = indexes.flatMap((index): ReadonlyArray<Repeat> => {
    const record = recordOf(history, index)
    const old = record.intent ?? planned[index]
    const operation = old && contract.operations.get(old.operation_id)
    if (!old || !operation) return []
    const isPost = operation.method === "POST"
    if (state === "undone" && (hasHappened(record) || !isPost)) return []
    // The hold on a field lapses once the row no longer has the value that this change left there, or is yet to replace.
    const left = mayHaveHappened(record) ? valuesLeftBy(record, true) : (old.before ?? {})
    const held = fieldsWrittenBy(old).filter((field) => {
      const write = wanted.get(topicsOf(operation, old, [field])[0] ?? "")?.write
      // A plan that cannot go on must not keep its rows from ever being moved again.
      if (write && cannotGoOn && hasHappened(record) && isAnotherShift(old, write, field)) return false
      return !Object.hasOwn(left, field) || sameStored(left[field], write?.before?.[field])
    })
    const reworded = isUncertain(record) ? writes.findIndex(({ write }) => isReworded(old, write)) : -1
    const [position] = [
      ...topicsOf(operation, old, held).flatMap((topic) => wanted.get(topic)?.position ?? []),
      ...(reworded < 0 ? [] : [reworded])
    ]
    if (position === undefined) return []
    if (hasHappened(record)) return [{ change, position, of: "a write that happened" }]
    if (mayHaveHappened(record))
      return [{ change, position, of: fateOf(record) === "in doubt" ? "a write in doubt" : "a write that may have" }]
    if (goesOn) return [{ change, position, of: "a write still to come" }]
    // An update that was given up checks its row if it is ever resumed. A POST cannot, so its plan has to be told.
    return isPost && state === "going" ? [{ change, position, of: "a write given up" }] : []
  })
  return repeats.sort((a, b) => SERIOUSNESS.indexOf(a.of) - SERIOUSNESS.indexOf(b.of))[0]
}

/** A single write is open only while it is running, in doubt or unheard of, so an exact match is a repeat. */
export const repeatOfSingle = (
  change: OpenChange,
  writes: ReadonlyArray<{ readonly write: Write }>,
  isExact: boolean
): Repeat | undefined => {
  const record = recordOf(change.history, 0)
  const { intent } = record
  const isMatch = isExact || (intent && isUncertain(record) && writes.some(({ write }) => isReworded(intent, write)))
  if (change.isIdle || !isMatch) return undefined
  if (hasHappened(record))
    return change.state === "undone" ? undefined : { change, position: 0, of: "a write that happened" }
  return { change, position: 0, of: fateOf(record) === "in doubt" ? "a write in doubt" : "a write that may have" }
}

export const refusalFor = (repeats: ReadonlyArray<Repeat>): PossibleRepeat | undefined => {
  const repeat = repeats.find(({ of }) => of !== "a write given up")
  if (!repeat) return undefined
  const { id } = repeat.change
  return new PossibleRepeat({ changeId: id, detail: `Nothing was sent. This repeats ${id}. ${adviceOn(repeat)}` })
}
