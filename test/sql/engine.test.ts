// The engine's process: what stops a runaway, and that the process goes when it should.
import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { it } from "@effect/vitest"
import { Effect, Fiber, TestClock } from "effect"
import { describe, expect, test } from "vitest"
import { SqlEngine } from "../../src/layers/SqlEngine.ts"
import { isApi } from "../support/harness.ts"
import { until } from "../support/raw.ts"
import { asking } from "./support.ts"

/** Takes no memory, so only the clock or a kill can stop it. */
const ENDLESS =
  "select count(*) from generate_series(1, 9999) a, generate_series(1, 9999) b, generate_series(1, 9999) c"

const processes = () =>
  execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,rss=,stat=,args="], { encoding: "utf8" })
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state, ...args]) => !state?.startsWith("Z") && args.some((arg) => arg.endsWith("engine.cjs")))
    .map(([pid, parent, kilobytes, state]) => ({
      pid: Number(pid),
      parent: Number(parent),
      megabytes: kilobytes / 1024,
      state
    }))
const engineOf = (server) => processes().find(({ parent }) => parent === server)
const isGone = ({ pid }) => !processes().some((other) => other.pid === pid)

/** Resolves once the engine of a started server is busy with an endless query. */
const runningAway = async ({ call, pid, rows }, options?) => {
  await rows("select 1")
  await until(() => engineOf(pid).state.startsWith("S"))
  const ending = call("xos_query", { sql: ENDLESS }, options)
  await until(() => engineOf(pid).state.startsWith("R"))
  return { ending, engine: engineOf(pid) }
}

test("it starts on first use, and is given no variables", async () => {
  const { ok, pid, rows } = await asking()
  await ok("xos_list", { resource: "projects" })
  await ok("xos_find", { text: "harbor" })
  expect(engineOf(pid)).toBeUndefined()
  await rows("select 1")
  if (process.platform === "linux")
    expect(readFileSync(`/proc/${engineOf(pid).pid}/environ`, "utf8")).not.toMatch(/XOS|HOME/)
})

test.each(
  [
    "with recursive r(n) as (select 1 union all select n + 1 from r) select count(*) from r",
    "with recursive r(t) as (select 'x' union all select t || t from r) select max(length(t)) from r",
    "select length(repeat('x', 900000000))",
    "select array_agg(repeat('x', 1000) || n) from generate_series(1, 1000000) n",
    "select repeat('x', 20000000) from projects",
    "select repeat('x', 20000000 + n) from generate_series(1, 100) n",
    "select repeat('x', 600000 + n) from generate_series(1, 100) n",
    `select ${"1+".repeat(9000)}1`,
    `select ${"(".repeat(9000)}1${")".repeat(9000)} + repeat('[', 1000000)::jsonb::int`
  ].map((sql) => [sql.slice(0, 70), sql])
)("%s is stopped within 512 MB, and the next query works", async (_, sql) => {
  const { call, pid, rows } = await asking()
  let most = 0
  const watching = setInterval(() => {
    most = Math.max(most, engineOf(pid)?.megabytes ?? 0)
  }, 30)
  const { body, kind, text } = await call("xos_query", { sql })
  clearInterval(watching)
  expect(kind === "invalid" || body?.error === "query_too_large", text.slice(0, 300)).toBe(true)
  expect(most).toBeLessThan(512)
  expect(await rows("select count(*) from projects")).toEqual([[3]])
})

test("other calls go on during a runaway, and cancelling it frees the engine", async () => {
  const server = await asking()
  const cancelling = new AbortController()
  const { engine } = await runningAway(server, { signal: cancelling.signal })
  const queued = server.rows("select count(*) from projects")
  expect((await server.ok("xos_list", { resource: "projects" })).data).toHaveLength(3)
  cancelling.abort()
  expect(await queued).toEqual([[3]])
  expect(isGone(engine)).toBe(true)
})

