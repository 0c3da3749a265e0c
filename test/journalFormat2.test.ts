import { cpSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import { movableClock } from "./support/clock.ts"
import { applied, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"

const [UPDATE, IN_DOUBT, PLAN] = ["chg_myefo6ub_d1510a3d22", "chg_myefo6v8_2ffbe336ed", "plan_myefo6w4_6393d26754"]

test("what format 2 stored is listed, held against a repeat, resumed and undone", async () => {
  const { home, sandbox } = await world()
  const { id } = sandbox.insert("calendars", { id: "fa4d2674-fbaf-47e5-922e-5eb027da00df", name: "Site calendar" })
  const around = movableClock({ startAt: Date.parse("2027-01-02T14:00:00Z") }).layer
  const folders = { cache: home, state: home }
  const { close, error, ok } = await inProcess(sandbox, { write: ["all"], folders }, { around })
  onTestFinished(close)
  const calendar = (name) => ({ name, time_zone: "UTC" })
  // Making a plan makes the person's folder.
  await ok("xos_plan", { steps: [{ operation_id: "calendars.create", body: calendar("Unused") }] })
  const folder = readdirSync(join(home, "journal")).find((name) => name.includes("person"))
  cpSync(new URL("fixtures/journal-v2", import.meta.url), join(home, "journal", folder), { recursive: true })

  expect((await ok("xos_history")).changes).toMatchObject([
    { change_id: PLAN, state: "unfinished", reason: "Two more sites" },
    { change_id: IN_DOUBT, state: "unknown" },
    { change_id: UPDATE, state: "applied" }
  ])
  expect((await error("xos_create", { resource: "calendars", body: calendar("In doubt") })).change_id).toBe(IN_DOUBT)
  const before = sandbox.rows("calendars").length
  expect(await ok("xos_apply", { plan_id: PLAN })).toMatchObject({ complete: true, applied: 2 })
  expect(sandbox.rows("calendars").slice(before)).toMatchObject([{ name: "South" }])
  await applied(ok, { undo: UPDATE })
  expect(sandbox.row("calendars", id).name).toBe("Old name")
})
