import * as Either from "effect/Either"
import { distance } from "fastest-levenshtein"
import { type Checked, refuseName } from "./checked.ts"
import { namesMeaning } from "./meanings.ts"
import { listed, quote } from "./text.ts"

/** One form for `purchaseOrders`, `purchase-orders` and `Purchase Orders`. Dots count: they part resource from verb. */
export const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, "")

const LONGEST_COMPARED = 80
const FEW_ENOUGH_TO_LIST = 40

export const nearest = (given: string, names: Iterable<string>, count = 3): ReadonlyArray<string> => {
  const wanted = fold(given.slice(0, LONGEST_COMPARED))
  const gap = (name: string): number => {
    const candidate = fold(name)
    const edits = distance(wanted, candidate)
    const overlaps = wanted.length > 2 && (candidate.includes(wanted) || wanted.includes(candidate))
    return overlaps ? Math.min(edits, 1.5 + edits / 100) : edits
  }
  return [...new Set(names)]
    .map((name) => ({ name, gap: gap(name) }))
    .sort((a, b) => a.gap - b.gap)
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
  const closest = meant.length > 0 ? meant : nearest(given, names)
  const others = names.filter((name) => !closest.includes(name))
  const rest = others.length > 0 && names.length <= FEW_ENOUGH_TO_LIST ? ` Also: ${listed(others)}.` : ""
  return `${opening} Nearest: ${closest.join(", ")}.${rest}`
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
