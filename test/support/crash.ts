import { execFile } from "node:child_process"
import { rmSync } from "node:fs"
import { promisify } from "node:util"
import { startSandbox } from "../../src/sandbox/index.ts"
import { ALL_WRITES, BIN, connect, environmentOf, makeHome, UNLIMITED } from "./connect.ts"
import { orderWithLines } from "./jobs.ts"

/**
 * Applies a mixed plan, killing the server with SIGKILL at points that `random` picks and starting it again, until the
 * plan is complete. Gives the number of kills, and everything that is wrong afterwards.
 */
export const crashRun = async (random, mostKills) => {
  const sandbox = await startSandbox({ rateLimit: UNLIMITED, latencyMs: 2 })
  const home = makeHome()
  const env = environmentOf(sandbox, home)
  const tasks = sandbox.rows("records")
  const among = (from, to) => ({ id: tasks.slice(from, to).map(({ id }) => id) })
  const shift = {
    operation_id: "records.update",
    filter: among(0, 10),
    shift: { fields: "starts_at,ends_at", by: "PT2H" }
  }
  const start = {
    operation_id: "records.transition",
    filter: among(5, 15),
    body: { expected_state: "Scheduled", to_state: "Active" }
  }
  const steps = [
    ...orderWithLines(sandbox, 5),
    shift,
    start,
    { ...shift, shift: undefined, body: { description: "Moved" } },
    { operation_id: "records.delete", filter: among(12, 22) }
  ]

  let server = await connect({ args: ALL_WRITES, env })
  const { plan_id, writes } = await server.ok("xos_plan", { steps })
  let kills = 0
  let outcome
  while (true) {
    // The kill comes as a request arrives, or up to 6 ms later: before its commit, after it, or after its reply.
    let countdown = kills < mostKills ? 1 + Math.floor((random() * 2 * writes) / mostKills) : -1
    const [{ pid }, delay] = [server, random() * 6]
    let killing = false
    sandbox.setFaults(() => {
      if (--countdown !== 0) return
      killing = true
      if (delay < 1) process.kill(pid, "SIGKILL")
      else setTimeout(() => process.kill(pid, "SIGKILL"), delay)
    })
    outcome = await server.call("xos_apply", { plan_id })
    await (killing ? server.exited : server.close())
    if (outcome.kind !== "broken" || !killing) break
    kills++
    server = await connect({ args: ALL_WRITES, env })
  }

  const { stdout } = await promisify(execFile)(process.execPath, [BIN, "log", "--json", "--limit", "1000"], { env })
  const journalled = JSON.parse(stdout).writes.filter(({ outcome }) => outcome === "applied" || outcome === "replayed")
  const commits = sandbox.requests.filter(({ committed }) => committed)
  const now = new Map(
    ["records", "purchaseOrders", "poLines"].flatMap((resource) => sandbox.rows(resource)).map((row) => [row.id, row])
  )
  const ledger = (entries) => entries.sort().join()
  const checks = {
    "the plan is complete": outcome.body?.complete === true && outcome.body.applied === writes,
    "each write was committed once": commits.length === writes,
    "the journal lists what XOS committed":
      ledger(
        journalled.map(
          ({ id, operation_id }) => `${operation_id} ${operation_id.endsWith("create") ? now.has(id) : id}`
        )
      ) === ledger(commits.map(({ operationId, url }) => `${operationId} ${url.split("/")[3] ?? true}`)),
    "the tasks moved two hours": tasks
      .slice(0, 10)
      .every(({ id, starts_at }) => Date.parse(now.get(id).starts_at) - Date.parse(starts_at) === 7_200_000),
    "the order has five lines":
      [...now.values()].filter((row) => row.purchase_order_id && row.purchase_order_id === outcome.body?.created?.po)
        .length === 5
  }
  await sandbox.close()
  rmSync(home, { recursive: true })
  return {
    kills,
    wrong: Object.keys(checks)
      .filter((name) => !checks[name])
      .map((name) => `not so: ${name} (${outcome.text})`)
  }
}
