// What a step does to all its rows together.
import type { JSX } from "preact"
import type { Pattern, ReviewStep } from "../../src/domain/review/Review.ts"
import { foreign, useVoice, type Voice } from "../words/voice.ts"
import { FromTo } from "./Rows.tsx"

const inWords = (pattern: Pattern, { count, formats, words }: Voice): string | undefined => {
  const range = (least: string, most: string): string => (least === most ? least : words.between(least, most))
  switch (pattern.kind) {
    case "moved": {
      const move = (by: number): string =>
        by === 0 ? words.unmoved : (by > 0 ? words.later : words.earlier)(formats.duration(by, pattern.unit))
      return range(move(pattern.least), move(pattern.most))
    }
    case "amounts": {
      const { ratio, spans } = pattern
      const each = ratio ? [range(formats.percent(ratio.least), formats.percent(ratio.most))] : []
      const ranges = spans.map(({ least, most }) => range(formats.value(least), formats.value(most)))
      return [...each, ...ranges].join("; ") || undefined
    }
    case "between":
      return range(formats.value(pattern.least), formats.value(pattern.most))
    case "values": {
      const { others, values } = pattern
      const each = values.map(({ rows, value }) => {
        const text = value.kind === "null" ? words.cleared : formats.value(value)
        const quoted = value.kind === "text" ? `“${text}”` : text
        return values.length + others > 1 && rows > 1 ? `${quoted} (${words.rows(count(rows))})` : quoted
      })
      return [...each, ...(others > 0 ? [words.otherValues(count(others))] : [])].join(", ")
    }
  }
}

export const Summary = ({ step }: { readonly step: ReviewStep }): JSX.Element | null => {
  const voice = useVoice()
  const { count, words } = voice
  const lines = step.fields.flatMap(({ field, pattern, rows }) => {
    const text = inWords(pattern, voice)
    return text === undefined ? [] : [{ field, rows, text }]
  })
  return lines.length === 0 ? null : (
    <dl class="summary">
      {lines.map(({ field, rows, text }) => (
        <div key={`${field} ${text}`}>
          <dt title={field}>{foreign(words.field(field))}</dt>
          <dd>
            <bdi>{text}</bdi>
            {rows < step.row_count && <span class="muted"> · {words.rows(count(rows))}</span>}
          </dd>
        </div>
      ))}
    </dl>
  )
}

/** Currencies are never added to each other. */
export const Totals = ({ step }: { readonly step: ReviewStep }): JSX.Element | null => {
  const { formats, words } = useVoice()
  const isOneRow = step.row_count === 1
  const written = isOneRow
    ? []
    : step.fields.flatMap(({ pattern }) => (pattern.kind === "amounts" ? pattern.totals : []))
  const totals = [...step.totals, ...written]
  return totals.length === 0 ? null : (
    <dl class="totals">
      {totals.map(({ after, before, field, largest }) => (
        <div key={`${field} ${after.currency}`}>
          <dt>{isOneRow ? words.field(field) : words.sum(words.field(field), after.currency)}</dt>
          <dd>
            <FromTo before={before} after={after} />
          </dd>
          {largest.minor !== after.minor && <dd class="detail">{words.largest(formats.value(largest))}</dd>}
        </div>
      ))}
    </dl>
  )
}
