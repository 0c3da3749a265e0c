import { execFileSync } from "node:child_process"
import { describe, expect, test } from "vitest"
import { ALL_WRITES, connect, inventory } from "./support/connect.ts"
import { CALENDAR, served, world } from "./support/harness.ts"

describe("doctor", () => {
  const examine = async (run, args = [], env = {}) => {
    const { status, stdout } = await run(["doctor", "--json", ...args], env)
    const { checks } = JSON.parse(stdout)
    return {
      status,
      checks,
      failures: Object.fromEntries(
        checks.filter((check) => check.status === "fail").map(({ detail, name }) => [name, detail])
      )
    }
  }

  test("it gives a line for each check, exits 0, and writes nothing to XOS", async () => {
    const { run, writes } = await world()
    const { status, stdout } = await run(["doctor", "--write", "calendars"])
    expect(
      stdout
        .trimEnd()
        .split("\n")
        .map((line) => line.split(/ +/, 2).join(" "))
    ).toEqual(
      [
        "settings",
        "reachability",
        "contract",
        "key",
        "identity",
        "scope",
        "cache",
        "journal",
        "etag",
        "filters",
        "cursors",
        "rate-limit"
      ].map((name) => `ok ${name}`)
    )
    expect(stdout).toContain('"Demo Producer" in "Harbor Lights Productions"')
    expect([status, writes()]).toEqual([0, []])
  })

  test("a key without the me scope is not a bad key", async () => {
    const { checks, status } = await examine((await world({ scopes: ["projects"] })).run)
    expect([status, checks[4].detail]).toEqual([0, expect.stringContaining("lacks the me scope")])
  })

  test("a good key passes when --deny blocks me.get", async () => {
    const { run, sent } = await world()
    expect((await examine(run, ["--deny", "Identity"])).status).toBe(0)
    expect(new Set(sent().map(({ operationId }) => operationId))).toEqual(new Set(["projects.list", "projects.get"]))
  })

  test("each failure is named with its fix", async () => {
    const { run, sandbox } = await world()
    for (const [args, env, status, name, fix] of [
      [[], { XOS_API_KEY: "" }, 2, "settings", "XOS_API_KEY"],
      [[], { XOS_BASE_URL: new URL(sandbox.baseUrl).origin }, 1, "contract", "/v1"],
      [[], { XOS_API_KEY: "xos_live_wrongwrongwrong" }, 1, "key", "current key"],
      [["--deny", "Identity"], { XOS_API_KEY: "xos_live_wrongwrongwrong" }, 1, "key", "current key"],
      [["--deny", "all"], {}, 1, "key", "Narrow --deny"],
      [["--write", "calendar"], {}, 1, "scope", "Nearest: calendars"],
      [[], { XDG_CACHE_HOME: "/dev/null/x" }, 1, "cache", "XDG_CACHE_HOME"],
      [[], { XDG_STATE_HOME: "/dev/null/x" }, 1, "journal", "--no-journal"]
    ]) {
      const found = await examine(run, args, env)
      expect([found.status, found.failures]).toEqual([status, { [name]: expect.stringContaining(fix) }])
    }
    await run(["policy"])
    await sandbox.close()
    expect((await examine(run)).failures).toEqual({ reachability: expect.stringContaining("ECONNREFUSED") })
  })
})

