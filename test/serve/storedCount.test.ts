import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { company, createCalendar } from "./company.ts"
import { sha256 } from "./support.ts"

it("a count of writes that 0.2.0 stored is read past a torn line, and added to in the same form", async () => {
  const roles = { ten: { write: ["calendars"], max_writes: 10 } }
  const { home, sandbox, serveHere } = await company([{ name: "ana", role: "ten" }], { roles })
  const folder = join(home, "journal", `count-${sha256(`${sandbox.baseUrl}\nana`).slice(0, 24)}`)
  mkdirSync(folder, { recursive: true })
  // Two tries at one write of 3 rows, 1 row that has no key, torn lines, and 5 rows from over a day ago.
  const lines = [
    "1798880400000 3 ab12",
    "1798880400001 3 ab12",
    "1798880400002 1 -",
    "1798880400003 4",
    "17988 ",
    "1798790400000 5 -"
  ]
  writeFileSync(join(folder, "2027-01-02-0123456789.txt"), lines.map((line) => `\n${line}\n`).join(""))

  const ana = await (await serveHere({ startAt: Date.parse("2027-01-02T10:00:00Z") })).as("ana")
  expect(JSON.stringify(await ana.ok("xos_whoami"))).toContain('"writes_left":6')
  await ana.ok("xos_create", createCalendar("Site"))
  const added = readdirSync(folder).filter((name) => !name.includes("0123456789"))
  expect(added.map((name) => readFileSync(join(folder, name), "utf8"))).toEqual([
    expect.stringMatching(/^\n17988\d{8} 1 (-|[\da-f]{32})\n$/)
  ])
})
