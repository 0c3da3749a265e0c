import pluralize from "pluralize"
import type { PlanState } from "../../src/domain/page/status.ts"
import type { Progress } from "../../src/domain/plans/history.ts"
import type { ReviewStep, Unnamed } from "../../src/domain/review/Review.ts"
import type { Activity } from "../Session.ts"
import { capitalised, plainName } from "./names.ts"

/** A number, and the same as the reader changes it. */
export interface Count {
  readonly n: number
  readonly text: string
}

export type Deed = Pick<ReviewStep, "kind" | "resource" | "verb">

export type Numbered = Pick<ReviewStep, "merged" | "step">

const some = ({ n, text }: Count, noun: string): string => `${text} ${pluralize(noun, n)}`

const VERBS: Readonly<Record<string, string>> = {
  create: "Create",
  update: "Change",
  delete: "Delete",
  restore: "Restore",
  transition: "Change the state of",
  recordPayment: "Record a payment on"
}

const NAMES = new Map(
  Object.entries({
    starts_at: "Start",
    ends_at: "End",
    due_at: "Due",
    owner_party_id: "Owner",
    accountable_party_id: "Accountable",
    membership_id: "Member",
    role_code: "Role",
    currency_code: "Currency",
    poLines: "order lines"
  })
)

const nameOf = (name: string): string => NAMES.get(name) ?? plainName(name)

export const english = {
  pageTitle: "Review a plan",
  preparing: "Preparing the plan…",
  noPlan: "No plan was made, and nothing was changed.",
  cannotShow: "This plan cannot be shown.",
  toReview: (changes: Count) => `Review ${some(changes, "change")}`,
  undoToReview: (changes: Count) => `Review the undo: ${some(changes, "change")}`,
  planOf: (changes: Count) => `A plan of ${some(changes, "change")}`,
  undoOf: (changes: Count) => `An undo of ${some(changes, "change")}`,
  nothingToDo: "There is nothing to change",
  nothingToUndo: "Nothing can be undone",
  states: {
    waiting: "Not applied yet",
    applying: "In progress",
    unfinished: "Not finished",
    applied: "Applied",
    discarded: "Discarded",
    expired: "Expired",
    "partly undone": "Partly undone",
    undone: "Undone"
  } satisfies Record<PlanState, string>,

  irreversible: "Cannot be undone",
  notified: "Who is notified",
  warnings: "Good to know",
  notes: "Notes",
  ofThem: (rows: Count) => `${rows.text} of them`,
  claim: "The assistant's reason, which nobody has checked",
  /** One of the server's sentences, if this language has it. */
  sentence: (text: string): string | undefined => text,

  overview: "In all",
  step: ({ merged = 1, step }: Numbered) => `Step ${step}${merged > 1 ? ` and ${merged - 1} like it` : ""}`,
  deed: ({ kind, resource, verb }: Deed, rows: Count): string => {
    const action = kind === "action" ? (VERBS[verb] ?? capitalised(plainName(verb))) : VERBS[kind]
    const isPhrase = !(verb in VERBS) && action?.includes(" ")
    return `${action}${isPhrase ? ":" : ""} ${some(rows, nameOf(resource))}`
  },
  field: (name: string) => capitalised(nameOf(name)),
  rows: (rows: Count) => some(rows, "row"),
  later: (length: string) => `${length} later`,
  earlier: (length: string) => `${length} earlier`,
  unmoved: "not moved",
  between: (least: string, most: string) => `from ${least} to ${most}`,
  cleared: "cleared",
  otherValues: (others: Count) => `and ${some(others, "other value")}`,
  sum: (field: string, currency: string | null) => `${field}, added up${currency ? ` (${currency})` : ""}`,
  largest: (amount: string) => `Largest single amount: ${amount}`,
  timeline: "Timeline",
  before: "Before",
  after: "After",

  filter: "Filter by name, field or value",
  matching: (shown: Count, all: Count) =>
    `${shown.text} of ${some(all, "row")} shown. The filter changes only what you see, not the plan.`,
  showMore: (left: Count) => `Show more (${left.text} left)`,
  newRow: "New row",
  unnamedRow: "Row without a name",
  progress: {
    applied: "Applied",
    failed: "Failed",
    unknown: "Not known",
    not_attempted: "Not applied"
  } satisfies Record<Progress, string>,

  empty: "empty",
  hidden: "hidden",
  yes: "Yes",
  no: "No",
  minorUnits: (amount: string) => `${amount} minor units, currency unknown`,
  unnamed: {
    unreadable: "name could not be read",
    "not found": "not found",
    nameless: "has no name"
  } satisfies Record<Unnamed, string>,
  fromStep: (step: string) => `from step ${step}`,

  apply: (changes: Count) => `Apply ${some(changes, "change")}`,
  applyUndo: "Apply the undo",
  applyRest: (changes: Count) => `Apply the remaining ${changes.text}`,
  discard: "Discard",
  discardRest: "Discard the rest",
  undo: "Undo…",
  seeUndo: "See the undo",
  back: "Back to the plan",
  busy: {
    applying: "Applying. Keep this page open: a long plan waits for XOS now and then.",
    discarding: "Discarding…",
    "planning the undo": "Working out the undo. You will see it before anything changes.",
    opening: "Opening…"
  } satisfies Record<Activity, string>,
  outcomes: {
    waiting: "Nothing has changed in XOS yet.",
    applying: "This plan is being applied, or is waiting for your answer in another window.",
    unfinished: "The plan is not finished. What was applied stays applied.",
    applied: "Done. Every change was applied.",
    discarded: "Discarded. Nothing more of this plan can be applied.",
    expired: "This plan has expired. Ask the assistant for a new one.",
    "partly undone": "This plan was only partly undone. Its undo shows what is left.",
    undone: "This plan was applied, and then undone."
  } satisfies Record<PlanState, string>,
  appliedOf: (applied: Count, all: Count) => `${applied.text} of ${all.text} applied`,
  failures: "What went wrong",
  causes: {
    row_changed: "Someone changed this row after the plan was made, so it was left alone.",
    api_error: "XOS did not accept it.",
    not_applied: "XOS kept only some of the values.",
    network_error: "XOS could not be reached.",
    outcome_unknown: "XOS gave no clear answer. Look at the row in XOS before doing this again.",
    write_limit_reached: "This is more than the server's limit on changes allows.",
    possible_repeat: "This may repeat an earlier change, so nothing was sent.",
    outside_write_scope: "This server may not make these changes.",
    not_confirmed: "The page was out of date, so nothing was sent. Look over the plan and click Apply again.",
    no_answer: "The server did not answer. What you see here may be out of date.",
    refused: "The server refused.",
    other: "That did not work."
  }
}

export type Words = typeof english
