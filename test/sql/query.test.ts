import { Schema } from "effect"
import * as Effect from "effect/Effect"
import { describe, expect, onTestFinished, test } from "vitest"
import { defineTool } from "../../src/index.ts"
import { runWholeQuery } from "../../src/programs/sql/query.ts"
import { inventory, UNLIMITED } from "../support/connect.ts"
import { isApi, served, world } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"
import { asking, IN_NEW_YORK } from "./support.ts"

describe("results", () => {
  test("values are typed, and a number that JSON cannot hold exactly is text", async () => {
    const { ask } = await asking(IN_NEW_YORK)
    const result =
      await ask(`select 7/2 as half, 0.1 + 0.2, round(2.5), 9007199254740993, 1/3::numeric, 1e21::float8, true,
      null, date '2027-06-17', timestamptz '2027-06-17 12:00:00.123456Z', timestamp '2027-06-17 08:00', array[1.5, null],
      '{"a": [1]}'::jsonb, interval '90 minutes', '0000', 2 as half`)
    expect(result.rows).toEqual([
      [3.5, 0.3, 3, "9007199254740993", "0.33333333333333333333", "1e+21", true, null, "2027-06-17"].concat([
        "2027-06-17T08:00:00.123456-04:00",
        "2027-06-17T08:00:00",
        [1.5, null],
        { a: [1] },
        "01:30:00",
        "0000",
        2
      ])
    ])
    expect([result.columns[0], result.columns.at(-1), result.time_zone]).toEqual(["half", "half", "America/New_York"])
  })

  test("text reaches the table as it is, and sorts as people expect", async () => {
    const { rows, sandbox } = await asking()
    const names = ["alpha\ttab", "Álvaro \\N", 'beta "q", \\ 😀', "Zed\r\nline"]
    sandbox.clear("calendars")
    for (const name of names.toReversed()) sandbox.insert("calendars", { name, time_zone: "UTC" })
    expect((await rows("select name from calendars order by name")).flat()).toEqual(names)
    expect(await rows(`select count(*) from calendars where name in ('beta "q", \\ 😀', 'Álvaro \\N')`)).toEqual([[2]])
  })

  test("row_count is over all the rows, however many are shown", async () => {
    const { ask, sandbox, start } = await asking()
    const count = sandbox.rows("records").length
    const result = await ask("select id from records")
    expect([result.rows.length, result.row_count]).toEqual([100, count])
    expect(result.truncated).toContain(`100 of ${count}`)
    expect(await ask("select id from records", { limit: 1000 })).not.toHaveProperty("truncated")

    const narrow = await (await start(["--max-result-chars", "1000"])).call("xos_query", {
      sql: "select id from records"
    })
    expect(narrow.text.length).toBeLessThanOrEqual(1000)
    expect(narrow.body.truncated).toContain(`${narrow.body.rows.length} of ${count}`)
  })

  test("a table has three spellings, and fences, comments and semicolons are let be", async () => {
    const { rows, sandbox } = await asking()
    for (const sql of [
      "select count(*) from purchase_orders;",
      "SELECT COUNT(*) FROM purchaseOrders -- all of them",
      'select count(*) from "purchaseOrders"; -- all\n',
      "```sql\nselect count(*) from Purchase_Orders;\n```",
      "with projects as (table purchase_orders) select count(*) from projects as shifts"
    ]) {
      expect(await rows(sql), sql).toEqual([[sandbox.rows("purchaseOrders").length]])
    }
  })

  test("every list of the full contract can be read whole as a table", async () => {
    const { call, sandbox } = await served([], { inventory, rateLimit: UNLIMITED })
    const resources = Object.entries(sandbox.document.paths)
      .filter(([path, item]) => !path.includes("{") && item.get?.operationId.endsWith(".list"))
      .map(([, item]) => item.get.operationId.split(".")[0])
    const failures = []
    for (const resource of resources) {
      const { kind, text } = await call("xos_query", { sql: `select * from "${resource}"`, limit: 1 })
      if (kind !== "ok") failures.push(`${resource}: ${text}`)
    }
    expect(resources.length).toBeGreaterThan(350)
    expect(failures).toEqual([])
  }, 180_000)

  test("a list's description gives all that a join needs", async () => {
    const { ok, rows, sandbox } = await asking()
    const described = await ok("xos_describe_operation", { operation_id: "poLines.list" })
    const target = described.references.purchase_order_id
    const sql = `select count(*) from ${described.table} join ${target.split(".")[0]} on ${target} = purchase_order_id`
    expect(await rows(sql)).toEqual([[sandbox.rows("poLines").length]])
  })

  test("progress is reported while rows are read", async () => {
    const { call } = await served([], { rows: { records: 1000 } })
    const counts = []
    await call(
      "xos_query",
      { sql: "select count(*) from records" },
      { onprogress: ({ progress }) => counts.push(progress) }
    )
    expect(counts.length).toBeGreaterThan(0)
    expect(counts).toEqual([...new Set(counts)].sort((a, b) => a - b))
  })
})

