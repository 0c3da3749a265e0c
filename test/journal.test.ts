import { createHash } from "node:crypto"
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync
} from "node:fs"
import { dirname, join } from "node:path"
import { FileSystem, Error as PlatformError } from "@effect/platform"
import { Effect, Layer } from "effect"
import { describe, expect, onTestFinished, test } from "vitest"
import { NodePlatformLayer } from "../src/index.ts"
import { movableClock } from "./support/clock.ts"
import { ALL_WRITES, filesUnder } from "./support/connect.ts"
import { crashRun } from "./support/crash.ts"
import { CALENDAR, isWrite, SHIFT_LOAD_IN, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"
import { until } from "./support/raw.ts"
import { seeded } from "./support/seeded.ts"

const create = (name = "Site") => ["xos_create", { resource: "calendars", body: { ...CALENDAR, name } }]
const stateFiles = (home) =>
  existsSync(join(home, "state")) ? filesUnder(join(home, "state")).filter((file) => !file.endsWith("owner")) : []
const stored = (home) =>
  stateFiles(home)
    .map((file) => readFileSync(file, "utf8"))
    .join("")
const logged = async (run, env?) => JSON.parse((await run(["log", "--json", "--limit", "1000"], env)).stdout).writes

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

describe("what format 1 stored opens whole", () => {
  const PLAN = "plan_mye6xu8g_43aac829e7"
  const [ORDER, CALENDAR_ID] = ["c92fba5b-90a3-4d70-bad1-71119f071bf5", "fa4d2674-fbaf-47e5-922e-5eb027da00df"]

  /** The fixture, where 0.1.0 kept the first key's journal, and the rows that it speaks of. */
  const upgraded = async (options = {}) => {
    const made = await world(options)
    const { home, sandbox } = made
    const name = createHash("sha256").update(`${sandbox.baseUrl}\n${sandbox.apiKey}`).digest("hex").slice(0, 24)
    const state = join(home, "state", "xos-mcp")
    cpSync(new URL("fixtures/journal-v1", import.meta.url), join(state, "journal", name), { recursive: true })
    sandbox.insert("purchaseOrders", { id: ORDER, po_state: "Proposed", po_number: 9999 })
    sandbox.insert("calendars", { id: CALENDAR_ID, name: "Site calendar", time_zone: "UTC" })
    const serverThen = async (apiKey = sandbox.apiKey) => {
      const around = movableClock({ startAt: Date.parse("2027-01-02T10:00:00Z") }).layer
      const server = await inProcess(
        { ...sandbox, apiKey },
        { write: ["all"], folders: { cache: home, state } },
        { around }
      )
      onTestFinished(server.close)
      return server
    }
    return { ...made, serverThen, folder: join(state, "journal", name) }
  }
  const STORED = ["poLines.create failed", "purchaseOrders.create applied", "calendars.update applied"]
  const listed = async (run, env?) =>
    (await logged(run, env)).map(({ operation_id, outcome }) => `${operation_id} ${outcome}`)

  test("it is listed under its key and, once that has been used, under the key's successor", async () => {
    const { run, sandbox } = await upgraded()
    const { apiKey } = sandbox.addKey({ personId: sandbox.personId })
    expect(await listed(run, { XOS_API_KEY: apiKey })).toEqual([])
    expect(await listed(run)).toEqual(STORED)
    sandbox.revokeKey(sandbox.apiKey)
    expect(await listed(run, { XOS_API_KEY: apiKey })).toEqual(STORED)
    expect(await listed(run, { XOS_API_KEY: sandbox.addKey().apiKey })).toEqual([])
  })

  test("it is listed with no network, and for a key without the me scope", async () => {
    expect(await listed((await upgraded({ scopes: ["schedule"] })).run)).toEqual(STORED)
    const { run, sandbox } = await upgraded()
    await sandbox.close()
    expect(await listed(run)).toEqual(STORED)
  })

  test("its half-applied plan goes on, but not past the create that met a 500 unless told to", async () => {
    const { serverThen, writes } = await upgraded()
    const { error, ok } = await serverThen()
    expect(await error("xos_apply", { plan_id: PLAN })).toMatchObject({
      applied: 1,
      unknown: 1,
      failures: [{ error: "outcome_unknown" }]
    })
    expect(writes()).toEqual([])
    expect(await ok("xos_apply", { plan_id: PLAN, repeat: true })).toMatchObject({
      complete: true,
      applied: 3,
      created: { po: ORDER }
    })
  })

  test("a single create that it left unanswered is held against a repeat", async () => {
    const { folder, serverThen } = await upgraded()
    const stamp = { v: 1, at: "2027-01-02T09:00:00.000Z", change_id: "chg_mye6xu7z_0000000001", write: 0 }
    const body = { name: "Unanswered", time_zone: "UTC" }
    const write = { operation_id: "calendars.create", path: {}, label: null, body, idempotency_key: "an-old-key" }
    writeFileSync(
      join(folder, "writes-2027-01-02-0000000001.jsonl"),
      `\n${JSON.stringify({ ...stamp, type: "intent", ...write })}\n`
    )
    const { error, ok } = await serverThen()
    expect((await error("xos_create", { resource: "calendars", body })).error).toBe("possible_repeat")
    await ok("xos_create", { resource: "calendars", body, idempotency_key: "an-old-key" })
  })

  test("its single write is undone, by the key's successor too", async () => {
    const { run, sandbox, serverThen } = await upgraded()
    await run(["log"])
    const { ok } = await serverThen(sandbox.addKey({ personId: sandbox.personId }).apiKey)
    await ok("xos_apply", { plan_id: (await ok("xos_plan", { undo: "chg_mye6xu7z_79a7641301" })).plan_id })
    expect(sandbox.row("calendars", CALENDAR_ID).name).toBe("Harbor Lights Festival 2027")
  })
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

test.concurrent.each([1, 2, 3])(
  "killed at random points of an apply, each write happens once and the journal agrees (seed %i)",
  async (seed) => {
    const { kills, wrong } = await crashRun(seeded(seed), 3)
    expect(wrong).toEqual([])
    expect(kills).toBeGreaterThan(0)
  }
)
