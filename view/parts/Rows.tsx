import type { JSX } from "preact"
import { useMemo } from "preact/hooks"
import type { PlanStatus } from "../../src/domain/page/status.ts"
import type { Progress } from "../../src/domain/plans/history.ts"
import type { Fact, ReviewRow, Value } from "../../src/domain/review/Review.ts"
import { foreign, useVoice, type Voice } from "../words/voice.ts"
import { Scroller } from "./Scroller.tsx"

const MOST_ROWS_IN_FULL = 3

/** Our words for an absent value look different from a row's text that says the same, and no line of that text stands alone. */
const lookOf = (value: Value, text: string): string | undefined => {
  if (value.kind === "null" || value.kind === "hidden") return "absent"
  return text.includes("\n") ? "passage" : undefined
}

const Shown = ({ value }: { readonly value: Value }): JSX.Element => {
  const text = useVoice().formats.value(value)
  return <bdi class={lookOf(value, text)}>{text}</bdi>
}

interface FromToProps {
  readonly before?: Value | undefined
  readonly after: Value
}

export const FromTo = ({ after, before }: FromToProps): JSX.Element => {
  const { timeOnSameDay, words } = useVoice()
  const time = before && timeOnSameDay(before, after)
  return (
    <span class="from-to">
      {before && (
        <span class="before">
          <span class="spoken">{words.before}: </span>
          <Shown value={before} />{" "}
        </span>
      )}
      <span class="after">
        {before && <span aria-hidden="true">→ </span>}
        {before && <span class="spoken">{words.after}: </span>}
        {time ? <bdi>{time}</bdi> : <Shown value={after} />}
      </span>
    </span>
  )
}

/** A row with no name of its own, such as a shift, goes by whose it is. */
const namingFactOf = ({ facts: [first], id, label }: ReviewRow): Fact | undefined =>
  label === null && id !== null && first?.value.kind === "reference" ? first : undefined

export const nameOfRow = (row: ReviewRow, { formats, words }: Voice): string => {
  const { id, label } = row
  if (label !== null) return foreign(label)
  if (id === null) return words.newRow
  const fact = namingFactOf(row)
  return fact ? formats.value(fact.value) : `${words.unnamedRow} (…${foreign(id.slice(-6))})`
}

const Row = ({ progress, row }: { readonly row: ReviewRow; readonly progress: Progress | undefined }): JSX.Element => {
  const voice = useVoice()
  const { words } = voice
  // Every look at a running plan draws the page again, and most rows have not changed.
  return useMemo(() => {
    const facts = row.facts.filter((fact) => fact !== namingFactOf(row))
    return (
      <div class="row">
        <p class="row-name">
          <bdi>{nameOfRow(row, voice)}</bdi>
          {facts.map(({ field, value }) => (
            <span key={field} class="fact">
              {" "}
              {foreign(words.field(field))}: <Shown value={value} />
            </span>
          ))}{" "}
          {progress && (
            <span class="pill" data-state={progress}>
              {words.progress[progress]}
            </span>
          )}
        </p>
        {row.changes.length > 0 && (
          <dl>
            {row.changes.map(({ field, ...values }) => (
              <div key={field}>
                <dt title={field}>{foreign(words.field(field))}</dt>
                <dd>
                  <FromTo {...values} />
                </dd>
              </div>
            ))}
          </dl>
        )}
      </div>
    )
  }, [progress, row, voice])
}

interface RowsProps {
  readonly rows: ReadonlyArray<ReviewRow>
  readonly label: string
  readonly status: PlanStatus
}

export const Rows = ({ label, rows, status: { counts, undone_by, writes } }: RowsProps): JSX.Element => {
  const isMixed = undone_by === undefined && Math.max(counts.applied, counts.not_attempted) < writes.length
  const draw = (row: ReviewRow): JSX.Element => (
    <Row row={row} progress={isMixed ? writes[row.write]?.progress : undefined} />
  )
  if (rows.length > MOST_ROWS_IN_FULL) return <Scroller class="rows" label={label} items={rows} draw={draw} />
  return (
    <ol class="rows">
      {rows.map((row) => (
        <li key={`${row.write} ${row.id}`}>{draw(row)}</li>
      ))}
    </ol>
  )
}
