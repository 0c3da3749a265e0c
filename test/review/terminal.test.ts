// `xos-mcp undo` and `xos-mcp log`, through the built command.
import { execFile, spawnSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { ALL_WRITES, BIN } from "../support/connect.ts"
import { applied, CALENDAR, later, SHIFT_LOAD_IN, served, starts } from "../support/harness.ts"
import { spaced } from "./support.ts"

const RECORDS = ["--write", "records"]

/** A world in which the load-in, or its first few tasks, moved two hours. */
const shifted = async (count = 3, sandboxOptions = {}) => {
  const server = await served(ALL_WRITES, sandboxOptions)
  const before = starts(server.sandbox)
  const ids = server.sandbox.rows("records").map(({ id }) => id)
  const step = { ...SHIFT_LOAD_IN, filter: { id: { in: ids.slice(0, count) } } }
  const { change_id } = await applied(server.ok, { steps: [step], reason: "Trucks are late" })
  return { ...server, before, change_id, moved: starts(server.sandbox) }
}

/** util-linux's `script` gives the command a real terminal. */
const hasTerminal = spawnSync("script", ["-qec", "true", "/dev/null"]).status === 0

const atTerminal = (args, env, typed) =>
  new Promise((resolve) => {
    const command = [process.execPath, BIN, ...args].map((part) => `'${part}'`).join(" ")
    const options = { env: { ...env, PATH: process.env.PATH } }
    const child = execFile("script", ["-qec", command, "/dev/null"], options, (_, stdout) =>
      resolve({ status: child.exitCode, stdout })
    )
    child.stdout.on("data", (text) => text.includes("[y/N]") && child.stdin.write(typed))
  })

describe("undo", () => {
  test("shows the reverse, applies it with --yes, and then has nothing left to do", async () => {
    const { before, change_id, run, sandbox } = await shifted()
    const { status, stdout } = await run(["undo", change_id, ...RECORDS, "--yes"])
    expect(stdout).toContain(`Undoing ${change_id} takes 3 writes in «Harbor Lights Productions».`)
    expect(stdout).toMatch(
      /starts at: 2 hours earlier[\s\S]*«Load-in: Main Stage decking»[\s\S]*Undone: 3 writes applied/
    )
    expect([status, starts(sandbox)]).toEqual([0, before])
    expect((await run(["log"])).stdout).toMatch(new RegExp(`from "xos-mcp undo"[^]*${change_id}  undone`))
    expect(await run(["undo", change_id, "--yes"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Nothing is left to undo.")
    })
  })

  test("changes nothing without a yes, or where the flags forbid it, and says what is missing", async () => {
    const { change_id, run, writes } = await shifted()
    for (const [flags, says] of [
      [RECORDS, /2 hours earlier[\s\S]*Nothing was changed.*pass --yes/],
      [["--yes"], /--write records\.update/],
      [["--yes", "--write", "calendars"], /--write records\.update/],
      [["--yes", ...ALL_WRITES, "--deny", "records"], /--deny/],
      [["--yes", ...RECORDS, "--max-writes", "2"], /needs 3 of the 2 rows that --max-writes/],
      [["--yes", ...RECORDS, "--confirm"], /--confirm needs a person's yes at a terminal/]
    ]) {
      const { status, stderr, stdout } = await run(["undo", change_id, ...flags])
      expect([status, stdout + stderr]).toEqual([1, expect.stringMatching(says)])
    }
    expect(writes()).toHaveLength(3)
  })

  test("a mistake in the command has status 2", async () => {
    const { run } = await served()
    for (const [args, says] of [
      [[], "xos-mcp log lists them"],
      [["chg_nothing", "--yes"], "The journal has no write under"],
      [["chg_nothing", "--yes=no"], "--yes takes no value"]
    ])
      expect(await run(["undo", ...args])).toMatchObject({ status: 2, stderr: expect.stringContaining(says) })
  })

  test("deletes what was created only with --allow-delete", async () => {
    const { ok, run, sandbox } = await served(ALL_WRITES)
    const { change_id, data } = await ok("xos_create", { resource: "calendars", body: CALENDAR })
    const undo = ["undo", change_id, "--write", "calendars", "--yes"]
    const isThere = () => sandbox.rows("calendars").some(({ id }) => id === data.id)
    expect(await run(undo)).toMatchObject({ status: 1, stdout: expect.stringContaining("--allow-delete") })
    expect(isThere()).toBe(true)
    expect(await run([...undo, "--allow-delete"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("«Site»")
    })
    expect(isThere()).toBe(false)
  })

  test("a row that a colleague has changed since is named and left alone, with status 1", async () => {
    const { before, change_id, row, run, sandbox } = await shifted()
    sandbox.update("records", row("records").id, { starts_at: "2027-06-14T11:00:00+00:00" })
    const { status, stdout } = await run(["undo", change_id, ...RECORDS, "-y"])
    expect(stdout).toMatch(
      /Left alone: «Load-in: Main Stage decking», changed since by «Sample Buyer»[\s\S]*Undone in part/
    )
    expect([status, starts(sandbox).slice(1)]).toEqual([1, before.slice(1)])
  })

  test("a write that XOS refuses is named, with status 1, and running it again does the rest", async () => {
    const { before, change_id, inject, run, sandbox } = await shifted()
    inject(({ method }) => method === "PATCH", { kind: "status", status: 422 })
    const undo = ["undo", change_id, ...RECORDS, "--yes"]
    expect(await run(undo)).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/Failed: "Load-in: [\s\S]*Not finished: 2 of 3 writes/)
    })
    expect([(await run(undo)).status, starts(sandbox)]).toEqual([0, before])
  })

  test("a long one goes on through a pause for the rate limit, to the end", async () => {
    const { before, change_id, moved, run, sandbox } = await shifted(120)
    expect(moved).toEqual(later(before, 2))
    const limited = { kind: "status", status: 429, retryAfter: 0 }
    const stubborn = sandbox.rows("records")[60].id
    let refusals = 0
    sandbox.setFaults(({ method, url }) =>
      method === "PATCH" && url.includes(stubborn) && refusals++ < 6 ? limited : undefined
    )
    const { status, stdout } = await run(["undo", change_id, ...RECORDS, "--yes"])
    expect([status, refusals, starts(sandbox)]).toEqual([0, 7, before])
    expect(stdout).toMatch(/5 of the 120, as examples[\s\S]*Undone: 120 writes applied/)
  })

  test.runIf(hasTerminal)("at a terminal it asks, even with --yes under --confirm, and only yes is a yes", async () => {
    const { before, change_id, environment, moved, sandbox } = await shifted()
    const undo = (typed, ...flags) => atTerminal(["undo", change_id, ...RECORDS, ...flags], environment(), typed)
    for (const typed of ["\n", "yesterday\n", "\u0004", "\u0003"])
      expect(await undo(typed)).toMatchObject({ status: 1, stdout: expect.stringContaining("Nothing was changed.") })
    expect((await undo("n\n", "--confirm", "--yes")).status).toBe(1)
    expect(starts(sandbox)).toEqual(moved)
    expect([(await undo(" Y\n", "--confirm")).status, starts(sandbox)]).toEqual([0, before])
  })
})

describe("log", () => {
  test("twelve changes are twelve entries with their reasons, and --limit counts changes", async () => {
    const { ok, run, sandbox } = await served(ALL_WRITES)
    const ids = sandbox.rows("records").map(({ id }) => id)
    for (let at = 0; at < 12; at++) {
      const step = { ...SHIFT_LOAD_IN, filter: { id: { in: ids.slice(at * 3, at * 3 + 3) } } }
      await applied(ok, { steps: [step], reason: `Reason ${at}` })
    }
    const lines = (await run(["log"])).stdout.trimEnd().split("\n")
    expect([lines.length, lines.filter((line) => line.includes("reason")).length]).toEqual([36, 12])
    const { changes, writes } = JSON.parse((await run(["log", "--json", "--limit", "2"])).stdout)
    expect([changes.map(({ reason }) => reason), writes.length]).toEqual([["Reason 11", "Reason 10"], 6])
    expect((await run(["--help"])).stdout).toMatch(/log \[change_id\][\s\S]*undo <change_id>[\s\S]*how many changes/)
  })

  test("one change shows its values, in the zone and the currency that are known", async () => {
    const { change_id, ok, row, run } = await shifted(1)
    const shown = async (...args) => spaced((await run(["log", ...args])).stdout)
    expect(await shown(change_id)).toContain(
      "starts_at: Mon, Jun 14, 2027, 12:00 PM UTC -> Mon, Jun 14, 2027, 2:00 PM UTC"
    )
    expect(await shown(change_id, "--time-zone", "America/Chicago")).toContain("7:00 AM CDT -> ")

    const { project_id, vendor_id } = row("purchaseOrders")
    const body = { project_id, vendor_id, currency_code: "EUR", shipping_minor: 123_450 }
    const order = await ok("xos_create", { resource: "purchaseOrders", body })
    expect(await shown(order.change_id, "--locale", "de-DE")).toContain("shipping_minor: 1.234,50 €")
    const step = { operation_id: "poLines.update", id: row("poLines").id, body: { unit_price_minor: 9000 } }
    expect(await shown((await applied(ok, { steps: [step] })).change_id)).toContain(
      "8,550 minor units -> 9,000 minor units"
    )
  })
})
