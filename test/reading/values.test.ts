import { describe, expect, test } from "vitest"
import { movableClock } from "../support/clock.ts"
import { ALL_WRITES } from "../support/connect.ts"
import { served, world } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"

const time_zone = "America/New_York"

const counter =
  (ok) =>
  async (resource, filter, more = {}) => {
    const { groups, ...rest } = await ok("xos_aggregate", { resource, filter, ...more })
    return { count: groups[0].count, ...rest }
  }

describe("days and local times", () => {
  test("a day or a month is its whole span in the call's zone", async () => {
    const count = counter((await served()).ok)
    expect(await count("shifts", { starts_at: "2027-06-17" }, { time_zone })).toMatchObject({
      count: 16,
      complete: true,
      time_zone
    })
    for (const [starts_at, expected] of [
      [{ gte: "2027-06-14", lte: "2027-06-17" }, 64],
      [{ between: ["2027-06-15", "2027-06-16"] }, 32],
      [{ gt: "2027-06-16" }, 16],
      [{ ne: "2027-06-17" }, 48],
      ["2027-06", 64]
    ]) {
      expect((await count("shifts", { starts_at }, { time_zone })).count).toBe(expected)
    }
  })

  test("the zone is the call's, else the server's, else the one of all projects, which is read once", async () => {
    const { sandbox, sent, start } = await world()
    const day = { resource: "shifts", filter: { starts_at: "2027-06-17" } }
    const plain = await start()
    expect(await plain.invalid("xos_list", day)).toMatch(
      /America\/Chicago, America\/New_York, Europe\/Lisbon.*time_zone/
    )
    expect(await plain.invalid("xos_aggregate", { resource: "shifts", group_by: "day(starts_at)" })).toContain(
      "time zone"
    )
    expect(await plain.invalid("xos_list", { resource: "shifts", time_zone: "EST" })).toContain("IANA")
    expect(
      await plain.ok("xos_list", { resource: "shifts", filter: { starts_at: { gt: "2027-06-17T00:00Z" } } })
    ).not.toHaveProperty("time_zone")

    const set = await start(["--time-zone", "Asia/Tokyo"])
    expect((await set.ok("xos_list", day)).time_zone).toBe("Asia/Tokyo")
    expect((await set.ok("xos_list", { ...day, time_zone })).time_zone).toBe(time_zone)

    for (const { id } of sandbox.rows("projects")) sandbox.update("projects", id, { time_zone })
    const shared = await start()
    sandbox.requests.length = 0
    expect((await shared.ok("xos_list", day)).data).toHaveLength(16)
    expect((await shared.ok("xos_list", day)).time_zone).toBe(time_zone)
    expect(sent().map(({ operationId }) => operationId)).toEqual(["projects.list", "shifts.list", "shifts.list"])
  })

  test("today is the zone's own, and a day on which the clocks change has 23 hours", async () => {
    const { row, sandbox } = await world()
    const clock = movableClock()
    const { close, ok } = await inProcess(sandbox, { timeZone: time_zone }, { around: clock.layer })
    // It is the evening of 11 March in New York, and already the 12th in UTC.
    clock.jump(Date.parse("2028-03-12T02:00:00Z") - Date.now())
    const times = [
      "2028-03-12T04:59:59.999999Z",
      "2028-03-12T05:00:00Z",
      "2028-03-13T03:59:59Z",
      "2028-03-13T04:00:00Z"
    ]
    const ids = times.map((due_at, at) => sandbox.update("records", row("records", at).id, { due_at }).id)
    const dueOn = async (due_at) =>
      (await ok("xos_list", { resource: "records", filter: { due_at } })).data.map(({ id }) => id)
    expect([await dueOn("today"), await dueOn("Tomorrow")]).toEqual([ids.slice(0, 1), ids.slice(1, 3)])
    await close()
  })
})

