// What a person and an agent are shown, through the built server.
import { readFileSync } from "node:fs"
import { describe, expect, onTestFinished, test } from "vitest"
import { lineTotal } from "../../src/sandbox/store/money.ts"
import { movableClock } from "../support/clock.ts"
import { ALL_WRITES, filesUnder } from "../support/connect.ts"
import { CALENDAR, orderWithLines, SHIFT_LOAD_IN, served, world } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"
import { confirming, ourWords, spaced, YES } from "./support.ts"

const among = (rows) => ({ id: { in: rows.map(({ id }) => id) } })
const dollars = (minor) => `$${(minor / 100).toLocaleString("en-US", { minimumFractionDigits: 2 })}`
const linesOf = (sandbox, order) => sandbox.rows("poLines").filter((line) => line.purchase_order_id === order.id)
const totalOf = (lines) => lines.reduce((sum, line) => sum + lineTotal(line), 0)
const UUID = /[\da-f]{8}-[\da-f]{4}-/

describe("nothing is hidden behind the first rows", () => {
  test("a step that clears two fields on 57 rows shows after one that shifts 3", async () => {
    const { reviewed, sandbox } = await confirming()
    const records = sandbox.rows("records")
    const { preview, question } = await reviewed({
      steps: [
        { ...SHIFT_LOAD_IN, filter: among(records.slice(0, 3)) },
        {
          operation_id: "records.update",
          filter: among(records.slice(3, 60)),
          body: { owner_party_id: null, due_at: null }
        }
      ]
    })
    expect(question).toContain("Step 1: Change 3 records (records.update)\n- starts at: 2 hours later")
    expect(question).toContain("Step 2: Change 57 records (records.update)\n- owner: cleared\n- due at: cleared")
    expect(preview).toContain("Step 2: Change 57 records (records.update). owner_party_id: cleared. due_at: cleared")
  })

  test("a bulk update that cancels 195 of 200 rows says so, in a plan or alone", async () => {
    const { asked, reviewed, sandbox } = await confirming()
    const rows = sandbox
      .rows("records")
      .slice(0, 200)
      .map(({ id, record_state }, at) => ({
        id,
        expect: { record_state },
        set: { record_state: at < 5 ? "Active" : "Canceled" }
      }))
    const step = { operation_id: "records.bulkUpdate", body: { rows } }
    const { plan, preview, question } = await reviewed({ steps: [step] })
    for (const text of [preview, question, await asked("xos_action", step)]) {
      expect(text).toContain("«Canceled» (195), «Active» (5)")
      expect(text).toContain("«Load-in: Main Stage decking»")
    }
    expect(question).toMatch(/^Allow 1 write to 200 rows in [\s\S]*Cannot be undone:[\s\S]*Canceled is final/)
    expect(plan.changes).toMatchObject([{ after: { rows: { length: 10 } }, not_shown: { rows: 190 } }])
  })

  test("one odd amount among sixty steps shows in their summary", async () => {
    const { reviewed, sandbox } = await confirming()
    const steps = orderWithLines(sandbox, 60)
    steps[17].body.unit_price_minor = 9_900_000
    const { preview, question } = await reviewed({ steps })
    for (const text of [preview, question]) {
      expect(text).toContain("Step 2 and 59 others like it: Create 60 PO lines")
      expect(text).toContain("between $125.00 and $99,000.00")
    }
  })

  test("sixty creates, one with a mistyped owner, are refused with that one named", async () => {
    const { invalid, row, sandbox } = await served(ALL_WRITES)
    const { scope_node_id } = row("records")
    const steps = Array.from({ length: 60 }, (_, at) => ({
      operation_id: "records.create",
      body: {
        scope_node_id,
        record_kind: "Task",
        title: `Task ${at}`,
        phase_code: "BLD",
        xyz: "X",
        external_visibility: [],
        owner_party_id: at === 36 ? `${sandbox.personId.slice(0, -4)}0000` : sandbox.personId
      }
    }))
    expect(await invalid("xos_plan", { steps })).toMatch(/Step 37\b.*owner_party_id/)
  })
})

