import { describe, expect, test } from "vitest"
import { isWrite, SHIFT_LOAD_IN } from "../support/harness.ts"
import { afters, NEW_YORK, planning } from "./support.ts"

const move = (id, by) => ({ operation_id: "records.update", id, shift: { fields: "starts_at,ends_at", by } })

describe("what planning checks", () => {
  test("ids and codes must be there, and sixty of them cost one request", async () => {
    const { plan, refusal, row, sandbox, sent } = await planning()
    const people = sandbox.rows("people")
    const assign = (owner_party_id, at) => ({
      operation_id: "records.update",
      id: row("records", at).id,
      body: { owner_party_id }
    })
    const steps = Array.from({ length: 60 }, (_, at) => assign(people[at % people.length].id, at))
    await plan(steps)
    // The review makes the other, for their names.
    expect(sent().filter(({ operationId }) => operationId?.startsWith("people."))).toHaveLength(2)
    const nobody = crypto.randomUUID()
    expect(await refusal(steps.with(41, assign(nobody.toUpperCase(), 41)))).toMatch(
      new RegExp(`Step 42: owner_party_id: No row of people.*${nobody}`)
    )
    expect(await refusal({ operation_id: "records.update", id: "REC-1", body: { phase_code: "ZZZ" } })).toContain(
      "No row of canonPhases"
    )
    const rows = [{ id: row("records").id, set: { owner_party_id: nobody }, expect: {} }]
    expect(await refusal({ operation_id: "records.bulkUpdate", body: { rows } })).toContain("No row of people")
  })

  test("a reference that the key may not look up is planned, with a note", async () => {
    const { plan, sandbox } = await planning({}, ["--deny", "people"])
    const body = { owner_party_id: sandbox.rows("people")[7].id }
    expect((await plan({ operation_id: "records.update", id: "REC-1", body })).notes).toContain(
      "Could not confirm in people what owner_party_id refers to."
    )
  })

  test("no row may end before it starts, in any resource", async () => {
    const { refusal, row } = await planning()
    const hire = { acquisition_kind: "Rental", hire_starts_at: "2027-06-02T00:00Z", hire_ends_at: "2027-06-01T00:00Z" }
    for (const step of [
      { operation_id: "records.update", id: "REC-1", shift: { fields: "starts_at", by: "PT9H" } },
      { operation_id: "projects.update", id: row("projects").id, body: { ends_on: "2027-06-17" } },
      { operation_id: "poLines.update", id: row("poLines").id, body: hire }
    ]) {
      expect(await refusal(step)).toMatch(/end before it starts/)
    }
  })
})

