import * as Either from "effect/Either"
import { distance } from "fastest-levenshtein"
import { type Checked, refuseName } from "./checked.ts"
import { namesMeaning, resourcesMeaning } from "./meanings.ts"
import { unaccent } from "./search/text.ts"
import { listed, quote, words } from "./text.ts"
import { whereElse } from "./xos/elsewhere.ts"

/** One form for `purchaseOrders`, `purchase-orders` and `Purchase Orders`. Dots count: they part resource from verb. */
export const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, "")

const LONGEST_COMPARED = 80
const FEW_ENOUGH_TO_LIST = 40
/** With nothing to suggest, a longer list is worth its room. */
const MOST_LISTED = 60

const sortedLetters = (text: string): string => [...text].sort().join("")

/** Words that many unrelated names share. */
const COMMON_WORD = /^(?:.{1,3}|code|date|kind|name|type|minor|list|create|update|delete)$/

const tellingWords = (name: string): ReadonlyArray<string> =>
  words(unaccent(name))
    .map((word) => word.replace(/s$/, ""))
    .filter((word) => !COMMON_WORD.test(word))

interface Ranked {
  readonly name: string
  readonly gap: number
}

/** The names from nearest to furthest. Swapped letters are one slip, and a name that holds the other counts as near. */
const ranked = (given: string, names: Iterable<string>): ReadonlyArray<Ranked> => {
  const wanted = fold(unaccent(given.slice(0, LONGEST_COMPARED)))
  const gapTo = (candidate: string): number => {
    const edits = distance(wanted, candidate)
    if (edits === 2 && sortedLetters(wanted) === sortedLetters(candidate)) return 1
    const overlaps =
      wanted.length > 2 && (candidate.includes(wanted) || (candidate.length > 3 && wanted.includes(candidate)))
    return overlaps ? Math.min(edits, 1.5 + edits / 1000) : edits
  }
  return [...new Set(names)].map((name) => ({ name, gap: gapTo(fold(unaccent(name))) })).sort((a, b) => a.gap - b.gap)
}

/** The nearest names, however far they are. */
export const nearest = (given: string, names: Iterable<string>, count = 3): ReadonlyArray<string> =>
  ranked(given, names)
    .slice(0, count)
    .map(({ name }) => name)

/** The names that may have been meant, which can be none: a slip away, or else with a telling word in common. */
export const resembling = (given: string, names: Iterable<string>, count = 3): ReadonlyArray<string> => {
  const [all, typed] = [ranked(given, names), given.slice(0, LONGEST_COMPARED)]
  const [parts, isSlip] = [tellingWords(typed), (all[0]?.gap ?? 0) <= 1]
  const isAlike = ({ gap, name }: Ranked): boolean =>
    gap < 2 || (!isSlip && (gap <= typed.length / 4 || tellingWords(name).some((word) => parts.includes(word))))
  return all
    .filter(isAlike)
    .slice(0, count)
    .map(({ name }) => name)
}

type Meaning = (given: string, names: ReadonlyArray<string>) => ReadonlyArray<string>

/** "Unknown field "stauts". Nearest: …", with every valid name when there are few. Meaning goes before spelling. */
export const unknownName = (
  what: string,
  given: string,
  names: ReadonlyArray<string>,
  meaning: Meaning = namesMeaning
): string => {
  const opening = `Unknown ${what} ${quote(given)}.`
  if (names.length === 0) return `${opening} There are none to choose from.`
  const meant = [...new Set(meaning(given.slice(0, LONGEST_COMPARED), names))].slice(0, 3)
  const closest = meant.length > 0 ? meant : resembling(given, names)
  const elsewhere = meaning === resourcesMeaning ? whereElse(given) : undefined
  const others = names.filter((name) => !closest.includes(name))
  const rest =
    closest.length === 0
      ? names.length <= MOST_LISTED && `It is one of: ${listed(others, MOST_LISTED)}.`
      : others.length > 0 && names.length <= FEW_ENOUGH_TO_LIST && `Also: ${listed(others)}.`
  const suggestion = closest.length > 0 && `Nearest: ${closest.join(", ")}.`
  return [opening, suggestion, elsewhere ?? rest].filter((sentence) => sentence).join(" ")
}

/** The exact spelling wins; another works if only one name matches it. */
export const matchName = (given: string, names: ReadonlyArray<string>): string | undefined => {
  if (names.includes(given)) return given
  const wanted = fold(given)
  const matches = names.filter((name) => fold(name) === wanted)
  return matches.length === 1 ? matches[0] : undefined
}

export const findName = (what: string, given: string, names: ReadonlyArray<string>): Checked<string> => {
  const name = matchName(given, names)
  return name === undefined ? refuseName(unknownName(what, given, names)) : Either.right(name)
}

export const findNamed = <A>(
  what: string,
  given: string,
  named: ReadonlyMap<string, A>,
  { advice = "", meaning }: { readonly advice?: string; readonly meaning?: Meaning } = {}
): Checked<A> => {
  const found = named.get(given) ?? named.get(matchName(given, [...named.keys()]) ?? given)
  return found === undefined
    ? refuseName(unknownName(what, given, [...named.keys()], meaning) + advice)
    : Either.right(found)
}
