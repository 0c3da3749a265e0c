// What a change will do, as plain JSON. The agent's preview, the confirmation, the terminal and the page all show this.
// Values keep their types, so that each of them can format for its own reader. The page imports this file.

export interface Money {
  readonly kind: "money"
  readonly minor: number
  /** Null if it could not be found, and then only minor units can be shown. */
  readonly currency: string | null
  /** The currency's decimals, as the server counts them. A browser may count otherwise, and be a hundred times off. */
  readonly digits: number
}

export interface Instant {
  readonly kind: "instant"
  readonly iso: string
  /** The zone to show it in. */
  readonly zone: string
}

/** Why a reference has no name: the lookup failed or is denied, the row did not come back, or the row has none. */
export type Unnamed = "unreadable" | "not found" | "nameless"

export interface Reference {
  readonly kind: "reference"
  readonly resource: string
  /** The field of that resource which `id` matches. */
  readonly key: string
  readonly id: string
  readonly name: string | null
  readonly unnamed?: Unnamed
}

/** `text`, `name`, `label` and a member's `field` come from rows or from the agent. They are only ever text. */
export type Value =
  | { readonly kind: "null" }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "number"; readonly number: number }
  | { readonly kind: "boolean"; readonly boolean: boolean }
  | { readonly kind: "date"; readonly iso: string }
  | Money
  | Instant
  | Reference
  /** `more` counts the items that were left out of a review that was cut down. */
  | { readonly kind: "list"; readonly items: ReadonlyArray<Value>; readonly more?: number }
  | { readonly kind: "object"; readonly members: ReadonlyArray<Fact> }
  /** XOS masks it, or it is a secret. */
  | { readonly kind: "hidden" }
  /** It will come from the reply to an earlier step, whose row has this label. */
  | { readonly kind: "pending"; readonly step: number; readonly field: string; readonly label: string | null }

export interface Fact {
  readonly field: string
  readonly value: Value
}

export interface FieldChange {
  readonly field: string
  /** Absent for a new row, for an action's argument, and where the row could not be read. */
  readonly before?: Value
  readonly after: Value
}

export interface ReviewRow {
  /** The position of its write in the plan, counted from 0. The rows of a bulk update share one. */
  readonly write: number
  /** Null for a new row, and for a write that is aimed at no row. */
  readonly id: string | null
  readonly label: string | null
  /** What is not written but helps to judge: an order's total on its approval, or whose shift this is. */
  readonly facts: ReadonlyArray<Fact>
  readonly changes: ReadonlyArray<FieldChange>
}

export interface Range<A> {
  readonly least: A
  readonly most: A
}

/** The sum of one field over a step's rows, in one currency. */
export interface Total {
  readonly field: string
  readonly before?: Money
  readonly after: Money
  /** The largest single amount. */
  readonly largest: Money
}

/** What a step does to one field, over all its rows. */
export type Pattern =
  /** Times move. Negative is earlier. With `days`, they move by calendar days and keep their time of day. */
  | ({ readonly kind: "moved"; readonly unit: "millis" | "days" } & Range<number>)
  /** Amounts differ from row to row. `ratio` is the change of each, 0.07 for a 7% raise, if all had an old amount. */
  | {
      readonly kind: "amounts"
      readonly totals: ReadonlyArray<Total>
      /** In place of totals, for unit prices and rates: the least and the greatest in each currency. */
      readonly spans: ReadonlyArray<Range<Value>>
      readonly ratio?: Range<number>
    }
  /** Numbers, dates or times differ from row to row. */
  | ({ readonly kind: "between" } & Range<Value>)
  /** The commonest new values, and how many other values there are. One entry and no others: all rows get the same. */
  | {
      readonly kind: "values"
      readonly values: ReadonlyArray<{ readonly value: Value; readonly rows: number }>
      readonly others: number
    }

export interface FieldSummary {
  readonly field: string
  /** How many of the step's rows get this pattern. A field that is cleared on some and moved on others has two. */
  readonly rows: number
  readonly pattern: Pattern
}

export interface ReviewStep {
  /** As in the plan, counted from 1. */
  readonly step: number
  /** In a plan of many steps, those with one operation are shown as one. This is how many, and `step` is the first. */
  readonly merged?: number
  readonly operation_id: string
  readonly resource: string
  /** A bulk update is an `update`. */
  readonly kind: "create" | "update" | "delete" | "restore" | "action"
  /** The operation's own verb, such as `approve`. */
  readonly verb: string
  readonly row_count: number
  /** Every field that the step writes. */
  readonly fields: ReadonlyArray<FieldSummary>
  /** The sums of the amounts among the rows' facts: what the approved orders come to. */
  readonly totals: ReadonlyArray<Total>
  /** Every row, except in a review that was cut down to samples. */
  readonly rows: ReadonlyArray<ReviewRow>
}

/** One of our own sentences, in English, about some of the writes. */
export interface Consequence {
  readonly operation_id: string
  readonly text: string
  /** Their positions in the plan. */
  readonly writes: ReadonlyArray<number>
}

export interface Review {
  /** Null for a single write. */
  readonly plan_id: string | null
  readonly expires_at: string | null
  /** The change that this one reverses. */
  readonly undoes: string | null
  /** Null if the key has none. The name is null if it could not be read. */
  readonly organization: { readonly id: string; readonly name: string | null } | null
  /** The zones that its times are shown in. */
  readonly zones: ReadonlyArray<string>
  /** The writes that are still to do. Only they are in `steps`. */
  readonly writes: number
  readonly already_applied: number
  readonly steps: ReadonlyArray<ReviewStep>
  /** What no undo puts back, apart from notices. */
  readonly irreversible: ReadonlyArray<Consequence>
  /** Who is told. A notice cannot be taken back either. */
  readonly notified: ReadonlyArray<Consequence>
  /** What a write does that its fields do not show. */
  readonly warnings: ReadonlyArray<Consequence>
  /** What planning remarked on, what an undo leaves alone, and what this review could not read. They may quote rows. */
  readonly notes: ReadonlyArray<string>
  /** The agent's `reason`. Nobody has checked it. */
  readonly claim: string | null
}
