// Fetches the rows that a query needs. The engine is not held meanwhile.
import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import { columnsIn } from "../../domain/sql/expressions.ts"
import { fieldsOf, parentCurrencyPath } from "../../domain/sql/fields.ts"
import type { Contents } from "../../domain/sql/guards.ts"
import type { Scan } from "../../domain/sql/plan.ts"
import { type Found, firstReads, narrowed, nextReads, type Read, tellingLinks } from "../../domain/sql/reads.ts"
import { selectionsFor } from "../../domain/sql/selections.ts"
import { rowKeyOf, type Table, type TableRow } from "../../domain/sql/tables.ts"
import type { Top } from "../../domain/sql/top.ts"
import type { Fetcher, Fetching } from "./fetcher.ts"
import type { Filter } from "./filters.ts"
import type { Inspection } from "./inspect.ts"
import { type AtHand, withParentCurrency } from "./parentCurrency.ts"
import { readTop } from "./top.ts"

type TableRows = ReadonlyArray<TableRow>

export interface Gathering {
  readonly fetcher: Fetcher
  readonly inspection: Inspection
  /** The rows that pass these conjuncts of the scan's filter. */
  readonly sift: (scan: Scan, conjuncts: ReadonlyArray<string>, rows: TableRows) => Fetching<TableRows>
  /** The resource whose rows are wanted with all their fields. */
  readonly whole: string | undefined
}

const NO_FILTER: Filter = { tests: [], rest: [], isWhole: true }

const filterOf = ({ filters }: Inspection, scan: Scan): Filter => filters.get(scan) ?? NO_FILTER

/** Counting rows towards a LIMIT takes knowing exactly which pass, and having them sorted as the engine would. */
const topOf = (inspection: Inspection, scan: Scan): Top | undefined => {
  const { top, usage } = inspection
  const column = top?.order?.column
  const isSortable = !column || (column.field && !usage.isGuarded(column))
  return top?.scan === scan && filterOf(inspection, scan).isWhole && isSortable ? top : undefined
}

const atHandIn =
  (found: Found): AtHand =>
  (list: Operation) =>
    [...found].flatMap(([{ table }, rows]) => (table.list === list ? rows.map(({ row }) => row) : []))

/** Undefined if the read was only for a small table, and this is none. */
const readScan = Effect.fnUntraced(function* (
  { fetcher, inspection, sift, whole }: Gathering,
  read: Read,
  found: Found
) {
  const { scan } = read
  const { table } = scan
  const { rest, tests } = filterOf(inspection, scan)
  const fields = table.list.resource === whole ? [] : fieldsOf(table, inspection.tables, inspection.usage)
  const unlinked = selectionsFor({ ...read, by: [] }, found, tests, fields)
  const selections = unlinked.every(fetcher.hasAll) ? unlinked : selectionsFor(read, found, tests, fields)

  const testsCurrency = rest.flatMap(columnsIn).some(({ name }) => name === "currency")
  const path = testsCurrency ? parentCurrencyPath(table, inspection.usage) : undefined
  const keep = Effect.fnUntraced(function* (rows: TableRows) {
    if (rest.length === 0 || rows.length === 0) return rows
    return yield* sift(scan, rest, path ? yield* withParentCurrency(path, rows, atHandIn(found)) : rows)
  })
  const top = topOf(inspection, scan)
  const sideBySide = { concurrency: selections.length }
  if (top) return (yield* Effect.forEach(selections, (one) => readTop(fetcher, top, one, keep), sideBySide)).flat()
  const parts = yield* Effect.forEach(selections, read.onlyIfSmall ? fetcher.ifSmall : fetcher.all, sideBySide)
  return parts.every((part) => part !== undefined) ? yield* keep(parts.flat()) : undefined
})

/** One table holds the rows of all its scans, each row once. */
const merged = (table: Table, found: Found): TableRows => {
  const key = rowKeyOf(table)
  const parts = [...found].filter(([scan]) => scan.table === table).map(([, rows]) => rows)
  if (!key && parts.length === 1) return parts.flat()
  return [...new Map(parts.flat().map((one) => [key ? one.row[key] : JSON.stringify(one.row), one])).values()]
}

export const gather = (gathering: Gathering): Fetching<{ readonly found: Found; readonly contents: Contents }> =>
  Effect.gen(function* () {
    const { inspection } = gathering
    const { links, scans } = inspection.plan
    const situation = {
      scans,
      links: tellingLinks(links, (scan) => scan.conjuncts.length > 0 || topOf(inspection, scan) !== undefined),
      isFiltered: (scan: Scan) =>
        filterOf(inspection, scan).tests.some(({ operator }) => !["is_null", "not_in"].includes(operator))
    }
    let found: Found = new Map()
    for (let reads = firstReads(situation); reads.length > 0; reads = nextReads(situation, found)) {
      const before: Found = found
      const results = yield* Effect.forEach(reads, (read) => readScan(gathering, read, before), {
        concurrency: "unbounded"
      })
      const fresh = reads.flatMap(({ scan }, at) => (results[at] ? [[scan, results[at]] as const] : []))
      found = narrowed(new Map([...before, ...fresh]), links)
    }

    const contents = new Map<Table, TableRows>()
    for (const table of new Set(scans.map((scan) => scan.table))) {
      const rows = merged(table, found)
      const path = rows.every((row) => "parentCurrency" in row)
        ? undefined
        : parentCurrencyPath(table, inspection.usage)
      contents.set(table, path ? yield* withParentCurrency(path, rows, atHandIn(found)) : rows)
    }
    return { found, contents }
  })
