// The XML of an .xlsx file with one sheet, a row at a time.
import { type CellKind, cellText, type Result } from "./cells.ts"

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
const SCHEMAS = "http://schemas.openxmlformats.org"
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`
const CONTENT = "application/vnd.openxmlformats-officedocument.spreadsheetml"

export const SHEET_PATH = "xl/worksheets/sheet1.xml"
export const SHEET_END = "</sheetData></worksheet>"

const relations = (targets: Readonly<Record<string, string>>): string =>
  `${DECLARATION}<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${Object.entries(targets)
    .map(([type, target]) => `<Relationship Id="${type}" Type="${RELATIONS}/${type}" Target="${target}"/>`)
    .join("")}</Relationships>`

/** Places in `cellXfs`, below. */
const HEADING_STYLE = 1
const TIME_STYLES: Partial<Record<CellKind, number>> = { date: 2, instant: 3, localTime: 3 }

/** Every file but the sheet. */
export const WORKBOOK_FILES: Readonly<Record<string, string>> = {
  "[Content_Types].xml": `${DECLARATION}<Types xmlns="${SCHEMAS}/package/2006/content-types">
    <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
    <Default Extension="xml" ContentType="application/xml"/>
    <Override PartName="/xl/workbook.xml" ContentType="${CONTENT}.sheet.main+xml"/>
    <Override PartName="/xl/styles.xml" ContentType="${CONTENT}.styles+xml"/>
    <Override PartName="/${SHEET_PATH}" ContentType="${CONTENT}.worksheet+xml"/></Types>`,
  "_rels/.rels": relations({ officeDocument: "xl/workbook.xml" }),
  "xl/_rels/workbook.xml.rels": relations({ worksheet: "worksheets/sheet1.xml", styles: "styles.xml" }),
  "xl/workbook.xml": `${DECLARATION}<workbook ${MAIN} xmlns:r="${RELATIONS}"><bookViews><workbookView/></bookViews>
    <sheets><sheet name="Sheet1" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
  "xl/styles.xml": `${DECLARATION}<styleSheet ${MAIN}>
    <numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
    <fonts count="2"><font><sz val="12"/><name val="Calibri"/></font><font><b/><sz val="12"/><name val="Calibri"/></font></fonts>
    <fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
    <borders count="1"><border/></borders>
    <cellStyleXfs count="1"><xf/></cellStyleXfs>
    <cellXfs count="4"><xf/><xf fontId="1" applyFont="1"/><xf numFmtId="164" applyNumberFormat="1"/><xf numFmtId="165" applyNumberFormat="1"/></cellXfs>
    <cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
}

// Excel's own limits, and the day from which it counts.
const MOST_DIGITS = 15
const FIRST_DAY = "1900-03-01"
const DAY_ZERO = Date.UTC(1899, 11, 30)
const DAY_MILLIS = 86_400_000

/** XML cannot hold most control characters. Excel writes them as `_x0001_`, so text that looks like that is escaped too. */
const NOT_XML = /(?![\t\n\r])[\p{Cc}\uFFFE\uFFFF]|_(?=x[\dA-Fa-f]{4}_)/gu

const textCell = (text: string): string => {
  const escaped = text
    .replace(NOT_XML, (mark) => `_x${mark.charCodeAt(0).toString(16).padStart(4, "0").toUpperCase()}_`)
    .replace(/[&<>\r]/g, (mark) => `&#${mark.charCodeAt(0)};`)
  return `t="inlineStr"><is><t xml:space="preserve">${escaped}</t></is></c>`
}

/** Rounded up, since some readers cut a time off at the millisecond and would show 08:29:59.999. */
const serialOf = (time: string): number => Math.ceil(((Date.parse(time) - DAY_ZERO) / DAY_MILLIS) * 1e10) / 1e10

/** All of a cell that follows its address. */
const valueCell = (kind: CellKind, value: unknown): string => {
  if (typeof value === "boolean") return `t="b"><v>${Number(value)}</v></c>`
  const [text, style] = [cellText(value), TIME_STYLES[kind]]
  // A sheet has no zones, so an instant is written as the time on the clock in the result's zone.
  const [, day = "", time = "T00:00"] = (style && /^(\d{4}-\d\d-\d\d)(T[\d:.]+)?(?:Z|[+-][\d:]+)?$/.exec(text)) || []
  if (day >= FIRST_DAY) return `s="${style}"><v>${serialOf(`${day}${time}Z`)}</v></c>`
  const isNumber = kind === "number" && Math.abs(Number(text)) < 10 ** MOST_DIGITS
  return isNumber ? `t="n"><v>${Number(text)}</v></c>` : textCell(text)
}

/** A, B, … Z, AA. */
const letterOf = (at: number): string =>
  (at < 26 ? "" : letterOf(Math.floor(at / 26) - 1)) + String.fromCharCode(65 + (at % 26))

const rowOf = (number: number, cells: ReadonlyArray<string | null>): string =>
  `<row r="${number}">${cells.map((cell, at) => (cell === null ? "" : `<c r="${letterOf(at)}${number}" ${cell}`)).join("")}</row>`

/** The sheet up to its heading, which stays in view. Each column is as wide as its first rows. */
export const sheetStart = ({ columns, rows }: Result): string => {
  const widths = columns.map(({ name }, at) => {
    const longest = Math.max(name.length, ...rows.slice(0, 100).map((row) => cellText(row[at] ?? null).length))
    return `<col min="${at + 1}" max="${at + 1}" width="${Math.min(50, 2 + longest)}" customWidth="1"/>`
  })
  const heading = rowOf(
    1,
    columns.map(({ name }) => `s="${HEADING_STYLE}" ${textCell(name)}`)
  )
  return `${DECLARATION}<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">
    <pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
    ${widths.length > 0 ? `<cols>${widths.join("")}</cols>` : ""}<sheetData>${heading}`
}

/** The row at this place in the result. */
export const sheetRow = (columns: Result["columns"], row: ReadonlyArray<unknown>, place: number): string =>
  rowOf(
    place + 2,
    columns.map(({ kind }, at) => (row[at] === null ? null : valueCell(kind, row[at])))
  )
