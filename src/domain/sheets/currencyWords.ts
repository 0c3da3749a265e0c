// Currencies as people name them in English and Spanish: `euros`, `Canadian dollars`, `pesos mexicanos`.
import { unaccent } from "../search/text.ts"

/** The same for the singular and the plural. */
const stemsOf = (text: string): ReadonlyArray<string> =>
  (
    unaccent(text)
      .toLowerCase()
      .match(/[a-z]{2,}/g) ?? []
  ).map((word) => word.replace(/(?<=..)(?:es|e|s)$/, ""))

let known: ReadonlyMap<string, ReadonlyArray<string>> | undefined

/** The stems of each currency's names and its country's letters, by its code. */
const stemsByCode = (): ReadonlyMap<string, ReadonlyArray<string>> => {
  if (known) return known
  const languages = ["en", "es"].map((language) => new Intl.DisplayNames(language, { type: "currency" }))
  known = new Map(
    Intl.supportedValuesOf("currency").map((code) => [
      code,
      [code.slice(0, 2), ...languages.map((names) => names.of(code) ?? "")].flatMap(stemsOf)
    ])
  )
  return known
}

/** `pesos` can be MXN or CLP, and `Canadian dollars` only CAD. */
export const canName = (code: string, said: string): boolean => {
  const stems = stemsOf(said)
  return stems.length > 0 && stems.every((stem) => stemsByCode().get(code)?.includes(stem))
}

export const namesACurrency = (said: string): boolean =>
  stemsByCode().has(said.toUpperCase()) || [...stemsByCode().keys()].some((code) => canName(code, said))
