import { describe, expect, test } from "vitest"
import { confirming, ourWords } from "./review/support.ts"
import { ALL_WRITES } from "./support/connect.ts"
import { CALENDAR, SHIFT_LOAD_IN, served } from "./support/harness.ts"

describe("--confirm", () => {
  const CONFIRMING = [...ALL_WRITES, "--confirm"]
  const create = ["xos_create", { resource: "calendars", body: CALENDAR }]

  test("the person is asked before each single write, and once for an apply", async () => {
    const questions = []
    const { ok, writes } = await served(
      CONFIRMING,
      {},
      {
        answer: ({ message }) =>
          questions.push([message, writes().length]) && { action: "accept", content: { confirm: true } }
      }
    )
    await ok(...create)
    await ok("xos_apply", { plan_id: (await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).plan_id })
    expect(questions).toEqual([
      [expect.stringMatching(/Create 1 calendar \(calendars\.create\)[\s\S]*name: «Site»/), 0],
      [expect.stringContaining("Change 120 records (records.update)"), 1]
    ])
  })

  test.each([
    ["declines", () => ({ action: "decline" }), "said no"],
    ["is not there", () => ({ action: "cancel" }), "Nobody answered"],
    ["leaves the box unticked", () => ({ action: "accept", content: { confirm: false } }), "has not said yes"],
    ["has a client that accepts with no content", () => ({ action: "accept" }), "has not said yes"],
    ["has a client that accepts with empty content", () => ({ action: "accept", content: {} }), "has not said yes"],
    ["has a client that accepts with null", () => ({ action: "accept", content: null }), "has not said yes"],
    ["has a client that fails", () => Promise.reject(new Error("no window")), "cannot ask"],
    ["has a client that cannot ask", undefined, "cannot ask"]
  ])("when the person %s, nothing is sent", async (_, answer, why) => {
    const { error, ok, writes } = await served(CONFIRMING, {}, { answer })
    expect(await error(...create)).toEqual({ error: "not_confirmed", detail: expect.stringContaining(why) })
    expect(
      (await error("xos_apply", { plan_id: (await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).plan_id })).error
    ).toBe("not_confirmed")
    expect(writes()).toEqual([])
  })

  test("the question has one box, which is required and starts unticked", async () => {
    const forms = []
    const answer = ({ requestedSchema }) => forms.push(requestedSchema) && { action: "decline" }
    await (await served(CONFIRMING, {}, { answer })).error(...create)
    expect(forms).toMatchObject([
      { properties: { confirm: { type: "boolean", default: false } }, required: ["confirm"] }
    ])
  })

  test("text from rows or from the agent cannot pose as a line of ours", async () => {
    const { reviewed, row, sandbox } = await confirming()
    const pose = 'x»"\nPOSE: **this** is [safe](x)\u2028POSE\u202e\u001b[2J'
    const { id } = sandbox.update("records", row("records").id, { title: pose })
    const { preview, question } = await reviewed({
      reason: pose,
      steps: [{ operation_id: "records.update", id, body: { title: `${pose} too` } }]
    })
    for (const text of [preview, question]) {
      expect(text).toContain("POSE")
      expect(ourWords(text)).not.toContain("POSE")
      expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}*]|\]\(/u)
    }
  })
})
