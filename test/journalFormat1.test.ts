import { createHash } from "node:crypto"
import { cpSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { movableClock } from "./support/clock.ts"
import { world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"
import { logged } from "./support/journal.ts"

describe("what format 1 stored opens whole", () => {
  const PLAN = "plan_mye6xu8g_43aac829e7"
  const [ORDER, CALENDAR_ID] = ["c92fba5b-90a3-4d70-bad1-71119f071bf5", "fa4d2674-fbaf-47e5-922e-5eb027da00df"]

  /** The fixture, where 0.1.0 kept the first key's journal, and the rows that it speaks of. */
  const upgraded = async (options = {}) => {
    const made = await world(options)
    const { home, sandbox } = made
    const name = createHash("sha256").update(`${sandbox.baseUrl}\n${sandbox.apiKey}`).digest("hex").slice(0, 24)
    const state = join(home, "state", "xos-mcp")
    cpSync(new URL("fixtures/journal-v1", import.meta.url), join(state, "journal", name), { recursive: true })
    sandbox.insert("purchaseOrders", { id: ORDER, po_state: "Proposed", po_number: 9999 })
    sandbox.insert("calendars", { id: CALENDAR_ID, name: "Site calendar", time_zone: "UTC" })
    const serverThen = async (apiKey = sandbox.apiKey) => {
      const around = movableClock({ startAt: Date.parse("2027-01-02T10:00:00Z") }).layer
      const server = await inProcess(
        { ...sandbox, apiKey },
        { write: ["all"], folders: { cache: home, state } },
        { around }
      )
      onTestFinished(server.close)
      return server
    }
    return { ...made, serverThen, folder: join(state, "journal", name) }
  }
  const STORED = ["poLines.create failed", "purchaseOrders.create applied", "calendars.update applied"]
  const listed = async (run, env?) =>
    (await logged(run, env)).map(({ operation_id, outcome }) => `${operation_id} ${outcome}`)

  test("it is listed under its key and, once that has been used, under the key's successor", async () => {
    const { run, sandbox } = await upgraded()
    const { apiKey } = sandbox.addKey({ personId: sandbox.personId })
    expect(await listed(run, { XOS_API_KEY: apiKey })).toEqual([])
    expect(await listed(run)).toEqual(STORED)
    sandbox.revokeKey(sandbox.apiKey)
    expect(await listed(run, { XOS_API_KEY: apiKey })).toEqual(STORED)
    expect(await listed(run, { XOS_API_KEY: sandbox.addKey().apiKey })).toEqual([])
  })

  test("it is listed with no network, and for a key without the me scope", async () => {
    expect(await listed((await upgraded({ scopes: ["schedule"] })).run)).toEqual(STORED)
    const { run, sandbox } = await upgraded()
    await sandbox.close()
    expect(await listed(run)).toEqual(STORED)
  })

  test("its half-applied plan goes on, but not past the create that met a 500 unless told to", async () => {
    const { serverThen, writes } = await upgraded()
    const { error, ok } = await serverThen()
    expect(await error("xos_apply", { plan_id: PLAN })).toMatchObject({
      applied: 1,
      unknown: 1,
      failures: [{ error: "outcome_unknown" }]
    })
    expect(writes()).toEqual([])
    expect(await ok("xos_apply", { plan_id: PLAN, repeat: true })).toMatchObject({
      complete: true,
      applied: 3,
      created: { po: ORDER }
    })
  })

  test("a single create that it left unanswered is held against a repeat", async () => {
    const { folder, serverThen } = await upgraded()
    const stamp = { v: 1, at: "2027-01-02T09:00:00.000Z", change_id: "chg_mye6xu7z_0000000001", write: 0 }
    const body = { name: "Unanswered", time_zone: "UTC" }
    const write = { operation_id: "calendars.create", path: {}, label: null, body, idempotency_key: "an-old-key" }
    writeFileSync(
      join(folder, "writes-2027-01-02-0000000001.jsonl"),
      `\n${JSON.stringify({ ...stamp, type: "intent", ...write })}\n`
    )
    const { error, ok } = await serverThen()
    expect((await error("xos_create", { resource: "calendars", body })).error).toBe("possible_repeat")
    await ok("xos_create", { resource: "calendars", body, idempotency_key: "an-old-key" })
  })

  test("of two plans that it made with the same create, only the first to be applied goes ahead", async () => {
    const { folder, serverThen, writes } = await upgraded()
    const [first, second] = ["plan_mye6xu8h_0000000001", "plan_mye6xu8i_0000000002"]
    for (const id of [first, second]) {
      const body = { name: "Twin", time_zone: "UTC" }
      const write = { step: 1, operation_id: "calendars.create", path: {}, label: null, body, idempotency_key: id }
      const plan = { v: 1, id, expires_at: "2027-01-03T07:59:52.528Z", writes: [write] }
      writeFileSync(join(folder, `${id}.json`), JSON.stringify(plan))
    }
    const { error, ok } = await serverThen()
    await ok("xos_apply", { plan_id: first })
    expect(await error("xos_apply", { plan_id: second })).toMatchObject({ error: "possible_repeat", change_id: first })
    expect(writes()).toHaveLength(1)
  })

  test("its single write is undone, by the key's successor too", async () => {
    const { run, sandbox, serverThen } = await upgraded()
    await run(["log"])
    const { ok } = await serverThen(sandbox.addKey({ personId: sandbox.personId }).apiKey)
    await ok("xos_apply", { plan_id: (await ok("xos_plan", { undo: "chg_mye6xu7z_79a7641301" })).plan_id })
    expect(sandbox.row("calendars", CALENDAR_ID).name).toBe("Harbor Lights Festival 2027")
  })
})
