// What the journal stores. Users keep these files across releases: docs/journal.md states the format, and
// test/fixtures holds files of each version, which every later release must open.
import * as Schema from "effect/Schema"
import { isRow } from "../json.ts"
import { FORMAT_VERSION } from "./constants.ts"

// Not destructured, which would keep all of Schema in the bundle.
const optional = Schema.optional
const Values = Schema.declare(isRow)
const Texts = Schema.Array(Schema.String)
const TextsByName = Schema.Record({ key: Schema.String, value: Schema.String })

/** One write, before it is sent. */
export const Write = Schema.Struct({
  operation_id: Schema.String,
  path: TextsByName,
  /** How a person knows the row. */
  label: Schema.NullOr(Schema.String),
  body: optional(Values),
  /** What must still be there: for an update the fields that it sets, for a delete or an action the whole row. */
  before: optional(Values),
  /** The row's ETag before the write. */
  version: optional(Schema.String),
  idempotency_key: optional(Schema.String),
  /** For a POST: the same for any POST that would do the same thing. */
  fingerprint: optional(Schema.String),
  /** The same for any POST with the same required fields. */
  likeness: optional(Schema.String),
  /** For an action on an order: a digest of the amounts on its lines. */
  lines: optional(Schema.String),
  /** Present when values of the body were kept off the disk: the names of their fields. */
  withheld: optional(Texts),
  /** What it does that no undo puts back. */
  effects: optional(Texts),
  /** In a plan, counted from 1. */
  step: optional(Schema.Number),
  /** Fields whose new value was worked out from the old one, so that planning again would change them twice. */
  relative: optional(Texts),
  /** For an update from a query: the row's other fields that the query used, which must still be there too. */
  basis: optional(Values),
  /** A digest of the row of a query's result that this write came from. */
  answer: optional(Schema.String),
  /** In an undo: the position of the write that this reverses. */
  reverses: optional(Schema.Number),
  as: optional(Schema.String),
  bind: optional(TextsByName),
  /** A bound value comes from a step whose values are withheld, so this one's are too. */
  confidential: optional(Schema.Boolean)
})
export type Write = typeof Write.Type

/** A step's query, with what it takes to ask it again. */
export const Question = Schema.Struct({
  sql: Schema.String,
  asked_at: Schema.String,
  /** A digest of all that it read. */
  sources: Schema.String,
  /** By resource, a digest of what it read that only a write to that resource changes. */
  stored: optional(TextsByName),
  /** The resources that it reads. Absent if a write to any resource might change what it reads. */
  reads: optional(Texts),
  /** Writing one of the step's rows cannot change what the query gives for another. */
  is_row_by_row: Schema.Boolean
})
export type Question = typeof Question.Type

/** How a step chose its rows. A row must still be chosen when its turn comes. */
export const StepCriteria = Schema.Struct({
  step: Schema.Number,
  /** It has one of these two, unless that was kept off the disk. */
  filter: optional(Values),
  question: optional(Question),
  archived: optional(Schema.Literal("include", "only")),
  time_zone: optional(Schema.String)
})
export type StepCriteria = typeof StepCriteria.Type

export const PlanHeader = Schema.Struct({
  v: Schema.Literal(FORMAT_VERSION),
  id: Schema.String,
  expires_at: Schema.String,
  write_count: Schema.Number,
  reason: optional(Schema.String),
  on_failure: optional(Schema.Literal("stop", "continue")),
  time_zone: optional(Schema.String),
  selections: optional(Schema.Array(StepCriteria)),
  /** Unfinished changes that this plan was told to repeat. */
  repeats: optional(Texts),
  /** The change that this plan reverses, and how far that had got when this was planned. */
  undoes: optional(Schema.String),
  undoes_writes: optional(Schema.Number),
  undoes_attempts: optional(Schema.Number),
  /** What an undo cannot put back, in sentences. */
  leaves: optional(Texts),
  /** What planning remarked on. A note may name a person, so the disk has only how many there were. */
  notes: optional(Texts),
  note_count: optional(Schema.Number)
})
export type PlanHeader = typeof PlanHeader.Type

/** A plan's file is its header, then one line for each write. */
export type Plan = PlanHeader & { readonly writes: ReadonlyArray<Write> }

export const Outcome = Schema.Struct({
  /** `partial`: it happened, and XOS dropped some of its values. */
  outcome: Schema.Literal("applied", "partial", "failed", "unknown"),
  /** XOS failed while it held the request, so the write may stand and its key no longer protects it. */
  in_doubt: optional(Schema.Boolean),
  request_id: optional(Schema.NullOr(Schema.String)),
  error: optional(Schema.String),
  status: optional(Schema.Number),
  /** XOS answered from an earlier call with the same key. */
  replayed: optional(Schema.Boolean),
  /** The row was found as wanted, through no doing of this write. */
  already: optional(Schema.Boolean),
  /** The key of the row that the reply is about. */
  id: optional(Schema.String),
  /** For a create: how a person knows the new row. */
  label: optional(Schema.String),
  /** The row's ETag after the write. */
  version: optional(Schema.String),
  /** The old values of what the write turned out to change besides its body. */
  before: optional(Values),
  /** What the write left on the row, where that is not simply its body. */
  after: optional(Values),
  /** Values of the reply that later steps bind. */
  bound: optional(Values),
  /** For a delete: XOS's own stamp on the item in Trash. */
  deleted_at: optional(Schema.String)
})
export type Outcome = typeof Outcome.Type

export const Stamp = Schema.Struct({
  v: Schema.Literal(FORMAT_VERSION),
  at: Schema.String,
  change_id: Schema.String,
  /** The write's position in its plan; 0 for a single write. */
  write: Schema.Number
})

/** On the disk before each attempt leaves. */
export const Intent = Schema.Struct({
  ...Stamp.fields,
  type: Schema.Literal("intent"),
  ...Write.fields,
  client: optional(Schema.String),
  /** The write was in doubt, and then its row showed that it had not happened, or the call said `repeat: true`. */
  after_doubt: optional(Schema.Boolean)
})
export type Intent = typeof Intent.Type

export const Entry = Schema.Union(
  Intent,
  Schema.Struct({ ...Stamp.fields, type: Schema.Literal("outcome"), ...Outcome.fields })
)
export type Entry = typeof Entry.Type