describe("policy", () => {
  test("it lists what is allowed, what a named module leaves out and why, and readers that span modules", async () => {
    const { run } = await world({ inventory })
    const flags = ["--write", "Schedule,Platform", "--deny", "Finance"]
    const report = JSON.parse((await run(["policy", "--json", ...flags], { XOS_API_KEY: "" })).stdout)
    expect(report.allowed).toContainEqual({ operation_id: "calendars.create", module: "Schedule", class: "ordinary" })
    expect(report.left_out).toContainEqual({
      operation_id: "calendars.delete",
      module: "Schedule",
      class: "destructive",
      why: expect.stringContaining("--allow-delete")
    })
    expect(new Set([...report.allowed, ...report.left_out].map(({ module }) => module))).toEqual(
      new Set(["Schedule", "Platform"])
    )
    expect(report.spanning_readers).toEqual(expect.arrayContaining(["reports.budgetVsActual", "auditEvents.list"]))
    expect((await run(["policy", ...flags])).stdout).toMatch(
      /Allowed\n {2}Schedule\n[\s\S]*Left out[\s\S]*shareLinks\.create is privileged[\s\S]*trashItems\.list/
    )
  })

  test("it explains one decision, and refuses names that it does not know", async () => {
    const { run } = await world()
    expect((await run(["policy", "apiKeys.create", "--write", "all"])).stdout).toMatch(
      /refused[\s\S]*privileged[\s\S]*--write apiKeys\.create/
    )
    expect(await run(["policy", "apiKeys.creat"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Nearest: apiKeys.create")
    })
    expect(await run(["policy", "--write", "PROJECTS"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("ambiguous")
    })
  })
})

test("log shows changes newest first, with before and after, filtered, and with control characters escaped", async () => {
  const { ok, row, run } = await served(ALL_WRITES)
  const { data, etag } = await ok("xos_create", { resource: "calendars", body: CALENDAR })
  const { change_id } = await ok("xos_update", {
    resource: "calendars",
    id: data.id,
    body: { name: "a\u001b[2J\u009b\u202e\nb" },
    if_match: etag
  })
  await ok("xos_action", {
    operation_id: "purchaseOrders.approve",
    id: row("purchaseOrders").id,
    body: { reason: "Fine" }
  })
  const { stdout } = await run(["log"])
  expect(stdout).toMatch(new RegExp(`purchaseOrders.approve[^]*${change_id}  applied  from [^]*calendars.create`))
  expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}|\u202e/u)
  expect((await run(["log", change_id])).stdout).toContain('name: "Site" -> "a\\u001b[2J\\u009b\\u202e\\nb"')

  const count = async (...flags) => JSON.parse((await run(["log", "--json", ...flags])).stdout).writes.length
  const today = JSON.parse((await run(["log", "--json"])).stdout).writes[0].at.slice(0, 10)
  expect([
    await count("--resource", "purchase-orders"),
    await count("--since", "1h"),
    await count("--until", "1h"),
    await count("--until", today),
    await count("--limit", "2")
  ]).toEqual([1, 3, 0, 3, 2])
  const inTokyo = await run(["log", "--since", "yesterday"], { TZ: "Asia/Tokyo" })
  expect(inTokyo.stdout).toContain("Days are in this machine's time zone, Asia/Tokyo.")
  expect(await run(["log", "--since", "01/02/2027"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("2027-01-31")
  })
})

test("log gives a nested row's own id, in whatever order its path was given", async () => {
  const { ok, row, run } = await served(ALL_WRITES)
  const { id } = row("objects")
  await ok("xos_delete", { resource: "objects", path: { id, object_key: "radios" } })
  expect(JSON.parse((await run(["log", "--json"])).stdout).writes).toMatchObject([{ id }])
})

describe("config", () => {
  const FLAGS = ["--write", "Schedule,purchase orders", "--confirm"]
  const LAUNCHES = {
    "claude-desktop": (text) => JSON.parse(text).mcpServers.xos,
    cursor: (text) => JSON.parse(text).mcpServers.xos,
    "gemini-cli": (text) => JSON.parse(text).mcpServers.xos,
    "copilot-cli": (text) => JSON.parse(text).mcpServers.xos,
    vscode: (text) => JSON.parse(text).servers.xos,
    codex: (text) => {
      const { args, command, ...env } = Object.fromEntries(
        [...text.matchAll(/^(\w+) = (.*)$/gm)].map(([, name, value]) => [name, JSON.parse(value)])
      )
      return { command, args, env }
    },
    "claude-code": (text) => {
      const words = execFileSync("sh", ["-c", `printf '%s\\n' ${text}`], { encoding: "utf8" })
        .trimEnd()
        .split("\n")
      expect(words.slice(0, 5)).toEqual(["claude", "mcp", "add", "--scope", "user"])
      const [command, ...args] = words.slice(words.indexOf("--") + 1)
      return {
        command,
        args,
        env: Object.fromEntries(words.filter((word) => word.startsWith("XOS_")).map((word) => word.split("=")))
      }
    }
  }

  test.each(Object.keys(LAUNCHES))(
    "what it prints for %s starts the server, once the key is filled in",
    async (client) => {
      const { environment, run, sandbox } = await world()
      const { stderr, stdout } = await run(["config", client, ...FLAGS])
      expect(stdout + stderr).not.toContain(sandbox.apiKey)
      const { args, command, env } = LAUNCHES[client](stdout)
      expect(env).toEqual({
        XOS_BASE_URL: sandbox.baseUrl,
        XOS_API_KEY: expect.stringMatching(/^xos_live_\.\.\.$|input:/)
      })
      const server = await connect({ command: [command], args, env: environment() })
      expect((await server.ok("xos_whoami")).access).toMatchObject({
        write: ["Schedule", "purchase orders"],
        confirm: true
      })
      await server.close()
    }
  )

  test("it needs no settings, and names the clients that it knows", async () => {
    const { run } = await world()
    expect(
      JSON.parse((await run(["config", "Claude Desktop", "--json"], { XOS_BASE_URL: "", XOS_API_KEY: "" })).stdout)
        .client
    ).toBe("claude-desktop")
    expect(await run(["config"])).toMatchObject({ status: 2, stderr: expect.stringContaining("vscode") })
  })
})
