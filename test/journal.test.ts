import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { FileSystem, Error as PlatformError } from "@effect/platform"
import { Effect, Layer } from "effect"
import { expect, test } from "vitest"
import { NodePlatformLayer } from "../src/index.ts"
import { movableClock } from "./support/clock.ts"
import { ALL_WRITES, filesUnder } from "./support/connect.ts"
import { crashRun } from "./support/crash.ts"
import { CALENDAR, isWrite, SHIFT_LOAD_IN, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"
import { logged } from "./support/journal.ts"
import { until } from "./support/raw.ts"
import { seeded } from "./support/seeded.ts"

const create = (name = "Site") => ["xos_create", { resource: "calendars", body: { ...CALENDAR, name } }]
const stateFiles = (home) =>
  existsSync(join(home, "state")) ? filesUnder(join(home, "state")).filter((file) => !file.endsWith("owner")) : []
const stored = (home) =>
  stateFiles(home)
    .map((file) => readFileSync(file, "utf8"))
    .join("")

test("a write is recorded before it is sent and again after, in files private to the user", async () => {
  const { home, ok, row, sandbox } = await served(ALL_WRITES)
  const { id, name } = row("calendars")
  let atSending
  sandbox.setFaults((request) => {
    if (isWrite(request)) atSending = stored(home)
  })
  const { etag } = await ok("xos_get", { resource: "calendars", id })
  const result = await ok("xos_update", { resource: "calendars", id, body: { name: "New" }, if_match: etag })
  const stamp = { v: 2, at: expect.stringMatching(/Z$/), change_id: result.change_id, write: 0 }
  const intent = {
    ...stamp,
    type: "intent",
    operation_id: "calendars.update",
    path: { id },
    label: name,
    before: { name },
    body: { name: "New" },
    version: etag,
    client: "test"
  }
  expect(JSON.parse(atSending)).toEqual(intent)
  expect(JSON.parse(stored(home).slice(atSending.length))).toEqual({
    ...stamp,
    type: "outcome",
    outcome: "applied",
    request_id: expect.any(String),
    id,
    before: {},
    after: {},
    version: result.etag
  })
  const [file] = stateFiles(home)
  expect([statSync(file).mode & 0o777, statSync(dirname(file)).mode & 0o777]).toEqual([0o600, 0o700])
})

test("confidential values never reach the disk, and their steps do not resume after a restart", async () => {
  const { home, ok, row, run, start } = await served(["--write", "all,apiKeys"])
  const rate = {
    membership_id: row("memberships").id,
    role_code: "RIGGER",
    rate_minor: 987_654_321,
    effective_from: "2031-01-01",
    currency_code: "USD"
  }
  const mint = { name: "Hush", scopes: ["me"], expires_at: "2030-01-01T00:00:00Z" }
  const { data } = await ok("xos_create", { resource: "apiKeys", body: mint })
  const steps = [
    { operation_id: "payRates.create", body: rate },
    { operation_id: "apiKeys.create", body: mint, as: "key" },
    { operation_id: "comments.create", bind: { body: "key.secret" } }
  ]
  const plan = await ok("xos_plan", { steps, reason: "Raise to 987654321" })
  expect(plan.irreversible.filter(({ why }) => why.includes("confidential"))).toHaveLength(3)
  expect(await (await start(["--write", "all,apiKeys"])).error("xos_apply", { plan_id: plan.plan_id })).toMatchObject({
    error: "plan_failed",
    applied: 0,
    detail: expect.stringContaining("confidential")
  })
  expect((await ok("xos_apply", { plan_id: plan.plan_id })).complete).toBe(true)
  expect(row("comments", -1).body).toMatch(/^xos_/)
  expect(
    [data.secret, row("comments", -1).body, "987654321", "Hush"].filter((secret) => stored(home).includes(secret))
  ).toEqual([])
  expect((await run(["log", plan.plan_id])).stdout).toContain("rate_minor: (value not kept)")
})

test("a maskable field is withheld in any resource", async () => {
  const { home, ok, row, sandbox } = await served(ALL_WRITES)
  const { properties } = sandbox.document.components.schemas.Calendar
  properties.name = { anyOf: [properties.name, { $ref: "#/components/schemas/Masked" }] }
  sandbox.setDocument(sandbox.document)
  const target = { resource: "calendars", id: row("calendars").id }
  await ok("xos_update", {
    ...target,
    body: { name: "Hidden", time_zone: "Asia/Tokyo" },
    if_match: (await ok("xos_get", target)).etag
  })
  expect(stored(home)).toMatch(/"time_zone":"Asia\/Tokyo".*"withheld":\["name"\]/)
  expect(stored(home)).not.toMatch(/Hidden|Harbor/)
})

test("if the journal cannot be written, the write is not sent; --no-journal keeps plans and undo in memory", async () => {
  const { home, row, start, writes } = await world()
  const blocked = await start(ALL_WRITES, { env: { XDG_STATE_HOME: "/dev/null/state" } })
  expect(await blocked.error(...create())).toEqual({
    error: "journal_unavailable",
    detail: expect.stringContaining("--no-journal")
  })
  expect(writes()).toEqual([])

  const [{ ok }, { starts_at }] = [await start([...ALL_WRITES, "--no-journal"]), row("records")]
  const { change_id } = await ok("xos_apply", { plan_id: (await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).plan_id })
  expect((await ok("xos_apply", { plan_id: (await ok("xos_plan", { undo: change_id })).plan_id })).applied).toBe(120)
  expect([row("records").starts_at, stateFiles(home)]).toEqual([starts_at, []])
})

test("a full disk loses no finished entry, stops the next write, and does not hide a write that happened", async () => {
  const { home, run, sandbox, writes } = await world()
  let room = Number.POSITIVE_INFINITY
  const full = new PlatformError.SystemError({
    reason: "Unknown",
    module: "FileSystem",
    method: "writeAll",
    description: "ENOSPC"
  })
  const filling = (file) => ({
    sync: file.sync,
    writeAll: (bytes) =>
      !String(bytes).includes('"type"') || room-- > 0
        ? file.writeAll(bytes)
        : Effect.zipRight(file.writeAll(bytes.subarray(0, 40)), Effect.fail(full))
  })
  const platform = Layer.effect(
    FileSystem.FileSystem,
    Effect.map(FileSystem.FileSystem, (fs) => ({ ...fs, open: (...args) => Effect.map(fs.open(...args), filling) }))
  ).pipe(Layer.provideMerge(NodePlatformLayer))
  const folders = { cache: join(home, "cache"), state: join(home, "state", "xos-mcp") }
  const { close, error, ok } = await inProcess(sandbox, { write: ["all"], folders }, { platform })
  await ok(...create("one"))
  room = 1
  await ok(...create("two"))
  expect((await error(...create("three"))).error).toBe("journal_unavailable")
  room = Number.POSITIVE_INFINITY
  await ok(...create("four"))
  await close()
  expect(writes()).toHaveLength(3)
  expect((await logged(run)).map(({ label, outcome }) => `${label} ${outcome}`)).toEqual([
    "four applied",
    "two unknown",
    "one applied"
  ])
})

test("two servers at once and a torn last line lose no finished entry; another key sees none of it", async () => {
  const { home, run, start } = await world()
  const servers = await Promise.all([start(ALL_WRITES), start(ALL_WRITES)])
  const round = () =>
    Promise.all(servers.flatMap(({ ok }) => Array.from({ length: 20 }, () => ok(...create(crypto.randomUUID())))))
  await round()
  for (const file of stateFiles(home)) appendFileSync(file, '{"v":1,"at":"20')
  await round()
  expect((await logged(run)).map(({ outcome }) => outcome)).toEqual(Array(80).fill("applied"))
  expect(await logged(run, { XOS_API_KEY: "xos_live_anotherkey" })).toEqual([])
})

test("files are kept 30 days, an old key's too", async () => {
  const { home, ok } = await served(ALL_WRITES)
  const folder = join(home, "state", "xos-mcp", "journal", "old-key")
  mkdirSync(folder, { recursive: true })
  for (const days of [29, 31]) {
    const then = new Date(Date.now() - days * 86_400_000)
    writeFileSync(join(folder, `${days}.jsonl`), "")
    utimesSync(join(folder, `${days}.jsonl`), then, then)
  }
  await ok(...create())
  await until(() => !existsSync(join(folder, "31.jsonl")))
  expect(existsSync(join(folder, "29.jsonl"))).toBe(true)
})

test("the journal in memory is pruned too", async () => {
  const { row, sandbox } = await world()
  const clock = movableClock()
  const { close, invalid, ok } = await inProcess(
    sandbox,
    { write: ["all"], allowDelete: true },
    { around: clock.layer }
  )
  const { change_id } = await ok("xos_delete", { resource: "calendars", id: row("calendars").id })
  clock.jump("29 days")
  await ok(...create("one"))
  expect((await ok("xos_plan", { undo: change_id })).writes).toBe(1)
  clock.jump("2 days")
  await ok(...create("two"))
  expect(await invalid("xos_plan", { undo: change_id })).toContain("no write under")
  await close()
})

test("a day of 20,000 single writes is listed", async () => {
  const { home, ok, run } = await served(["--write", "calendars"])
  const { change_id } = await ok("xos_create", { resource: "calendars", body: CALENDAR })
  const file = filesUnder(home).find((path) => path.includes("writes-"))
  const entries = readFileSync(file, "utf8")
  const idOf = (at) => change_id.slice(0, -10) + String(at).padStart(10, "0")
  writeFileSync(file, Array.from({ length: 20_000 }, (_, at) => entries.replaceAll(change_id, idOf(at))).join(""))
  expect(JSON.parse((await run(["log", "--json"])).stdout).total).toBe(20_000)
})

test.concurrent.each([1, 2, 3])(
  "killed at random points of an apply, each write happens once and the journal agrees (seed %i)",
  async (seed) => {
    const { kills, wrong } = await crashRun(seeded(seed), 3)
    expect(wrong).toEqual([])
    expect(kills).toBeGreaterThan(0)
  }
)
