// Text from a row or from the agent goes between « and », and nothing inside can get out or pass for ours. A client may
// show a question as Markdown, where \" is a bare quote, so JSON's quoting would not do.
import { asText, parseJson } from "../json.ts"
import { escapeUnits, printable } from "../text.ts"

const LONGEST = 300

const RISKY = new RegExp(
  [
    // The marks, and what looks like them.
    /[«»‹›≪≫⋘⋙《》〈〉⟨⟩⟪⟫❮❯❰❱⪡⪢＜＞˂˃ᐸᐳ]/u,
    // Markdown and HTML: emphasis, code, tags, links and entities.
    /[\\*`~<>]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|\](?=[([:])|&(?=#|\w+;)/u,
    // Blanks that push the rest onto a line of its own, and marks that pile up over other lines.
    /(?<=\p{Zs}{2})\p{Zs}|\u2800|(?!\ufe0f)\p{Default_Ignorable_Code_Point}|(?<=\p{M}{3})\p{M}/u
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu"
)

/** Text on one line, with nothing in it that a terminal or Markdown would act on. */
const inert = (text: string): string => printable(text.toWellFormed().replace(RISKY, escapeUnits))

export const foreign = (text: string, longest = LONGEST): string =>
  text.length <= longest
    ? `«${inert(text)}»`
    : `«${inert(text.slice(0, longest))}…» (${text.length - longest} more characters)`

const JSON_STRING = /("(?:[^"\\]|\\.)*")/

/** One of our own sentences, which may hold other people's text as `quote` gave it. */
export const requoted = (sentence: string): string =>
  sentence
    .split(JSON_STRING)
    .map((part, at) => (at % 2 === 0 ? inert(part) : foreign(asText(parseJson(part)) || part.slice(1, -1))))
    .join("")
