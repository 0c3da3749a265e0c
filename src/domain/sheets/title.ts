// What the lines above a header say about the cells below it: `Prices in EUR`, `All times Pacific`.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Step } from "../plans/steps.ts"
import { unaccent } from "../search/text.ts"
import { quote } from "../text.ts"
import { namesACurrency } from "./currencyWords.ts"
import type { PlacedColumns } from "./headers.ts"
import { filled, type TextLine } from "./split.ts"

const CURRENCY = /(?:\b(?:in|en|currency:?|moneda:?) |\()([a-z]{0,2}\p{Sc}|[a-z]{3}\b)/giu
const IN_WORDS =
  /(?:\b(?:in|en|currency:?|moneda:?) |\()((?:[a-z.]+ ){0,2}?)(euros|dollars|dolares|pesos|pounds|libras|yen(?:es)?|franco?s|soles|quetzales|colones|rupees)\b( [a-z]+)?/i
const SCALE = /\b(?:in|en) (?:thousands|millions|cents|miles|millones|centavos|centimos)\b|[\p{Sc}(']000s?\b/iu
const ZONE =
  /\b(?:UTC|GMT|[ECMP][SD]?T|[CW]ES?T|BST)\b|\b(?:[Tt]ime ?[Zz]one|[Zz]ona horaria|[Hh]ora de [A-Z]|[Tt]imes (?:are )?(?:in )?[A-Z]|(?:Eastern|Central|Mountain|Pacific) [Tt]ime)/

/** With the word beside it, where that says whose they are. */
const currencyInWords = (title: string): string | undefined => {
  const [, before = "", unit, after = ""] = IN_WORDS.exec(title) ?? []
  if (unit === undefined) return undefined
  const named = [before + unit, after.length > 4 ? unit + after : ""].find(
    (said) => said !== unit && namesACurrency(said)
  )
  return named ?? unit
}

const currencyIn = (title: string): string | undefined =>
  [...title.matchAll(CURRENCY)]
    .map(([, said = ""]) => said)
    .find((sign) => /\p{Sc}/u.test(sign) || Intl.supportedValuesOf("currency").includes(sign)) ?? currencyInWords(title)

/** The columns, with the currency that the title names. A title that changes their meaning in another way is refused. */
export const underTitle = (
  step: Step,
  above: ReadonlyArray<TextLine>,
  columns: PlacedColumns
): Checked<PlacedColumns> => {
  const title = unaccent(above.flatMap(filled).join(" "))
  const hasTimes = columns.some(([, { field }]) => field.kind === "instant")
  const hasZone =
    (step.timeZone ?? step.body?.time_zone) !== undefined || columns.some(([, { field }]) => field.name === "time_zone")
  if (hasTimes && !hasZone && ZONE.test(title))
    return refuse(`Above the header, ${quote(title)} speaks of a time zone. Give that zone as this step's time_zone.`)
  if (columns.some(([, { inWholeUnits }]) => inWholeUnits) && SCALE.test(title))
    return refuse(
      `Above the header, ${quote(title)} gives the amounts a scale. Write them in whole units, and take it out.`
    )
  const sign = currencyIn(title)
  return Either.right(
    columns.map(([place, column]) => [place, column.inWholeUnits ? { ...column, sign: column.sign ?? sign } : column])
  )
}
