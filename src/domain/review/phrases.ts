// The parts of a step, each in a few English words.
import pluralize from "pluralize"
import { words } from "../text.ts"
import { isUuid } from "../values.ts"
import { foreign } from "./foreign.ts"
import { type Formats, formatsFor, type Wording } from "./format.ts"
import type { FieldChange, FieldSummary, Pattern, ReviewRow, ReviewStep, Total, Unnamed } from "./Review.ts"

/** Who reads the words. */
export interface Voice extends Formats {
  readonly field: (name: string) => string
  readonly foreign: (text: string) => string
}

/** Not the machine's own, so that a review reads the same wherever the server runs. */
export const DEFAULT_LOCALE = "en-US"

/** The agent can make up a field where a body takes any. A longer name than this could be a sentence. */
const FIELD_NAME = /^[a-z][a-z\d]{0,19}(_[a-z\d]{1,20}){0,4}$/

const WHY_UNNAMED: Readonly<Record<Unnamed, string>> = {
  unreadable: "its name could not be read",
  "not found": "no such row was found",
  nameless: "it has no name"
}

const nounOf = (resource: string, count: number): string =>
  pluralize(words(resource).join(" ").replace(/^po /, "PO "), count)

export const wordingWith = (quoted: (text: string) => string): Wording => ({
  foreign: quoted,
  field: quoted,
  empty: "empty",
  hidden: "(hidden)",
  yes: "yes",
  no: "no",
  minorUnits: (amount) => `${amount} minor units`,
  unnamed: ({ id, unnamed = "unreadable" }) => {
    if (isUuid(id)) return `${id} (${WHY_UNNAMED[unnamed]})`
    // A code such as "Task" needs no other name.
    return unnamed === "nameless" ? quoted(id) : `${quoted(id)} (${WHY_UNNAMED[unnamed]})`
  },
  pending: ({ field, label, step }) =>
    `${field === "id" ? "" : `${quoted(field)} of `}the row from step ${step}${label === null ? "" : `, ${quoted(label)}`}`
})

/** The agent needs a field's exact name. A person reads "unit price" for `unit_price_minor`. */
export const voiceFor = (reader: "agent" | "person", locale = DEFAULT_LOCALE): Voice => {
  const quoted = (text: string): string => foreign(text, reader === "agent" ? 80 : undefined)
  const plain = (name: string): string => name.replace(/(_party|_enum)?_(minor|ids?)$/, "").replaceAll("_", " ")
  return {
    ...formatsFor(locale, wordingWith(quoted)),
    foreign: quoted,
    field: (name) => (FIELD_NAME.test(name) ? (reader === "agent" ? name : plain(name)) : quoted(name))
  }
}

/** With a word between them and not an arrow, right-to-left text cannot make the two values change places. */
export const changePhrase = (voice: Voice, { after, before, field }: FieldChange): string =>
  `${voice.field(field)}: ${before ? `from ${voice.value(before)} to ` : ""}${voice.value(after)}`

export const rowPhrase = (voice: Voice, { kind }: ReviewStep, { facts, id, label }: ReviewRow): string => {
  const isKnownByOthers = facts.some(({ value }) => value.kind === "reference" && value.name !== null)
  const known = id !== null && !isKnownByOthers && (isUuid(id) ? id : voice.foreign(id))
  const name = label === null ? known || (kind === "create" ? "A new row" : "") : voice.foreign(label)
  const about = facts.map(({ field, value }) =>
    field === "id" ? voice.value(value) : `${voice.field(field)} ${voice.value(value)}`
  )
  return [name, about.join("; ")].filter((part) => part !== "").join(": ")
}

export const totalPhrase = (voice: Voice, { after, before, largest }: Total): string =>
  `${before ? `from ${voice.value(before)} to ` : ""}${voice.value(after)} in all, the largest ${voice.value(largest)}`

const rangePhrase = (least: string, most: string): string => (least === most ? least : `between ${least} and ${most}`)

const patternPhrase = (voice: Voice, pattern: Pattern): string => {
  switch (pattern.kind) {
    case "moved": {
      const by = (amount: number): string =>
        amount === 0 ? "no change" : `${voice.duration(amount, pattern.unit)} ${amount < 0 ? "earlier" : "later"}`
      return rangePhrase(by(pattern.least), by(pattern.most))
    }
    case "amounts": {
      const { ratio, spans, totals } = pattern
      const each = ratio ? [`each ${rangePhrase(voice.percent(ratio.least), voice.percent(ratio.most))}`] : []
      const ranges = spans.map(({ least, most }) => rangePhrase(voice.value(least), voice.value(most)))
      return [...each, ...ranges, ...totals.map((total) => totalPhrase(voice, total))].join("; ")
    }
    case "between":
      return rangePhrase(voice.value(pattern.least), voice.value(pattern.most))
    case "values": {
      const { others, values } = pattern
      const needsCounts = values.length + others > 1 && values.some(({ rows }) => rows > 1)
      const each = values.map(
        ({ rows, value }) => `${voice.value(value)}${needsCounts ? ` (${voice.number(rows)})` : ""}`
      )
      return [...each, ...(others > 0 ? [`and ${pluralize("other value", others, true)}`] : [])].join(", ")
    }
  }
}

export const summaryPhrase = (voice: Voice, step: ReviewStep, { field, pattern, rows }: FieldSummary): string => {
  const isCleared = step.kind === "update" && pattern.kind === "values" && pattern.values[0]?.value.kind === "null"
  const where = rows < step.row_count ? `, on ${voice.number(rows)} of them` : ""
  return `${voice.field(field)}${where}: ${isCleared ? "cleared" : patternPhrase(voice, pattern)}`
}

/** "Change 120 records (records.update)" */
export const stepPhrase = (voice: Voice, { kind, operation_id, resource, row_count, verb }: ReviewStep): string => {
  const rows = `${voice.number(row_count)} ${kind === "restore" ? pluralize("row", row_count) : nounOf(resource, row_count)}`
  const action = verb === "transition" ? "change the state of" : words(verb).join(" ")
  const what = {
    create: `create ${rows}`,
    update: `change ${rows}`,
    delete: `delete ${rows}`,
    restore: `restore ${rows} from Trash`,
    action: `${action}${verb !== "transition" && words(verb).length > 1 ? ":" : ""} ${rows}`
  }[kind]
  return `${what.charAt(0).toUpperCase()}${what.slice(1)} (${operation_id})`
}
