// A name in a write means a row of that write's own project.
import { describe, expect, test } from "vitest"
import { afters, planning } from "./support.ts"

const TASK = { record_kind: "Task", phase_code: "BLD", xyz: "X", external_visibility: [] }
const ELSEWHERE = /in this row's project is called "Main Stage". If one in another project is meant, give its id/

/** Harbor has the only "Main Stage". Lantern and Winter each have a "Whole site", and here a task on a "Dock". */
const projects = async (args = []) => {
  const made = await planning({}, args)
  const { sandbox } = made
  const [harbor, lantern, winter] = sandbox.rows("projects").map(({ id: project_id }, at) => {
    const dock = sandbox.insert("scopeNodes", { project_id, name: "Dock" })
    const values = { ...TASK, project_id, scope_node_id: dock.id, record_state: "Proposed" }
    const task = sandbox.insert("records", { ...values, title: "Unload", record_key: `DOCK-${at}` })
    const site = sandbox.rows("scopeNodes").find((node) => node.project_id === project_id && node.name === "Whole site")
    return { id: project_id, dock: dock.id, task: task.id, site: site?.id }
  })
  return { ...made, harbor, lantern, winter }
}

const scopes = (planned) => afters(planned).map(({ scope_node_id }) => scope_node_id)

describe("the project of the row that is written", () => {
  test("settles a name in a single write, and one from another project is refused", async () => {
    const { invalid, lantern, ok, row, writes } = await projects()
    const { etag } = await ok("xos_get", { resource: "records", id: lantern.task })
    const update = (scope_node_id) => ({
      resource: "records",
      id: lantern.task,
      if_match: etag,
      body: { scope_node_id }
    })
    expect(await invalid("xos_update", update("Main Stage"))).toMatch(ELSEWHERE)
    expect(writes()).toEqual([])
    expect((await ok("xos_update", update("whole site"))).data.scope_node_id).toBe(lantern.site)
    const stage = row("scopeNodes").id
    expect(
      (
        await ok("xos_plan", {
          steps: [{ operation_id: "records.update", id: lantern.task, body: { scope_node_id: stage } }]
        })
      ).writes
    ).toBe(1)
  })

  test("settles it row by row in every kind of step", async () => {
    const { lantern, plan, refusal, winter } = await projects()
    const ids = [lantern.task, winter.task]
    const steps = (name) =>
      [
        { filter: { id: { in: ids } }, body: { scope_node_id: name } },
        { table: ["ID\tScope node", ...ids.map((id) => `${id}\t${name}`)].join("\n") },
        { table: ["ID", ...ids].join("\n"), body: { scope_node_id: name } },
        { table: `Project\tRecord\tScope node\nLANTERN-27\tUnload\t${name}\nWINTER-28\tUnload\t${name}` },
        {
          sql: `select id, '${name}' as scope_node_id from records where record_key in ('DOCK-1', 'DOCK-2') order by record_key`
        }
      ].map((step) => ({ operation_id: "records.update", ...step }))
    for (const step of steps("Whole site")) expect(scopes(await plan(step))).toEqual([lantern.site, winter.site])
    for (const step of steps("Main Stage")) expect(await refusal(step)).toMatch(ELSEWHERE)
  })

  test("its own loose spelling comes before another project's exact one", async () => {
    const { lantern, plan, sandbox } = await projects()
    const own = sandbox.insert("scopeNodes", { project_id: lantern.id, name: "MAIN STAGE" })
    const step = { operation_id: "records.update", id: lantern.task, body: { scope_node_id: "Main Stage" } }
    expect(scopes(await plan(step))).toEqual([own.id])
  })
})

