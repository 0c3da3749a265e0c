import { expect, test } from "vitest"
import { SHIFT_LOAD_IN } from "../support/harness.ts"
import { staged } from "./stage.ts"

const MIXED = "Delay the riggers and approve an order"
const plain = (texts) => texts.map((text) => text.replace(/\s+/g, " ").trim())

test("what cannot be undone comes first, then each step with its times and its money", async () => {
  const { page, samples, sees, show } = await staged()
  await show((await samples())[MIXED])
  expect(plain(await page.locator("h2").allTextContents())).toEqual([
    "Cannot be undone",
    "Who is notified",
    "Good to know",
    "Step 1 Change 16 shifts shifts.update",
    "Step 2 Approve 1 purchase order purchaseOrders.approve"
  ])
  expect(await page.locator(".claim").textContent()).toMatch(/nobody has checked.*under \$5,000/)
  await sees("3 hours later")
  expect(plain(await page.locator(".row dd").allTextContents())[0]).toBe(
    "Before: Mon, Jun 14, 2027, 8:00 AM EDT → After: 11:00 AM EDT"
  )
  expect(await page.locator(".totals").textContent()).toContain("$76,015.99")
  const [before, after] = await page.locator(".bars").evaluateAll((paths) => paths.map((path) => path.getBBox().x))
  // The axis starts at midnight, and the first shift moves from 8:00 to 11:00.
  expect(after / before).toBeCloseTo(11 / 8, 1)
})

test("money is added up for each currency, and every sample plan can be shown", async () => {
  const { page, samples, show } = await staged()
  const plans = await samples()
  for (const plan of Object.values(plans)) expect(await show(plan)).toMatch(/^plan_/)
  await show(plans["Set shipping in two currencies"])
  expect(await page.locator(".totals .after").allTextContents()).toEqual(["$2,000.00", "€500.00"])
})

test("of 1,000 rows only those near the reader are drawn, and scrolling or the filter reaches each", async () => {
  const { button, page, row, sees, show } = await staged({ sandbox: { rows: { records: 1000 } } })
  await show({
    steps: [{ operation_id: "records.update", filter: { title: { ne: "" } }, body: { description: "Checked" } }]
  })
  const [rows, filter] = [page.locator(".row"), page.getByRole("searchbox")]
  expect(await rows.count()).toBe(25)

  await filter.fill(row("records", -1).id.toUpperCase())
  await sees("1 of 1,000 rows shown.")
  expect(await rows.allTextContents()).toEqual([expect.stringContaining(row("records", -1).title)])
  await button("Apply 1,000 changes").waitFor()

  await filter.fill("")
  const scrollToTheEnd = async () => {
    await page.locator(".scroller").evaluate((list) => list.scrollTo(0, list.scrollHeight))
    return rows.count()
  }
  await expect.poll(scrollToTheEnd, { interval: 20 }).toBe(1000)
})

test("a bulk update counts as its rows, and not as one change", async () => {
  const { button, page, sandbox, sees, show } = await staged()
  const rows = sandbox
    .rows("records")
    .slice(0, 6)
    .map(({ id }) => ({ id, set: { due_at: null } }))
  await show({ steps: [{ operation_id: "records.bulkUpdate", body: { rows } }] })
  await sees("Review 6 changes")
  expect(await page.locator(".row .after .absent").count()).toBe(6)
  await button("Apply 6 changes").click()
  await sees("Done. Every change was applied.")
})

test("the filter takes words in any order, without their accents", async () => {
  const { page, samples, sees, show } = await staged()
  await show((await samples())[MIXED])
  await page.getByRole("searchbox").fill(" nunez JOSE")
  await sees("4 of 17 rows shown.")
  expect(await page.locator(".row-name > bdi").allTextContents()).toEqual(Array(4).fill("José Núñez"))
})

test("text from a row or from the agent is only ever text", async () => {
  const { page, row, sandbox, show } = await staged()
  const markup = '</script><img src="x" onerror="document.title=1"><button>Apply</button><a href="#">here</a>'
  const { id } = sandbox.update("records", row("records").id, { title: `${markup}\u202e`, description: "empty" })
  const body = { description: null, blocker_text: markup }
  await show({ reason: markup, steps: [{ operation_id: "records.update", id, body }] })
  expect(await page.locator(".row-name > bdi").textContent()).toMatch(/^<\/script><img src=/)
  expect(await page.locator("blockquote").textContent()).toBe(markup)
  expect(await page.locator("main").textContent()).not.toContain("\u202e")
  expect([await page.locator("img, a").count(), await page.getByRole("button").count()]).toEqual([0, 2])
  expect(await page.locator(".after .absent").count()).toBe(1)
  expect(await page.locator(".before .absent").count()).toBe(1)
})

test("it follows the host's theme, language and width, and passes axe in each", async () => {
  const { accessibilityFaults, button, frame, samples, sees, show, tab } = await staged()
  const paper = () => frame().evaluate(() => getComputedStyle(document.body).backgroundColor)
  await show((await samples())[MIXED])
  expect([await paper(), await accessibilityFaults()]).toEqual(["rgb(255, 255, 255)", []])

  await tab.locator("#theme").selectOption("dark")
  await tab.locator("#locale").selectOption("es-ES")
  await tab.locator("#width").selectOption({ label: "phone" })
  await sees("Una orden aprobada no puede volver a Propuesta")
  await sees("76.015,99 US$")
  expect([await paper(), await accessibilityFaults()]).toEqual(["rgb(28, 29, 33)", []])
  const overflowing = await frame().evaluate(
    () =>
      [...document.querySelectorAll("html, .step, .row, .scroller")].filter((box) => box.scrollWidth > box.clientWidth)
        .length
  )
  expect([overflowing, await frame().locator("html").getAttribute("lang")]).toEqual([0, "es"])

  await button("Aplicar 17 cambios").click()
  await sees("Listo. Se aplicaron todos los cambios.")
  expect(await accessibilityFaults()).toEqual([])
})

test("the keyboard alone reads and applies a plan, and the focus goes to the result", async () => {
  const { frame, sees, show, tab } = await staged()
  await show({ steps: [SHIFT_LOAD_IN] })
  const focused = () => frame().evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent)
  await tab.locator("#reopen").focus()
  const stops = []
  while (stops.length < 8 && stops.at(-1) !== "Apply 120 changes") {
    await tab.keyboard.press("Tab")
    stops.push(await focused())
  }
  expect(stops).toEqual([
    "Filter by name, field or value",
    "Step 1: Change 120 records",
    "Discard",
    "Apply 120 changes"
  ])
  await tab.keyboard.press("Enter")
  await sees("Done. Every change was applied.")
  expect(await focused()).toBe("Done. Every change was applied.")
})

test("text of several lines is framed, so that none of them passes for the page's own", async () => {
  const { page, row, show } = await staged()
  const description = "Checked\n\n\nCannot be undone: nothing"
  await show({ steps: [{ operation_id: "records.update", id: row("records").id, body: { description } }] })
  const shown = page.locator("bdi", { hasText: "Cannot be undone: nothing" })
  expect(await shown.evaluate((text) => getComputedStyle(text).borderTopStyle)).toBe("solid")
})

test("an amount has the server's decimals, which for dinars are not Chromium's", async () => {
  const { page, row, sandbox, show } = await staged()
  const { id } = sandbox.update("expenses", row("expenses").id, { currency_code: "RSD", amount_minor: 1_234_500 })
  await show({ steps: [{ operation_id: "expenses.submit", id }] })
  expect(await page.locator(".totals dd").textContent()).toBe("RSD\u00A012,345.00")
})
