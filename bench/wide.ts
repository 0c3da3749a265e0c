// Every tool and subcommand through the built command, on a small input and a large one.
import { execFile } from "node:child_process"
import { readFileSync, writeFileSync } from "node:fs"
import { setTimeout } from "node:timers/promises"
import { promisify } from "node:util"
import { ALL_WRITES, BIN, filesUnder } from "../test/support/connect.ts"
import { CALENDAR } from "../test/support/jobs.ts"
import { measure, median, medianMs, show, timed } from "./report.ts"
import { heapMb, onStage, PROBED, residentMb } from "./stage.ts"

const time = async (name, runs, work) => {
  const ms = await medianMs(runs, work)
  measure(name, ms, { unit: " ms" })
  return ms
}
const grows = (name, small, large, atMost = 11) =>
  measure(name, large / small, { unit: "x", atMost, from: `${show(large)} against ${show(small)} ms` })
const command = (env, ...args) => promisify(execFile)(process.execPath, [BIN, ...args], { env, maxBuffer: 2 ** 28 })

const tools = () =>
  onStage({ rows: { records: 2000 } }, async ({ env, sandbox, start }) => {
    const { ok } = await start(ALL_WRITES)
    const roomy = await start(["--max-result-chars", "10000000"])
    for (const { id } of sandbox.rows("records").slice(0, 200))
      sandbox.update("records", id, { description: "Cable run. ".repeat(900) })
    await time("xos_whoami", 21, () => ok("xos_whoami"))
    await time("xos_list_resources, overview", 21, () => ok("xos_list_resources"))
    await time("xos_list_resources, the largest module", 21, () => ok("xos_list_resources", { module: "Canon" }))
    await time("xos_list_resources, the first search", 1, () => ok("xos_list_resources", { query: "crew rota" }))
    await time("xos_describe_operation", 21, () => ok("xos_describe_operation", { operation_id: "records.create" }))
    await time("xos_get", 21, () => ok("xos_get", { resource: "me" }))
    await time("xos_read", 21, () => ok("xos_read", { operation_id: "reports.poExposure" }))
    await time("xos_list, 25 shifts, two levels expanded", 21, () =>
      ok("xos_list", { resource: "shifts", expand: "membership_id.person_id" })
    )
    await time("xos_list, 200 rows of 11 KB, cut to fit", 7, () => ok("xos_list", { resource: "records", limit: 200 }))
    await time("xos_list, 200 rows of 11 KB, whole, as a table", 7, () =>
      roomy.ok("xos_list", { resource: "records", limit: 200, format: "table" })
    )
    const made = []
    await time("xos_create", 21, async () =>
      made.push(await ok("xos_create", { resource: "calendars", body: CALENDAR }))
    )
    await time("xos_update", 21, (at) =>
      ok("xos_update", { resource: "calendars", id: made[at].data.id, body: { name: "New" }, if_match: made[at].etag })
    )
    await time("xos_action", 21, () => ok("xos_action", { operation_id: "comments.create", body: { body: "Noted" } }))
    await time("xos_delete", 21, (at) => ok("xos_delete", { resource: "calendars", id: made[at].data.id }))

    const ids = sandbox.rows("records").map(({ id }) => id)
    const plans = {}
    for (const count of [100, 1000]) {
      const steps = ids
        .slice(-count)
        .map((id) => ({ operation_id: "records.update", id, body: { wbs_code: `${count}` } }))
      const planned = await timed(() => ok("xos_plan", { steps }))
      const applied = await timed(() => ok("xos_apply", { plan_id: planned.value.plan_id }))
      const undone = await timed(() => ok("xos_plan", { undo: planned.value.plan_id }))
      if (applied.value.applied !== count || undone.value.writes !== count)
        throw new Error("The plan did not run whole.")
      plans[count] = { xos_plan: planned.ms, xos_apply: applied.ms, "xos_plan undo": undone.ms }
    }
    for (const name of Object.keys(plans[100]))
      grows(`${name}, 1,000 writes / 100`, plans[100][name], plans[1000][name])

    for (const args of [["--version"], ["config", "cursor"], ["doctor"], ["policy", "--write", "all"]])
      await time(`xos-mcp ${args.join(" ")}`, 5, () => command(env, ...args))

    // A journal of any size, from the first write's two entries.
    const file = filesUnder(env.XDG_STATE_HOME).find((path) => path.includes("writes-"))
    const { change_id } = made[0]
    const pair = readFileSync(file, "utf8")
      .split("\n")
      .filter((line) => line.includes(change_id))
      .join("\n")
    const logs = []
    for (const entries of [10_000, 100_000]) {
      writeFileSync(
        file,
        Array.from(
          { length: entries / 2 },
          (_, at) => `${pair.replaceAll(change_id, at ? `${change_id}${at}` : change_id)}\n`
        ).join("")
      )
      logs.push(await medianMs(3, () => command(env, "log")))
    }
    grows("xos-mcp log, 100,000 entries / 10,000", ...logs)
    await time("xos_plan undo, in a journal of 100,000 entries", 3, () => ok("xos_plan", { undo: change_id }))
  })

