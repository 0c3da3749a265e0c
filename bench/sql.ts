// xos_query and xos_find at 100 ms of latency, beside a script that pages the same tables in turn.
import { execFile, execFileSync } from "node:child_process"
import { setTimeout } from "node:timers/promises"
import { promisify } from "node:util"
import { measure, median, medianMs, show, timed, tokens } from "./report.ts"
import { onStage, residentMb } from "./stage.ts"

const ROUND_TRIP_MS = 100
const ZONE = ["--time-zone", "America/New_York"]

const SPEND = `select o.vendor_id, l.currency, sum(l.quantity * l.unit_price_minor)
  from purchase_orders o join po_lines l on l.purchase_order_id = o.id group by 1, 2`

const UNCERTIFIED = `select count(*) from shifts s
  join memberships m on m.id = s.membership_id join people p on p.id = m.person_id
  where s.starts_at::date = '2027-09-01' and not exists (
    select from certification_holders h join certifications c on c.id = h.certification_id
    where h.person_id = p.id and c.name = 'Arena Rigging' and h.expires_on >= '2027-09-01')`

const counting = async (sandbox, work) => {
  const before = sandbox.stats.requests
  const { ms, value } = await timed(work)
  return { ms, value, requests: sandbox.stats.requests - before }
}

/** Times a query and a script that works the same figure out from whole tables, and checks that they agree. */
const race = async ({ passThrough, sandbox, server }, { sql, figureIn, paths, script }) => {
  const pageThrough = async (path) => {
    const rows = []
    for (let cursor = ""; cursor !== null; ) {
      const page = await passThrough(`${path}?limit=200${cursor && `&cursor=${cursor}`}`)
      rows.push(...page.data)
      cursor = page.next_cursor
    }
    return rows
  }
  const ours = await counting(sandbox, async () => figureIn((await server.ok("xos_query", { sql, limit: 1000 })).rows))
  const theirs = await counting(sandbox, async () => {
    const tables = []
    for (const path of paths) tables.push(await pageThrough(path))
    return script(...tables)
  })
  if (ours.value !== theirs.value) throw new Error(`The query gave ${ours.value}, and the script ${theirs.value}.`)
  return { ours, theirs }
}

const faster = (name, { ours, theirs }, atLeast) =>
  measure(name, theirs.ms / ours.ms, { unit: "x", atLeast, from: `${show(ours.ms)} against ${show(theirs.ms)} ms` })

const wholeTables = (name, result) => {
  const { ours, theirs } = result
  faster(name, result, 3)
  measure("  requests", ours.requests / theirs.requests, {
    unit: "x",
    atMost: 1.25,
    from: `${ours.requests} against ${theirs.requests}`
  })
}

const total = (values) => values.reduce((sum, value) => sum + value, 0)

const questions = () => {
  const rows = { records: 10_000, purchaseOrders: 3000, poLines: 15_000, people: 20_000, certificationHolders: 20_000 }
  return onStage({ rows, latencyMs: ROUND_TRIP_MS }, async ({ passThrough, sandbox, start }) => {
    const [{ project_id }] = sandbox.rows("shifts")
    for (const { id } of sandbox
      .rows("memberships")
      .filter((_, at) => at % 397 === 100)
      .slice(0, 50)) {
      const hours = { starts_at: "2027-09-01T13:00:00Z", ends_at: "2027-09-01T21:00:00Z" }
      sandbox.insert("shifts", { project_id, membership_id: id, time_zone: ZONE[1], ...hours })
    }
    const server = await start(ZONE)
    await server.ok("xos_query", { sql: "select 1" })
    const stage = { passThrough, sandbox, server }

    const count = await race(stage, {
      sql: "select count(*) from records",
      figureIn: ([[figure]]) => figure,
      paths: ["/records"],
      script: (records) => records.length
    })
    wholeTables("Count 10,000 rows: faster than paging", count)
    const spend = await race(stage, {
      sql: SPEND,
      figureIn: (groups) => total(groups.map(([, , sum]) => sum ?? 0)),
      paths: ["/purchase-orders", "/po-lines"],
      script: (_, lines) => total(lines.map((line) => line.quantity * (line.unit_price_minor ?? 0)))
    })
    wholeTables("Spend by vendor, 3,000 orders and 15,000 lines: faster", spend)
    const crew = await race(stage, {
      sql: UNCERTIFIED,
      figureIn: ([[figure]]) => figure,
      paths: ["/shifts", "/memberships", "/people", "/certifications", "/certification-holders"],
      script: (shifts, memberships, _, certifications, holders) => {
        const rigging = certifications.find(({ name }) => name === "Arena Rigging").id
        const valid = holders.filter((held) => held.certification_id === rigging && held.expires_on >= "2027-09-01")
        const personOf = new Map(memberships.map(({ id, person_id }) => [id, person_id]))
        const working = shifts.filter(({ starts_at }) => starts_at.startsWith("2027-09-01"))
        return working.filter((shift) => !valid.some((held) => held.person_id === personOf.get(shift.membership_id)))
          .length
      }
    })
    faster("50 shifts, 20,000 people, their certificates: faster", crew, 10)
    measure("  requests", crew.ours.requests, { atMost: 12, from: `against ${crew.theirs.requests}` })
  })
}

