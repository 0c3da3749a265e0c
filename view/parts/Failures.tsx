import type { JSX } from "preact"
import { asText } from "../../src/domain/json.ts"
import type { Opened } from "../../src/domain/page/protocol.ts"
import type { Problem } from "../server.ts"
import type { Words } from "../words/english.ts"
import { foreign, useVoice } from "../words/voice.ts"
import { nameOfRow } from "./Rows.tsx"
import { Scroller } from "./Scroller.tsx"

export const causeOf = (code: string | undefined, { causes }: Words): string =>
  new Map(Object.entries(causes)).get(code ?? "") ?? causes.other

interface FailuresProps {
  readonly plan: Opened
  /** The journal keeps only the kind of each failure. The call that met it has the details. */
  readonly problem: Problem | undefined
}

export const Failures = ({ plan: { review, status }, problem }: FailuresProps): JSX.Element | null => {
  const voice = useVoice()
  const { words } = voice
  const failures = review.steps.flatMap((step) =>
    step.rows.flatMap((row) => {
      const write = status.writes[row.write]
      const told = problem?.failures.find(
        ({ id, label, operation_id }) =>
          operation_id === step.operation_id && (id === null ? row.label === label : row.id === id)
      )
      const hasFailed = write?.progress === "failed" || write?.progress === "unknown"
      if (!write || !(hasFailed || (told && write.progress !== "applied"))) return []
      const code = write.progress === "unknown" ? "outcome_unknown" : asText(told?.error) || write.error
      return [{ row, step, code, detail: asText(told?.detail) }]
    })
  )
  return failures.length === 0 ? null : (
    <div class="caution danger">
      <h2>{words.failures}</h2>
      <Scroller
        class="failures"
        label={words.failures}
        items={failures}
        draw={({ code, detail, row, step }) => (
          <>
            <strong>
              {review.steps.length > 1 && `${words.step(step)}, `}
              <bdi>{nameOfRow(row, voice)}</bdi>.
            </strong>{" "}
            {causeOf(code, words)}
            {detail && <p class="detail">{foreign(detail)}</p>}
          </>
        )}
      />
    </div>
  )
}
