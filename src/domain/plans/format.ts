// What the journal stores. Users keep these files across releases: docs/plans-and-journal.md states the format, and
// test/fixtures/journal-v1 holds files that every later release must open.
import * as Schema from "effect/Schema"
import type { PathValues } from "../contract/routes.ts"
import { parseJson, type Row } from "../json.ts"

export const FORMAT_VERSION = 1

/** One write, before it is sent. */
export interface Change {
  readonly operation_id: string
  readonly path: PathValues
  /** How a person knows the row. */
  readonly label: string | null
  readonly body?: Row | undefined
  /** The old values of the fields that an update sets; for a delete, the row. */
  readonly before?: Row | undefined
  /** The row's ETag before the write. */
  readonly version?: string | undefined
  readonly idempotency_key?: string | undefined
  /** Present when values were kept off the disk: the names of their fields. */
  readonly withheld?: ReadonlyArray<string> | undefined
}

export interface PlannedWrite extends Change {
  /** Counted from 1. The writes of one step run side by side. */
  readonly step: number
  readonly as?: string | undefined
  readonly bind?: Readonly<Record<string, string>> | undefined
  /** A bound value comes from a step whose values are withheld, so this one's are too. */
  readonly confidential?: boolean | undefined
}

export interface Plan {
  readonly v: typeof FORMAT_VERSION
  readonly id: string
  readonly expires_at: string
  readonly reason?: string | undefined
  /** The change that this plan reverses. */
  readonly undoes?: string | undefined
  /** How many of that change's writes had happened when this was planned. */
  readonly undoes_writes?: number | undefined
  readonly writes: ReadonlyArray<PlannedWrite>
}

interface Stamp {
  readonly v: typeof FORMAT_VERSION
  readonly at: string
  readonly change_id: string
  /** The write's position in its plan; 0 for a single write. */
  readonly write: number
}

export interface Intent extends Stamp, Change {
  readonly type: "intent"
}

export interface Settlement {
  readonly outcome: "applied" | "failed" | "unknown"
  readonly request_id?: string | null | undefined
  readonly error?: string | undefined
  readonly status?: number | undefined
  readonly replayed?: boolean | undefined
  /** The key of the row that the reply is about. */
  readonly id?: string | undefined
  /** The row's ETag after the write. */
  readonly version?: string | undefined
  /** For an action: the old values of the fields that it turned out to change. */
  readonly before?: Row | undefined
  readonly after?: Row | undefined
  /** Values of the reply that later steps bind. */
  readonly bound?: Row | undefined
}

export interface Outcome extends Stamp, Settlement {
  readonly type: "outcome"
}

export type Entry = Intent | Outcome

// The members that readers rely on. The rest are optional, and a later release may add more.
const version = { v: Schema.Literal(FORMAT_VERSION) }
const stamp = { ...version, at: Schema.String, change_id: Schema.String, write: Schema.Number }
const change = { operation_id: Schema.String, path: Schema.Object }
const isEntry = Schema.is(
  Schema.Union(
    Schema.Struct({ ...stamp, ...change, type: Schema.Literal("intent") }),
    Schema.Struct({
      ...stamp,
      type: Schema.Literal("outcome"),
      outcome: Schema.Literal("applied", "failed", "unknown")
    })
  )
)
const isPlan = Schema.is(
  Schema.Struct({
    ...version,
    id: Schema.String,
    expires_at: Schema.String,
    writes: Schema.Array(Schema.Struct({ ...change, step: Schema.Number }))
  })
)

/** Undefined for a blank line, and for one torn by a crash or a full disk. */
export const parseEntry = (line: string): Entry | undefined => {
  const entry = line === "" ? undefined : parseJson(line)
  return entry && isEntry(entry) ? (entry as Entry) : undefined
}

export const parsePlan = (text: string): Plan | undefined => {
  const plan = parseJson(text)
  return isPlan(plan) ? (plan as Plan) : undefined
}

/** A write's latest attempt. An intent with no outcome after it means that the process died in between. */
export interface WriteRecord {
  readonly intent: Intent | undefined
  readonly outcome: Settlement | undefined
}

export type History = Map<number, WriteRecord>

/** Folds one change's entries, in the order written. */
export const historyOf = (entries: Iterable<Entry>): History => {
  const history: History = new Map()
  for (const entry of entries) {
    const known = history.get(entry.write)
    if (known?.outcome?.outcome === "applied") continue
    history.set(
      entry.write,
      entry.type === "intent" ? { intent: entry, outcome: undefined } : { intent: known?.intent, outcome: entry }
    )
  }
  return history
}

export type Standing = Settlement["outcome"] | "not_attempted"

export const standingOf = (record: WriteRecord | undefined): Standing => {
  // The rate limiter turned the request away before XOS looked at it.
  if (!record || record.outcome?.status === 429) return "not_attempted"
  return record.outcome?.outcome ?? "unknown"
}

/** The write may be there although nothing says so: its reply was lost, or XOS failed part-way. */
export const mayHaveHappened = (record: WriteRecord | undefined): boolean =>
  standingOf(record) === "unknown" || (record?.intent !== undefined && (record.outcome?.status ?? 0) >= 500)

export const countsAsDone = (record: WriteRecord | undefined): boolean =>
  standingOf(record) === "applied" || mayHaveHappened(record)

/** Ids carry their time, so that finding a change reads one day's files and not all thirty. */
export const changeIdOf = (kind: "chg" | "plan", millis: number, random: string): string =>
  `${kind}_${millis.toString(36)}_${random}`

/** Undefined for text that is not one of our ids, which therefore never becomes a file name. */
export const timeOfChange = (id: string): number | undefined => {
  const time = /^(?:chg|plan)_([\da-z]{1,9})_[\da-f]{1,32}$/.exec(id)?.[1]
  return time === undefined ? undefined : Number.parseInt(time, 36)
}

export const isPlanId = (id: string): boolean => id.startsWith("plan_") && timeOfChange(id) !== undefined

/** XOS remembers an Idempotency-Key for 24 hours. A plan must be over before its keys are forgotten. */
export const PLAN_LIFE_MILLIS = 23 * 3_600_000
