// Takes a spreadsheet's way of showing a value off a cell. What is left goes to the one reader of values.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import type { Field } from "../contract/shapes.ts"
import { isMoney } from "../query/currency.ts"
import { quote } from "../text.ts"
import { asIsoDate, type DateOrder } from "./dates.ts"
import type { SheetColumn } from "./headers.ts"
import { type DecimalMark, plainDecimal, splitAmount } from "./numbers.ts"

/** How the rest of the sheet is written, as far as that shows. */
export interface Habits {
  readonly mark: DecimalMark | undefined
  /** Commas part its cells. */
  readonly isCsv: boolean
  readonly order: DateOrder | undefined
  /** Its values take the place of those that rows have. */
  readonly replaces: boolean
}

/** In any language: `#N/A`, `#REF!`, `#DIV/0!`, `#¡VALOR!`, `#¿NOMBRE?`, and the `####` of a narrow column. */
const FORMULA_ERROR = /^#(?:N\/[ADB]|NV|[¡¿]?\p{Lu}{3,14}(?:\/0)?[!?]|#{3,})$/u

const TICKED = /^(?:s[ií]|verdadero|x|[✓✔☑✅]\uFE0F?)$/iu
const UNTICKED = /^(?:falso|☐)$/i

/** A dash stands for nothing, except among numbers, where accountants mean zero by it. */
export const isEmptyCell = ({ kind }: Field, text: string): boolean =>
  text === "" || (kind !== "number" && /^[-–—]$/.test(text))

const numberIn = (
  { field, inWholeUnits, sign }: SheetColumn,
  text: string,
  { isCsv, mark, replaces }: Habits
): Checked<unknown> => {
  if (/^[+-]?[\d.,]{1,20}e[+-]?\d+$/i.test(text))
    return refuse(`${quote(text)} may have lost digits, as a spreadsheet rounds what it shows so. Write it in full.`)
  if (replaces && text.startsWith("+"))
    return refuse(
      `${quote(text)} could be the new value or an increase. Give the new value, or add to it in a sql step.`
    )
  // Excel's accounting format shows zero as `$ -`.
  const split = splitAmount(
    text.replace(/^(\p{Sc}\s*)-$|^-(\s*\p{Sc})$/u, (_, before = "", after = "") => `${before}0${after}`)
  )
  if (!split) return refuse(`${quote(text)} is not a number.`)
  // CSV has decimal points. But a price of 1.200 is too likely to be twelve hundred to be taken on that alone.
  const usualMark = mark ?? (isCsv && !(inWholeUnits && split.digits.includes(".")) ? "." : undefined)
  const amount = { ...split, usualMark, signs: [...split.signs, ...(sign ? [sign] : [])] }
  if (inWholeUnits) return Either.right(amount)
  const hasSign = split.signs.some((own) => own !== "%" || !/(?:pct|percent)$/.test(field.name))
  return Either.flatMap(plainDecimal(amount, field.whole ? [","] : []), (decimal) => {
    if (isMoney(field) && (hasSign || decimal.includes(".")))
      return refuse(
        `This column is in minor units, and ${quote(text)} is not. For whole units, head it without _minor.`
      )
    return hasSign ? refuse(`${quote(text)} is not a plain number. Leave its unit out.`) : Either.right(decimal)
  })
}

export const plainCell = (column: SheetColumn, text: string, habits: Habits): Checked<unknown> => {
  if (FORMULA_ERROR.test(text)) return refuse(`${quote(text)} is a spreadsheet's error, not a value.`)
  if (text.includes("\0") || text.includes("\uFFFD"))
    return refuse(`${quote(text)} has a character that was lost in copying. Save the sheet as UTF-8, or type it again.`)
  const { field, role } = column
  if (role === "key") return Either.right(text)
  if (role === "name") {
    // An order's number may be shown as `1,001` or `1001.0`, and also as `PO-1001`.
    const number = field.kind === "number" ? Either.getOrUndefined(numberIn(column, text, habits)) : undefined
    return Either.right(number === undefined ? text : String(Number(number)))
  }
  switch (field.kind) {
    case "number":
      return numberIn(column, text, habits)
    case "instant":
      return asIsoDate(text, habits.order)
    case "date":
      return Either.map(asIsoDate(text, habits.order), (day) => day.replace(/ 0?0:00(?::00)?$/, ""))
    case "boolean":
      return Either.right(TICKED.test(text) || (UNTICKED.test(text) ? false : text))
    case "array":
      return Either.right(text.startsWith("[") ? text : text.replace(/[;\n]/g, ","))
    default:
      // An export puts an apostrophe before text that a spreadsheet would run.
      return Either.right(text.replace(/^'(?=[=+\-@])/, ""))
  }
}
