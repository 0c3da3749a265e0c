// Where a step's rows sit in time, before and after, on one axis.
import type { JSX } from "preact"
import { useMemo } from "preact/hooks"
import type { ReviewRow, Value } from "../../src/domain/review/Review.ts"
import { ticksBetween } from "../axis.ts"
import { useVoice, type Voice } from "../words/voice.ts"

type Time = Extract<Value, { kind: "date" | "instant" }>
type Side = "before" | "after"
/** From a row's first moved time to its last. */
type Span = readonly [Time, Time]

const WIDTH = 1000
/** A label starts at its mark, so one further right would not fit. */
const LAST_LABEL = 850
const THINNEST_BAR = 5
const MARGIN = 0.03
const LEAST_MARGIN_MILLIS = 1_800_000

const isTime = (value: Value | undefined): value is Time => value?.kind === "instant" || value?.kind === "date"

const millisOf = ({ iso }: Time): number => Date.parse(iso)

const extentOf = (times: ReadonlyArray<Time>): ReadonlyArray<Span> => {
  const sorted = times.toSorted((a, b) => millisOf(a) - millisOf(b))
  const [first, last] = [sorted[0], sorted.at(-1)]
  return first && last ? [[first, last]] : []
}

const spansOf = (rows: ReadonlyArray<ReviewRow>, side: Side): ReadonlyArray<Span> =>
  rows.flatMap(({ changes }) =>
    extentOf(changes.flatMap(({ after, before }) => (isTime(before) && isTime(after) ? [{ before, after }[side]] : [])))
  )

const drawTimeline = (rows: ReadonlyArray<ReviewRow>, { formats, locale, words }: Voice): JSX.Element | null => {
  const lanes = (["before", "after"] as const).map((side) => ({ side, spans: spansOf(rows, side) }))
  const [whole] = extentOf(lanes.flatMap(({ spans }) => spans.flat()))
  if (!whole) return null
  const [first, last] = [millisOf(whole[0]), millisOf(whole[1])]
  const margin = Math.max((last - first) * MARGIN, LEAST_MARGIN_MILLIS)
  const zone = whole[0].kind === "instant" ? whole[0].zone : "UTC"
  const ticks = ticksBetween(first, last, zone, locale)
  const origin = ticks[0]?.at ?? first
  const xOf = (millis: number): number => ((millis - origin) / (last + margin - origin)) * WIDTH
  const barOf = ([start, end]: Span): string => {
    const [left, right] = [xOf(millisOf(start)), xOf(millisOf(end))]
    return `M${left.toFixed(1)} 1H${Math.max(right, left + THINNEST_BAR).toFixed(1)}v8H${left.toFixed(1)}z`
  }
  const inWords = (spans: ReadonlyArray<Span>): string =>
    extentOf(spans.flat())
      .map(([start, end]) => words.between(formats.value(start), formats.value(end)))
      .join()

  return (
    <figure class="timeline" aria-label={words.timeline}>
      {lanes.map(({ side, spans }) => (
        <div key={side} class={`lane ${side}`}>
          <span aria-hidden="true">{words[side]}</span>
          <svg viewBox={`0 0 ${WIDTH} 10`} preserveAspectRatio="none" role="img">
            <title>{`${words[side]}: ${inWords(spans)}`}</title>
            <path class="grid" d={ticks.map(({ at }) => `M${xOf(at)} -2v14`).join("")} />
            <path class="bars" d={spans.map(barOf).join("")} />
          </svg>
        </div>
      ))}
      <div class="axis" aria-hidden="true">
        {ticks
          .filter(({ at }) => xOf(at) < LAST_LABEL)
          .map(({ at, text }) => (
            <span key={at} style={{ left: `${(xOf(at) / WIDTH) * 100}%` }}>
              {text}
            </span>
          ))}
      </div>
      {whole[0].kind === "instant" && <figcaption class="detail">{zone.replaceAll("_", " ")}</figcaption>}
    </figure>
  )
}

export const Timeline = ({ rows }: { readonly rows: ReadonlyArray<ReviewRow> }): JSX.Element | null => {
  const voice = useVoice()
  return useMemo(() => drawTimeline(rows, voice), [rows, voice])
}
