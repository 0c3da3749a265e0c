import { copyFileSync, readFileSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { inspect } from "node:util"
import { Effect, Layer, Tracer } from "effect"
import { expect, test } from "vitest"
import { company } from "../serve/company.ts"
import { movableClock } from "../support/clock.ts"
import { filesUnder, UNLIMITED } from "../support/connect.ts"
import { CALENDAR, isWrite, later, SHIFT_LOAD_IN, served, starts, world } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"
import { pageOn, WITH_PAGES } from "./support.ts"

const CONFIRMING = ["--write", "all", "--confirm"]
const creating = (name) => ({ steps: [{ operation_id: "calendars.create", body: { ...CALENDAR, name } }] })
const REFUSED = { body: { error: "not_confirmed" }, page: undefined }

const planFile = (home, id) => filesUnder(home).find((path) => path.endsWith(`${id}.plan`))

const opened = async (args = CONFIRMING) => {
  const made = await served(args, {}, { capabilities: WITH_PAGES })
  const page = pageOn(made.client)
  const { plan_id } = await made.ok("xos_plan", creating("Site"))
  return { ...made, page, plan_id, secret: (await page.open(plan_id)).secret }
}

test("a click applies the plan, through the journal and the count", async () => {
  const { error, ok, page, plan_id, secret, writes } = await opened([...CONFIRMING, "--max-writes", "1"])
  expect(await page.apply(plan_id, secret)).toMatchObject({ body: { complete: true, applied: 1 }, page: {} })
  expect(writes()).toHaveLength(1)
  expect(JSON.stringify(await ok("xos_history"))).toContain(plan_id)
  expect(await error("xos_plan", creating("More"))).toMatchObject({ error: "write_limit_reached" })
})

test("a click does not get round the write policy", async () => {
  const { plan_id, start, writes } = await opened()
  const page = pageOn((await start(["--write", "records", "--confirm"], { capabilities: WITH_PAGES })).client)
  expect((await page.apply(plan_id, (await page.open(plan_id)).secret)).body.error).toBe("outside_write_scope")
  expect(writes()).toEqual([])
})

test.each([[CONFIRMING], [["--write", "all"]]])("only this plan's own secret applies it: %j", async (args) => {
  const { ok, page, plan_id, secret, writes } = await opened(args)
  const other = await ok("xos_plan", creating("Other"))
  for (const guess of ["yes", plan_id, secret.slice(1)]) expect(await page.apply(plan_id, guess)).toMatchObject(REFUSED)
  expect(await page.apply(other.plan_id, secret)).toMatchObject(REFUSED)
  expect(writes()).toEqual([])
})

test("a secret is spent once, even by calls that come together, and even if the write fails", async () => {
  const { inject, page, plan_id, secret, writes } = await opened()
  inject(isWrite, { kind: "status", status: 403 })
  const together = await Promise.all([1, 2, 3].map(() => page.apply(plan_id, secret)))
  expect(together.map(({ body }) => body.error).sort()).toEqual(["not_confirmed", "not_confirmed", "plan_failed"])
  expect(await page.apply(plan_id, secret)).toMatchObject(REFUSED)
  expect(writes()).toHaveLength(1)
})

test("a secret does not fit a plan whose file was edited after it was shown", async () => {
  const { home, page, plan_id, secret, writes } = await opened()
  const file = planFile(home, plan_id)
  writeFileSync(file, readFileSync(file, "utf8").replaceAll('"Site"', '"Swapped"'))
  expect(await page.apply(plan_id, secret)).toMatchObject(REFUSED)
  expect(writes()).toEqual([])
})

test("on a shared server a secret is its own person's, in any of their sessions, and is not logged", async () => {
  const { home, serve, writes } = await company([
    { name: "ana", role: "careful" },
    { name: "ben", role: "careful" }
  ])
  const server = await serve()
  const [ana, anaAgain, ben] = await Promise.all(
    ["ana", "ana", "ben"].map((name) => server.as(name, { capabilities: WITH_PAGES }))
  )
  const [{ uri }] = (await ana.client.listResources()).resources
  expect((await ana.client.readResource({ uri })).contents[0].text).toContain("xos_page_apply")
  const { plan_id } = await ana.ok("xos_plan", creating("Site"))
  const { secret } = await pageOn(ana.client).open(plan_id)
  // With her plan in his journal too, the secret is all that stands in his way.
  const [hers, his] = [plan_id, (await ben.ok("xos_plan", creating("His"))).plan_id].map((id) => planFile(home, id))
  copyFileSync(hers, join(dirname(his), basename(hers)))
  expect(await pageOn(ben.client).apply(plan_id, secret)).toMatchObject(REFUSED)
  expect(writes()).toEqual([])
  expect((await pageOn(anaAgain.client).apply(plan_id, secret)).body.complete).toBe(true)
  await expect.poll(() => server.events("call")).toHaveLength(5)
  expect(server.events("call").at(-1)).toMatchObject({ person: "ana", tool: "xos_page_apply", change_id: plan_id })
  expect(server.stderr()).not.toContain(secret)
})

test("a secret is in nothing that the model gets, nor in the log, on the disk or sent to XOS", async () => {
  const { call, home, page, plan_id, sandbox, stderr } = await opened([...CONFIRMING, "--log-level", "debug"])
  const opening = await page.call("xos_page_open", { plan_id })
  const { secret } = opening.page
  const results = [opening, await page.apply(plan_id, secret), await page.apply(plan_id, secret)]
  const forTheModel = [
    ...results.map(({ result: { _meta, ...rest } }) => rest),
    await call("xos_page_apply", { plan_id: 7, secret: [secret] }),
    await call("xos_apply", { plan_id }),
    await call("xos_history", { change_id: plan_id }),
    await call("xos_plan", { undo: plan_id })
  ]
  expect(secret).toMatch(/^[\w-]{43}$/)
  expect(stderr()).toContain(plan_id)
  const elsewhere = [
    forTheModel,
    stderr(),
    sandbox.requests,
    filesUnder(home).map((file) => readFileSync(file, "latin1"))
  ]
  expect(elsewhere.map((place) => JSON.stringify(place).includes(secret))).toEqual([false, false, false, false])
})

test("a long plan goes on under one click, which the model cannot borrow and no span holds", async () => {
  const { sandbox, writes } = await world({ rateLimit: UNLIMITED })
  const [clock, spans, before] = [movableClock(), [], starts(sandbox)]
  const recording = (tracer) =>
    Tracer.make({
      context: (run, fiber) => tracer.context(run, fiber),
      span: (...args) => spans[spans.push(tracer.span(...args)) - 1]
    })
  const tracing = Layer.unwrapEffect(Effect.map(Effect.tracer, (tracer) => Layer.setTracer(recording(tracer))))
  const { client, close, error, ok } = await inProcess(
    sandbox,
    { write: ["all"], confirm: true },
    { around: Layer.merge(clock.layer, tracing), capabilities: WITH_PAGES }
  )
  const page = pageOn(client)
  const [{ plan_id }, other] = [
    await ok("xos_plan", { steps: [SHIFT_LOAD_IN] }),
    await ok("xos_plan", creating("Site"))
  ]
  const { secret } = await page.open(plan_id)

  let meanwhile
  sandbox.setFaults((request) => {
    if (isWrite(request)) meanwhile ??= error("xos_create", { resource: "calendars", body: CALENDAR })
    return void clock.jump("500 millis")
  })
  const first = await page.apply(plan_id, secret)
  expect(first.body).toMatchObject({ complete: false, failed: 0 })
  expect((await meanwhile).error).toBe("not_confirmed")
  sandbox.setFaults(undefined)
  for (const id of [plan_id, other.plan_id])
    expect((await error("xos_apply", { plan_id: id })).error).toBe("not_confirmed")
  expect(await page.apply(other.plan_id, first.page.secret)).toMatchObject(REFUSED)
  expect(await page.apply(plan_id, secret)).toMatchObject(REFUSED)

  const second = await page.apply(plan_id, first.page.secret)
  expect([second.body.complete, second.page, writes().length]).toEqual([true, {}, 120])
  expect(starts(sandbox)).toEqual(later(before, 2))
  await close()

  const own = spans.map(({ attributes, events, name, status }) => [name, attributes, events, status.exit?.value])
  const recorded = inspect(own, { depth: 6, maxArrayLength: null })
  expect(recorded).toContain("secret: <redacted>")
  expect([secret, first.page.secret].filter((one) => recorded.includes(one))).toEqual([])
})
