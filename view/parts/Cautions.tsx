// What a person must see before anything else, and then the agent's reason, set apart as its own words.
import type { ComponentChildren, JSX } from "preact"
import { groupBy } from "../../src/domain/json.ts"
import type { Consequence, Review } from "../../src/domain/review/Review.ts"
import { capitalised } from "../words/names.ts"
import { foreign, useVoice } from "../words/voice.ts"

const LONGEST_CLAIM = 500

const asSentence = (text: string): string => capitalised(text).replace(/(?<![.!?])$/, ".")

interface BoxProps {
  readonly tone: "danger" | "warning" | "plain"
  readonly title: string
  readonly children: ReadonlyArray<ComponentChildren>
}

const Box = ({ children, title, tone }: BoxProps): JSX.Element | null =>
  children.length === 0 ? null : (
    <section class={`caution ${tone}`}>
      <h2>{title}</h2>
      <ul>{children}</ul>
    </section>
  )

interface CautionsProps {
  readonly review: Review
  /** Some of the plan may still be applied. Warnings are judged by the rows as they are now, so they end with that. */
  readonly isAhead: boolean
}

export const Cautions = ({ isAhead, review }: CautionsProps): JSX.Element => {
  const { count, words } = useVoice()
  const { claim, irreversible, notes, notified, steps, warnings } = review

  /** Each operation's sentences, under the name of what it does. */
  const itemsOf = (consequences: ReadonlyArray<Consequence>): ReadonlyArray<JSX.Element> =>
    [...groupBy(consequences, ({ operation_id, writes }) => `${operation_id} ${writes}`)].map(([key, alike]) => {
      const writes = new Set(alike[0]?.writes)
      const own = steps.filter(({ rows }) => rows.some(({ write }) => writes.has(write)))
      const rows = own.flatMap((step) => step.rows)
      const affected = rows.filter(({ write }) => writes.has(write)).length
      return (
        <li key={key}>
          <strong>{own[0] ? words.deed(own[0], count(rows.length)) : alike[0]?.operation_id}</strong>
          {affected < rows.length && ` (${words.ofThem(count(affected))})`}.
          {alike.map(({ text }) => (
            <span key={text} lang={words.sentence(text) === undefined ? "en" : undefined}>
              {" "}
              {asSentence(words.sentence(text) ?? text)}
            </span>
          ))}
        </li>
      )
    })

  return (
    <>
      <Box tone="danger" title={words.irreversible}>
        {itemsOf(irreversible)}
      </Box>
      <Box tone="warning" title={words.notified}>
        {itemsOf(notified)}
      </Box>
      <Box tone="plain" title={words.warnings}>
        {itemsOf(isAhead ? warnings : [])}
      </Box>
      <Box tone="warning" title={words.notes}>
        {notes.map((note) => (
          <li key={note} lang="en">
            {foreign(note)}
          </li>
        ))}
      </Box>
      {claim !== null && (
        <figure class="claim">
          <figcaption>{words.claim}</figcaption>
          <blockquote>
            <bdi>{foreign(claim.replace(/\s+/g, " ").slice(0, LONGEST_CLAIM))}</bdi>
            {claim.length > LONGEST_CLAIM && "…"}
          </blockquote>
        </figure>
      )}
    </>
  )
}