describe("what a plan leaves behind", () => {
  test("it names the successors that a move leaves too early, and none that move with it", async () => {
    const { plan, row } = await planning()
    const [first, next] = [row("records"), row("records", 6)]
    const early = (minutes) =>
      `XOS does not move dependent tasks. This plan leaves 1 successor too early: "${next.title}" by ${minutes} min for "${first.title}".`
    expect((await plan(move(first.id, "PT2H"))).notes).toEqual([early(120)])
    expect((await plan(move(next.id, "-PT45M"))).notes).toEqual([early(45)])
    const rows = [{ id: first.id, set: { due_at: first.due_at }, expect: {} }]
    for (const step of [move(first.id, "-PT1H"), SHIFT_LOAD_IN, { operation_id: "records.bulkUpdate", body: { rows } }])
      expect((await plan(step)).notes).toBeUndefined()
  })

  test("it names a person whom a new, moved or reassigned shift double-books", async () => {
    const { plan, row, sandbox } = await planning()
    const { membership_id, project_id } = row("shifts")
    const person = sandbox.row("people", sandbox.row("memberships", membership_id).person_id)
    const hours = (from, to) => ({ starts_at: `2027-09-01T${from}:00:00Z`, ends_at: `2027-09-01T${to}:00:00Z` })
    const shared = { project_id, time_zone: NEW_YORK }
    const add = (values) => sandbox.insert("shifts", { ...shared, shift_state: "Draft", ...values })
    const [held, later, open] = [
      add({ membership_id, ...hours(10, 14) }),
      add({ membership_id, ...hours(16, 18) }),
      add(hours(13, 15))
    ]
    const engagement = sandbox.insert("engagements", { project_id, person_id: person.id })
    const create = (body) => ({ operation_id: "shifts.create", body: { ...shared, ...body } })
    const bookings = async (steps) => ((await plan(steps)).notes ?? []).filter((note) => note.includes("double"))

    for (const steps of [
      create({ membership_id, ...hours(13, 15) }),
      create({ engagement_id: engagement.id, ...hours(13, 15) }),
      { operation_id: "shifts.update", id: open.id, body: { membership_id } },
      { operation_id: "shifts.update", id: later.id, shift: { fields: "starts_at,ends_at", by: "-PT3H" } }
    ]) {
      expect(await bookings(steps)).toEqual([
        `XOS allows double bookings. This plan makes 1: "${person.full_name}" at 2027-09-01T13:00Z.`
      ])
    }
    expect(
      await bookings([create({ membership_id, ...hours(19, 21) }), create({ membership_id, ...hours(20, 22) })])
    ).toHaveLength(1)
    expect(await bookings(create({ membership_id, ...hours(14, 16) }))).toEqual([])
    const cancel = { operation_id: "shifts.transition", id: held.id, body: { to_state: "Canceled" } }
    expect(await bookings([cancel, create({ membership_id, ...hours(13, 15) })])).toEqual([])
  })

  test("a check that cannot be made is told, and the plan stands", async () => {
    const { plan, row } = await planning({}, ["--deny", "recordDependencies"])
    expect((await plan(move(row("records").id, "PT2H"))).notes).toEqual([
      "Could not check whether dependent tasks are left too early."
    ])
  })
})

describe("a step's options", () => {
  test("expected_state is each row's own, and a given one must be every row's", async () => {
    const { apply, plan, refusal, row, sandbox } = await planning()
    sandbox.update("records", row("records", 1).id, { record_state: "Ready" })
    const cancel = (body) => ({
      operation_id: "records.transition",
      filter: { record_key: ["REC-1", "REC-2"] },
      body: { to_state: "Canceled", ...body }
    })
    expect(await refusal(cancel({ expected_state: "scheduled" }))).toContain(
      `"${row("records", 1).title}" is Ready, not "Scheduled"`
    )
    const planned = await plan(cancel({}))
    expect(afters(planned).map(({ expected_state }) => expected_state)).toEqual(["Scheduled", "Ready"])
    expect(await apply(planned)).toMatchObject({ complete: true, applied: 2 })
  })

  test("archived rows are left out with a note, unless the step asks for them", async () => {
    const { apply, plan, sandbox } = await planning()
    const [{ id }] = sandbox.rows("records")
    sandbox.update("records", id, { archived_at: "2026-01-01T00:00:00Z" })
    const filter = { record_key: ["REC-1", "REC-2", "REC-3"] }
    const describing = (more) => ({ operation_id: "records.update", filter, body: { description: "x" }, ...more })
    expect((await plan(describing({}))).writes).toBe(2)
    expect((await plan(describing({ archived: "include" }))).writes).toBe(3)
    expect((await plan(describing({ filter: { id } }))).notes.join()).toContain("Archived rows match")
    expect(await apply(await plan(describing({ archived: "only" })))).toMatchObject({ complete: true, applied: 1 })
    expect(sandbox.row("records", id).description).toBe("x")
  })

  test("a step's zone wins over the plan's, and the plan's over the server's, at planning and at the apply", async () => {
    const { apply, plan, refusal, row, sandbox } = await planning({}, ["--time-zone", "Asia/Tokyo"])
    const due = (more) => ({
      operation_id: "records.update",
      id: "REC-1",
      body: { due_at: "2027-07-01 09:00" },
      ...more
    })
    expect(afters(await plan([due({ time_zone: NEW_YORK }), due({})], { time_zone: "UTC" }))).toEqual([
      { due_at: "2027-07-01T13:00:00Z" },
      { due_at: "2027-07-01T09:00:00Z" }
    ])
    expect(await refusal(due({ time_zone: "Mars" }))).toMatch(/Step 1: time_zone "Mars"/)

    sandbox.update("records", row("records", 1).id, { due_at: "2027-08-31T16:00:00Z" })
    const inTokyo = { operation_id: "records.update", filter: { due_at: "2027-09-01" }, body: { xyz: "Z" } }
    expect(await apply(await plan([inTokyo, due({ time_zone: NEW_YORK })]))).toMatchObject({
      complete: true,
      applied: 2
    })
  })

  test.each([
    ["stop", { applied: 0, failed: 1, not_attempted: 3 }],
    ["continue", { applied: 2, failed: 1, not_attempted: 1 }]
  ])("on_failure %s", async (on_failure, counts) => {
    const { apply, failure, inject, plan, row } = await planning()
    const { project_id, vendor_id } = row("purchaseOrders")
    const planned = await plan(
      [
        { operation_id: "purchaseOrders.create", as: "po", body: { project_id, vendor_id, currency_code: "USD" } },
        { operation_id: "poLines.create", bind: { purchase_order_id: "po.id" }, table: "Description,Qty\nDeck,1" },
        { operation_id: "records.update", table: "Key,XYZ\nREC-1,Z\nREC-2,Z" }
      ],
      { on_failure }
    )
    inject(isWrite, { kind: "status", status: 404 })
    expect(await failure(planned)).toMatchObject(counts)
    expect(await apply(planned)).toMatchObject({ complete: true, applied: 4 })
  })
})

