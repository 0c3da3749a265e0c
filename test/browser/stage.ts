// Chromium, the host of `npm run review`, the built server and a sandbox.
import { existsSync } from "node:fs"
import { delimiter, join } from "node:path"
import axe from "axe-core"
import { chromium } from "playwright-core"
import { afterAll, beforeAll, expect, onTestFinished } from "vitest"
import { startHost } from "../../scripts/reviewHost.ts"
import { samplePlans } from "../../scripts/reviewPlans.ts"
import { WITH_PAGES } from "../page/support.ts"
import { ALL_WRITES, UNLIMITED } from "../support/connect.ts"
import { served } from "../support/harness.ts"

const executablePath =
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync)

let browser
beforeAll(async () => {
  if (!executablePath) throw new Error("These tests need chromium on the PATH, or a browser's path in CHROMIUM.")
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] })
})
afterAll(() => browser?.close())

/** Every test also fails if the page logs an error, or if anything is asked of an address other than the host's. */
export const staged = async ({ args = ["--confirm"], sandbox = {}, scale = 1 } = {}) => {
  const made = await served(
    [...ALL_WRITES, ...args],
    { rateLimit: UNLIMITED, ...sandbox },
    { capabilities: WITH_PAGES }
  )
  const plans = {}
  const host = await startHost(made.client, plans)
  const tab = await browser.newPage({ viewport: { width: 820, height: 1400 }, deviceScaleFactor: scale })
  const faults = []
  tab.on("pageerror", (error) => faults.push(error.message))
  tab.on("console", (line) => line.type() === "error" && !line.text().includes("502") && faults.push(line.text()))
  tab.on("request", (request) => request.url().startsWith(host.url) || faults.push(request.url()))
  onTestFinished(async () => {
    await tab.close()
    host.close()
    expect(faults).toEqual([])
  })

  const page = tab.frameLocator("iframe")
  const frame = () => tab.frames().at(-1)
  const button = (name) => page.getByRole("button", { name, exact: true })
  const sees = (text) => page.getByText(text).first().waitFor()
  return {
    ...made,
    tab,
    page,
    frame,
    button,
    sees,
    samples: () => samplePlans(made.ok),
    /** Has the model call xos_plan with these arguments. Gives the plan's id. */
    show: async (plan, choices = {}) => {
      plans.Plan = plan
      await tab.goto(host.url)
      for (const [name, value] of Object.entries(choices)) await tab.locator(`#${name}`).selectOption({ label: value })
      await tab.getByRole("button", { name: "Plan", exact: true }).click()
      await page.locator("h1").or(page.getByText("No plan was made")).waitFor()
      return /plan_[\da-z]+_[\da-f]+/.exec(await tab.locator("#result").textContent())?.[0]
    },
    reopen: async () => {
      const old = await tab.locator("iframe").elementHandle()
      await tab.locator("#reopen").click()
      await old.waitForElementState("hidden")
      await page.locator("h1").waitFor()
    },
    toldToModel: () => tab.locator("#context").textContent(),
    accessibilityFaults: async () => {
      await frame().evaluate(axe.source)
      const { violations } = await frame().evaluate("axe.run()")
      return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)
    }
  }
}
