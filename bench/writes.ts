import { decide, resolveScope } from "../src/index.ts"
import { ALL_WRITES, inventory } from "../test/support/connect.ts"
import { crashRun } from "../test/support/crash.ts"
import { CALENDAR, LOAD_IN, orderWithLines, SHIFT_LOAD_IN } from "../test/support/jobs.ts"
import { seeded } from "../test/support/seeded.ts"
import { inFlight, measure, median, medianMs, show, timed, tokens } from "./report.ts"
import { onStage } from "./stage.ts"

export const policy = async () => {
  const operations = inventory
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split("\t"))
    .map(([id, method, , module]) => ({ id, method, module, resource: id.split(".")[0], verb: id.split(".")[1] }))
  const scope = resolveScope(
    { write: ["all", "apiKeys"], deny: ["Finance", "records.delete"], allowDelete: true },
    operations
  )
  const writes = operations.filter(({ method }) => method !== "GET")
  const ms = await medianMs(51, () => writes.map((operation) => decide(scope, operation)))
  measure("One decision on a write, full inventory", (1000 * ms) / writes.length, { unit: " µs", atMost: 10 })
}

/** Plans and applies, and gives what that cost. */
export const job = async ({ call }, steps) => {
  const outcomes = [await call("xos_plan", Array.isArray(steps) ? { steps } : steps)]
  do outcomes.push(await call("xos_apply", { plan_id: outcomes[0].body.plan_id }))
  while (outcomes.at(-1).kind === "ok" && !outcomes.at(-1).body.complete)
  if (outcomes.at(-1).kind !== "ok") throw new Error(outcomes.at(-1).text)
  return {
    id: outcomes[0].body.plan_id,
    calls: outcomes.length,
    tokens: tokens(outcomes.map(({ text }) => text).join(""))
  }
}

export const plans = async () => {
  await onStage({ latencyMs: 50, rateLimit: undefined }, async ({ sandbox, start }) => {
    const server = await start(ALL_WRITES)
    await server.ok("xos_whoami")
    const planned = await timed(() => job(server, [SHIFT_LOAD_IN]))
    // The baseline goes straight to the API, so it pays for no read of ours before each write.
    const headers = { authorization: `Bearer ${sandbox.apiKey}`, "content-type": "application/json" }
    const inTurn = await timed(async () => {
      for (const { id } of (
        await server.ok("xos_list", { resource: "records", filter: LOAD_IN, fields: "id", limit: 200 })
      ).data) {
        const url = `${sandbox.baseUrl}/records/${id}`
        const read = await fetch(url, { headers })
        const body = JSON.stringify({ starts_at: new Date(Date.parse((await read.json()).starts_at) - 7_200_000) })
        const written = await fetch(url, {
          method: "PATCH",
          body,
          headers: { ...headers, "if-match": read.headers.get("etag") }
        })
        if (!written.ok) throw new Error(await written.text())
        await written.json()
      }
    })
    measure("Shift 120 tasks: tool calls", planned.value.calls, { atMost: 2 })
    measure("  tokens of results", planned.value.tokens, { atMost: 2000 })
    measure("  time, row by row / planned", inTurn.ms / planned.ms, {
      unit: "x",
      atLeast: 6,
      from: `${show(planned.ms)} against ${show(inTurn.ms)} ms`
    })
    measure("A purchase order with five lines: tool calls", (await job(server, orderWithLines(sandbox, 5))).calls, {
      atMost: 2
    })
  })
  await onStage({ latencyMs: 50 }, async ({ start }) => {
    const servers = [await start(ALL_WRITES), await start([...ALL_WRITES, "--no-journal"])]
    const times = [[], []]
    for (let round = 0; round < 60; round++) {
      for (const [at, { ok }] of servers.entries())
        times[at].push(
          (await timed(() => ok("xos_create", { resource: "calendars", body: { ...CALENDAR, name: `Site ${round}` } })))
            .ms
        )
    }
    measure("What the journal adds to a single write", median(times[0]) - median(times[1]), { unit: " ms", atMost: 5 })
  })
}

export const crashes = async () => {
  const runs = []
  // Most of a run is the wait for a dead process's lock to go stale, so many run side by side.
  await inFlight(12, 36, async (seed) => runs.push(await crashRun(seeded(100 + seed), 8)))
  for (const line of runs.flatMap(({ wrong }) => wrong)) console.log(`  ${line}`)
  measure(
    "SIGKILLs during applies",
    runs.reduce((sum, { kills }) => sum + kills, 0),
    { atLeast: 200, from: `over ${runs.length} plans` }
  )
  measure("  plans with a write lost, doubled or misrecorded", runs.filter(({ wrong }) => wrong.length > 0).length, {
    atMost: 0
  })
}
