import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import manifest from "../package.json" with { type: "json" }
import { ALL_WRITES, BIN, filesUnder } from "./support/connect.ts"
import { CALENDAR, served, world } from "./support/harness.ts"
import { until } from "./support/raw.ts"

test("a trailing slash, and spaces, quotes or a line end round the key, are the same as clean", async () => {
  const { sandbox, start } = await world()
  for (const key of [` ${sandbox.apiKey}\r\n`, `"${sandbox.apiKey}"`, `Bearer ${sandbox.apiKey}`]) {
    const { ok } = await start([], { env: { XOS_BASE_URL: `${sandbox.baseUrl}/ `, XOS_API_KEY: key } })
    expect((await ok("xos_whoami")).person_name).toBe("Demo Producer")
  }
})

test("a flag beats its variable, an empty variable is unset, and lists can be repeated", async () => {
  const env = { XOS_MCP_WRITE: "all", XOS_MCP_ALLOW_DELETE: "Yes", XOS_MCP_TIMEOUT: "", XOS_MCP_MAX_WRITES: "7" }
  const { ok } = await served(["--write", "calendars, budgets,", "--write=comments"], {}, { env })
  expect((await ok("xos_whoami")).access).toEqual({
    read_only: false,
    write: ["calendars", "budgets", "comments"],
    allow_delete: true,
    deny: [],
    confirm: false,
    writes_left: 7
  })
})

test("--deny adds to its variable, and other programs' variables do not stop the server", async () => {
  const others = {
    XOS_MCP_PORT: "tcp://xos-mcp:8808",
    XOS_EMAIL_CONFIRM_URL: "x",
    XOS_KEY_DENISE: "x",
    XOS_DRY_RUN: "0"
  }
  const env = { ...others, XOS_MCP_DENY: "calendars" }
  const { error, ok } = await served(["--write", "all", "--deny", "shifts"], {}, { env })
  expect((await ok("xos_whoami")).access.deny).toEqual(["calendars", "shifts"])
  expect((await error("xos_create", { resource: "calendars", body: CALENDAR })).error).toBe("denied")
})

