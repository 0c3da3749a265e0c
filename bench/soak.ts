import { ALL_WRITES } from "../test/support/connect.ts"
import { CALENDAR } from "../test/support/jobs.ts"
import { seeded } from "../test/support/seeded.ts"
import { inFlight, measure, show } from "./report.ts"
import { heapMb, onStage, PROBED } from "./stage.ts"

export const FAULTS = [
  { kind: "dropBefore" },
  { kind: "dropAfter" },
  { kind: "stall", ms: 100, when: "before" },
  { kind: "status", status: 429, retryAfter: 1 },
  { kind: "status", status: 502 },
  { kind: "status", status: 503, when: "after" },
  { kind: "status", status: 500 }
]

export const soak = () =>
  onStage({}, async ({ sandbox, start }) => {
    const server = await start(ALL_WRITES, PROBED)
    const random = seeded(4)
    const among = (items) => items[Math.floor(random() * items.length)]
    const [tasks, orders] = [sandbox.rows("records"), sandbox.rows("purchaseOrders")]
    await server.ok("xos_whoami")
    sandbox.setFaults(() => (random() < 0.05 ? among(FAULTS) : undefined))

    // Each kind gives a call, and what must be true of its result.
    const KINDS = [
      (_, { id, title } = among(tasks)) => ["xos_get", { resource: "records", id }, ({ data }) => data.title === title],
      (_, { id, po_number } = among(orders)) => [
        "xos_list",
        { resource: "purchaseOrders", filter: { po_number }, expand: "project_id" },
        ({ data, included }) => data.length === 1 && data[0].id === id && data[0].project_id in included.projects
      ],
      () => ["xos_aggregate", { resource: "purchaseOrders" }, ({ groups }) => groups[0].count === orders.length],
      () => [
        "xos_list_resources",
        { query: "create a purchase order" },
        ({ matches }) => matches[0].operation_id === "purchaseOrders.create"
      ],
      () => [
        "xos_describe_operation",
        { operation_id: "shifts.create" },
        ({ operation }) => operation.path === "/shifts"
      ],
      (name) => [
        "xos_create",
        { resource: "calendars", body: { ...CALENDAR, name } },
        ({ data }) => data.name === name
      ],
      (name, { id, updated_at } = sandbox.insert("calendars", CALENDAR)) => [
        "xos_update",
        { resource: "calendars", id, body: { name }, if_match: Buffer.from(updated_at).toString("base64url") },
        ({ data }) => data.name === name
      ]
    ]
    const tally = { unanswered: 0, wrong: 0, errors: 0 }
    const expectedRows = new Map()
    const run = (from, count) =>
      inFlight(64, count, async (at) => {
        const name = `call ${from + at}`
        const [tool, args, isRight] = among(KINDS)(name)
        const { body, kind } = await server.call(tool, args)
        if (kind === "ok") tally.wrong += Number(!isRight(body))
        else if (kind !== "error") tally.unanswered++
        else if (body.status >= 429 || ["network_error", "outcome_unknown"].includes(body.error)) tally.errors++
        else tally.wrong++
        if (args.body)
          expectedRows.set(
            name,
            kind === "ok" ? [1] : body?.error === "outcome_unknown" || body?.in_doubt ? [0, 1] : [0]
          )
      })
    await run(0, 2000)
    const early = await heapMb(server)
    await run(2000, 18_000)
    const late = await heapMb(server)

    const counts = new Map()
    for (const { name } of sandbox.rows("calendars")) counts.set(name, (counts.get(name) ?? 0) + 1)
    const misreported = [...expectedRows].filter(([name, allowed]) => !allowed.includes(counts.get(name) ?? 0)).length
    measure("20,000 calls, 64 in flight, 5% faults: unanswered", tally.unanswered, {
      atMost: 0,
      from: `${tally.errors} reported the fault`
    })
    measure("  wrong answers", tally.wrong + misreported, { atMost: 0 })
    measure("  heap at the end / at call 2,000", late / early, {
      unit: "x",
      atMost: 1.1,
      from: `${show(late)} against ${show(early)} MB`
    })
  })
