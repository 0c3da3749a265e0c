import { createHash } from "node:crypto"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { ALL_WRITES } from "../support/connect.ts"
import { applied, CALENDAR, SHIFT_LOAD_IN, served } from "../support/harness.ts"

test("a new chat finds an earlier change, sees its writes, and undoes it", async () => {
  const { close, ok, row, start } = await served(ALL_WRITES)
  const before = row("records").starts_at
  const shift = await applied(ok, { steps: [SHIFT_LOAD_IN], reason: "The trucks are late" })
  const approval = await ok("xos_action", {
    operation_id: "purchaseOrders.approve",
    id: row("purchaseOrders").id,
    body: { reason: "Fine" }
  })
  await close()

  const later = await start(ALL_WRITES)
  expect((await later.ok("xos_history")).changes).toEqual([
    expect.objectContaining({ change_id: approval.change_id, state: "applied", reason: null, undoable: false }),
    {
      change_id: shift.change_id,
      at: expect.any(String),
      state: "applied",
      summary: expect.stringContaining("records.update (starts_at, ends_at): 120 rows"),
      reason: "The trucks are late",
      undoable: true
    }
  ])
  const one = await later.ok("xos_history", { change_id: shift.change_id })
  expect(one.writes[0]).toMatchObject({ id: row("records").id, outcome: "applied", before: { starts_at: before } })
  expect(one.writes.length === 120 || "truncated" in one).toBe(true)

  await applied(later.ok, { undo: shift.change_id })
  expect(row("records").starts_at).toBe(before)
  expect((await later.ok("xos_history", { resource: "records" })).changes).toMatchObject([
    { summary: expect.stringContaining(`Undo of ${shift.change_id}`), undoable: true },
    { change_id: shift.change_id, state: "undone", undoable: false }
  ])
})

test("since takes a day in the server's zone, a time or an age", async () => {
  const { invalid, ok } = await served([...ALL_WRITES, "--time-zone", "Asia/Tokyo"])
  await ok("xos_create", { resource: "calendars", body: CALENDAR })
  const count = async (since) => (await ok("xos_history", { since })).changes.length
  const inAnHour = new Date(Date.now() + 3_600_000).toISOString()
  expect(await Promise.all(["yesterday", "2020-01", "7d", "tomorrow", inAnHour].map(count))).toEqual([1, 1, 1, 0, 0])
  expect((await ok("xos_history", { since: "yesterday" })).time_zone).toBe("Asia/Tokyo")
  expect(await invalid("xos_history", { since: "03/04/2027" })).toContain("2027-01-31")
  expect(await invalid("xos_history", { change_id: "chg_nothing" })).toContain("no write under")
})

test("it shows nothing of a row that --deny blocks", async () => {
  const { ok, start } = await served(ALL_WRITES)
  const step = { operation_id: "calendars.create", body: { ...CALENDAR, name: "Private site" } }
  const { change_id } = await applied(ok, { steps: [step], reason: "For the private site" })
  const narrow = await start([...ALL_WRITES, "--deny", "calendars"])
  const shown = await narrow.ok("xos_history", { change_id })
  expect(shown).toMatchObject({ changes: [{ change_id, undoable: false }], writes: [{ outcome: "applied" }] })
  expect(JSON.stringify(shown)).not.toMatch(/private site/i)
})

// The fixture has the files that 0.1.0 wrote, one on each line.
test("what 0.1.0 undid is undone, and partly undone if it left a row alone", async () => {
  const { home, ok, sandbox } = await served(ALL_WRITES)
  const name = createHash("sha256").update(`${sandbox.baseUrl}\n${sandbox.apiKey}`).digest("hex").slice(0, 24)
  const folder = join(home, "state", "xos-mcp", "journal", name)
  mkdirSync(folder, { recursive: true })
  const files = readFileSync(new URL("../fixtures/journal-v1-undone.jsonl", import.meta.url), "utf8")
  for (const file of files
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line)))
    writeFileSync(join(folder, file.name), file.text)
  const states = Object.fromEntries((await ok("xos_history")).changes.map(({ change_id, state }) => [change_id, state]))
  expect(states).toMatchObject({
    plan_myejl2fa_e36a007c38: "undone",
    plan_myejl2r9_7977758047: "partly undone",
    chg_myejl36a_8ab869e8b2: "undone",
    plan_myejl2k4_b08c5502d1: "applied"
  })
})