describe("the project of a new row", () => {
  test("comes from its body or its own cell", async () => {
    const { invalid, lantern, ok, plan, refusal, winter } = await projects()
    const times = { starts_at: "2027-08-01T09:00Z", ends_at: "2027-08-01T17:00Z", time_zone: "Europe/Lisbon" }
    for (const [resource, shared] of [
      ["shifts", times],
      ["records", { ...TASK, title: "Sweep" }]
    ]) {
      const one = (scope_node_id) => ({ resource, body: { ...shared, project_id: "LANTERN-27", scope_node_id } })
      expect((await ok("xos_create", one("Whole site"))).data).toMatchObject({
        project_id: lantern.id,
        scope_node_id: lantern.site
      })
      expect(await invalid("xos_create", one("Main Stage"))).toMatch(ELSEWHERE)

      const step = (source, body = {}) => ({
        operation_id: `${resource}.create`,
        body: { ...shared, ...body },
        ...source
      })
      const table = "Project,Scope node\nLANTERN-27,Whole site\nWinter Glow 2028,Whole site"
      expect(scopes(await plan(step({ table })))).toEqual([lantern.site, winter.site])
      expect(await refusal(step({ table: `${table}\nLANTERN-27,Main Stage` }))).toMatch(
        /1 fault.*Line 4, column "Scope node"/s
      )
      const inWinter = step({ table: "Scope node\nWhole site\nDock" }, { project_id: "WINTER-28" })
      expect(scopes(await plan(inWinter))).toEqual([winter.site, winter.dock])
      const sql = "select id as project_id, 'Whole site' as scope_node_id from projects where project_key = 'WINTER-28'"
      expect(scopes(await plan(step({ sql })))).toEqual([winter.site])
    }
  })

  test("is checked where XOS takes none, and is not sent", async () => {
    const { harbor, invalid, lantern, plan, refusal } = await projects()
    const body = { ...TASK, title: "Sweep", project_id: lantern.id }
    const step = (more) => ({ operation_id: "records.create", body: { ...body, ...more } })
    expect(afters(await plan(step({ scope_node_id: lantern.dock })))[0]).not.toHaveProperty("project_id")
    const told = `scope_node_id is in the project "${harbor.id}", not in "${lantern.id}"`
    expect(
      await invalid("xos_create", { resource: "records", body: { ...body, scope_node_id: harbor.dock } })
    ).toContain(told)
    const table = `Project,Scope node\nLANTERN-27,${harbor.dock}`
    expect(await refusal({ ...step({}), table })).toContain(`Line 2: ${told}`)
    expect(await refusal({ ...step({ project_id: "Nowhere" }), table: "Scope node\nDock" })).toContain(
      "No row of projects"
    )
  })

  test("is its parent's, whether that exists or an earlier step makes it", async () => {
    const { harbor, lantern, plan, refusal, row, sandbox } = await projects()
    const [inHarbor, inLantern] = [harbor, lantern].map(({ id }) => {
      const budget = sandbox.rows("budgets").find(({ project_id }) => project_id === id)
      return sandbox.insert("budgetLines", { budget_id: budget.id, description: "Fencing", line_number: 900 }).id
    })
    const line = { description: "Fence", quantity: 1, budget_line_id: "Fencing" }
    const ofOrder = { operation_id: "poLines.create", body: { ...line, purchase_order_id: "PO-1001" } }
    expect(afters(await plan(ofOrder))[0].budget_line_id).toBe(inHarbor)
    const ofLine = { operation_id: "poLines.update", id: row("poLines").id, body: { budget_line_id: "Fencing" } }
    expect(afters(await plan(ofLine))[0].budget_line_id).toBe(inHarbor)

    const order = { project_id: "LANTERN-27", vendor_id: row("vendors").id, currency_code: "EUR" }
    const bound = { operation_id: "poLines.create", bind: { purchase_order_id: "po.id" } }
    const planned = await plan([
      { operation_id: "purchaseOrders.create", as: "po", body: order },
      { ...bound, body: line },
      { ...bound, table: "Description,Qty,Budget line\nGate,1,Fencing" }
    ])
    expect(afters(planned).slice(1)).toMatchObject([{ budget_line_id: inLantern }, { budget_line_id: inLantern }])

    const inNewProject = [
      { operation_id: "projects.create", as: "new", body: { project_key: "NEW", name: "New", time_zone: "UTC" } },
      {
        operation_id: "scopeNodes.create",
        bind: { project_id: "new.id" },
        body: { name: "Deck", parent_id: "Main Stage" }
      }
    ]
    expect(await refusal(inNewProject)).toMatch(ELSEWHERE)
  })

  test("is asked for when a name needs it, and a sheet that would land in several is refused", async () => {
    const { plan, refusal, row, sandbox, winter } = await projects()
    const rink = sandbox.insert("scopeNodes", { project_id: winter.id, name: "Ice rink" })
    const step = (table) => ({ operation_id: "records.create", body: TASK, table: `Title,Scope node\n${table}` })
    expect(await refusal(step("Sweep,Whole site"))).toContain("Give the row's project_id, or the id of one")
    expect(await refusal(step("Sweep,Main Stage\nMop,Backstage\nFreeze,Ice rink"))).toContain(
      "into 2 projects, first on lines 2, 4"
    )
    expect((await plan(step(`Sweep,${row("scopeNodes").id}\nFreeze,${rink.id}`))).writes).toBe(2)
    const placed = "Title,Scope node,project_id\nSweep,Main Stage,HARBOR-27\nFreeze,Ice rink,WINTER-28"
    expect((await plan({ ...step(""), table: placed })).writes).toBe(2)
  })
})

test("with a parent that cannot be read, a name is never chosen among namesakes", async () => {
  for (const parent of ["purchaseOrders", "budgets"]) {
    const { plan, refusal, row, sandbox } = await planning({}, ["--deny", parent])
    const step = (budget_line_id) => ({
      operation_id: "poLines.update",
      id: row("poLines").id,
      body: { budget_line_id }
    })
    expect(await refusal(step("Stage deck"))).toContain("could be 3 rows of budgetLines")
    const { id } = sandbox.insert("budgetLines", { budget_id: row("budgetLines").budget_id, description: "Confetti" })
    const planned = await plan(step("Confetti"))
    expect(afters(planned)).toEqual([{ budget_line_id: id }])
    expect(planned.notes.join()).toContain("cannot read which project")
  }
})

test("a thousand lines in three projects, with three columns of names, are planned in at most 30 requests", async () => {
  const { harbor, lantern, ok, plan, sandbox, sent } = await projects()
  const keys = ["HARBOR-27", "LANTERN-27", "WINTER-28"]
  const lines = Array.from({ length: 1000 }, (_, at) => {
    const { full_name } = sandbox.insert("people", { full_name: `Stagehand ${at}` })
    return `Task ${at},${keys[at % 3]},Dock,${full_name}`
  })
  await ok("xos_whoami")
  const before = sent().length
  const planned = await plan({
    operation_id: "records.create",
    body: TASK,
    table: ["Title,Project,Scope node,Owner", ...lines].join("\n")
  })
  expect(scopes(planned).slice(0, 2)).toEqual([harbor.dock, lantern.dock])
  expect(sent().length - before).toBeLessThanOrEqual(30)
})