test("what a type cannot hold is -32602 that names the field, and nothing is sent", async () => {
  const { invalid, sent } = await served(ALL_WRITES)
  for (const [resource, filter, message] of [
    ["shifts", { starts_at: { gte: "2027-02-30" } }, /starts_at takes a time, such as/],
    ["shifts", { starts_at: { gte: 1813000000 } }, /starts_at takes a time/],
    ["shifts", { starts_at: "03/04/2027" }, /starts_at takes a time/],
    ["shifts", { starts_at: "2027-03-14T02:30" }, /skip "2027-03-14T02:30"/],
    ["shifts", { starts_at: "2027-11-07 1:30 am" }, /twice\. Give 2027-11-07T05:30:00Z or 2027-11-07T06:30:00Z/],
    ["projects", { starts_on: "2027-06-17T09:00Z" }, /starts_on takes a day/],
    ["poLines", { unit_price_minor: "85.50" }, /unit_price_minor takes a whole number of minor units/],
    ["poLines", { quantity: "1,5" }, /quantity takes a number/],
    ["poLines", { quantity: { between: [1] } }, /\[first, last\]/],
    ["purchaseOrders", { po_state: "Shipped" }, /po_state cannot be "Shipped".*"Sent"/],
    ["invoices", { total: { gt: 5 } }, /total\.total_minor/],
    ["records", { title: { contains: "" } }, /every row/],
    ["records", { title: { contains: " %% " } }, /every row/]
  ]) {
    expect(await invalid("xos_list", { resource, filter, time_zone })).toMatch(message)
  }
  const steps = [{ operation_id: "records.delete", filter: { title: { contains: "" } } }]
  expect(await invalid("xos_plan", { steps })).toContain("every row")
  expect(sent().filter(({ operationId }) => operationId !== "me.get")).toEqual([])
})

describe("spelling", () => {
  test("states, codes and free text are taken as they are stored, and the notes say so", async () => {
    const { ok, sandbox } = await served()
    for (const [resource, filter, stored, matches] of [
      ["projects", { project_state: "active" }, "Active", (row) => row.project_state === "Active"],
      ["purchaseOrders", { currency_code: "usd" }, "USD", (row) => row.currency_code === "USD"],
      ["purchaseOrders", { po_state: "sent" }, "Sent", (row) => row.po_state === "Sent"],
      ["records", { record_kind: { ne: "task" } }, "Task", (row) => row.record_kind !== "Task"],
      [
        "records",
        { record_kind: ["Inspection", "milestone"] },
        "Milestone",
        (row) => /Inspection|Milestone/.test(row.record_kind)
      ],
      ["records", { phase_code: "Build" }, "BLD", (row) => row.phase_code === "BLD"],
      ["people", { full_name: "jose nunez" }, "José Núñez", (row) => row.full_name === "José Núñez"],
      ["people", { full_name: { contains: "Nunez" } }, "Núñez", (row) => row.full_name === "José Núñez"],
      ["records", { title: { contains: "%Load%" } }, "Load", (row) => /load/i.test(row.title)],
      ["records", { title: { contains: "Load*" } }, "Load", (row) => /load/i.test(row.title)]
    ]) {
      const expected = sandbox.rows(resource).filter(matches).length
      expect(expected).toBeGreaterThan(0)
      const notes = [expect.stringContaining(`as "${stored}"`)]
      expect(await counter(ok)(resource, filter)).toMatchObject({ count: expected, notes })

      const first = await ok("xos_list", { resource, filter, fields: "id", limit: 1 })
      const rest =
        first.next_cursor &&
        (await ok("xos_list", { resource, filter, fields: "id", limit: 200, cursor: first.next_cursor }))
      expect([1 + (rest?.data.length ?? 0), first.notes]).toEqual([Math.min(expected, 201), notes])
    }
  })

  test("text that a row has as typed stays as typed, and several spellings are refused", async () => {
    const { invalid, ok, row, sandbox } = await served()
    for (const [at, title] of ["50% off", "500 offcuts", "Café", "CAFE"].entries())
      sandbox.update("records", row("records", at).id, { title })
    for (const title of [{ contains: "50%" }, "Café"]) {
      expect(await counter(ok)("records", { title })).toEqual({ count: 1, group_count: 1, scanned: 1, complete: true })
    }
    sandbox.update("records", row("records", 3).id, { title: "CAFÉ" })
    expect(await invalid("xos_list", { resource: "records", filter: { title: "cafe" } })).toMatch(/"Café", "CAFÉ"/)
  })

  test("a value that no row has is never silent, and ne keeps nulls", async () => {
    const { invalid, ok, sandbox } = await served()
    expect(await counter(ok)("records", { team_code: { ne: "AUDIO" } })).toMatchObject({
      count: 300,
      notes: [expect.stringContaining("No row")]
    })
    expect((await ok("xos_list", { resource: "records", filter: { record_kind: "Tsk" } })).notes[0]).toContain('"Task"')
    expect(await invalid("xos_list", { resource: "projects", filter: { project_state: "activ" } })).toMatch(
      /"activ".*"Active"/
    )
    const sent = sandbox.rows("purchaseOrders").filter(({ po_state }) => po_state === "Sent")
    expect((await counter(ok)("purchaseOrders", { po_state: { contains: "sent" } })).count).toBe(sent.length)
  })
})

