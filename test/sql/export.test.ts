import { existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { readSheet } from "read-excel-file/node"
import { expect, test } from "vitest"
import { world } from "../support/harness.ts"

const AWKWARD = `select * from (values
  ('José Núñez', -12.5, date '2027-06-17', timestamptz '2027-06-17 12:30Z', true, array['a', 'b']),
  ('=1+1', 1/3::numeric, null, null, false, null),
  (E'@SUM(A1)\\n"two", <b>&', 9007199254740993, date '1850-01-01', null, null, null),
  ('0012', -1/3::numeric, null, null, null, null)
) given ("=name", amount, day, at, ok, tags)`

const exporting = async () => {
  const made = await world()
  const folder = join(made.home, "my exports")
  return { ...made, folder, ...(await made.start(["--export-dir", folder])) }
}

test("a CSV file opens with its accents, and runs no formula", async () => {
  const { folder, ok } = await exporting()
  const result = await ok("xos_export", { sql: AWKWARD, name: "año 2027.csv", time_zone: "America/New_York" })
  expect(result).toEqual({
    path: join(folder, "año 2027.csv"),
    row_count: 4,
    columns: ["=name", "amount", "day", "at", "ok", "tags"],
    first_rows: [
      ["José Núñez", -12.5, "2027-06-17", "2027-06-17T08:30:00-04:00", true, ["a", "b"]],
      expect.anything(),
      expect.anything()
    ],
    notes: [expect.stringContaining('drop digits from "=name"')],
    time_zone: "America/New_York"
  })
  expect(readFileSync(result.path, "utf8").split("\r\n")).toEqual([
    '\uFEFF"\'=name",amount,day,at,ok,tags',
    'José Núñez,-12.5,2027-06-17,2027-06-17T08:30:00-04:00,true,"[""a"",""b""]"',
    '"\'=1+1",0.33333333333333333333,,,false,',
    '"\'@SUM(A1)\n""two"", <b>&",9007199254740993,1850-01-01,,,',
    "0012,-0.33333333333333333333,,,,",
    ""
  ])
})

test("an .xlsx file has numbers and dates as such, and text as text", async () => {
  const { ok } = await exporting()
  const { path } = await ok("xos_export", { sql: AWKWARD, name: "Report.XLSX", time_zone: "America/New_York" })
  expect(await readSheet(path)).toEqual([
    ["=name", "amount", "day", "at", "ok", "tags"],
    ["José Núñez", -12.5, new Date("2027-06-17"), new Date("2027-06-17T08:30Z"), true, '["a","b"]'],
    ["=1+1", 1 / 3, null, null, false, null],
    ['@SUM(A1)\n"two", <b>&', "9007199254740993", "1850-01-01", null, null, null],
    ["0012", -1 / 3, null, null, null, null]
  ])
})

test("a sheet of many rows and columns keeps each cell in its place, and long rows are not shown", async () => {
  const { ok } = await exporting()
  const cells = Array.from({ length: 30 }, (_, at) => `nullif(n * 100 + ${at}, 102) c${at}`)
  const sql = `select ${cells}, repeat(' x', 600) padded from generate_series(1, 1200) n`
  const { first_rows, path } = await ok("xos_export", { sql, name: "wide.xlsx" })
  const expected = Array.from({ length: 1200 }, (_, row) => [
    ...cells.map((_, at) => (row === 0 && at === 2 ? null : (row + 1) * 100 + at)),
    " x".repeat(600)
  ])
  expect([first_rows, (await readSheet(path, { trim: false })).slice(1)]).toEqual([[], expected])
})

test("it holds every row, privately, under the state folder unless told otherwise", async () => {
  const { environment, sandbox, start } = await world()
  const result = await (await start()).ok("xos_export", {
    sql: "select id, created_at from records",
    name: "records.xlsx"
  })
  expect(result.path.startsWith(environment().XDG_STATE_HOME) || process.platform !== "linux").toBe(true)
  expect([result.row_count + 1, (await readSheet(result.path)).length]).toEqual(
    Array(2).fill(sandbox.rows("records").length + 1)
  )
  expect(result.notes.join()).toContain("in UTC")
  expect([statSync(result.path).mode & 0o777, statSync(dirname(result.path)).mode & 0o777]).toEqual([0o600, 0o700])
})

test("it stays inside its folder, and never writes over a file or through a link", async () => {
  const { folder, home, invalid, ok } = await exporting()
  const sql = "select 1"
  const { path } = await ok("xos_export", { sql, name: "a.csv" })
  writeFileSync(path, "edited")
  symlinkSync(join(home, "elsewhere.csv"), join(folder, "link.csv"))
  for (const name of ["a.csv", "link.csv"])
    expect(await invalid("xos_export", { sql, name })).toContain("already exists")
  const names = [
    "../a.csv",
    join(home, "b.csv"),
    "sub/a.csv",
    "..\\a.csv",
    "a.txt",
    ".csv",
    "a\n.csv",
    "c:a.csv",
    "nul.csv"
  ]
  for (const name of [...names, `${"é".repeat(150)}.csv`])
    expect(await invalid("xos_export", { sql, name }), name).toContain("with no folder")
  expect([readFileSync(path, "utf8"), existsSync(join(home, "elsewhere.csv"))]).toEqual(["edited", false])
  expect(readdirSync(folder).sort()).toEqual(["a.csv", "link.csv"])
})

test("a query that is refused or too large leaves no file", async () => {
  const { error, folder, invalid } = await exporting()
  expect(await invalid("xos_export", { sql: "select sum(tax_minor) from purchase_orders", name: "a.csv" })).toContain(
    "currencies"
  )
  for (const [sql, name, limit] of [
    ["select generate_series(1, 250001)", "a.csv", "250000"],
    ["select n, n, n, n, n, n from generate_series(1, 100000) n", "a.xlsx", "500000 cells"],
    ["select repeat('x', 40000)", "a.xlsx", "32767"]
  ]) {
    expect(await error("xos_export", { sql, name })).toEqual({
      error: "query_too_large",
      detail: expect.stringContaining(limit)
    })
  }
  expect(existsSync(folder)).toBe(false)
})

test("a name with no ending makes an .xlsx file, which keeps leading zeros", async () => {
  const { ok } = await exporting()
  const { notes, path } = await ok("xos_export", { sql: "select '0012' as code", name: "June codes" })
  expect([path.endsWith("June codes.xlsx"), notes]).toEqual([true, undefined])
})

test("a folder that cannot be made is named, with the flag", async () => {
  const { error, folder } = await exporting()
  writeFileSync(folder, "")
  expect((await error("xos_export", { sql: "select 1", name: "a.csv" })).detail).toContain("--export-dir")
})
