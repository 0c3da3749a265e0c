import { expect, test } from "vitest"
import { isWrite, later, SHIFT_LOAD_IN, starts } from "../support/harness.ts"
import { staged } from "./stage.ts"

const MOVE = { steps: [SHIFT_LOAD_IN] }

test("Apply is the person's yes, and Undo is reviewed before anything goes back", async () => {
  const { button, page, reopen, sandbox, sees, show, toldToModel, writes } = await staged()
  const before = starts(sandbox)
  const id = await show(MOVE)
  expect([writes(), await toldToModel()]).toEqual([[], ""])

  await button("Apply 120 changes").click()
  await sees("Done. Every change was applied.")
  expect(starts(sandbox)).toEqual(later(before, 2))
  await expect.poll(toldToModel).toContain(`${id} has been applied in full. Do not plan`)

  await button("Undo…").click()
  await sees("Review the undo: 120 changes")
  await sees("2 hours earlier")
  expect(writes()).toHaveLength(120)
  await button("Apply the undo").click()
  await sees("Done. Every change was applied.")
  expect(starts(sandbox)).toEqual(before)
  await expect.poll(toldToModel).toContain(`${id} was applied and then undone`)

  await reopen()
  await sees("This plan was applied, and then undone")
  expect(await page.locator("footer button").allTextContents()).toEqual(["See the undo"])
})

test("Discard stops the model too, and a page opened later says so", async () => {
  const { button, invalid, page, reopen, sees, show, toldToModel, writes } = await staged({ args: [] })
  const plan_id = await show(MOVE)
  await button("Discard").click()
  await sees("Discarded. Nothing more")
  await expect.poll(toldToModel).toContain("discarded by the person")
  expect(await invalid("xos_apply", { plan_id })).toContain("discarded")
  await reopen()
  await sees("Discarded. Nothing more")
  expect([await page.locator("footer button").count(), writes()]).toEqual([0, []])
})

test("a plan that waits for the rate limit shows its progress, and ends under the one click", async () => {
  // A wait of over 43 seconds does not fit in a call, so the server pauses the plan and the page must go on with it.
  const { button, page, sandbox, sees, show, tab } = await staged({
    sandbox: { rateLimit: { limit: 120, windowSeconds: 60 } }
  })
  const [before, secrets] = [starts(sandbox), []]
  tab.on("request", (request) => secrets.push(...[request.postDataJSON()?.arguments?.secret ?? []].flat()))
  await show(MOVE)
  await button("Apply 120 changes").click()
  await sees(/^[1-9]\d+ of 120 applied$/)
  expect(await page.getByRole("progressbar").getAttribute("max")).toBe("120")
  await page.getByText("Done. Every change was applied.").waitFor({ timeout: 100_000 })
  expect(starts(sandbox)).toEqual(later(before, 2))
  expect(secrets.length).toBeGreaterThan(1)
  expect(new Set(secrets).size).toBe(secrets.length)
  expect(await tab.locator("body").textContent()).not.toContain(secrets[0])
})

test("failures name their rows, are still there later, and the rest can be applied", async () => {
  const { button, inject, page, reopen, row, sandbox, sees, show, toldToModel } = await staged()
  await show({ ...MOVE, on_failure: "continue" })
  const [edited, refused] = [row("records", 45), row("records", 46)]
  sandbox.update("records", edited.id, { starts_at: "2027-06-01T10:00:00+00:00" })
  inject((request) => isWrite(request) && request.url.includes(refused.id), { kind: "status", status: 403 })
  const failures = () => page.locator(".failures li").allTextContents()
  const expected = [
    expect.stringContaining(`${edited.title}. Someone changed this row`),
    expect.stringContaining(`${refused.title}. XOS did not accept it.`)
  ]

  await button("Apply 120 changes").click()
  await sees("118 of 120 applied.")
  expect(await failures()).toEqual(expected)
  await expect.poll(toldToModel).toContain("118 of 120 applied, 2 failed")
  await reopen()
  expect(await failures()).toEqual(expected)
  await button("Apply the remaining 2").click()
  await sees("119 of 120 applied.")
  expect(await failures()).toEqual(expected.slice(0, 1))
})

test("the page notices when the model applies the plan itself", async () => {
  const { ok, page, sees, show } = await staged({ args: [] })
  await ok("xos_apply", { plan_id: await show(MOVE) })
  await page.locator("h1").hover()
  await sees("Done. Every change was applied.")
  expect(await page.locator("footer button").allTextContents()).toEqual(["Undo…"])
})

test("a page whose secret the server has forgotten sends nothing, and asks for the click again", async () => {
  const { button, ok, sees, show, writes } = await staged()
  const plan_id = await show({ steps: [{ ...SHIFT_LOAD_IN, filter: { record_key: "REC-1" } }] })
  for (let opened = 0; opened < 200; opened++) await ok("xos_page_open", { plan_id })
  await button("Apply 1 change").click()
  await sees("The page was out of date, so nothing was sent.")
  expect(writes()).toEqual([])
  await button("Apply 1 change").click()
  await sees("Done. Every change was applied.")
})

test("if contact is lost after the click, neither the person nor the model is told that nothing happened", async () => {
  const { button, page, sees, show, tab, toldToModel, writes } = await staged()
  await show(MOVE)
  await tab.route("**/call", async (route) => {
    await route.fetch()
    await route.fulfill({ status: 502, json: { message: "Connection closed" } })
  })
  await button("Apply 120 changes").click()
  await sees("The server did not answer.")
  expect([writes().length, await page.locator("header .pill").textContent()]).toEqual([120, "In progress"])
  expect(await toldToModel()).toContain("is being applied")
  await tab.unrouteAll({ behavior: "wait" })
  await sees("Done. Every change was applied.")
  await expect.poll(toldToModel).toContain("has been applied in full")
  expect(await page.getByRole("alert").count()).toBe(0)
})

test("a refused plan leaves no buttons", async () => {
  const { page, sees, show } = await staged()
  await show({ steps: [{ operation_id: "records.nothing" }] })
  await sees("No plan was made, and nothing was changed.")
  expect(await page.getByRole("button").count()).toBe(0)
})
