import { expect, test } from "vitest"

// Imported inside the test: Stryker counts a failed test, but not a test file that fails to load.
test("an id in the table beats its resource, and a resource beats its module", async () => {
  const { classify, className } = await import("../../src/domain/policy/classify.ts")
  const classOf = (resource, verb) =>
    className({ id: `${resource}.${verb}`, resource, verb, module: "Platform", method: "POST" })
  const whyOf = (verb) =>
    classify({ id: `automationRuns.${verb}`, resource: "automationRuns", verb, module: "Platform", method: "POST" }).why
  expect(whyOf("deliverWebhook")).toBe("sends data to a webhook")
  expect(whyOf("retry")).toMatch(/reruns an automation/)
  expect(classOf("comments", "create")).toBe("ordinary")
  expect(classOf("exportJobs", "create")).toBe("privileged")
  expect(classOf("gadgets", "create")).toBe("indirect")
})