test("a program gets, beside the result, the whole rows that it was worked out from", async () => {
  const { sandbox, row } = await world()
  const order = row("purchaseOrders")
  const sql = `select l.id, round(unit_price_minor * 1.07) as unit_price_minor
    from po_lines l join purchase_orders o on o.id = l.purchase_order_id where o.po_number = ${order.po_number}`
  const tool = defineTool({
    name: "raise",
    description: "Runs the query.",
    annotations: { readOnlyHint: true },
    input: Schema.Struct({ limit: Schema.Number }),
    run: ({ limit }) =>
      Effect.map(runWholeQuery(sql, { limit, whole: "poLines" }), (answer) => ({
        ...answer,
        sources: answer.sources.map(({ list, rows }) => ({ resource: list.resource, rows: rows.map(({ row }) => row) }))
      }))
  })
  const { close, error, ok } = await inProcess(sandbox, {}, { toolList: [tool] })
  onTestFinished(close)
  const lines = sandbox.rows("poLines").filter(({ purchase_order_id }) => purchase_order_id === order.id)
  const { columns, rows, sources } = await ok("raise", { limit: 100 })
  expect(columns).toEqual([
    { name: "id", kind: "text" },
    { name: "unit_price_minor", kind: "number" }
  ])
  expect(rows).toEqual(lines.map(({ id, unit_price_minor }) => [id, Math.round((unit_price_minor * 107) / 100)]))
  const read = sources.find(({ resource }) => resource === "poLines").rows
  expect(read).toMatchObject(lines.map(({ description, id, updated_at }) => ({ id, description, updated_at })))
  expect((await error("raise", { limit: 2 })).error).toBe("query_too_large")
})