describe("a name for an id", () => {
  test("a number, a key or a name finds the one row that has it", async () => {
    const { ok, row, sandbox } = await served()
    for (const id of ["PO-1001", "po 1001", "#1001", 1001]) {
      expect(await ok("xos_get", { resource: "purchaseOrders", id })).toMatchObject({
        data: { po_number: 1001 },
        notes: [expect.stringContaining(row("purchaseOrders").id)]
      })
    }
    const jose = sandbox.rows("people").find(({ full_name }) => full_name === "José Núñez")
    const member = sandbox.rows("memberships").find(({ person_id }) => person_id === jose.id)
    for (const [resource, field, name, id] of [
      ["shifts", "project_id", "Harbor Lights Festival 2027", row("projects").id],
      ["records", "project_id", "harbor-27", row("projects").id],
      ["shifts", "membership_id", "Jose Nunez", member.id],
      ["memberships", "person_id", "Núñez", jose.id]
    ]) {
      const expected = sandbox.rows(resource).filter((own) => own[field] === id).length
      expect([expected > 0, (await counter(ok)(resource, { [field]: name })).count]).toEqual([true, expected])
    }
    const { data } = await ok("xos_read", { operation_id: "reports.laborCost", query: { project_id: "HARBOR-27" } })
    expect(data[0].project_id).toBe(row("projects").id)
  })

  test("none or several are refused, with the candidates", async () => {
    const { invalid, row, sandbox } = await served()
    const message = await invalid("xos_get", { resource: "people", id: "Alex Rivera" })
    const namesakes = sandbox.rows("people").filter(({ full_name }) => full_name === "Alex Rivera")
    expect(namesakes.map(({ id }) => message.includes(id))).toEqual([true, true])
    expect(await invalid("xos_get", { resource: "projects", id: "Harbor Lights" })).toContain(row("projects").id)
    expect(await invalid("xos_get", { resource: "purchaseOrders", id: "INV-1001" })).toContain(
      "No row of purchaseOrders"
    )
  })
})

describe("bodies", () => {
  test("values are read by type, and references by name", async () => {
    const { ok, row, sandbox, writes } = await served([...ALL_WRITES, "--time-zone", time_zone])
    await ok("xos_create", {
      resource: "poLines",
      body: {
        purchase_order_id: "PO-1001",
        description: " 5 ",
        quantity: "5",
        acquisition_kind: "rental",
        hire_starts_at: "2027-06-17 09:00"
      }
    })
    const target = { resource: "records", id: "REC-1" }
    const body = {
      external_visibility: '["crew"]',
      owner_party_id: "Priya Nair",
      phase_code: "Scope",
      accountable_party_id: ""
    }
    await ok("xos_update", { ...target, body, if_match: (await ok("xos_get", target)).etag })
    const priya = sandbox.rows("people").find(({ full_name }) => full_name === "Priya Nair")
    expect(writes().map((request) => request.body)).toEqual([
      {
        purchase_order_id: row("purchaseOrders").id,
        description: " 5 ",
        quantity: 5,
        acquisition_kind: "Rental",
        hire_starts_at: "2027-06-17T13:00:00Z"
      },
      { external_visibility: ["Crew"], owner_party_id: priya.id, phase_code: "SCP", accountable_party_id: null }
    ])
  })

  test("the rows of a bulk update are read too", async () => {
    const { ok, row, writes } = await served(ALL_WRITES)
    await ok("xos_action", {
      operation_id: "records.bulkUpdate",
      body: { rows: [{ id: "REC-1", set: { record_state: "active" } }] }
    })
    expect(writes()[0].body.rows).toMatchObject([{ id: row("records").id, set: { record_state: "Active" } }])
  })

  test("a row can be sent back whole, but not with a changed read-only field", async () => {
    const { error, invalid, ok, row, writes } = await served(ALL_WRITES)
    const target = { resource: "purchaseOrders", id: row("purchaseOrders").id }
    const { data, etag: if_match } = await ok("xos_get", target)
    expect(await invalid("xos_update", { ...target, if_match, body: { ...data, po_state: "Sent" } })).toContain(
      "purchaseOrders.transition"
    )
    expect((await ok("xos_update", { ...target, if_match, body: { ...data, tax_minor: 1 } })).data.tax_minor).toBe(1)
    expect(writes()[0].body).not.toHaveProperty("po_state")
    expect(await error("xos_update", { ...target, if_match, body: { ...data, tax_minor: 2 } })).toMatchObject({
      status: 412
    })
  })
})
