import * as HashMap from "effect/HashMap"
import * as Option from "effect/Option"
import type { Row } from "../json.ts"
import type { Entry, Intent, Outcome, PlanHeader } from "./format.ts"
import type { Fate } from "./life.ts"

/** All that the journal says of one write. An intent with no outcome after it means that the process died in between. */
export interface WriteRecord {
  readonly intent: Intent | undefined
  readonly outcome: Outcome | undefined
  readonly attempts: number
}

/** One change's writes, by position. */
export type History = HashMap.HashMap<number, WriteRecord>

/** How much of a change its undos have put back. */
export type UndoReach = "all" | "some" | "none"

export interface RecordedChange {
  readonly id: string
  readonly history: History
  /** A single write has none. */
  readonly header: PlanHeader | undefined
  /** Undefined until an undo has begun. One that has not ended counts as "some". */
  readonly undo: UndoReach | undefined
}

export const NO_HISTORY: History = HashMap.empty()

const NO_RECORD: WriteRecord = { intent: undefined, outcome: undefined, attempts: 0 }

export const recordOf = (history: History, index: number): WriteRecord =>
  Option.getOrElse(HashMap.get(history, index), () => NO_RECORD)

export const recordsOf = (history: History): ReadonlyArray<readonly [index: number, record: WriteRecord]> =>
  HashMap.toEntries(history).sort(([a], [b]) => a - b)

export const fateOf = ({ intent, outcome }: WriteRecord): Fate => {
  if (!outcome) return intent ? "unanswered" : "not done"
  if (outcome.outcome === "applied" || outcome.outcome === "partial") return outcome.outcome
  if (outcome.in_doubt) return "in doubt"
  return outcome.outcome === "unknown" ? "unanswered" : "not done"
}

export const hasHappened = (record: WriteRecord): boolean => ["applied", "partial"].includes(fateOf(record))

export const mayHaveHappened = (record: WriteRecord): boolean => fateOf(record) !== "not done"

/** What has happened, or is in doubt, is not taken back by a later entry, such as one from a process that woke up late. */
export const withEntry = (history: History, entry: Entry): History => {
  const known = recordOf(history, entry.write)
  if (hasHappened(known)) return history
  if (entry.type === "intent" && fateOf(known) === "in doubt" && !entry.after_doubt) return history
  const record =
    entry.type === "intent"
      ? { intent: entry, outcome: undefined, attempts: known.attempts + 1 }
      : { ...known, outcome: entry }
  return HashMap.set(history, entry.write, record)
}

/** The values that a write is known to have left on its row. */
export const valuesLeftBy = ({ intent, outcome }: WriteRecord, setsItsBody: boolean): Row => ({
  ...(setsItsBody && intent?.body),
  ...outcome?.after
})

/** How a result counts a write. */
export type Progress = "applied" | "failed" | "unknown" | "not_attempted"

export const progressOf = (record: WriteRecord): Progress => {
  const fate = fateOf(record)
  if (fate === "applied") return "applied"
  if (fate === "unanswered" || fate === "in doubt") return "unknown"
  const { outcome } = record
  // The rate limiter turned the request away before XOS looked at it.
  return !outcome || outcome.status === 429 || outcome.error === "out_of_time" ? "not_attempted" : "failed"
}

/** Applying again will not get this write done, unless something else changes first. */
export const isStuck = (record: WriteRecord): boolean => {
  const { error, status = 0 } = record.outcome ?? {}
  return fateOf(record) === "in doubt" || (progressOf(record) === "failed" && error !== "network_error" && status < 500)
}

export const hasStuckWrite = (history: History): boolean => HashMap.some(history, isStuck)

/** How far a change has got. If this moves, an undo that was planned earlier is out of date. */
export const extentOf = (history: History): { readonly writes: number; readonly attempts: number } => {
  const records = [...HashMap.values(history)]
  return {
    writes: records.filter(mayHaveHappened).length,
    attempts: records.reduce((sum, { attempts }) => sum + attempts, 0)
  }
}