test.each([
  [[], { XOS_API_KEY: "" }, /XOS_API_KEY is not set/],
  [[], { XOS_API_KEY: `\${XOS_KEY}` }, /XOS_API_KEY holds a variable/],
  [[], { XOS_API_KEY: "xos_live_..." }, /XOS_API_KEY is still a placeholder/],
  [[], { XOS_API_KEY: "xos_live_secret1 secret2" }, /XOS_API_KEY holds a space/],
  [[], { XOS_BASE_URL: "" }, /XOS_BASE_URL is not set.*--demo/],
  [[], { XOS_BASE_URL: "xos_live_secret" }, /XOS_BASE_URL is not an http\(s\) URL/],
  [[], { XOS_BASE_URL: "https://me:secret@xos.test/v1" }, /XOS_BASE_URL must hold no user name/],
  [[], { XOS_BASE_URL: "http://xos.test/v1" }, /--allow-http/],
  [[], { XOS_MCP_ALLOW_DELETE: "maybe" }, /XOS_MCP_ALLOW_DELETE must be true or false/],
  [["--write", "all"], { XOS_CONFIRM: "true" }, /XOS_CONFIRM is not a setting. Rename it to XOS_MCP_CONFIRM/],
  [["--write", "all"], { XOS_DENY: "calendars" }, /Rename it to XOS_MCP_DENY/],
  [[], { XOS_MCP_DENNY: "Finance" }, /Rename it to XOS_MCP_DENY/],
  [[], { xos_mcp_maxwrites: "5" }, /Rename it to XOS_MCP_MAX_WRITES/],
  [[], { xos_mcp_confirm: "1" }, /xos_mcp_confirm is not a setting/],
  [[], { XOS_MCP_CONFIRMATION: "true" }, /Rename it to XOS_MCP_CONFIRM/],
  [[], { MCP_XOS_CONFIRM: "true" }, /Rename it to XOS_MCP_CONFIRM/],
  [[], { XOS_REQUIRE_CONFIRM: "true" }, /Rename it to XOS_MCP_CONFIRM/],
  [[], { XOS_MPC_WRITE_LIMIT: "5" }, /Rename it to XOS_MCP_MAX_WRITES/],
  [["--deny", "payRates"], { XOS_DENY_LIST: "calendars" }, /Rename it to XOS_MCP_DENY/],
  [["--write", "all"], { XOS_MCP_READ_ONLY: "true" }, /would stop no write/],
  [["--read-only"], {}, /read-only unless it is given --write/],
  [["--deny", ""], {}, /--deny needs a value/],
  [["--time-zone", "EST"], {}, /--time-zone must be an IANA name/],
  [["--write purchaseOrders"], {}, /Make it two: "--write", "purchaseOrders"/],
  [["--wirte", "all"], {}, /Did you mean --write/],
  [["--write"], {}, /--write needs a value/],
  [["--write", "--allow-delete"], {}, /--write needs a value/],
  [["--write", "projects", "budgets"], {}, /Unexpected argument "budgets".*commas/],
  [["--allow-delete", "false"], {}, /Unexpected argument "false"/],
  [["--api-key=xos_live_secret"], {}, /variables XOS_API_KEY/],
  [["xos_live_secret"], {}, /Unexpected argument/],
  [["--timeout", "30000"], {}, /--timeout must be a number of seconds/],
  [["--max-writes", "1,000"], {}, /--max-writes must be a whole number/],
  [["--locale", "es\nX: y"], {}, /--locale must be a language tag/],
  [["--log-level", "loud"], {}, /--log-level must be one of/]
])("%j %j exits with status 2 and one line", async (args, env, message) => {
  const { run, sandbox } = await world()
  const { status, stderr, stdout } = await run(args, env)
  expect({ status, stdout, lines: stderr.trimEnd().split("\n").length }).toEqual({ status: 2, stdout: "", lines: 1 })
  expect(stderr).toMatch(message)
  expect(stderr).not.toContain("secret")
  expect(sandbox.requests).toEqual([])
})

test("--allow-delete with no write scope is read-only and says so; an unknown variable is pointed out", async () => {
  const { client, stderr } = await served(["--allow-delete"], {}, { env: { XOS_MCP_DENY_LIST_V2: "", XOS_KEY: "x" } })
  expect((await client.listTools()).tools).toHaveLength(10)
  await until(() => /read-only[\s\S]*Did you mean XOS_MCP_DENY/.test(stderr()))
})

test("--help and --version need no settings", async () => {
  const { run } = await world()
  const none = { XOS_BASE_URL: "", XOS_API_KEY: "" }
  expect(await run(["--version"], none)).toEqual({ status: 0, stdout: `${manifest.version}\n`, stderr: "" })
  expect(await run(["-h"], none)).toEqual({
    status: 0,
    stdout: expect.stringMatching(/Usage:[\s\S]*doctor[\s\S]*--max-writes/),
    stderr: ""
  })
})

test("--demo keeps nothing on disk and uses no proxy", async () => {
  const { home, ok } = await served(["--demo", ...ALL_WRITES], {}, { env: { HTTP_PROXY: "http://127.0.0.1:1" } })
  await ok("xos_create", { resource: "calendars", body: CALENDAR })
  expect(filesUnder(home)).toEqual([])
})

// `script` from util-linux lends the command a terminal.
test.runIf(process.platform === "linux")("started by hand, it says that it is waiting, and names doctor", async () => {
  const { stdout } = spawnSync("script", ["-qec", `"${process.execPath}" "${BIN}" --demo`, "/dev/null"], {
    input: "\u0004",
    encoding: "utf8",
    timeout: 20_000
  })
  expect(stdout).toMatch(/waiting for an MCP client.*doctor/)
})
