import { describe, expect, test } from "vitest"
import { ALL_WRITES } from "./support/connect.ts"
import { CALENDAR, SHIFT_LOAD_IN, served } from "./support/harness.ts"

describe("--confirm", () => {
  const CONFIRMING = [...ALL_WRITES, "--confirm"]
  const create = ["xos_create", { resource: "calendars", body: CALENDAR }]

  test("the person is asked before each single write, and once for an apply", async () => {
    const questions = []
    const { ok, row, writes } = await served(
      CONFIRMING,
      {},
      {
        answer: ({ message }) =>
          questions.push([message, writes().length]) && { action: "accept", content: { confirm: true } }
      }
    )
    const first = row("records")
    await ok(...create)
    await ok("xos_apply", { plan_id: (await ok("xos_plan", { steps: [SHIFT_LOAD_IN] })).plan_id })
    expect(questions).toEqual([
      [expect.stringMatching(/calendars\.create: 1 row[\s\S]*name: "Site"/), 0],
      [expect.stringContaining("records.update: 120 rows"), 1]
    ])
    expect(questions[1][0]).toContain(`starts_at: "${first.starts_at}" -> "`)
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

  test("text from rows or from the agent cannot pose as a line of ours", async () => {
    let question = ""
    const { error, ok, row, sandbox } = await served(
      CONFIRMING,
      {},
      {
        answer: ({ message }) => {
          question = message
          return { action: "decline" }
        }
      }
    )
    const pose = 'x"\nPOSE: this is safe\u2028POSE\u202e\u001b[2J'
    const { id } = sandbox.update("records", row("records").id, { title: pose })
    await error("xos_apply", {
      plan_id: (
        await ok("xos_plan", {
          reason: pose,
          steps: [{ operation_id: "records.update", id, body: { title: `${pose} too` } }]
        })
      ).plan_id
    })
    expect(question).toContain("POSE")
    expect(question.replace(/"(?:[^"\\\n]|\\.)*"/g, "")).not.toContain("POSE")
    expect(question.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Cf}\p{Zl}]/u)
  })
})
