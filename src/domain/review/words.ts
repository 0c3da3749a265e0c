// A review in words. Every line begins with words of ours, and other people's text is only ever between « and ».
import { counted } from "../text.ts"
import { requoted } from "./foreign.ts"
import { changePhrase, rowPhrase, stepPhrase, summaryPhrase, totalPhrase, type Voice, voiceFor } from "./phrases.ts"
import type { Consequence, Review, ReviewStep } from "./Review.ts"

const organizationPhrase = (voice: Voice, { organization }: Review): string => {
  if (organization === null) return "an organization that XOS did not name"
  return organization.name === null
    ? `organization ${voice.foreign(organization.id)} (its name could not be read)`
    : voice.foreign(organization.name)
}

const headingOf = (voice: Voice, review: Review, step: ReviewStep): string => {
  const others = step.merged ? ` and ${counted(step.merged - 1, "other")} like it` : ""
  return `${review.plan_id === null ? "" : `Step ${step.step}${others}: `}${stepPhrase(voice, step)}`
}

const isSampled = ({ row_count, rows }: ReviewStep): boolean => rows.length < row_count

/** One row says it all. With more, the summary comes first. */
const summaryOf = (voice: Voice, step: ReviewStep): ReadonlyArray<string> =>
  step.row_count === 1
    ? []
    : [
        ...step.fields.map((field) => summaryPhrase(voice, step, field)),
        ...step.totals.map((total) => `${voice.field(total.field)}: ${totalPhrase(voice, total)}`)
      ]

const consequencePhrase = ({ operation_id, text, writes }: Consequence, review: Review): string =>
  `${operation_id}${review.writes > 1 ? `, ${counted(writes.length, "write")}` : ""}: ${requoted(text)}`

const zonesPhrase = ({ zones }: Review): ReadonlyArray<string> =>
  zones.length === 0 ? [] : [`Times are in ${zones.join(" and ")}.`]

const stepLines = (voice: Voice, review: Review, step: ReviewStep): ReadonlyArray<string> => {
  const summary = summaryOf(voice, step)
  const rows = step.rows.flatMap((row) => [
    `- ${rowPhrase(voice, step, row) || "With"}`,
    ...row.changes.map((change) => `  - ${changePhrase(voice, change)}`)
  ])
  const lead = isSampled(step)
    ? `${step.rows.length} of the ${voice.number(step.row_count)}, as examples:`
    : "Row by row:"
  return [
    headingOf(voice, review, step),
    ...summary.map((line) => `- ${line}`),
    ...(summary.length > 0 || isSampled(step) ? ["", lead] : []),
    ...rows
  ]
}

const section = (title: string, items: ReadonlyArray<string>): ReadonlyArray<string> =>
  items.length === 0 ? [] : [title, ...items.map((item) => `- ${item}`)]

/** The whole review for a person, after a first line that says what is asked. It reads the same as text or as Markdown. */
const forPerson = (review: Review, voice: Voice, opening: string): ReadonlyArray<string> => {
  const told = (all: ReadonlyArray<Consequence>): ReadonlyArray<string> =>
    all.map((one) => consequencePhrase(one, review))
  const blocks = [
    [
      opening,
      ...(review.already_applied > 0
        ? [`This is the rest of a plan that has already made ${counted(review.already_applied, "write")}.`]
        : []),
      ...zonesPhrase(review)
    ],
    ...review.steps.map((step) => stepLines(voice, review, step)),
    section("Cannot be undone:", told(review.irreversible)),
    section("Who is notified, which cannot be taken back:", told(review.notified)),
    section("Also:", [...told(review.warnings), ...review.notes.map(requoted)]),
    [
      ...(review.claim === null
        ? []
        : [`The agent's reason, which nobody has checked: ${voice.foreign(review.claim)}`]),
      "Text in angle quotes comes from XOS's rows or from the agent."
    ]
  ]
  return blocks.filter((block) => block.length > 0).flatMap((block, at) => (at === 0 ? block : ["", ...block]))
}

const extentOf = (voice: Voice, review: Review): string => {
  const rows = review.steps.reduce((sum, { row_count }) => sum + row_count, 0)
  const writes = `${counted(review.writes, "write")}${rows === review.writes ? "" : ` to ${counted(rows, "row")}`}`
  return `${writes} in ${organizationPhrase(voice, review)}`
}

/** What `--confirm` asks. */
export const asQuestion = (review: Review, locale: string | undefined): string => {
  const voice = voiceFor("person", locale)
  const purpose = review.undoes === null ? "" : `, to undo ${review.undoes}`
  return forPerson(review, voice, `Allow ${extentOf(voice, review)}${purpose}?`).join("\n")
}

/** What `xos-mcp undo` shows before it asks. */
export const forTerminal = (review: Review, locale: string | undefined): ReadonlyArray<string> => {
  const voice = voiceFor("person", locale)
  return forPerson(review, voice, `Undoing ${review.undoes ?? "this"} takes ${extentOf(voice, review)}.`)
}

/** Members of `xos_plan`'s result. The first `previewed` writes are in it whole, so they are not given as examples. */
export const forAgent = (
  review: Review,
  locale: string | undefined,
  previewed = 0
): {
  readonly review: ReadonlyArray<string>
  readonly irreversible: ReadonlyArray<{ readonly operation_id: string; readonly why: string; readonly writes: number }>
} => {
  const voice = voiceFor("agent", locale)
  const stepLine = (step: ReviewStep): string => {
    // The rows of a bulk update are previewed by their ids alone.
    const hasExamples = isSampled(step) && step.verb !== "bulkUpdate"
    const rows = step.rows
      .filter(({ write }) => !hasExamples || write >= previewed)
      .map((row) =>
        [rowPhrase(voice, step, row), ...row.changes.map((change) => changePhrase(voice, change))]
          .filter((part) => part !== "")
          .join("; ")
      )
    const shown = rows.map((row) => `${isSampled(step) ? "Such as " : ""}${row}`)
    return [headingOf(voice, review, step), ...summaryOf(voice, step), ...shown].join(". ")
  }
  const lasting = [...review.notified, ...review.irreversible].sort((a, b) => (a.writes[0] ?? 0) - (b.writes[0] ?? 0))
  return {
    review: [
      [`In ${organizationPhrase(voice, review)}.`, ...zonesPhrase(review)].join(" "),
      ...(review.writes === 0 ? ["This plan has nothing to do."] : review.steps.map(stepLine)),
      ...review.warnings.map((warning) => consequencePhrase(warning, review)),
      ...review.notes.map(requoted)
    ],
    irreversible: lasting.map(({ operation_id, text, writes }) => ({
      operation_id,
      why: text,
      writes: writes.length
    }))
  }
}