test("a shift is labelled by its person and its time, and the person's name stays out of the journal", async () => {
  const { apply, plan, row, run, sandbox } = await planning()
  const { id, membership_id } = row("shifts")
  const { full_name } = sandbox.row("people", sandbox.row("memberships", membership_id).person_id)
  const planned = await plan({ operation_id: "shifts.update", id, body: { scheduled_break_minutes: 5 } })
  expect(planned.changes[0].label).toBe(`${full_name}, RIGGER, 2027-06-14T12:00Z`)
  await apply(planned)
  const { stdout } = await run(["log", planned.plan_id])
  expect(stdout).toContain("RIGGER, 2027-06-14T12:00Z")
  expect(stdout).not.toContain(full_name)
})

test("the lines of an order are read once for its total and for the check that they stay as shown", async () => {
  const { newOrder, plan, sandbox, sent, start } = await planning()
  const { id } = newOrder()
  sandbox.insert("poLines", { purchase_order_id: id, description: "Deck", quantity: 2, unit_price_minor: 1250 })
  const reads = () => sent().filter(({ operationId }) => operationId === "poLines.list").length
  const approval = { operation_id: "purchaseOrders.approve", id, body: { reason: "Small" } }
  expect((await plan(approval)).review.join()).toContain("$25.00")
  expect(reads()).toBe(1)

  const asked = []
  const answer = ({ message }) => {
    asked.push([message.includes("$25.00"), reads()])
    return { action: "decline" }
  }
  const { error } = await start(["--write", "all", "--confirm"], { answer })
  await error("xos_action", approval)
  expect(asked).toEqual([[true, 2]])
})

test("the question about an undo names the rows that it leaves", async () => {
  const { apply, plan, row, run } = await planning()
  const planned = await plan([
    { operation_id: "records.transition", id: "REC-1", body: { to_state: "Active" } },
    { operation_id: "shifts.delete", id: row("shifts").id },
    { operation_id: "records.update", id: "REC-2", body: { title: "Moved" } }
  ])
  await apply(planned)
  const { stdout } = await run(["undo", planned.plan_id, "--write", "all"])
  expect(stdout).toContain("an action is not undone («Load-in: Main Stage decking»)")
  expect(stdout).toContain("(«RIGGER, 2027-06-14T12:00Z»)")
  expect(stdout).not.toMatch(/[\da-f]{8}-[\da-f]{4}-/)
})