test("describe lists columns, references and states, with no request", async () => {
  const { ask, error, refused, sandbox } = await asking(["--deny", "payRates"])
  const { notes, rows } = await ask("DESCRIBE poLines, records, permits;")
  expect(rows).toEqual([
    ["polines", expect.stringMatching(/purchase_order_id>purchase_orders,.*currency/)],
    ["records", expect.stringMatching(/owner_party_id>people,.*record_state\(Proposed\|/)]
  ])
  expect(notes).toEqual([expect.stringContaining("'Permit'"), expect.stringContaining("Inspection")])
  expect(await refused("describe recods")).toContain("Nearest: records.")
  expect((await error("xos_query", { sql: "describe pay_rates" })).error).toBe("denied")
  expect(sandbox.requests.filter(isApi)).toEqual([])
})

describe("mistakes", () => {
  test("each names its cause and what would work, and sends nothing", async () => {
    const { refused, sandbox } = await asking()
    const cases = {
      "select * from purchase_order": "Nearest: purchase_orders",
      "select * from tasks": "Nearest: records",
      "select * from objects": "objects is not a table",
      "select titel from records": /Nearest: title.*records has id, .*record_state/,
      "select total from purchase_orders o join po_lines l on true": /purchase_orders has .*po_lines has .*currency/,
      "select v.name from vendors as v join projects p on true":
        /exist\. vendors has (?!.*projects has).*no vendor names/,
      "select status from purchase_orders": /Nearest: po_state\. .*vendor_id>vendors.*po_state\(Proposed\|/,
      "select * from milestones": "records whose record_kind is 'Milestone'",
      "select 1 from invoices i join counterparties c on true":
        /"\. Vendors have no name.*join the two on counterparty_id/,
      "select 1 from records join owner_parties on true": "records.owner_party_id joins to people.id",
      "select 1 from time_entries join kiosk_devices on true": "time_entries.kiosk_device_id leads to no table",
      "select * from zeppelins": /"zeppelins"\. To search/,
      'select id from purchase_orders where po_state = "Sent"': "single quotes",
      "select * from purchase_orders where id = 'PO-1001'": "An id is a UUID",
      "select * from projects where starts_on = '03/04/2027'": "2027-06-17",
      "select from where": 'syntax error at or near "where"',
      "select 1 / 0": "nullif",
      "select $1": "parameter",
      "select '\0'": "NUL",
      [`select ${"1 + ".repeat(5000)}1`]: "the limit is 20000",
      ";": "one SELECT"
    }
    for (const [sql, expected] of Object.entries(cases)) expect(await refused(sql), sql.slice(0, 80)).toMatch(expected)
    expect(sandbox.requests.filter(isApi)).toEqual([])
  })

  test("anything but one SELECT over XOS's tables is refused", async () => {
    const { refused, rows, sandbox } = await asking(["--write", "all", "--allow-delete"])
    const cases = {
      "delete from projects": "one SELECT",
      "update projects set name = 'x'": "one SELECT",
      "insert into projects default values": "one SELECT",
      "create table kept (a int)": "one SELECT",
      "set time zone 'Asia/Tokyo'": "one SELECT",
      "explain select 1": "one SELECT",
      "copy projects to stdout": "one SELECT",
      "select 1; commit": "one SELECT",
      "select 1 into kept": "one SELECT",
      "with gone as (delete from projects returning id) select * from gone": "one SELECT",
      "select id from projects for update": "FOR UPDATE",
      "select id from projects tablesample system (5)": "TABLESAMPLE",
      "select 1) q, (select 2": "syntax error",
      "select random()": "cannot call random",
      "select set_config('role', 'postgres', false)": "cannot call set_config",
      "select pg_read_file('PG_VERSION')": /pg_read_file/,
      "select table_to_xml('pg_class', true, true, '')": "cannot call table_to_xml",
      "select (select count(*) from pg_stat_statements_none)": "Unknown table",
      "select * from information_schema.tables": "Only XOS's resources are tables",
      "select (select max(relname) from pg_class)": "Only XOS's resources are tables"
    }
    for (const [sql, expected] of Object.entries(cases)) expect(await refused(sql), sql).toMatch(expected)
    expect(sandbox.requests.filter(isApi)).toEqual([])
    expect(await rows("select count(*) from projects")).toEqual([[3]])
  })

  test("a denied table is never read, however the query reaches it", async () => {
    const { error, rows, sandbox } = await asking(["--deny", "people,purchaseOrders"])
    for (const sql of [
      "select count(*) from people",
      "select 1 from memberships m where not exists (select 1 from people p where p.id = m.person_id)",
      "select currency from po_lines"
    ]) {
      expect(await error("xos_query", { sql }), sql).toMatchObject({ error: "denied" })
    }
    expect(await rows("select count(*) as people from projects")).toEqual([[3]])
    expect(sandbox.requests.filter(({ url }) => /people|purchase-orders/.test(url))).toEqual([])
  })

  test("a table that fails part of the way gives no answer", async () => {
    const { error, sandbox } = await asking([], { rows: { records: 1000 } })
    let pages = 0
    sandbox.setFaults((request) =>
      isApi(request) && ++pages > 2 ? { kind: "status", status: 429, retryAfter: 600 } : undefined
    )
    const failure = await error("xos_query", { sql: "select count(*) from records" })
    expect(failure).toMatchObject({ error: "query_too_large", detail: expect.stringContaining("Narrow it") })
  })
})

describe("xos-mcp query", () => {
  const sql = "select project_key, name, 1.5 as n, null as nothing from projects where project_key like 'H%'"

  test("prints a table, JSON or CSV", async () => {
    const { run, sandbox, row } = await world()
    sandbox.update("projects", row("projects").id, { name: '=Café, "A"\u001b[2J' })
    expect((await run(["query", sql])).stdout).toBe(
      ["project_key  name                 n    nothing", 'HARBOR-27    =Café, "A"\\u001b[2J  1.5', "(1 row)", ""].join(
        "\n"
      )
    )
    expect(JSON.parse((await run(["query", sql, "--json"])).stdout)).toEqual({
      columns: ["project_key", "name", "n", "nothing"],
      rows: [["HARBOR-27", '=Café, "A"\u001b[2J', 1.5, null]],
      row_count: 1,
      notes: []
    })
    expect((await run(["query", "--csv", sql])).stdout).toBe(
      'project_key,name,n,nothing\nHARBOR-27,"\'=Café, ""A""\\u001b[2J",1.5,\n'
    )
  })

  test("prints every row, with notes on stderr", async () => {
    const { run } = await world()
    const many = await run([
      "query",
      "--csv",
      "select n, (select count(*) from vendors) from generate_series(1, 200000) n"
    ])
    expect(many.stdout.split("\n")).toHaveLength(200_002)
    expect(many.stderr).toContain("archived row")
    expect((await run(["query", "select generate_series(1, 200000) n"])).stdout).toContain("(200000 rows)")
  })

  test("exits 2 for a mistake", async () => {
    const { run } = await world()
    for (const args of [[], ["select nme from projects"], ["select", "1"], ["select 1", "--json", "--csv"]]) {
      expect(await run(["query", ...args]), args.join(" ")).toMatchObject({ status: 2, stdout: "" })
    }
  })
})
