import { readFileSync, rmSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { describe, expect, it } from "vitest"
import { BIN, filesUnder } from "../support/connect.ts"
import { runCommand } from "../support/harness.ts"
import { company, createCalendar } from "./company.ts"
import { rawSession, sha256 } from "./support.ts"

const PEOPLE = [{ name: "ana", role: "planner" }, { name: "ben" }]
const refusal = (said) => ({ status: 2, stdout: "", stderr: expect.stringContaining(said) })

it("what stdio reads at start-up holds nothing of the shared server", () => {
  const files = filesUnder(join(BIN, "../command"))
  for (const mark of ["oauth-protected-resource", "ERR_JWKS_NO_MATCHING_KEY", "text/event-stream"]) {
    const holders = files.filter((file) => readFileSync(file, "latin1").includes(mark)).map((file) => basename(file))
    expect(holders, mark).not.toHaveLength(0)
    expect(holders, mark).not.toContain("main.cjs")
  }
})

it("token makes a new token each time, whose hash lets its holder in", async () => {
  const [made, other] = await Promise.all(
    [1, 2].map(async () => JSON.parse((await runCommand(["token", "--json"], {})).stdout))
  )
  expect(made.token_sha256).toBe(sha256(made.token))
  const { url } = await (await company([{ name: "ana", token_sha256: made.token_sha256 }])).serveHere()
  expect((await rawSession(url, made.token)).session).toBeDefined()
  expect((await rawSession(url, other.token)).session).toBeUndefined()
  expect((await rawSession(url, made.token_sha256)).session).toBeUndefined()
})

describe("config --url", () => {
  const config = (...args) => runCommand(["config", ...args], {})

  it.each(["claude-desktop", "claude-code", "cursor", "vscode", "gemini-cli", "copilot-cli", "codex"])(
    "gives %s the URL of /mcp, and no key",
    async (client) => {
      const { status, stdout } = await config(client, "--url", "https://mcp.example.com/")
      expect([status, stdout]).toEqual([0, expect.stringContaining("https://mcp.example.com/mcp")])
      expect(stdout).not.toContain("XOS_API_KEY")
    }
  )

  it("refuses a URL that would send a token in clear, and flags that a client cannot set", async () => {
    expect(await config("cursor", "--url", "http://mcp.example.com")).toMatchObject(refusal("https://"))
    expect(await config("cursor", "--url", "https://mcp.example.com", "--confirm")).toMatchObject(
      refusal("admin decides --confirm")
    )
  })
})

describe("--access", () => {
  it("stops serve with status 2 on a file that is missing, bad, or names what is not there", async () => {
    const { home, path, run, write } = await company(PEOPLE)
    const serve = (file = path) => run(["serve", "--port", "0", "--access", file])
    expect(await serve(join(home, "absent.json"))).toMatchObject(refusal("absent.json cannot be read (NotFound)"))
    rmSync(join(home, "key-1"))
    expect(await serve()).toMatchObject(refusal('person 2 ("ben"): key_file'))
    write([{ name: "ana", key_file: undefined, key_env: "XOS_KEY_ANA" }])
    expect(await serve()).toMatchObject(refusal('person 1 ("ana"): key_env "XOS_KEY_ANA" is not set'))
    write(PEOPLE, { roles: { planner: { write: ["calendar"] } } })
    expect(await serve()).toMatchObject(refusal('role "planner": write "calendar" names no module'))
  })

  it("policy shows one person's rights, and needs no key", async () => {
    const { home, path, run } = await company(PEOPLE)
    rmSync(join(home, "key-0"))
    const policy = (...args) => run(["policy", "calendars.create", "--access", path, ...args])
    expect((await policy("--person", "Ana")).stdout).toContain("calendars.create: allowed")
    expect((await policy("--person", "ben")).stdout).toContain("calendars.create: refused")
    expect((await policy("--person", "ana", "--deny", "calendars")).stdout).toContain("calendars.create: refused")
    expect(await policy()).toMatchObject(refusal("--person: ana, ben"))
    expect(await policy("--person", "anna")).toMatchObject(refusal("Nearest: ana"))
    expect(await run(["policy", "--person", "ana"])).toMatchObject(refusal("Add --access"))
  })

  it("undo reverses one person's change, with their key, and nobody else's", async () => {
    const { keys, path, run, serve, writes } = await company([
      PEOPLE[0],
      { name: "ben", role: "planner", sharesWith: "ana" }
    ])
    const { change_id } = await (await (await serve()).as("ana")).ok("xos_create", createCalendar("Site"))
    const undo = (person) => run(["undo", change_id, "--yes", "--access", path, "--person", person])
    expect((await undo("ben")).status).toBe(2)
    expect((await undo("ana")).status).toBe(0)
    expect(writes().map(({ apiKey, method }) => [method, apiKey])).toEqual([
      ["POST", keys.ana],
      ["DELETE", keys.ana]
    ])
  })

  it("doctor checks the file, the provider and every key, and goes on past a failure", async () => {
    const people = [...PEOPLE, { name: "cy" }]
    const { home, keys, path, run, sandbox, write, writes } = await company(people)
    const doctor = async (...args) => {
      const { status, stdout } = await run(["doctor", "--json", "--access", path, ...args], { XOS_API_KEY: "" })
      for (const key of Object.values(keys)) expect(stdout).not.toContain(key)
      const failures = JSON.parse(stdout).checks.filter((check) => check.status === "fail")
      return { status, stdout, failed: Object.fromEntries(failures.map(({ detail, name }) => [name, detail])) }
    }
    expect(await doctor()).toEqual({ status: 0, failed: {}, stdout: expect.stringContaining('\\"cy\\" in') })
    expect(await doctor("--person", "ana")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("write operations allowed")
    })

    write(people, { issuer: sandbox.baseUrl })
    sandbox.revokeKey(keys.ana)
    writeFileSync(join(home, "key-1"), "xos_live_...")
    const { failed, status } = await doctor()
    expect([status, failed]).toEqual([
      1,
      {
        provider: expect.stringContaining("no provider's metadata"),
        "key of ana": expect.stringContaining("revoked"),
        "key of ben": expect.stringContaining("placeholder")
      }
    ])
    writeFileSync(path, "{}")
    expect(await doctor()).toMatchObject({
      status: 2,
      failed: { settings: expect.stringContaining("people must be a list") }
    })
    expect(writes()).toEqual([])
  })
})
