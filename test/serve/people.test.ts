import { writeFileSync } from "node:fs"
import { describe, expect, it } from "vitest"
import { isContract, isWrite, SHIFT_LOAD_IN } from "../support/harness.ts"
import { company, createCalendar, ROLES, until } from "./company.ts"
import { rawSession, sha256 } from "./support.ts"

const writesLeft = async ({ ok }) => (await ok("xos_whoami")).access.writes_left

describe("two people who share a key", () => {
  const PAIR = [
    { name: "ana", role: "planner" },
    { name: "ben", role: "planner", sharesWith: "ana" }
  ]

  it("share no session, plan or journal", async () => {
    const { path, run, serve, writes } = await company(PAIR)
    const server = await serve()
    const [ana, ben, raw] = [await server.as("ana"), await server.as("ben"), await server.raw("ben")]
    const session = ana.transport.sessionId
    expect((await raw.call("xos_whoami", {}, { session })).status).toBe(404)
    expect((await raw.post(undefined, { method: "DELETE", session })).status).toBe(404)

    const { plan_id } = await ana.ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    const { change_id } = await ana.ok("xos_create", createCalendar("Site"))
    await ben.invalid("xos_apply", { plan_id })
    expect((await ben.call("xos_plan", { undo: change_id })).kind).toBe("invalid")
    expect(writes()).toHaveLength(1)
    expect((await ben.ok("xos_history")).changes).toEqual([])
    expect(JSON.stringify(await ana.ok("xos_history"))).toContain(change_id)
    const logOf = async (person) => (await run(["log", "--access", path, "--person", person])).stdout
    expect(await logOf("ana")).toContain(change_id)
    expect(await logOf("ben")).not.toContain(change_id)
    expect((await (await server.as("ana")).ok("xos_apply", { plan_id })).applied).toBe(120)
  })

  it("each get their own row under the same idempotency_key, as does someone with another key", async () => {
    const { sandbox, serveHere } = await company([...PAIR, { name: "cy", role: "planner" }])
    const server = await serveHere()
    const create = async (name) =>
      (await server.as(name)).ok("xos_create", { ...createCalendar("Site"), idempotency_key: "create-calendar-1" })
    const made = [await create("ana"), await create("ben"), await create("cy")]
    expect(new Set(made.map(({ data }) => data.id)).size).toBe(3)
    expect(await create("ben")).toMatchObject({ replayed: true, data: { id: made[1].data.id } })
    expect(sandbox.rows("calendars").filter(({ name }) => name === "Site")).toHaveLength(3)
  })

  it("share its pacer: one waits out the limit that the other has used up", async () => {
    const { sent, serveHere } = await company(PAIR, {}, { rateLimit: { limit: 3, windowSeconds: 3 } })
    const server = await serveHere()
    const [ana, ben] = [await server.as("ana"), await server.as("ben")]
    for (const { ok } of [ana, ana, ana, ben]) await ok("xos_list", { resource: "projects" })
    expect(sent().map(({ status }) => status)).toEqual([200, 200, 200, 200])
  })
})

it("starts while XOS is down, and keeps apart the people who then wait together for its contract", async () => {
  const names = ["ana", "ben", "cy", "dee"]
  const { sandbox, serveHere } = await company(names.map((name) => ({ name })))
  sandbox.setFaults(() => ({ kind: "status", status: 404 }))
  const server = await serveHere()
  const clients = await Promise.all(names.map((name) => server.as(name)))
  sandbox.setFaults((request) => (isContract(request) ? { kind: "stall", ms: 300, when: "before" } : undefined))
  const answers = await Promise.all(clients.map(({ ok }) => ok("xos_whoami")))
  expect(answers.map(({ person_name }) => person_name)).toEqual(names)
})

