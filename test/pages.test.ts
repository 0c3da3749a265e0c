import { FastCheck as fc } from "effect"
import { describe, expect, test } from "vitest"
import { toTable } from "../src/domain/query/table.ts"
import { ALL_WRITES, inventory, UNLIMITED } from "./support/connect.ts"
import { LOAD_IN, served, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"

const fromTable = ({ absent = {}, columns, common, rows }) =>
  rows.map((cells, at) => ({
    ...common,
    ...Object.fromEntries(
      columns
        .map((name, column) => [name, cells[column]])
        .filter(([name]) => !(Object.hasOwn(absent, name) && absent[name].includes(at)))
    )
  }))

test("following next_cursor gives each matching row once, in order, nulls last, within the budget", async () => {
  const { sandbox } = await world({ rateLimit: UNLIMITED })
  const { id: _id, ...template } = sandbox.rows("records")[0]
  const instant = fc.constantFrom(
    null,
    "2027-06-01T10:00:00+00:00",
    "2027-06-02T10:00:00+00:00",
    "2027-06-03T10:00:00+00:00"
  )
  const row = fc.record({
    title: fc.constantFrom("a", "b", "c"),
    due_at: instant,
    wbs_code: fc.constantFrom(null, "1", "2"),
    description: fc.constantFrom(null, "x".repeat(400), "y".repeat(3000))
  })
  const FILTERS = [
    [undefined, () => true],
    [{ title: ["a", "b"] }, ({ title }) => title !== "c"],
    [{ due_at: null }, ({ due_at }) => due_at === null],
    [{ due_at: { gt: "2027-06-01T10:00:00Z" } }, ({ due_at }) => due_at > "2027-06-02"],
    [{ wbs_code: { ne: "2" } }, ({ wbs_code }) => wbs_code !== "2"]
  ]
  const query = fc.record({
    sort: fc.constantFrom(undefined, "title", "-title", "due_at", "-due_at", "wbs_code,-title", "-due_at,title"),
    limit: fc.integer({ min: 1, max: 12 }),
    format: fc.constantFrom("rows", "table"),
    fields: fc.constantFrom(undefined, "title", "description,due_at")
  })
  let shortened = 0
  await fc.assert(
    fc.asyncProperty(
      fc.array(row, { maxLength: 24, size: "max" }),
      fc.constantFrom(...FILTERS),
      query,
      fc.constantFrom(1000, 2500, 24_000),
      async (values, [filter, matches], args, budget) => {
        sandbox.clear("records")
        const stored = values.map((own, index) =>
          sandbox.insert("records", { ...template, record_key: `R-${index}`, ...own })
        )
        const { call, close } = await inProcess(sandbox, { maxResultChars: budget })
        const ids = []
        let cursor
        do {
          const { body, kind, text } = await call("xos_list", { resource: "records", filter, ...args, cursor })
          expect(kind, text).toBe("ok")
          expect(text.length).toBeLessThanOrEqual(budget)
          const rows = body.data ?? fromTable(body)
          for (const shown of rows) expect(stored.find(({ id }) => id === shown.id)).toMatchObject(shown)
          cursor = body.next_cursor
          if (ids.length > 0) expect(rows).not.toEqual([])
          if (cursor && rows.length < args.limit) shortened++
          ids.push(...rows.map(({ id }) => id))
        } while (cursor)
        await close()

        expect(ids.toSorted()).toEqual(
          stored
            .filter(matches)
            .map(({ id }) => id)
            .sort()
        )
        const [, descending, field] = /^(-?)(\w+)/.exec(args.sort ?? "created_at")
        const keys = ids.map((id) => stored.find((candidate) => candidate.id === id)[field])
        const present = keys
          .filter((key) => key !== null)
          .sort((a, b) => (a < b ? -1 : Number(a > b)) * (descending ? -1 : 1))
        expect(keys).toEqual([...present, ...keys.filter((key) => key === null)])
      }
    ),
    { seed: 5, numRuns: 150 }
  )
  expect(shortened).toBeGreaterThan(50)
})

test("a row that goes between two shortened pages does not make the next one skip", async () => {
  const { ok, sandbox } = await served([...ALL_WRITES, "--max-result-chars", "4000"])
  const args = { resource: "records", filter: LOAD_IN, sort: "record_key" }
  const first = await ok("xos_list", args)
  const following = (await ok("xos_list", { ...args, cursor: first.next_cursor })).data[0]
  sandbox.update("records", first.data[0].id, { title: "Moved out of the filter" })
  expect((await ok("xos_list", { ...args, cursor: first.next_cursor })).data[0]).toEqual(following)
})

test("a cursor is refused with another query, and works with other fields and limits", async () => {
  const { invalid, ok } = await served()
  const { next_cursor: cursor } = await ok("xos_list", { resource: "records", filter: LOAD_IN, limit: 1 })
  for (const other of [{}, { filter: LOAD_IN, sort: "title" }, { filter: LOAD_IN, archived: "include" }]) {
    expect(await invalid("xos_list", { resource: "records", ...other, cursor })).toContain("another query")
  }
  expect(
    (await ok("xos_list", { resource: "records", filter: LOAD_IN, cursor, fields: "title", limit: 200 })).data
  ).toHaveLength(119)
})

test("a table loses nothing", () => {
  const rows = fc.array(
    fc.dictionary(fc.constantFrom("a", "b", "constructor"), fc.constantFrom(null, 0, "0", [1], { masked: true }), {
      noNullPrototype: true
    }),
    { maxLength: 4 }
  )
  fc.assert(
    fc.property(rows, (given) => void expect(fromTable(toTable(given))).toEqual(given)),
    { seed: 5, numRuns: 1000 }
  )
})

describe("nothing is cut silently", () => {
  test("a row that does not fit leaves out its largest fields whole, in reads and in writes", async () => {
    const { ok, row, sandbox } = await served([...ALL_WRITES, "--max-result-chars", "2000"])
    const target = { resource: "projects", id: row("projects").id }
    const { description: _, ...rest } = sandbox.update("projects", target.id, { description: "x".repeat(5000) })
    const got = await ok("xos_get", target)
    expect(got).toEqual({ data: rest, etag: expect.any(String), omitted: ["description"] })
    expect(await ok("xos_list", { resource: "projects" })).toEqual({
      data: [rest],
      next_cursor: expect.any(String),
      omitted: ["description"]
    })
    expect(await ok("xos_update", { ...target, body: { name: "N" }, if_match: got.etag })).toMatchObject({
      omitted: ["description"],
      change_id: expect.any(String)
    })
  })

  test("every other result says truncated", async () => {
    const { call } = await served([...ALL_WRITES, "--max-result-chars", "600"], { inventory })
    for (const args of [
      ["xos_list_resources", {}],
      ["xos_list_resources", { module: "Canon" }],
      ["xos_describe_operation", { operation_id: "records.create" }],
      ["xos_read", { operation_id: "reports.poExposure" }],
      ["xos_aggregate", { resource: "records", group_by: "title" }],
      ["xos_plan", { steps: [{ operation_id: "records.update", filter: LOAD_IN, body: { due_at: null } }] }]
    ]) {
      const { body, text } = await call(...args)
      expect(body.truncated, text).toMatch(/\w/)
      expect(text.length).toBeLessThanOrEqual(600)
    }
  })
})

describe("expand", () => {
  test("it adds each referenced row once, cut down to what identifies it, in one request a level", async () => {
    const { ok, row, sandbox, sent } = await served()
    const { data, included } = await ok("xos_list", {
      resource: "shifts",
      fields: "role_code",
      expand: "project_id,membership_id.person_id"
    })
    expect(
      sent()
        .map(({ operationId }) => operationId)
        .sort()
    ).toEqual(["memberships.list", "people.list", "projects.list", "shifts.list"])
    const { id, name, production_state, project_key, project_state } = row("projects")
    expect(included.projects[id]).toEqual({ id, name, project_key, project_state, production_state })
    const staffed = data.filter((shift) => shift.membership_id !== null)
    expect(Object.keys(included.memberships).sort()).toEqual(
      [...new Set(staffed.map((shift) => shift.membership_id))].sort()
    )
    const { person_id } = included.memberships[staffed[0].membership_id]
    expect(included.people[person_id].full_name).toBe(
      sandbox.rows("people").find((person) => person.id === person_id).full_name
    )
  })

  test("it follows arrays, natural keys, archived rows and named targets, and lists what it cannot find", async () => {
    const { ok, row, sandbox } = await served()
    const [parent, gone] = [
      sandbox.update("records", row("records", 1).id, { archived_at: "2027-01-01T00:00:00Z" }),
      crypto.randomUUID()
    ]
    const { id } = sandbox.update("records", row("records").id, {
      parent_record_id: parent.id,
      phase_code: "SCP",
      owner_party_id: row("people").id,
      assignee_membership_ids: [row("memberships").id, gone]
    })
    const { included, unresolved } = await ok("xos_get", {
      resource: "records",
      id,
      expand: "parent_record_id,phase_code,owner_party_id,assignee_membership_ids"
    })
    expect(included).toMatchObject({
      records: { [parent.id]: { title: parent.title } },
      canonPhases: { SCP: { phase: "Scope" } },
      people: { [row("people").id]: {} },
      memberships: { [row("memberships").id]: {} }
    })
    expect(unresolved).toEqual({ memberships: [gone] })
  })

  test("it refuses to guess, and goes through the policy", async () => {
    const { error, invalid, sent } = await served(["--deny", "projects"], { inventory })
    expect(await invalid("xos_list", { resource: "records", expand: "wbs_code" })).toContain('"wbs_code:<resource>"')
    expect(await error("xos_list", { resource: "shifts", expand: "project_id" })).toMatchObject({
      error: "denied",
      operation: "projects.list"
    })
    expect(sent()).toEqual([])
  })
})