test("the engine is free while a query waits for XOS, and that query can be cancelled", async () => {
  const { call, rows, sandbox } = await asking()
  sandbox.setFaults(({ url }) => (url.includes("/people") ? { kind: "stall", ms: 30_000, when: "before" } : undefined))
  const cancelling = new AbortController()
  call("xos_query", { sql: "select count(*) from people" }, { signal: cancelling.signal })
  await until(() => sandbox.requests.some(isApi))
  expect(await rows("select count(*) from projects")).toEqual([[3]])
  cancelling.abort()
  await until(() => sandbox.stats.aborted === 1)
})

test("queries side by side each see their own rows and zone", async () => {
  const { rows, sandbox } = await asking()
  const orders = sandbox.rows("purchaseOrders").slice(0, 12)
  const zones = { UTC: 12, "Asia/Tokyo": 21, "America/Chicago": 7 }
  const asked = orders.map((order, at) => [order, ...Object.entries(zones)[at % 3]])
  const answers = await Promise.all(
    asked.map(([{ po_number }, time_zone]) =>
      rows(
        `select id, extract(hour from timestamptz '2027-06-17 12:00Z') from purchase_orders where po_number = ${po_number}`,
        { time_zone }
      )
    )
  )
  expect(answers).toEqual(asked.map(([{ id }, , hour]) => [[id, hour]]))
})

test.each(["SIGKILL", "SIGTERM"])("a busy engine does not outlive a server that gets %s", async (signal) => {
  const server = await asking()
  const { engine } = await runningAway(server)
  process.kill(server.pid, signal)
  await until(() => isGone(engine))
})

describe("on a virtual clock", () => {
  const run = (sql) => Effect.flatMap(SqlEngine, ({ transaction }) => transaction(0, (execute) => execute(sql)))
  const awaiting = (condition) => Effect.promise(() => until(condition))

  it.effect("a runaway is stopped after 15 seconds", () =>
    Effect.gen(function* () {
      const { transaction } = yield* SqlEngine
      const begun = yield* Effect.makeLatch()
      const runaway = yield* Effect.fork(
        Effect.flip(transaction(0, (execute) => Effect.zipRight(begun.open, execute(ENDLESS))))
      )
      yield* begun.await
      yield* TestClock.adjust("14 seconds")
      expect(runaway.unsafePoll()).toBeNull()
      yield* TestClock.adjust("1 second")
      expect(yield* Fiber.join(runaway)).toMatchObject({ _tag: "QueryTooLarge", outOf: "time" })
      expect((yield* run("select 1")).rows).toEqual([["1"]])
    }).pipe(Effect.provide(SqlEngine.layer))
  )

  it.effect("it ends a minute after its last use, and with its Layer", () =>
    Effect.gen(function* () {
      yield* Effect.gen(function* () {
        yield* run("select 1")
        const first = engineOf(process.pid)
        yield* TestClock.adjust("59 seconds")
        yield* run("select 1")
        yield* TestClock.adjust("59 seconds")
        expect(engineOf(process.pid).pid).toBe(first.pid)
        yield* TestClock.adjust("1 second")
        yield* awaiting(() => isGone(first))
        expect((yield* run("select 1")).rows).toEqual([["1"]])
      }).pipe(Effect.provide(SqlEngine.layer))
      expect(engineOf(process.pid)).toBeUndefined()
    })
  )

  it.effect("nothing of one transaction is left for the next", () =>
    Effect.gen(function* () {
      const { transaction } = yield* SqlEngine
      const sql =
        "create temp table people as select 'Ada' as name; set time zone 'Asia/Tokyo'; declare c cursor for table people"
      yield* transaction(0, (execute) => execute({ sql, isScript: true }))
      const left = yield* run(
        "select to_regclass('people'), current_setting('TimeZone') = 'Asia/Tokyo', (select count(*) from pg_cursors where name = 'c')"
      )
      expect(left.rows).toEqual([[null, "f", "0"]])
    }).pipe(Effect.provide(SqlEngine.layer))
  )
})
