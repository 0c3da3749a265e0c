// Reading where XOS departs from its contract, and scans in lanes beside a script that pages in turn.
import { setTimeout } from "node:timers/promises"
import { runTrial } from "../test/reading/trials.ts"
import { seeded } from "../test/support/seeded.ts"
import { measure, show, timed } from "./report.ts"
import { heapMb, onStage, PROBED } from "./stage.ts"

const LATENCY_MS = 100
const TRIALS = 300

const counting = async (sandbox, work) => {
  const before = sandbox.stats.requests
  return { ...(await timed(work)), requests: sandbox.stats.requests - before }
}

const inTurn = async (passThrough, tables) => {
  for (const table of tables) {
    for (let cursor = ""; cursor !== null; ) {
      cursor = (await passThrough(`${table}?limit=200${cursor && `&cursor=${cursor}`}`)).next_cursor
    }
  }
}

/** Ids as XOS makes them, for rows that were entered in ten sittings, weeks apart. */
const fillInBursts = (sandbox, count) => {
  const random = seeded(1)
  sandbox.clear("shifts")
  for (let [index, millis] = [0, Date.parse("2026-01-01")]; index < count; index++) {
    millis += index % (count / 10) === 0 ? Math.ceil(random() * 3e9) : Math.ceil(random() * 2000)
    const time = millis.toString(16).padStart(12, "0")
    sandbox.insert("shifts", { id: `${time.slice(0, 8)}-${time.slice(8)}-7000-8000-000000000000` })
  }
}

const race = (name, { args, fill = () => {}, rows, scanned, tables }) =>
  onStage({ rows, latencyMs: LATENCY_MS }, async ({ passThrough, sandbox, start }) => {
    fill(sandbox)
    const { ok } = await start()
    await ok("xos_list", { resource: "projects" })
    const script = await counting(sandbox, () => inTurn(passThrough, tables))
    const ours = await counting(sandbox, () => ok("xos_aggregate", args))
    if (!ours.value.complete || ours.value.scanned !== scanned) throw new Error(JSON.stringify(ours.value))
    measure(`${name}: faster than in turn`, script.ms / ours.ms, {
      unit: "x",
      atLeast: 3,
      from: `${show(ours.ms)} against ${show(script.ms)} ms`
    })
    measure("  its requests / the script's", ours.requests / script.requests, {
      unit: "x",
      atMost: 1.25,
      from: `${ours.requests} against ${script.requests}`
    })
  })

const honoured = () =>
  onStage({}, async ({ sandbox, start }) => {
    for (const { id } of sandbox.rows("projects")) sandbox.update("projects", id, { time_zone: "America/New_York" })
    const { ok } = await start()
    await ok("xos_list", { resource: "projects" })
    const requestsFor = async (args) =>
      (await counting(sandbox, () => ok("xos_list", { resource: "records", ...args }))).requests
    const day = { filter: { starts_at: "2027-06-14" } }
    measure("Requests for a caller's first list by day", await requestsFor(day), { atMost: 2 })
    const each = []
    for (const args of [
      day,
      {},
      { sort: "-due_at" },
      { filter: { record_kind: "Task", title: { contains: "load" } }, sort: "title" }
    ]) {
      each.push(await requestsFor(args))
    }
    measure("  for a list that XOS honours, worst of 4", Math.max(...each), { atMost: 1 })
  })

/** The highest heap while a filter that XOS ignores is applied to every row. */
const heapOfScan = (records) =>
  onStage({ rows: { records }, latencyMs: 1_000_000 / records }, async ({ sandbox, start }) => {
    sandbox.setDepartures("records", { ignoresFilters: true })
    const server = await start([], PROBED)
    const expected = sandbox.rows("records").filter(({ record_state }) => record_state !== "Canceled").length
    await server.ok("xos_list", { resource: "projects" })
    const heaps = []
    let result
    server
      .call("xos_aggregate", { resource: "records", filter: { record_state: { ne: "Canceled" } } })
      .then((outcome) => {
        result = outcome
      })
    while (!result) heaps.push(await setTimeout(200).then(() => heapMb(server)))
    if (result.body?.groups?.[0].count !== expected) throw new Error(result.text)
    return Math.max(...heaps)
  })

const againstTheOracle = () =>
  onStage({ inventory: undefined }, async ({ sandbox }) => {
    const tally = { equal: 0, refused: 0 }
    const faults = []
    for (let seed = 1000; seed < 1000 + TRIALS; seed++)
      await runTrial(sandbox, seed, tally).catch(({ message }) => faults.push(message))
    measure("Answers neither the oracle's nor refused with a cause", faults.length, {
      atMost: 0,
      from: faults[0] ?? `${show(tally.equal)} equal, ${tally.refused} refused`
    })
  })

export const reading = async () => {
  await honoured()
  const count = { args: { resource: "shifts" }, scanned: 10_000, tables: ["/shifts"] }
  await race("Count 10,000 rows", { ...count, rows: { shifts: 10_000 } })
  await race("The same, entered in bursts", { ...count, fill: (sandbox) => fillInBursts(sandbox, 10_000) })
  await race("Spend by vendor, 15,000 lines", {
    args: {
      resource: "poLines",
      filter: { "purchase_order_id.po_state": ["Approved", "Sent", "Closed"] },
      group_by: "purchase_order_id.vendor_id",
      metrics: ["sum(quantity*unit_price_minor)"]
    },
    rows: { purchaseOrders: 3000, poLines: 15_000 },
    scanned: 15_000,
    tables: ["/purchase-orders", "/po-lines"]
  })
  const [few, many] = [await heapOfScan(10_000), await heapOfScan(100_000)]
  measure("Heap of a filter applied here, 100,000 rows / 10,000", many / few, {
    unit: "x",
    atMost: 1.25,
    from: `${show(many)} against ${show(few)} MB`
  })
  await againstTheOracle()
}
