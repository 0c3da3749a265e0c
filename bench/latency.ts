// Every tool and subcommand on stdio and over HTTP, with and without latency. Round trips are what a person waits for.
import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { connectTo, spawnServer, tokenOf, writeAccess } from "../test/serve/support.ts"
import { ALL_WRITES, BIN } from "../test/support/connect.ts"
import { CALENDAR, SHIFT_LOAD_IN } from "../test/support/jobs.ts"
import { measure, median, show, timed } from "./report.ts"
import { onStage } from "./stage.ts"

const LATENCY = 100
const ROUNDS = 3
const time_zone = "America/New_York"
const SPEND = `select o.vendor_id, o.currency, sum(round(l.quantity * l.unit_price_minor))
  from purchase_orders o join po_lines l on l.purchase_order_id = o.id group by 1, 2`

/** One round of calls. Each gets the results so far, by name. */
const callsOf = (round) => {
  const calendar = (done) => ({ resource: "calendars", id: done.xos_create.data.id })
  const day = { project_id: "Harbor Lights Festival 2027", starts_at: "2027-06-17" }
  return {
    xos_whoami: () => ({}),
    xos_list_resources: () => ({ query: "crew rota" }),
    xos_describe_operation: () => ({ operation_id: "records.create" }),
    "xos_get, by number": () => ({ resource: "purchaseOrders", id: "PO-1001" }),
    "xos_list, one page": () => ({ resource: "records" }),
    "xos_list, by name and day, expanded twice": () => ({
      resource: "shifts",
      filter: day,
      time_zone,
      expand: "membership_id.person_id"
    }),
    xos_read: () => ({ operation_id: "reports.poExposure" }),
    xos_aggregate: () => ({ resource: "records", group_by: "project_id.name" }),
    "xos_query, a join": () => ({ sql: SPEND }),
    xos_find: () => ({ text: "Harbor" }),
    xos_export: () => ({ sql: SPEND, name: `spend-${round}.xlsx` }),
    xos_create: () => ({ resource: "calendars", body: { ...CALENDAR, name: `Site ${round}` } }),
    xos_update: (done) => ({ ...calendar(done), body: { name: "New" }, if_match: done.xos_create.etag }),
    xos_action: () => ({ operation_id: "records.duplicate", id: "REC-300" }),
    xos_delete: calendar,
    "xos_plan, 120 tasks": () => ({ steps: [SHIFT_LOAD_IN] }),
    "xos_apply, 120 tasks": (done) => ({ plan_id: done["xos_plan, 120 tasks"].plan_id }),
    xos_history: () => ({}),
    "xos_plan, their undo": (done) => ({ undo: done["xos_plan, 120 tasks"].plan_id })
  }
}

const commandsOf = (changeId) => [
  ["doctor"],
  ["policy", "--write", "all"],
  ["query", SPEND],
  ["log"],
  ["undo", changeId, "--yes", "--write", "records"]
]

const timesAt = (latencyMs) =>
  onStage({ latencyMs }, async ({ env, home, sandbox, start }) => {
    const samples = {}
    const sample = async (name, where, work) => {
      const before = sandbox.stats.requests
      const { ms, value } = await timed(work)
      samples[name] ??= { stdio: [], http: [], requests: [] }
      samples[name][where].push(ms)
      samples[name].requests.push(sandbox.stats.requests - before)
      return value
    }
    const access = {
      roles: { all: { write: ["all"], allow_delete: true } },
      people: [{ name: "one", role: "all", key: sandbox.apiKey }]
    }
    const shared = await spawnServer(["--access", writeAccess(home, access)], env)
    const servers = { http: await connectTo(shared.url, tokenOf("one")), stdio: await start(ALL_WRITES) }
    for (let round = 0; round < ROUNDS; round++) {
      const done = {}
      for (const [where, { ok }] of Object.entries(servers)) {
        for (const [name, argumentsOf] of Object.entries(callsOf(`${where}-${round}`)))
          done[name] = await sample(name, where, () => ok(name.split(",")[0], argumentsOf(done)))
      }
      for (const args of commandsOf(done["xos_plan, 120 tasks"].plan_id))
        await sample(`xos-mcp ${args[0]}`, "stdio", () =>
          promisify(execFile)(process.execPath, [BIN, ...args], { env })
        )
    }
    await shared.close()
    return samples
  })

export const latency = async () => {
  const [near, far] = [await timesAt(0), await timesAt(LATENCY)]
  for (const name of Object.keys(near)) {
    const times = (where) =>
      near[name][where].length > 0
        ? `${show(median(near[name][where]))} and ${show(median(far[name][where]))} ms`
        : "none"
    measure(name, Math.max(0, Math.round((median(far[name].stdio) - median(near[name].stdio)) / LATENCY)), {
      unit: " trips",
      from: `${median(far[name].requests)} requests; stdio ${times("stdio")}; HTTP ${times("http")}`
    })
  }
}
