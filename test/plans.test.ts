import { describe, expect, test } from "vitest"
import { ALL_WRITES } from "./support/connect.ts"
import { CALENDAR, LOAD_IN, later, orderWithLines, SHIFT_LOAD_IN, served, starts } from "./support/harness.ts"

describe("planning and applying", () => {
  test("the load-in moves two hours in two calls, and applying again repeats nothing", async () => {
    const { ok, row, sandbox, writes } = await served(ALL_WRITES)
    const [before, first, progress] = [starts(sandbox), row("records"), []]
    const plan = await ok("xos_plan", { steps: [SHIFT_LOAD_IN], reason: "Trucks are late" })
    expect(writes()).toEqual([])
    expect(plan).toMatchObject({ writes: 120, irreversible: [] })
    expect(plan.changes).toHaveLength(10)
    expect(plan.changes[0]).toMatchObject({
      operation_id: "records.update",
      id: first.id,
      label: first.title,
      before: { starts_at: first.starts_at }
    })
    expect(Date.parse(plan.expires_at) - Date.now()).toBeLessThanOrEqual(23 * 3_600_000)

    const done = {
      complete: true,
      applied: 120,
      failed: 0,
      unknown: 0,
      not_attempted: 0,
      failures: [],
      created: {},
      change_id: plan.plan_id
    }
    expect(await ok("xos_apply", { plan_id: plan.plan_id }, { onprogress: (step) => progress.push(step) })).toEqual(
      done
    )
    expect(await ok("xos_apply", { plan_id: plan.plan_id })).toEqual(done)
    expect([starts(sandbox), writes().length]).toEqual([later(before, 2), 120])
    expect(progress[50]).toMatchObject({ progress: 51, total: 120 })
  })

  test("as and bind carry a new order's id into its lines and into a later path", async () => {
    const { ok, sandbox } = await served(ALL_WRITES)
    const cancel = {
      operation_id: "purchaseOrders.transition",
      bind: { id: "po.id" },
      body: { expected_state: "Proposed", to_state: "Canceled" }
    }
    const plan = await ok("xos_plan", { steps: [...orderWithLines(sandbox, 5), cancel] })
    expect(plan.changes[1].after.purchase_order_id).toBe("<po.id>")
    expect(plan.irreversible.map(({ operation_id, why }) => `${operation_id}: ${why}`)).toEqual([
      "purchaseOrders.create: XOS has no delete for these rows",
      "purchaseOrders.transition: an action is not undone",
      expect.stringContaining("Canceled are final")
    ])
    const { created } = await ok("xos_apply", { plan_id: plan.plan_id })
    expect(sandbox.rows("purchaseOrders").at(-1)).toMatchObject({ id: created.po, po_state: "Canceled" })
    expect(sandbox.rows("poLines").filter((line) => line.purchase_order_id === created.po)).toHaveLength(5)
  })

  test("steps on one row build on each other and hand its version on", async () => {
    const { ok, row, sandbox } = await served(ALL_WRITES)
    const [{ id }, before] = [row("records"), starts(sandbox)]
    const shift = { operation_id: "records.update", id, shift: { fields: "starts_at,ends_at", by: "PT1H" } }
    const start = { operation_id: "records.transition", id, body: { expected_state: "Scheduled", to_state: "Active" } }
    const { plan_id } = await ok("xos_plan", {
      steps: [
        shift,
        start,
        { operation_id: "records.duplicate", id },
        { operation_id: "records.update", id: id.toUpperCase(), body: { description: "Moved" } }
      ]
    })
    expect(await ok("xos_apply", { plan_id })).toMatchObject({ complete: true, applied: 4 })
    expect([starts(sandbox)[0], row("records").record_state]).toEqual([later(before, 1)[0], "Active"])
  })

  test("a shift leaves null alone, keeps microseconds, moves dates, and follows a zone's clock if given one", async () => {
    const { ok, row, sandbox } = await served(ALL_WRITES)
    const { id } = sandbox.update("records", row("records").id, {
      starts_at: "2027-03-13T14:00:00.000123Z",
      due_at: null
    })
    const other = sandbox.update("records", row("records", 1).id, { starts_at: "2027-03-14T14:00:00.000123Z" })
    const project = sandbox.update("projects", row("projects").id, { starts_on: "2027-01-31" })
    const { changes, notes } = await ok("xos_plan", {
      steps: [
        { operation_id: "records.update", id, shift: { fields: "starts_at,due_at", by: "P1D" }, time_zone: "UTC" },
        {
          operation_id: "records.update",
          id: other.id,
          shift: { fields: "starts_at", by: "-P1D", time_zone: "America/New_York" }
        },
        { operation_id: "records.update", id, shift: { fields: "due_at", by: "PT24H" } },
        { operation_id: "projects.update", id: project.id, shift: { fields: "starts_on", by: "P1M" } },
        { operation_id: "records.delete", filter: { title: "No such task" } }
      ]
    })
    expect(changes.map(({ after }) => after)).toEqual([
      { starts_at: "2027-03-14T14:00:00.000123Z" },
      { starts_at: "2027-03-13T15:00:00.000123Z" },
      { starts_on: "2027-02-28" }
    ])
    expect(notes).toEqual([
      'No row was found with "No such task" in title.',
      expect.stringMatching(/^Step 3: 1 row.*left alone/),
      "Step 5: the filter matches no rows."
    ])
  })

  test("a plan with a bad step is refused whole, naming the step", async () => {
    const { error, invalid, row, writes } = await served(["--write", "Work,Schedule,projects"], {
      rows: { records: 1100 }
    })
    const good = { operation_id: "calendars.create", body: CALENDAR, as: "site" }
    const task = { operation_id: "records.update", id: row("records").id }
    for (const [step, message] of [
      [{ operation_id: "records.list" }, /writes only/],
      [{ operation_id: "calendars.create", body: { name: "No zone" } }, /time_zone/],
      [{ ...task, body: { title: [5] } }, /title/],
      [{ ...task, body: { record_state: "Complete" } }, /records\.transition/],
      [{ ...task, bind: { title: "stie.name" } }, /Nearest: site/],
      [{ ...task, bind: { title: "site.nmae" } }, /Nearest:.*name/],
      [{ ...task, bind: { title: "site.name" }, body: { title: "x" } }, /set twice/],
      [{ ...task, shift: { fields: "starts_at", by: "2 hours" } }, /ISO 8601/],
      [{ ...task, shift: { fields: "starts_at", by: "P1D" } }, /needs a time zone/],
      [{ ...task, shift: { fields: "title", by: "PT2H" } }, /starts_at/],
      [
        { operation_id: "projects.update", id: row("projects").id, shift: { fields: "starts_on", by: "PT2H" } },
        /whole days/
      ],
      [{ ...task, filter: LOAD_IN, body: { title: "x" } }, /not both/],
      [{ operation_id: "records.update", filter: {}, body: { title: "x" } }, /every row/],
      [
        { operation_id: "records.update", filter: { id: { is_null: false } }, body: { title: "x" } },
        /over 1000 writes/
      ],
      [good, /no earlier step uses/]
    ]) {
      expect(await invalid("xos_plan", { steps: [good, step] })).toMatch(new RegExp(`Step 2: .*${message.source}`))
    }
    expect(
      await error("xos_plan", {
        steps: [
          { ...good, body: { junk: 1 } },
          { ...task, operation_id: "records.delete" }
        ]
      })
    ).toMatchObject({ error: "outside_write_scope", detail: expect.stringMatching(/Step 2.*--allow-delete/) })
    expect(
      await error("xos_plan", { steps: [good, { ...task, id: crypto.randomUUID(), body: { title: "x" } }] })
    ).toMatchObject({ status: 404, detail: expect.stringContaining("Step 2") })
    expect(await invalid("xos_apply", { plan_id: "../plan" })).toContain("Unknown plan_id")
    expect(writes()).toEqual([])
  })

  test("applying asks the policy and --max-writes again", async () => {
    const { ok, start, writes } = await served(ALL_WRITES)
    const { plan_id } = await ok("xos_plan", {
      steps: [{ operation_id: "calendars.create", body: CALENDAR }, SHIFT_LOAD_IN]
    })
    expect((await (await start(["--write", "calendars"])).error("xos_apply", { plan_id })).error).toBe(
      "outside_write_scope"
    )
    const limited = await start([...ALL_WRITES, "--max-writes", "119"])
    expect((await limited.error("xos_apply", { plan_id })).error).toBe("write_limit_reached")
    expect((await limited.error("xos_plan", { steps: [SHIFT_LOAD_IN] })).error).toBe("write_limit_reached")
    expect(writes()).toEqual([])
  })
})
