import { pick, type Row } from "../json.ts"

/** Rows with each name said once. Nothing is lost: `absent` marks the rare cell whose row lacks the field altogether. */
export const toTable = (rows: ReadonlyArray<Row>): Row => {
  const [first = {}] = rows
  const names = [...new Set(rows.flatMap(Object.keys))]
  const isCommon = (name: string): boolean => {
    const text = JSON.stringify(first[name])
    return rows.every(
      (row) => Object.hasOwn(row, name) && (row[name] === first[name] || JSON.stringify(row[name]) === text)
    )
  }
  // A single row with everything in common would look like an empty table.
  const common = new Set(rows.length > 1 ? names.filter(isCommon) : [])
  const columns = names.filter((name) => !common.has(name))
  const absent = columns
    .map((name) => [name, rows.flatMap((row, at) => (Object.hasOwn(row, name) ? [] : [at]))] as const)
    .filter(([, positions]) => positions.length > 0)
  return {
    common: pick(first, common),
    columns,
    rows: rows.map((row) => columns.map((name) => row[name] ?? null)),
    ...(absent.length > 0 && { absent: Object.fromEntries(absent) })
  }
}
