import type { Row } from "../types.ts"

export type Operator = "eq" | "ne" | "lt" | "lte" | "gt" | "gte" | "in" | "is_null" | "contains"

type Fields = ReadonlyArray<string>

/** Conditions on these fields with these operators. A list that is left out stands for all. */
export interface IgnoredFilters {
  readonly fields?: Fields
  readonly operators?: ReadonlyArray<Operator>
  /** What works all the same, by field: an operator, or an operator with one value, such as `is_null=true`. */
  readonly except?: Readonly<Record<string, ReadonlyArray<Operator | `${Operator}=${string}`>>>
}

export interface NeededFields {
  readonly needs: Fields
  /** What comes when `fields` leaves one of them out: null unless given, a 422, or a value made from those selected. */
  readonly otherwise?: "error" | ((selected: Row) => unknown)
}

export interface LateFailure {
  /** Only `create` unless given. */
  readonly verbs?: ReadonlyArray<string>
  /** Every body unless given. */
  readonly when?: (body: Row) => boolean
  /** Fields of the body that the failed step would have stored. */
  readonly unsaved?: Fields
  /** Makes the answer a 422 refusal with this rule, in place of a 400. */
  readonly rule?: string
  readonly detail?: string
}

interface Switches {
  /** The list answers 200 as if these conditions had not been sent. */
  readonly ignoresFilters: true | IgnoredFilters
  /** The list keeps its default order. */
  readonly ignoresSort: true
  /** Lists and gets return whole rows. */
  readonly ignoresFields: true
  /** The list takes `eq` on these fields, and answers 400 to any other condition. */
  readonly onlyEqFilters: Fields
  /** A filter or sort on any other field, the key included, is a 400. */
  readonly onlyFiltersAndSortsBy: Fields
  /** A filter or sort on one of these is a 400. */
  readonly derivedFields: Fields
  /** By field, the database's spelling of each value. A filter needs that one, and gets 422 for the one rows show. */
  readonly filterSpellings: Readonly<Record<string, Readonly<Record<string, string>>>>
  /** Values that are right only when `fields` also selects what they are worked out from. */
  readonly changesWithFields: Readonly<Record<string, NeededFields>>
  /** These read as "" where they are null. */
  readonly emptyForNull: Fields
  /** These read as null whatever is stored. */
  readonly readsAsNull: Fields
  /** The cursor has no tie-breaker, so a page edge loses rows of the same instant. A full last page has a cursor. */
  readonly timeOnlyCursor: true
  /** The list answers 400 without `eq` on this field. */
  readonly requiredFilter: string
  /** The list leaves out rows in which a field has one of these values. A get still returns them. */
  readonly hiddenRows: Readonly<Record<string, ReadonlyArray<unknown>>>
  /** The list answers 500 when its `in` values take more characters of a URL than this. */
  readonly longestInFilter: number
  /** If-Match is required but not compared: in every update, or in one that sends only these fields. */
  readonly ignoresIfMatch: true | Fields
  /** `updated_at` and `updated_by` stay as they were: after anyone's change, or after one to only these fields. */
  readonly versionStandsStill: true | Fields
  /** DELETE answers 204 and the row stays. */
  readonly silentDelete: true
  /** PATCH answers 200 without storing a null: in any field, or in these. */
  readonly patchDropsNulls: true | Fields
  /** PATCH answers 200 without storing these. */
  readonly patchDropsFields: Fields
  /** PATCH empties these when it does not send them. */
  readonly patchBlanksFields: Fields
  /** The write is stored, and the answer is a 4xx all the same. */
  readonly failsAfterWrite: true | LateFailure
  /** A deleted row is not in the Trash and cannot be restored. */
  readonly notRestorable: true
}

/** How one resource departs from the contract. `false` turns off a departure that the resource really has. */
export type Departures = { readonly [Name in keyof Switches]?: Switches[Name] | false }

/** The departures that are on. */
export type ActiveDepartures = Partial<Switches>

export const active = (departures: Departures): ActiveDepartures =>
  Object.fromEntries(Object.entries(departures).filter(([, value]) => value !== false && value !== undefined))

/** Whether a switch that is either on for everything or on for some fields holds for a write of `names`. */
export const covers = (scope: true | Fields | undefined, names: Fields): boolean =>
  scope === true || (scope !== undefined && names.length > 0 && names.every((name) => scope.includes(name)))
