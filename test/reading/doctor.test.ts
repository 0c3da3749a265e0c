import { expect, test } from "vitest"
import { world } from "../support/harness.ts"

const failuresOf = async (run) => {
  const { status, stdout } = await run(["doctor", "--json"])
  const tried = JSON.parse(stdout).checks.slice(-4)
  return [status, tried.filter((check) => check.status !== "ok").map(({ name, status }) => `${status} ${name}`)]
}

const answer = (body, headers = {}) => ({ kind: "raw", status: 200, headers, body: JSON.stringify(body) })

test("doctor tries each assumption about XOS with reads, and names the one that does not hold", async () => {
  const { row, run, sandbox, writes } = await world()
  expect(await failuresOf(run)).toEqual([0, []])

  sandbox.setDepartures("projects", { ignoresFilters: true })
  expect(await failuresOf(run)).toEqual([1, ["fail filters"]])
  sandbox.setDepartures("projects", { ignoresSort: true })
  expect(await failuresOf(run)).toEqual([1, ["fail cursors"]])
  sandbox.setDepartures("projects", undefined)

  sandbox.setFaults(({ operationId }) =>
    operationId === "projects.get" ? answer(row("projects"), { etag: '"proxy"' }) : undefined
  )
  expect(await failuresOf(run)).toEqual([1, ["fail etag"]])
  sandbox.setFaults(({ operationId }) => operationId && answer({ data: sandbox.rows("projects"), next_cursor: null }))
  expect((await failuresOf(run))[1]).toContain("fail rate-limit")
  expect(writes()).toEqual([])
})

test("with nothing to try them on, they are skipped and not passed", async () => {
  const { run } = await world({ scopes: ["me"] })
  expect(await failuresOf(run)).toEqual([
    0,
    ["etag", "filters", "cursors", "rate-limit"].map((name) => `skipped ${name}`)
  ])
})

test("its checks go side by side", async () => {
  const { run, sandbox } = await world({ latencyMs: 200 })
  expect(await failuresOf(run)).toEqual([0, []])
  expect(sandbox.stats.peakInFlight).toBeGreaterThanOrEqual(5)
})
