// Numbers and money as spreadsheets show them: `$1,200.50`, `1.200,50 €`, `(40.00)`.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { quote } from "../text.ts"
import { decimalsOf } from "../values/decimals.ts"
import { canName, namesACurrency } from "./currencyWords.ts"

export type DecimalMark = "." | ","

/** A number that has been taken apart, and not read yet. */
export interface Amount {
  readonly text: string
  readonly isNegative: boolean
  /** With their separators. */
  readonly digits: string
  /** What stands beside the digits: a currency's sign or code, or `%`. */
  readonly signs: ReadonlyArray<string>
  /** The decimal mark that the rest of the sheet uses, if that shows. */
  readonly usualMark?: DecimalMark | undefined
}

const LONGEST_NUMBER = 60
const SIGN = String.raw`[\p{L}\p{Sc}%]{1,8}(?:\.(?!\d))?`
// `$.50` is fifty cents, and `kr.50` is not half a krone.
const DIGITS = String.raw`(?:(?<!\p{L})[.,])?\d(?:[\d.,' ]*\d)?`
const NUMBER = new RegExp(`^([+-]?) ?(${SIGN})? ?(-?)(${DIGITS}) ?(${SIGN})?$`, "u")

export const splitAmount = (text: string): Amount | undefined => {
  const plain = text.normalize("NFKC").replace("−", "-").replaceAll("’", "'").replace(/\s+/g, " ")
  // Accountants put a negative amount between parentheses.
  const inside = plain.replace(/^([^\d(]*)\(([^-]+)\)$/, "-$1$2")
  const [, before, lead, minus, digits, trail] = (text.length <= LONGEST_NUMBER && NUMBER.exec(inside)) || []
  if (digits === undefined || (before && minus)) return undefined
  return { text, digits, isNegative: before === "-" || minus === "-", signs: [lead ?? [], trail ?? []].flat() }
}

/** The second form of grouping is India's: 12,34,567. */
const FORMS: Readonly<Record<DecimalMark, RegExp>> = {
  ".": /^(\d*|[1-9]\d{0,2}([,' ])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(?<fraction>\d+))?$/,
  ",": /^(\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\2\d{3})*)(?:,(?<fraction>\d+))?$/
}

const marksThatFit = ({ digits }: Amount): ReadonlyArray<DecimalMark> =>
  ([".", ","] as const).filter((mark) => FORMS[mark].test(digits))

/** The decimal mark of a sheet's numbers, if some can be read in only one way and all of those agree. */
export const markAmong = (texts: ReadonlyArray<string>): DecimalMark | undefined => {
  const fitting = texts.flatMap((text) => splitAmount(text) ?? []).map(marksThatFit)
  const [only, other] = new Set(fitting.flatMap((marks) => (marks.length === 1 ? marks : [])))
  return other ? undefined : only
}

const readWith = ({ digits, isNegative }: Amount, mark: DecimalMark): string => {
  const found = FORMS[mark].exec(digits)
  const [whole, fraction] = [found?.[1]?.replace(/\D/g, "") || "0", found?.groups?.fraction]
  return `${isNegative ? "-" : ""}${whole}${fraction ? `.${fraction}` : ""}`
}

/** As a plain decimal. `thousands` are the marks that are known to group thousands in this kind of number. */
export const plainDecimal = (amount: Amount, thousands: ReadonlyArray<DecimalMark> = []): Checked<string> => {
  const [mark, other] = marksThatFit(amount)
  const { digits, text, usualMark } = amount
  if (mark === undefined) return refuse(`${quote(text)} is not a number.`)
  if (other === undefined || !/[.,]/.test(digits)) return Either.right(readWith(amount, mark))
  if (usualMark) return Either.right(readWith(amount, usualMark))
  const [written, rival] = digits.includes(",") ? ([",", "."] as const) : ([".", ","] as const)
  if (thousands.includes(written)) return Either.right(readWith(amount, rival))
  const [large, small] = [readWith(amount, rival), readWith(amount, written)]
  const clear = small.endsWith("0") ? Number(small) : `${small}0`
  return refuse(`${quote(text)} could be ${large} or ${Number(small)}. Write ${large} or ${clear}.`)
}

interface Currency {
  readonly symbol: string
  readonly signs: ReadonlyArray<string>
}

const describeCurrency = (code: string): Currency => {
  const formatOf = (currencyDisplay: "symbol" | "narrowSymbol"): Intl.NumberFormat =>
    new Intl.NumberFormat("en", { style: "currency", currency: code, currencyDisplay })
  const signIn = (format: Intl.NumberFormat): string =>
    format.formatToParts(1).find(({ type }) => type === "currency")?.value ?? code
  const [wide, narrow] = [formatOf("symbol"), formatOf("narrowSymbol")]
  const symbol = signIn(narrow)
  return {
    symbol,
    signs: [code, symbol, signIn(wide), code.slice(0, 2) + symbol].map((sign) => sign.toUpperCase())
  }
}

const currencies = new Map<string, Currency>()

const currencyNamed = (code: string): Currency => {
  const currency = currencies.get(code) ?? describeCurrency(code)
  currencies.set(code, currency)
  return currency
}

const isCode = (code: string): boolean => /^[A-Z]{3}$/.test(code)

/** `€`, `eur` and `euros` are signs of EUR. */
export const isSignOf = (code: string, sign: string): boolean =>
  isCode(code) &&
  (currencyNamed(code).signs.includes(sign.toUpperCase().replace(/\.$/, "")) ||
    (!/\p{Sc}/u.test(sign) && canName(code, sign)))

/** An amount in whole units, as minor units of the currency with this code. Nothing is rounded. */
export const toMinorUnits = (amount: Amount, code: string): Checked<string> => {
  if (!isCode(code)) return refuse(`${quote(code)} is not a currency's code, such as USD.`)
  const [exponent, { symbol }] = [decimalsOf(code), currencyNamed(code)]
  const foreign = amount.signs.find((sign) => !isSignOf(code, sign))
  if (foreign && !/\p{Sc}/u.test(foreign) && !namesACurrency(foreign))
    return refuse(
      `${quote(amount.text)} has ${quote(foreign)} beside its digits, and the row is in ${code}. Write the plain amount in full.`
    )
  if (foreign)
    return refuse(`${quote(amount.text)} is in ${quote(foreign)}, and the row is in ${code}. Nothing is converted.`)

  const thousands = exponent === 0 ? ([".", ","] as const) : "$£¥₹".includes(symbol) ? ([","] as const) : []
  // Whatever other cells show, `12.000` is not twelve in a currency that has no third decimal.
  const { digits, usualMark } = amount
  const isAtOdds = exponent < 3 && usualMark !== undefined && digits.includes(usualMark)
  const read = isAtOdds ? plainDecimal({ ...amount, usualMark: undefined }) : plainDecimal(amount, thousands)
  return Either.flatMap(read, (decimal) => {
    const [whole = "", fraction = ""] = decimal.split(".")
    return /[1-9]/.test(fraction.slice(exponent))
      ? refuse(`${quote(amount.text)} has more decimals than ${code}, which has ${exponent}. Round it.`)
      : Either.right(String(BigInt(whole + fraction.padEnd(exponent, "0").slice(0, exponent))))
  })
}