const finding = () =>
  onStage({ latencyMs: ROUND_TRIP_MS }, async ({ start }) => {
    const { ok } = await start()
    for (const [what, text] of Object.entries({
      "a name": "Harbor Lights",
      "without its accents": "Nunez",
      nothing: "zeppelin"
    })) {
      const ms = await medianMs(5, () => ok("xos_find", { text }))
      measure(`xos_find, ${what}, in round trips`, ms / ROUND_TRIP_MS, { atMost: 3, from: `${show(ms)} ms` })
    }
  })

const enginesOf = ({ pid }) =>
  execFileSync("ps", ["-A", "-o", "ppid=,pid="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .flatMap(([parent, child]) => (parent === pid ? [child] : []))

const engine = () =>
  onStage({}, async ({ passThrough, start }) => {
    const started = async () => {
      const server = await start(ZONE)
      await server.ok("xos_list", { resource: "projects" })
      return server
    }
    const bare = await medianMs(9, () => promisify(execFile)(process.execPath, ["-e", ""]))
    const firsts = []
    for (let run = 0; run < 5; run++) {
      const { close, ok } = await started()
      firsts.push((await timed(() => ok("xos_query", { sql: "select 1" }))).ms)
      await close()
    }
    const first = median(firsts)
    measure("The engine's first start / bare Node's", first / bare, {
      unit: "x",
      atMost: 40,
      from: `${show(first)} against ${show(bare)} ms`
    })

    const [querying, idle] = [await started(), await started()]
    const sql = "select po_state, count(*) from purchase_orders where po_number > 1005 group by 1"
    const warm = await medianMs(101, () => querying.ok("xos_query", { sql }))
    const request = await medianMs(101, () => passThrough("/purchase-orders?filter[po_number][gt]=1005&limit=200"))
    measure("A warm query's own time", warm - request, {
      unit: " ms",
      atMost: ROUND_TRIP_MS / 5,
      from: `${show(warm)} ms with its request`
    })
    measure("  the engine's memory", residentMb(enginesOf(querying)[0]), { unit: " MB", atMost: 512 })
    for (let run = 0; run < 101; run++) await idle.ok("xos_list", { resource: "purchaseOrders" })
    await setTimeout(62_000)
    measure("Engines left after a minute idle, or with no query", enginesOf(querying).length + enginesOf(idle).length, {
      atMost: 0
    })
    const [after, never] = [residentMb(querying.pid), residentMb(idle.pid)]
    measure("  the server's memory then / one that only listed", after / never, {
      unit: "x",
      atMost: 1.25,
      from: `${show(after)} against ${show(never)} MB`
    })

    const listed = (await idle.client.listTools()).tools.filter(({ name }) => /_(query|find|export)$/.test(name))
    measure("tools/list: xos_query, xos_find and xos_export", tokens(JSON.stringify(listed)), { unit: " tokens" })
  })

const scale = (records) =>
  onStage({ rows: { records } }, async ({ start }) => {
    const server = await start(ZONE)
    const sql = `select p.name, date_trunc('month', r.starts_at), count(*)
      from records r join projects p on p.id = r.project_id group by 1, 2`
    await server.ok("xos_query", { sql: "select 1" })
    return medianMs(3, async () => {
      const counted = total((await server.ok("xos_query", { sql })).rows.map(([, , count]) => count))
      if (counted !== records) throw new Error(`Counted ${counted} of ${records}.`)
    })
  })

export const sql = async () => {
  await questions()
  await finding()
  await engine()
  const [few, many] = [await scale(12_000), await scale(120_000)]
  measure("A join and a total, 120,000 rows / 12,000", many / few, {
    unit: "x",
    atMost: 11,
    from: `${show(many)} against ${show(few)} ms`
  })
}
