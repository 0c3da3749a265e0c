import * as Either from "effect/Either"
import { type Checked, refuseName } from "../checked.ts"
import type { Field } from "../contract/shapes.ts"
import { groupBy } from "../json.ts"
import { fold } from "../names.ts"
import { unaccent } from "../search/text.ts"
import { listed, quote } from "../text.ts"

/** What a plain keyboard gives for the letters and marks that Unicode does not take apart. */
const TYPED_AS = new Map(
  Object.entries({
    "'": "‘’ʼ",
    '"': "“”",
    "-": "‐–—",
    ss: "ß",
    ae: "æ",
    oe: "œ",
    o: "ø",
    l: "ł",
    d: "đ",
    i: "ı"
  }).flatMap(([plain, marks]) => [...marks].map((mark) => [mark, plain] as const))
)

/** One form for `Núñez`, `nunez` and ` NUNEZ `, and for `O’Connor` and `O'Connor`. */
export const loosely = (text: string): string =>
  unaccent(text)
    .toLowerCase()
    .replace(/[^ -~]/g, (mark) => TYPED_AS.get(mark) ?? mark)
    .replace(/\s+/g, " ")
    .trim()

export const quoted = (values: Iterable<unknown>, limit = 12): string =>
  listed(
    [...values].map((value) => quote(value)),
    limit
  )

const WILDCARDS = /[%*]+/

/** `%Load%` and `Load*` without the marks that other query languages put round a search. */
export const withoutWildcards = (text: string): string =>
  text.replace(/^[%*\s]+/, "").replace(/(?<![%*\s])[%*\s]+$/, "")

/** Whether a stored value is what was typed, but for case, accents, spacing and wildcards. */
export const resembles = (typed: string): ((stored: string) => boolean) => {
  const [first = "", ...later] = loosely(typed).split(WILDCARDS)
  const last = later.pop()
  return (stored) => {
    const text = loosely(stored)
    if (last === undefined) return text === first
    let at = text.startsWith(first) ? first.length : -1
    for (const part of later) at = at < 0 || !text.includes(part, at) ? -1 : text.indexOf(part, at) + part.length
    return at >= 0 && text.slice(at).endsWith(last)
  }
}

/** Finds the stored values that resemble a text, for many texts. Wildcards alone resemble nothing. */
export const spellingsAmong = (stored: Iterable<string>): ((typed: string) => ReadonlyArray<string>) => {
  const byLooseForm = groupBy(stored, loosely)
  return (typed) => {
    const forms = WILDCARDS.test(typed) && withoutWildcards(typed) !== "" ? [...byLooseForm.keys()] : []
    return (
      byLooseForm.get(loosely(typed)) ?? forms.filter(resembles(typed)).flatMap((form) => byLooseForm.get(form) ?? [])
    )
  }
}

/** The stretch of a stored value that is the typed text, but for case and accents, as it is spelt there. */
export const stretchLike = (typed: string, stored: string): string | undefined => {
  const wanted = loosely(typed)
  if (wanted === "" || !loosely(stored).includes(wanted)) return undefined
  const letters = stored.match(/\s+|\P{M}\p{M}*/gu) ?? []
  const plain = letters.map((letter) => loosely(letter) || " ")
  const letterAt = plain.flatMap((form, at) => Array.from({ length: form.length }, () => at))
  const start = plain.join("").indexOf(wanted)
  return start < 0 ? undefined : letters.slice(letterAt[start], (letterAt[start + wanted.length - 1] ?? 0) + 1).join("")
}

/** The field's own spelling of a state or a code: `Active` for `active`, `USD` for `usd`. Free text is left alone. */
export const spell = ({ choices, knownChoices, name, pattern }: Field, given: string): Checked<string> => {
  const values = knownChoices ?? []
  if (values.includes(given)) return Either.right(given)
  const [only, ...others] = values.filter((value) => fold(loosely(value)) === fold(loosely(given)))
  if (only !== undefined && others.length === 0) return Either.right(only)
  if (choices) return refuseName(`${name} cannot be ${quote(given)}. It is one of ${quoted(choices, 40)}.`)
  if (knownChoices || pattern?.test(given) !== false) return Either.right(given)
  const text = given.trim()
  const capitalised = text.toLowerCase().replace(/\b[a-z]/g, (letter) => letter.toUpperCase())
  return Either.right(
    [text, capitalised, text.toUpperCase(), text.toLowerCase()].find((form) => pattern.test(form)) ?? given
  )
}
