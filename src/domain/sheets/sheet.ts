// Text pasted from a spreadsheet, a CSV file or a Markdown table, as the lines of a step.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { checkColumns, fieldsNeededFromLines } from "../plans/columns.ts"
import { tooManyWrites } from "../plans/Drafts.ts"
import { type Fault, type Grid, type Line, refuseFaults } from "../plans/grid.ts"
import { MOST_WRITES, type Step } from "../plans/steps.ts"
import { listed, quote } from "../text.ts"
import { isEmptyCell, plainCell } from "./cells.ts"
import { splitNumbers } from "./commas.ts"
import { orderAmong } from "./dates.ts"
import { columnHeaded, headingTestFor, type SheetColumn, withNamingColumn } from "./headers.ts"
import { markAmong } from "./numbers.ts"
import { DELIMITERS, type Delimiter, filled, splitLines, type TextLine } from "./split.ts"
import { whyNoRow, whyNoTitle } from "./strays.ts"
import { underTitle } from "./title.ts"

/** How far down the header is looked for. */
const FIRST_LINES = 20
const MOST_COLUMNS = 200
const MOST_CHARACTERS = 1_000_000

export interface Sheet extends Grid {
  readonly notes: ReadonlyArray<string>
}

/** The header is the line that names the most fields, and the delimiter is the one that makes it so. */
const findHeader = (
  step: Step,
  text: string
): Checked<{ readonly delimiter: Delimiter; readonly header: TextLine }> => {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    splitLines(text, delimiter, FIRST_LINES)
      .filter(({ cells }) => cells.length <= MOST_COLUMNS)
      .map((header) => ({
        delimiter,
        header,
        known: [...new Set(filled(header))].filter((cell) => Either.isRight(columnHeaded(step, cell))).length
      }))
  )
  const [best] = candidates.sort(
    (a, b) =>
      b.known - a.known ||
      (a.known === 0 ? filled(b.header).length - filled(a.header).length : 0) ||
      a.header.number - b.header.number ||
      // `Name,` names a field with any delimiter, and only one takes the comma off each line.
      b.header.cells.length - a.header.cells.length
  )
  return best
    ? Either.right(best)
    : refuse(`The table has no header of at most ${MOST_COLUMNS} columns in its first ${FIRST_LINES} lines.`)
}

/** By their places in a line. A place with no heading has none. */
const readHeader = (step: Step, { cells, number }: TextLine): Checked<ReadonlyMap<number, SheetColumn>> =>
  Either.gen(function* () {
    const headed = [...cells.entries()].filter(([, header]) => header !== "")
    const read = headed.map(([, header]) => ({ header, column: columnHeaded(step, header) }))
    yield* refuseFaults(
      read.flatMap(({ column, header }) =>
        Either.isLeft(column) ? [{ unit: "Line", number, header, message: column.left.message }] : []
      )
    )
    const columns = yield* withNamingColumn(step, yield* Either.all(read.map(({ column }) => column)))
    yield* checkColumns(step, columns)
    return new Map(columns.map((column, at) => [headed[at]?.[0] ?? at, column]))
  })

/** A table that an email quotes has `>` before each line. */
const withoutReplyMarks = (step: Step, text: string): string =>
  /^>/m.test(text) && Either.getOrUndefined(findHeader(step, text))?.header.cells[0]?.startsWith(">")
    ? text.replace(/^(?:> ?)+/gm, "")
    : text

export const readSheet = (step: Step, pasted: string): Checked<Sheet> =>
  Either.gen(function* () {
    if (pasted.length > MOST_CHARACTERS)
      return yield* refuse(
        `The table has ${pasted.length} characters, and the limit is ${MOST_CHARACTERS}. Make several plans.`
      )
    const text = withoutReplyMarks(step, pasted)
    const { delimiter, header } = yield* findHeader(step, text)
    if (header.cells.length === 1 && /\S {2,}\S/.test(header.text) && Either.isLeft(columnHeaded(step, header.text)))
      return yield* refuse(
        `The columns on line ${header.number} are set apart by spaces, which cells hold too. Put a tab or | between the cells.`
      )
    const all = splitLines(text, delimiter)
    const above = all.filter(({ number }) => number < header.number)
    const columns = yield* underTitle(step, above, [...(yield* readHeader(step, header))])
    // Pages that were copied together each bring the header.
    const below = all.filter(({ cells, number }) => number > header.number && cells.join() !== header.cells.join())
    if (below.length === 0) return yield* refuse(`The table has a header, on line ${header.number}, and no rows.`)
    if (below.length > MOST_WRITES) return yield* tooManyWrites()

    const namesField = headingTestFor(step)
    const layout = {
      below,
      columns,
      delimiter,
      header,
      isHeading: (cell: string) => header.cells.includes(cell) || namesField(cell)
    }
    const splitNumberIn = splitNumbers(layout, fieldsNeededFromLines(step))
    const faults = [...above, ...below].flatMap((line): ReadonlyArray<Fault> => {
      const message = line.number < header.number ? whyNoTitle(line, layout) : whyNoRow(line, layout)
      if (message !== undefined) return [{ unit: "Line", number: line.number, message }]
      return line.number < header.number ? [] : splitNumberIn(line)
    })
    const usable = below.filter((line) => !faults.some(({ number }) => number === line.number))
    const textsAt = (place: number): ReadonlyArray<string> => usable.map(({ cells }) => cells[place] ?? "")
    const mark = markAmong(columns.flatMap(([place, { field }]) => (field.kind === "number" ? textsAt(place) : [])))
    const readers = columns.map(([place, column]) => {
      const isDate = column.field.kind === "date" || column.field.kind === "instant"
      const order = isDate ? orderAmong(textsAt(place)) : undefined
      return {
        place,
        column,
        habits: { mark, order, isCsv: delimiter === ",", replaces: step.operation.method === "PATCH" }
      }
    })
    const lines = usable.map(
      ({ cells, number }): Line => ({
        number,
        cells: new Map(
          readers.flatMap(({ column, habits, place }) => {
            const cell = cells[place] ?? ""
            return isEmptyCell(column.field, cell) ? [] : [[column, plainCell(column, cell, habits)]]
          })
        )
      })
    )

    const titles = above.map((line) => quote(filled(line).join(" "), 40))
    const notes = [
      ...(above.length > 0
        ? [`left out what is above the header on line ${header.number}: ${listed(titles, 3)}.`]
        : []),
      ...readers.flatMap(({ column, habits: { order } }) =>
        order ? [`read the dates in ${quote(column.header)} with the ${order}, as some of them can only be.`] : []
      )
    ]
    return { unit: "Line", columns: columns.map(([, column]) => column), lines, faults, notes }
  })