const scan = (records) =>
  onStage({ rows: { records } }, async ({ start }) => {
    const server = await start([], PROBED)
    const total = async () => {
      const { scanned } = await server.ok("xos_aggregate", {
        resource: "records",
        group_by: "project_id.name,month(starts_at)",
        metrics: ["count", "hours(starts_at,ends_at)"],
        time_zone: "America/New_York"
      })
      if (scanned !== records) throw new Error(`Scanned ${scanned} of ${records}.`)
    }
    const ms = await medianMs(3, total)
    const [heaps, running] = [[], total()]
    for (let sample = 0; sample < 8; sample++) heaps.push(await setTimeout(ms / 10).then(() => heapMb(server)))
    await running
    return { ms, heap: Math.max(...heaps) }
  })

const contract = (copies) =>
  onStage({}, async ({ sandbox, start }) => {
    const text = JSON.stringify(sandbox.document)
    const document = JSON.parse(text)
    for (let copy = 1; copy < copies; copy++) {
      const { components, paths } = JSON.parse(
        text
          .replace(/("operationId":"\w+)/g, `$1Copy${copy}`)
          .replace(/(#\/components\/schemas\/\w+)/g, `$1Copy${copy}`)
      )
      for (const [path, item] of Object.entries(paths)) document.paths[`/copy${copy}${path}`] = item
      for (const [name, schema] of Object.entries(components.schemas))
        document.components.schemas[`${name}Copy${copy}`] = schema
    }
    sandbox.setDocument(document)
    const firstRows = () =>
      timed(async () => {
        const server = await start()
        await server.ok("xos_list", { resource: "projects", limit: 1 })
        return server
      })
    const cold = await firstRows()
    await cold.value.close()
    const warm = [await firstRows(), await firstRows(), await firstRows()]
    const memory = residentMb(warm[0].value.pid)
    const search = await timed(() => warm[0].value.ok("xos_list_resources", { query: "crew rota" }))
    return { cold: cold.ms, warm: median(warm.map(({ ms }) => ms)), search: search.ms, memory }
  })

export const wide = async () => {
  await tools()
  const [few, many] = [await scan(10_000), await scan(100_000)]
  grows("xos_aggregate, 100,000 rows / 10,000", few.ms, many.ms)
  measure("  heap during the scan", many.heap / few.heap, {
    unit: "x",
    atMost: 1.25,
    from: `${show(many.heap)} against ${show(few.heap)} MB`
  })
  const [today, tenfold] = [await contract(1), await contract(10)]
  grows("A contract 10 times the size: first rows, cold", today.cold, tenfold.cold)
  grows("  first rows, warm", today.warm, tenfold.warm)
  grows("  the first search", today.search, tenfold.search)
  measure("  memory, warm", tenfold.memory / today.memory, {
    unit: "x",
    atMost: 11,
    from: `${show(tenfold.memory)} against ${show(today.memory)} MB`
  })
}
