const NOT_ASCII = /[^ -~]/

/** Removes accents and compatibility forms, and keeps the case. */
export const unaccent = (text: string): string =>
  NOT_ASCII.test(text) ? text.normalize("NFKD").replace(/\p{M}/gu, "") : text

export const splitCamelCase = (text: string): string => text.replace(/([a-z])([A-Z])/g, "$1 $2")

/** Lower-case runs of letters or of digits, so that "W-9" and "w9" read alike. */
export const wordsOf = (text: string): ReadonlyArray<string> =>
  unaccent(text)
    .toLowerCase()
    .replace(/['’](?:s|t|d|ll|re|ve|m)\b/g, "")
    .match(/[a-z]+|\d+/g) ?? []

export const isPlural = (word: string): boolean => word.length > 2 && /[^sui]s$/.test(word)

export const isParticiple = (word: string): boolean => word.length > 4 && /(?:ed|[ai]d[oa]s?)$/.test(word)

/** Words that the rules below would turn into "new" and "not". */
const IRREGULAR = new Map([
  ["news", "news"],
  ["note", "note"],
  ["notes", "note"]
])

/** The form a word is indexed under: the same for its singular and plural, in English and in Spanish. */
export const termOf = (word: string): string => {
  const irregular = IRREGULAR.get(word)
  if (irregular !== undefined) return irregular
  if (word.length > 4 && word.endsWith("ies")) return `${word.slice(0, -3)}y`
  const singular = word.length > 2 && word.endsWith("s") && !word.endsWith("ss") ? word.slice(0, -1) : word
  if (singular.length > 5 && singular.endsWith("use")) return singular.slice(0, -2)
  return singular.length > 3 && singular.endsWith("e") ? singular.slice(0, -1) : singular
}

const ENDING = /(?<=.{3})(?:ing|ed|ment|[ai]d[oa]|[ai]?ndo|iendo|[aei]r(?:l[oa]?|[ms])?|[aei]mo|aron|ieron|an|[aoy])$/

/** What the inflections of a word share. Coarse ("rating" meets "rate"), so such a match counts for less. */
export const rootOf = (term: string): string => term.replace(ENDING, "").replace(/(?<=..)(.)\1$/, "$1")
