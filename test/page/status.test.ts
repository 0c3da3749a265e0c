import { expect, onTestFinished, test } from "vitest"
import { newsOf } from "../../src/domain/page/news.ts"
import { movableClock } from "../support/clock.ts"
import { UNLIMITED } from "../support/connect.ts"
import { applied, isWrite, SHIFT_LOAD_IN, served, world } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"
import { pageOn, WITH_PAGES } from "./support.ts"

const WRITES = ["--write", "all"]

const planned = async () => {
  const made = await served(WRITES, { rateLimit: UNLIMITED }, { capabilities: WITH_PAGES })
  const { plan_id } = await made.ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  return { ...made, plan_id, page: pageOn(made.client) }
}

const onAClock = async () => {
  const [made, clock] = [await world({ rateLimit: UNLIMITED }), movableClock()]
  const server = await inProcess(made.sandbox, { write: ["all"] }, { around: clock.layer, capabilities: WITH_PAGES })
  onTestFinished(server.close)
  return { ...made, ...server, clock, page: pageOn(server.client) }
}

test("a discarded plan cannot be applied by the model, by an open page or by a later process", async () => {
  const { invalid, page, plan_id, start, writes } = await planned()
  const { secret } = await page.open(plan_id)
  await page.discard(plan_id)
  expect(await invalid("xos_apply", { plan_id, repeat: true })).toContain("The person discarded")
  await expect(page.apply(plan_id, secret)).rejects.toThrow("The person discarded")
  expect(await (await start(WRITES)).invalid("xos_apply", { plan_id })).toContain("The person discarded")
  const reopened = await page.open(plan_id)
  expect([reopened.status.state, reopened.secret, writes()]).toEqual(["discarded", undefined, []])
})

test("what was applied before the rest was discarded can still be undone", async () => {
  const { error, inject, ok, page, plan_id } = await planned()
  inject(isWrite, { kind: "status", status: 403 })
  const { applied: done } = await error("xos_apply", { plan_id })
  expect(await page.status(plan_id)).toMatchObject({ state: "unfinished", counts: { applied: done, failed: 1 } })
  await page.discard(plan_id)
  expect(newsOf(await page.status(plan_id))).toMatch(
    new RegExp(`discarded by the person.* ${done} of 120 applied, 1 failed`)
  )
  expect(await applied(ok, { undo: plan_id })).toMatchObject({ complete: true, applied: done })
})

test("a paused plan that is discarded lets go of the writes that it never sent", async () => {
  const { clock, error, ok, page, row, sandbox } = await onAClock()
  const { plan_id } = await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  sandbox.setFaults(() => void clock.jump("500 millis"))
  expect((await ok("xos_apply", { plan_id })).complete).toBe(false)
  const last = { steps: [{ ...SHIFT_LOAD_IN, filter: { id: row("records", 119).id } }] }
  expect((await error("xos_plan", last)).error).toBe("possible_repeat")
  await page.discard(plan_id)
  expect(await applied(ok, last)).toMatchObject({ complete: true, applied: 1 })
})

test("a page opened later, in another process, has the whole plan and its true state", async () => {
  const { ok, page, plan_id, start } = await planned()
  const elsewhere = pageOn((await start(WRITES, { capabilities: WITH_PAGES })).client)
  const { review, status } = await page.open(plan_id)
  expect(status.state).toBe("waiting")

  await ok("xos_apply", { plan_id })
  await page.discard(plan_id)
  const reopened = await elsewhere.open(plan_id)
  expect([reopened.status.state, reopened.secret]).toEqual(["applied", undefined])
  expect(reopened.review.steps).toEqual(review.steps)

  const undo = await applied(ok, { undo: plan_id })
  expect(await elsewhere.status(plan_id)).toMatchObject({ state: "undone", undone_by: undo.plan_id })
  await applied(ok, { undo: undo.plan_id })
  expect((await elsewhere.status(plan_id)).state).toBe("applied")
})

test("an undo that leaves a colleague's edit alone makes its plan only partly undone", async () => {
  const { ok, page, row, sandbox } = await onAClock()
  const { plan_id } = await applied(ok, { steps: [SHIFT_LOAD_IN] })
  sandbox.update("records", row("records").id, { starts_at: "2027-06-01T10:00:00+00:00" })
  const undo = await applied(ok, { undo: plan_id })
  expect((await page.status(plan_id)).state).toBe("partly undone")
  expect((await page.open(undo.plan_id)).review.notes.join()).toContain("changed since")
})

test("a plan shows as being applied while the model applies it, and as expired after a day", async () => {
  const { clock, ok, page, sandbox } = await onAClock()
  const [first, second] = [
    await ok("xos_plan", { steps: [SHIFT_LOAD_IN] }),
    await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
  ]
  let meanwhile
  sandbox.setFaults((request) => {
    if (isWrite(request)) meanwhile ??= page.status(first.plan_id)
  })
  await ok("xos_apply", { plan_id: first.plan_id })
  expect((await meanwhile).state).toBe("applying")
  clock.jump("23 hours")
  const { secret, status } = await page.open(second.plan_id)
  expect([status.state, secret]).toEqual(["expired", undefined])
})