describe("the server's own flags", () => {
  it("bind everyone when they guard, and are refused when they would allow", async () => {
    const { path, run, serve } = await company([{ name: "ana", role: "sparing" }, { name: "ben" }])
    const server = await serve(["--deny", "vendors", "--confirm", "--max-writes", "5"])
    const [ana, ben] = [await server.as("ana"), await server.as("ben")]
    expect((await ana.ok("xos_whoami")).access).toMatchObject({ deny: ["vendors"], confirm: true, writes_left: 3 })
    expect((await ben.error("xos_list", { resource: "vendors" })).error).toBe("denied")
    expect((await ben.client.listTools()).tools.map(({ name }) => name)).not.toContain("xos_create")
    expect(await run(["serve", "--access", path, "--write", "all"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("into a role")
    })
    expect(await run(["serve", "--access", path, "--no-journal"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("max_writes")
    })
  })
})

describe("max_writes", () => {
  it("is for any 24 hours, through a restart, a new key and a new limit", async () => {
    const PEOPLE = [
      { name: "ana", role: "sparing" },
      { name: "ben", role: "sparing", sharesWith: "ana" }
    ]
    const { sandbox, serveHere, write } = await company(PEOPLE)
    const startAt = Date.now()
    const first = await serveHere({ startAt })
    await (await first.as("ana")).ok("xos_create", createCalendar("One"))
    first.jump("20 hours")
    const evening = await first.as("ana")
    for (const name of ["Two", "Three"]) await evening.ok("xos_create", createCalendar(name))
    expect((await evening.error("xos_create", createCalendar("Four"))).error).toBe("write_limit_reached")
    expect(await writesLeft(await first.as("ben"))).toBe(3)
    await first.close()

    write([{ ...PEOPLE[0], key: sandbox.addKey().apiKey }])
    const second = await serveHere({ startAt: startAt + 23 * 3_600_000 })
    expect(await writesLeft(await second.as("ana"))).toBe(0)
    second.jump("2 hours")
    const morning = await second.as("ana")
    expect(await writesLeft(morning)).toBe(1)
    await morning.ok("xos_create", createCalendar("Four"))

    for (const [max_writes, left] of [
      [1, 0],
      [5, 2]
    ]) {
      write([PEOPLE[0]], { roles: { sparing: { ...ROLES.sparing, max_writes } } })
      await second.reload()
      expect(await writesLeft(await second.as("ana"))).toBe(left)
    }
    second.jump("24 hours")
    expect(await writesLeft(await second.as("ana"))).toBe(5)
  })

  it("counts a write that was in flight when the server was killed, and only once", async () => {
    const { inject, sandbox, serve, writes } = await company([{ name: "ana", role: "sparing" }])
    const server = await serve()
    const before = await server.as("ana")
    const { plan_id } = await before.ok("xos_plan", {
      steps: ["One", "Two"].map((name) => ({ operation_id: "calendars.create", body: createCalendar(name).body }))
    })
    await before.ok("xos_create", createCalendar("Three"))
    inject(isWrite, { kind: "stall", ms: 60_000, when: "after" })
    void before.call("xos_apply", { plan_id })
    await until(() => writes()[1]?.committed)
    await server.close()

    const after = await (await serve()).as("ana")
    expect((await after.error("xos_create", createCalendar("Four"))).error).toBe("write_limit_reached")
    expect(await after.ok("xos_apply", { plan_id })).toMatchObject({ complete: true, applied: 2 })
    expect(sandbox.rows("calendars").filter(({ name }) => ["One", "Two"].includes(name))).toHaveLength(2)
    expect(await writesLeft(after)).toBe(0)
  })

  it("is one count for all processes, which give back what they did not write", async () => {
    const { inject, serveHere, writes } = await company([{ name: "ana", role: "sparing" }])
    const [one, other] = [await (await serveHere()).as("ana"), await (await serveHere()).as("ana")]
    inject(isWrite, { kind: "status", status: 404 })
    await one.error("xos_create", createCalendar("Refused"))
    expect(await writesLeft(other)).toBe(3)
    for (const [at, { call }] of [one, other, one, other, one].entries())
      await call("xos_create", createCalendar(`Site ${at}`))
    expect(writes().filter(({ committed }) => committed)).toHaveLength(3)
  })

  it("is one count for all of a person's sessions", async () => {
    const { serveHere, writes } = await company([{ name: "ana", role: "sparing" }])
    const server = await serveHere()
    await Promise.all(
      Array.from({ length: 8 }, async (_, at) =>
        (await server.as("ana")).call("xos_create", createCalendar(`Site ${at}`))
      )
    )
    expect(writes()).toHaveLength(3)
  })
})

describe("--person", () => {
  it("undoes only that person's change, with their key, role and count", async () => {
    const roles = { ...ROLES, tidy: { write: ["calendars"], allow_delete: true, max_writes: 2 } }
    const people = [
      { name: "ana", role: "tidy" },
      { name: "ben", role: "planner", sharesWith: "ana" },
      { name: "cy", role: "sparing" }
    ]
    const { keys, path, run, sandbox, serve, writes } = await company(people, { roles })
    const server = await serve()
    const [ana, cy] = [await server.as("ana"), await server.as("cy")]
    const hers = await ana.ok("xos_create", createCalendar("Site"))
    const theirs = await cy.ok("xos_create", createCalendar("Dock"))
    const undo = ({ change_id }, person) => run(["undo", change_id, "--access", path, "--person", person, "--yes"])

    expect(await undo(hers, "ben")).toMatchObject({ status: 2, stderr: expect.stringContaining("has no write") })
    expect(await undo(theirs, "cy")).toMatchObject({ status: 1, stdout: expect.stringContaining("--allow-delete") })
    expect(writes()).toHaveLength(2)
    expect((await undo(hers, "Ana")).status).toBe(0)
    expect(writes().slice(2)).toMatchObject([{ method: "DELETE", apiKey: keys.ana }])
    expect(sandbox.row("calendars", hers.data.id)).toBeUndefined()
    expect(await writesLeft(ana)).toBe(0)
  })

  it("names the period that a limit is for", async () => {
    const { path, run } = await company([{ name: "ana", role: "sparing" }])
    expect((await run(["policy", "--access", path, "--person", "ana"])).stdout).toContain(
      "under --access, in any 24 hours"
    )
  })
})

describe("SIGHUP", () => {
  const planner = (name) => ({ name, role: "planner" })

  it("takes access away in open sessions, and leaves everyone else's alone", async () => {
    const { serve, write, writes } = await company(["gone", "narrowed", "reissued", "same"].map(planner))
    const server = await serve()
    const [gone, narrowed, reissued, same] = await Promise.all(["gone", "narrowed", "reissued", "same"].map(server.raw))
    write([
      { name: "narrowed" },
      { ...planner("reissued"), token_sha256: sha256("fresh") },
      planner("same"),
      planner("new")
    ])
    await server.reload()
    expect(server.events("reloaded")).toMatchObject([{ people: 4, signed_out: ["gone", "narrowed", "reissued"] }])

    const create = ({ call }) => call("xos_create", createCalendar("Site"))
    expect((await Promise.all([gone, narrowed, reissued].map(create))).map(({ status }) => status)).toEqual([
      401, 404, 401
    ])
    expect((await create(await server.raw("narrowed"))).json.error.message).toContain("switched off")
    expect(writes()).toEqual([])
    for (const session of [same, await server.raw("new"), await rawSession(server.url, "fresh")]) await create(session)
    expect(writes()).toHaveLength(3)
  })

  it("stops the plan that a removed person has running", async () => {
    const { sandbox, serve, write, writes } = await company([planner("ana")])
    const server = await serve()
    const ana = await server.as("ana")
    const { plan_id } = await ana.ok("xos_plan", { steps: [SHIFT_LOAD_IN] })
    sandbox.setFaults((request) => (isWrite(request) ? { kind: "stall", ms: 1500, when: "before" } : undefined))
    const applying = ana.call("xos_apply", { plan_id })
    await until(() => writes().length > 0)
    write([])
    await server.reload()
    expect((await applying).text).toContain("access has changed")
    const sentByThen = writes().length
    await until(() => writes().every(({ status }) => status))
    server.signal("SIGTERM")
    await server.exited
    expect(writes()).toHaveLength(sentByThen)
    expect(sentByThen).toBeLessThan(120)
  })

  it("keeps the old file in force when the new one is bad", async () => {
    const { path, serve, write } = await company([planner("ana")])
    const server = await serve()
    const ana = await server.as("ana")
    writeFileSync(path, '{"people": [')
    await server.reload()
    write([planner("ben")], { roles: { planner: { deny: ["payRate"] } } })
    await server.reload()
    write([{ ...planner("ben"), key: "XOS_API_KEY=xos_pat_0123456789" }])
    await server.reload()
    expect(server.events("reload_failed").map(({ detail }) => detail)).toEqual([
      expect.stringContaining("not JSON"),
      expect.stringMatching(/role "planner": deny "payRate" names no .* Nearest: payRates/),
      expect.stringContaining('key_file "key-0" must hold the key alone')
    ])
    await ana.ok("xos_create", createCalendar("Site"))
    expect((await server.raw("ben")).session).toBeUndefined()
  })
})
