import { expect, test } from "vitest"

// Imported inside the test: Stryker counts a failed test, but not a test file that fails to load.
test("an id in the table beats its resource, and a resource beats its module", async () => {
  const { className } = await import("../../src/domain/policy/classify.ts")
  const classOf = (resource, verb) =>
    className({ id: `${resource}.${verb}`, resource, verb, module: "Platform", method: "POST" })
  expect(classOf("automationRuns", "deliverWebhook")).toBe("indirect, privileged")
  expect(classOf("automationRuns", "retry")).toBe("indirect")
  expect(classOf("shareLinks", "create")).toBe("privileged")
  expect(classOf("gadgets", "create")).toBe("indirect")
})
