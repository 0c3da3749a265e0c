import type { JSX } from "preact"
import { useState } from "preact/hooks"
import { useVoice } from "../words/voice.ts"

const AT_A_TIME = 25
const NEAR_THE_END_PIXELS = 600

interface ScrollerProps<A> {
  readonly class: string
  readonly label: string
  readonly items: ReadonlyArray<A>
  readonly draw: (item: A, index: number) => JSX.Element
}

/** A list of any length. Its items are drawn as the reader nears them, which keeps the page quick. */
export const Scroller = <A,>({ draw, items, label, ...given }: ScrollerProps<A>): JSX.Element => {
  const { count, words } = useVoice()
  const [drawn, setDrawn] = useState(AT_A_TIME)
  const left = items.length - drawn
  const drawMore = (): void => setDrawn(drawn + AT_A_TIME)
  return (
    <section
      class={`scroller ${given.class}`}
      aria-label={label}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard can scroll only what it can focus.
      tabIndex={0}
      onScroll={({ currentTarget: { clientHeight, scrollHeight, scrollTop } }) => {
        if (left > 0 && scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PIXELS) drawMore()
      }}
    >
      <ol>
        {items.slice(0, drawn).map((item, index) => (
          <li key={index}>{draw(item, index)}</li>
        ))}
      </ol>
      {left > 0 && (
        // For a screen reader, which moves on without scrolling. The keyboard scrolls, and must be able to tab past.
        <button type="button" class="more" tabIndex={-1} onClick={drawMore}>
          {words.showMore(count(left))}
        </button>
      )}
    </section>
  )
}