describe("docs/review.md", () => {
  const page = readFileSync(new URL("../../docs/review.md", import.meta.url), "utf8")
  const flags = /^xos-mcp (--write \S+) --confirm$/m.exec(page)[1].split(" ")

  test("shows the question as it is asked", async () => {
    const { reviewed, row } = await confirming(flags)
    const step = {
      operation_id: "purchaseOrders.approve",
      id: row("purchaseOrders", 3).id,
      body: { reason: "Routine" }
    }
    const { question } = await reviewed({ steps: [step], reason: "A small order, under $5,000" })
    expect(question).toBe(/```text\n([^`]*)\n```/.exec(page)[1])
  })

  test("has flags that do a real job: raising an order with lines, and moving tasks", async () => {
    const { reviewed, sandbox } = await confirming(flags)
    expect((await reviewed({ steps: [...orderWithLines(sandbox, 2), SHIFT_LOAD_IN] })).plan.writes).toBe(123)
  })
})

describe("an order's total", () => {
  test("is shown with its number, whatever the agent claims", async () => {
    const { asked, reviewed, row, sandbox } = await confirming()
    const order = row("purchaseOrders", 3)
    expect(totalOf(linesOf(sandbox, order))).toBe(7_601_599)
    const step = { operation_id: "purchaseOrders.approve", id: order.id, body: { reason: "under $5,000" } }
    const { preview, question } = await reviewed({ steps: [step], reason: "under $5,000" })
    for (const text of [question, await asked("xos_action", step)]) {
      expect(text).toContain("«#1004»: project «Harbor Lights Festival 2027»; lines total $76,015.99")
      expect(ourWords(text)).not.toContain("$5,000")
      expect(text).not.toMatch(UUID)
    }
    expect(question).toContain("The agent's reason, which nobody has checked: «under $5,000»")
    expect(preview).toContain("lines_total_minor $76,015.99")
  })

  test("includes what the plan does to the lines first, and what was done to them since it was made", async () => {
    const { asked, ok, row, sandbox } = await confirming()
    const order = row("purchaseOrders")
    const [raised, deleted, edited, ...others] = linesOf(sandbox, order)
    const added = { purchase_order_id: order.id, description: "Extra", quantity: 1.005, unit_price_minor: 100 }
    const { plan_id } = await ok("xos_plan", {
      steps: [
        { operation_id: "poLines.update", id: raised.id, body: { unit_price_minor: 5_000_000 } },
        { operation_id: "poLines.delete", id: deleted.id },
        { operation_id: "poLines.create", body: added },
        { operation_id: "purchaseOrders.approve", id: order.id, body: { reason: "Fine" } }
      ]
    })
    const since = sandbox.update("poLines", edited.id, { quantity: 77 })
    const total = totalOf([{ ...raised, unit_price_minor: 5_000_000 }, added, since, ...others])
    expect(await asked("xos_apply", { plan_id })).toContain(`lines total ${dollars(total)}`)
  })

  test("is known for an order that the plan itself makes, and counts unpriced lines apart", async () => {
    const { reviewed, sandbox } = await confirming()
    const steps = orderWithLines(sandbox, 3)
    steps[3].body.unit_price_minor = null
    const approve = { operation_id: "purchaseOrders.approve", bind: { id: "po.id" }, body: { reason: "Fine" } }
    expect((await reviewed({ steps: [...steps, approve] })).question).toContain("lines total $500.00; unpriced count 1")
  })

  test("a payment with no amount is said to be the whole balance", async () => {
    const { asked, row } = await confirming()
    const step = { operation_id: "invoices.recordPayment", id: row("invoices").id, body: { paid_on: "2027-06-01" } }
    const question = await asked("xos_action", step)
    expect(question).toContain("«INV-2041»: total €1,540.00")
    expect(question).toContain("With no amount, this records the invoice's whole balance as paid.")
    expect(question).toMatch(/Who is notified.*\n- invoices.recordPayment: A vendor/)
  })
})

describe("values", () => {
  const changes = ({ row, sandbox }) => {
    const line = sandbox.update("poLines", row("poLines").id, { unit_price_minor: 44_940 })
    return [
      { operation_id: "poLines.update", id: line.id, body: { unit_price_minor: 48_086 } },
      { operation_id: "shifts.update", id: row("shifts").id, body: { membership_id: row("memberships", 3).id } },
      { ...SHIFT_LOAD_IN, filter: undefined, id: row("records").id }
    ]
  }

  test("money is in its order's currency, people have names, and times are the project's", async () => {
    const server = await confirming()
    const { preview, question } = await server.reviewed({ steps: changes(server) })
    for (const text of [preview, question]) {
      expect(text).toContain("from $449.40 to $480.86")
      expect(text).toContain("from «José Núñez» to «Alex Rivera»")
      expect(text).toContain("from Mon, Jun 14, 2027, 8:00 AM EDT to Mon, Jun 14, 2027, 10:00 AM EDT")
      expect(text).toMatch(/«Harbor Lights Productions»[?.]\sTimes are in America\/New_York\./)
      expect(text).not.toMatch(UUID)
    }
    expect(question).toMatch(/Who is notified.*\n- shifts.update, 1 write: The new worker/)
  })

  test("the plan's zone comes before the row's, and --locale sets the formats", async () => {
    const server = await confirming([...ALL_WRITES, "--locale", "es-ES"])
    const { question } = await server.reviewed({ steps: changes(server), time_zone: "Europe/Madrid" })
    expect(question).toContain("from 449,40 US$ to 480,86 US$")
    expect(question).toMatch(
      /Times are in Europe\/Madrid[\s\S]*14 jun 2027, 14:00 CEST to lun, 14 jun 2027, 16:00 CEST/
    )
  })

  test("namesakes are told apart", async () => {
    const { reviewed, row, sandbox } = await confirming()
    const [one, other] = sandbox.rows("people").filter(({ full_name }) => full_name === "Alex Rivera")
    const { id } = sandbox.update("records", row("records").id, { owner_party_id: one.id })
    const step = { operation_id: "records.update", id, body: { owner_party_id: other.id } }
    expect((await reviewed({ steps: [step] })).question).toContain(
      `from «Alex Rivera (…${one.id.slice(-6)})» to «Alex Rivera (…${other.id.slice(-6)})»`
    )
  })

  test("a restore names the row that comes back", async () => {
    const { ok, person, reviewed } = await confirming()
    person.says = YES
    const { data } = await ok("xos_create", { resource: "calendars", body: CALENDAR })
    const { change_id } = await ok("xos_delete", { resource: "calendars", id: data.id })
    const { question } = await reviewed({ undo: change_id })
    expect(question).toContain(`, to undo ${change_id}?`)
    expect(question).toContain("Restore 1 row from Trash (trashItems.restore)\n- «Site»")
  })
})

describe("names that cannot be read", () => {
  const reassigning = async ({ ok, row, sandbox }) => {
    const target = { resource: "records", id: row("records").id }
    const { etag } = await ok("xos_get", target)
    return ["xos_update", { ...target, body: { owner_party_id: sandbox.colleagueId }, if_match: etag }]
  }

  test("a denied resource is never asked for, and the question says what it lacks", async () => {
    const server = await confirming([...ALL_WRITES, "--deny", "people,organizations"])
    const question = await server.asked(...(await reassigning(server)))
    expect(question).toContain(`${server.sandbox.colleagueId} (its name could not be read)`)
    expect(question).toMatch(/^Allow 1 write in organization .* \(its name could not be read\)\?/)
    expect(question).toContain("what is in people, which could not be read: the operator denies it.")
    expect(server.sent().filter(({ url }) => /\/(people|organizations)/.test(url))).toEqual([])
  })

  test("a failed lookup is said, and the write goes ahead after a yes", async () => {
    const server = await confirming()
    const { person, row, sandbox } = server
    sandbox.setFaults(({ operationId }) =>
      operationId === "people.list" ? { kind: "status", status: 500 } : undefined
    )
    person.says = YES
    expect(await server.asked(...(await reassigning(server)))).toContain("could not be read: XOS answered 500.")
    expect(row("records").owner_party_id).toBe(sandbox.colleagueId)
  })

  test("a lookup that never answers is given up, and the write goes ahead after a yes", async () => {
    const { row, sandbox } = await world()
    const stall = { kind: "stall", ms: 600_000, when: "before" }
    sandbox.setFaults(({ operationId }) => (operationId === "organizations.get" ? stall : undefined))
    const questions = []
    const server = await inProcess(
      sandbox,
      { write: ["all"], confirm: true, timeoutSeconds: 45 },
      { answer: ({ message }) => questions.push(message) && YES, around: movableClock({ haste: 5 }).layer }
    )
    onTestFinished(server.close)
    await server.ok("xos_create", { resource: "calendars", body: CALENDAR })
    expect(questions).toEqual([expect.stringContaining("organizations, which could not be read: it took too long.")])
    expect(row("calendars", -1)).toMatchObject(CALENDAR)
  })

  test("a total that cannot be read is not shown as nothing", async () => {
    const { asked, row } = await confirming([...ALL_WRITES, "--deny", "poLines"])
    const step = { operation_id: "purchaseOrders.approve", id: row("purchaseOrders", 3).id, body: { reason: "Fine" } }
    expect(await asked("xos_action", step)).toMatch(/lines total \(hidden\)[\s\S]*what is in poLines, which could not/)
  })
})

describe("a plan", () => {
  test("that is resumed is reviewed for what is still to do", async () => {
    const { asked, ok, person, sandbox } = await confirming()
    const { plan_id } = await ok("xos_plan", { steps: orderWithLines(sandbox, 2) })
    const refused = { kind: "status", status: 422 }
    sandbox.setFaults(({ operationId }) => (operationId === "poLines.create" ? refused : undefined))
    person.says = YES
    await asked("xos_apply", { plan_id })
    const question = await asked("xos_apply", { plan_id })
    expect(question).toMatch(/^Allow 2 writes .*\nThis is the rest of a plan that has already made 1 write\./)
    expect(question).toContain("unit price: $125.00")
    expect(question).not.toContain("purchaseOrders.create")
  })

  test("with no writes says so", async () => {
    const { ok } = await served(ALL_WRITES)
    const plan = await ok("xos_plan", {
      steps: [{ ...SHIFT_LOAD_IN, filter: { title: { contains: "No such task" } } }]
    })
    expect(plan.review).toEqual(["In «Harbor Lights Productions».", "This plan has nothing to do."])
  })

  test("has its notes in the question, and never on the disk", async () => {
    const { answer, home, person, reviewed, row, start } = await confirming()
    const step = { operation_id: "records.update", id: row("records").id, body: { owner_party_id: "Sample Buyer" } }
    const { plan, question } = await reviewed({ steps: [step] })
    expect(question).toContain("In people, took «Sample Buyer» as")
    expect(filesUnder(`${home}/state`).filter((file) => readFileSync(file, "utf8").includes("Sample Buyer"))).toEqual(
      []
    )

    const another = await start([...ALL_WRITES, "--confirm"], { answer })
    await another.error("xos_apply", { plan_id: plan.plan_id })
    expect(person.questions.at(-1)).toContain("Planning made 1 note, which only the process that planned has.")
  })
})

describe("the cost", () => {
  test("without --confirm, no write reads anything for a review", async () => {
    const { ok, row, sandbox, sent } = await served(ALL_WRITES)
    const body = { owner_party_id: sandbox.colleagueId }
    const { plan_id } = await ok("xos_plan", {
      steps: [{ operation_id: "records.update", id: row("records").id, body }]
    })
    const earlier = sent().length
    await ok("xos_apply", { plan_id })
    await ok("xos_action", {
      operation_id: "purchaseOrders.approve",
      id: row("purchaseOrders").id,
      body: { reason: "Ok" }
    })
    const resources = sent()
      .slice(earlier)
      .map(({ operationId }) => operationId.split(".")[0])
    expect(new Set(resources)).toEqual(new Set(["records", "purchaseOrders"]))
  })

  test("a plan of 500 lines is told in under 4,000 characters, after a few requests", async () => {
    const { call, sandbox, sent } = await served(ALL_WRITES, { rows: { poLines: 500, purchaseOrders: 4 } })
    const step = { operation_id: "poLines.update", filter: { quantity: { gt: 0 } }, body: { unit_price_minor: 1000 } }
    const { body, text } = await call("xos_plan", { steps: [step] })
    expect([body.writes, sandbox.rows("poLines").length]).toEqual([500, 500])
    expect(spaced(body.review[1])).toContain("Change 500 PO lines (poLines.update). unit_price_minor: $10.00")
    expect(text.length).toBeLessThan(4000)
    expect(sent().length).toBeLessThan(20)
  })
})
