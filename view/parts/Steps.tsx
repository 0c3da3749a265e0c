import type { JSX } from "preact"
import { useMemo, useState } from "preact/hooks"
import { groupBy } from "../../src/domain/json.ts"
import type { PlanStatus } from "../../src/domain/page/status.ts"
import type { ReviewRow, ReviewStep } from "../../src/domain/review/Review.ts"
import { useVoice, type Voice } from "../words/voice.ts"
import { Rows } from "./Rows.tsx"
import { Scroller } from "./Scroller.tsx"
import { Summary, Totals } from "./Summary.tsx"
import { Timeline } from "./Timeline.tsx"

const MOST_ROWS_WITHOUT_FILTER = 4
/** More steps than this scroll, under a list of all that they do. */
const MOST_STEPS_IN_FULL = 4

const folded = (text: string): string => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()

/** All that the page shows of a row. */
const textOf = ({ changes, facts, id, label }: ReviewRow, { formats, words }: Voice): string =>
  folded(
    [
      label,
      id,
      ...facts.map(({ value }) => formats.value(value)),
      ...changes.flatMap(({ after, before, field }) => [
        words.field(field),
        before && formats.value(before),
        formats.value(after)
      ])
    ].join("\n")
  )

const Overview = ({ steps }: { readonly steps: ReadonlyArray<ReviewStep> }): JSX.Element => {
  const { count, words } = useVoice()
  const alike = groupBy(steps, ({ kind, operation_id }) => `${operation_id} ${kind}`)
  return (
    <section class="overview">
      <h2>{words.overview}</h2>
      <ul>
        {[...alike].map(([key, own]) => {
          const fields = new Set(own.flatMap((step) => step.fields.map(({ field }) => words.field(field))))
          return (
            <li key={key}>
              <strong>{own[0] && words.deed(own[0], count(own.flatMap(({ rows }) => rows).length))}</strong>{" "}
              <span class="muted">{[...fields].join(", ")}</span>
            </li>
          )
        })}
      </ul>
    </section>
  )
}

interface StepProps {
  readonly step: ReviewStep
  /** Those that the filter lets through. */
  readonly rows: ReadonlyArray<ReviewRow>
  readonly isOnly: boolean
  readonly status: PlanStatus
}

const Step = ({ isOnly, rows, status, step }: StepProps): JSX.Element => {
  const { count, words } = useVoice()
  const deed = words.deed(step, count(step.row_count))
  const name = words.step(step)
  return (
    <section class="step">
      <h2>
        {!isOnly && <span class="muted">{name} </span>}
        {deed} <code>{step.operation_id}</code>
      </h2>
      {step.row_count > 1 && <Summary step={step} />}
      <Totals step={step} />
      <Timeline rows={rows} />
      <Rows rows={rows} label={`${name}: ${deed}`} status={status} />
    </section>
  )
}

interface StepsProps {
  readonly steps: ReadonlyArray<ReviewStep>
  readonly status: PlanStatus
}

export const Steps = ({ status, steps }: StepsProps): JSX.Element => {
  const voice = useVoice()
  const { count, words } = voice
  const [filter, setFilter] = useState("")
  const isFiltered = filter.trim() !== ""
  const all = useMemo(() => steps.flatMap(({ rows }) => rows), [steps])
  const texts = useMemo(
    () => new Map(isFiltered ? all.map((row) => [row, textOf(row, voice)]) : []),
    [all, isFiltered, voice]
  )
  const shown = useMemo(() => {
    const wanted = folded(filter).split(/\s+/).filter(Boolean)
    const isWanted = (row: ReviewRow): boolean => wanted.every((word) => texts.get(row)?.includes(word))
    return steps.map((step) => ({ step, rows: step.rows.filter(isWanted) })).filter(({ rows }) => rows.length > 0)
  }, [filter, steps, texts])
  const draw = ({ rows, step }: (typeof shown)[number]): JSX.Element => (
    <Step
      key={`${step.step} ${step.operation_id} ${step.kind}`}
      {...{ rows, status, step }}
      isOnly={steps.length === 1}
    />
  )
  const isLong = steps.length > MOST_STEPS_IN_FULL

  return (
    <>
      {isLong && <Overview steps={steps} />}
      {all.length > MOST_ROWS_WITHOUT_FILTER && (
        <search>
          <input
            type="search"
            aria-label={words.filter}
            placeholder={words.filter}
            value={filter}
            onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          />
          <p class="detail" aria-live="polite">
            {isFiltered && words.matching(count(shown.flatMap(({ rows }) => rows).length), count(all.length))}
          </p>
        </search>
      )}
      {isLong ? <Scroller class="steps" label={words.pageTitle} items={shown} draw={draw} /> : shown.map(draw)}
    </>
  )
}
