// `xos-mcp undo`, when a signal comes while its writes are on their way.
import { execFile } from "node:child_process"
import { once } from "node:events"
import { readdirSync } from "node:fs"
import { expect, onTestFinished, test } from "vitest"
import { ALL_WRITES, BIN } from "./support/connect.ts"
import { applied, isWrite, SHIFT_LOAD_IN, served, starts } from "./support/harness.ts"
import { logged } from "./support/journal.ts"
import { until } from "./support/raw.ts"

/** An undo of 120 writes, whose first ones XOS has made and not yet answered. */
const undoing = async (stallMillis) => {
  const server = await served(ALL_WRITES)
  const before = starts(server.sandbox)
  const { change_id } = await applied(server.ok, { steps: [SHIFT_LOAD_IN] })
  server.sandbox.setFaults((request) =>
    isWrite(request) ? { kind: "stall", ms: stallMillis, when: "after" } : undefined
  )
  const args = ["undo", change_id, "--write", "records", "--yes"]
  const child = execFile(process.execPath, [BIN, ...args], { env: server.environment() })
  onTestFinished(() => void child.kill("SIGKILL"))
  let said = ""
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (said += text))
  await until(() => server.writes().length > 120)
  return { ...server, args, before, child, closed: once(child, "close"), said: () => said }
}

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143]
])("%s journals what has left, gives back the locks, and leaves the rest for another run", async (signal, status) => {
  const { args, before, child, closed, home, run, said, sandbox, writes } = await undoing(1000)
  child.kill(signal)
  expect(await closed).toEqual([status, null])
  expect(said()).toContain("Stopped. Run the command again")
  expect(writes().length).toBeLessThan(240)
  expect((await logged(run)).map(({ outcome }) => outcome)).toEqual(writes().map(() => "applied"))
  expect(readdirSync(home, { recursive: true }).filter((name) => /\.(lock|holder)$/.test(String(name)))).toEqual([])

  sandbox.setFaults(() => undefined)
  expect((await run(args)).status).toBe(0)
  expect([starts(sandbox), writes().length]).toEqual([before, 240])
})

test("a second Ctrl-C does not wait for XOS", async () => {
  const { child, closed, said } = await undoing(600_000)
  child.kill("SIGINT")
  await until(() => said().includes("Ctrl-C again"))
  child.kill("SIGINT")
  expect(await closed).toEqual([null, "SIGINT"])
})
