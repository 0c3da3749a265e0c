import { readFileSync } from "node:fs"
import { Either } from "effect"
import { expect, test } from "vitest"
import { Contract } from "../../src/domain/contract/Contract.ts"
import { digest } from "../../src/domain/contract/digest.ts"
import { keyOf, pageRowSchema, rowShape } from "../../src/domain/contract/shapes.ts"
import { referenceOf } from "../../src/domain/query/references.ts"
import { inventory } from "../support/connect.ts"
import { served, world } from "../support/harness.ts"

const KNOWN = readFileSync(new URL("../fixtures/xos-references.tsv", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split("\t"))

const open = (document) => new Contract(Either.getOrThrow(digest(document)))

test("no known reference is followed wrongly, and at least 95% of those with a target need no help", async () => {
  const { document } = (await world({ inventory })).sandbox
  const plain = open(document)
  const listOf = (contract, resource) => contract.operations.get(`${resource}.list`)
  // The inventory has no fields, so each one that the sandbox lacks is added, with the type of the key that it holds.
  for (const [resource, field, target] of KNOWN) {
    const { properties } = document.components.schemas[pageRowSchema(listOf(plain, resource)).$ref.split("/").at(-1)]
    const list = listOf(plain, target)
    const isUuid = list ? rowShape(list).fields.get(keyOf(list))?.kind === "uuid" : target === "-"
    properties[field] ??= { type: "string", ...(isUuid && { format: "uuid" }) }
  }
  const contract = open(document)
  const outcomes = KNOWN.map(([resource, field, target]) => {
    const list = listOf(contract, resource)
    const found = referenceOf(list, rowShape(list).fields.get(field))
    const name =
      found && (found.key === keyOf(found.list) ? found.list.resource : `${found.list.resource}(${found.key})`)
    return { reference: `${resource}.${field}`, target, found: name }
  })
  expect(outcomes.filter(({ found, target }) => found !== undefined && found !== target)).toEqual([])
  const withTarget = outcomes.filter(({ target }) => target !== "-" && target !== "none")
  const missed = withTarget.filter(({ found }) => found === undefined)
  expect(missed.length / withTarget.length, JSON.stringify(missed)).toBeLessThanOrEqual(0.05)
})

test("people, predecessors, venues, engagements and cost centres are expanded without help", async () => {
  const { ok } = await served()
  for (const [resource, expand, target] of [
    ["records", "owner_party_id", "people"],
    ["records", "created_by", "people"],
    ["recordDependencies", "predecessor_id", "records"],
    ["projects", "venue_id", "venues"],
    ["shifts", "engagement_id", "engagements"],
    ["postingLines", "cost_center_id", "costCenters"]
  ]) {
    const filter = { [expand]: { is_null: false } }
    const { data, included, unresolved } = await ok("xos_list", { resource, expand, filter, fields: expand })
    expect(data).not.toEqual([])
    expect([Object.keys(included[target]).sort(), unresolved]).toEqual([
      [...new Set(data.map((row) => row[expand]))].sort(),
      undefined
    ])
  }
})

test("a target that has no resource is said to have none, and no guess is invited", async () => {
  const { invalid, ok, sent } = await served()
  for (const [tool, args, cause] of [
    [
      "xos_aggregate",
      { resource: "poLines", group_by: "purchase_order_id.vendor_id.counterparty_id:organizations.name" },
      /no name/
    ],
    ["xos_aggregate", { resource: "purchaseOrders", group_by: "vendor_id.name" }, /no name/],
    ["xos_list", { resource: "purchaseOrders", filter: { vendor_id: "Acme Staging" } }, /no name/],
    ["xos_list", { resource: "postingLines", expand: "vendor_id" }, /vendors\.counterparty_id/]
  ]) {
    const message = await invalid(tool, args)
    expect(message).toMatch(cause)
    expect(message).not.toContain("<resource>")
  }
  expect(sent()).toEqual([])
  expect((await ok("xos_list", { resource: "purchaseOrders", expand: "vendor_id" })).notes[0]).toContain("no name")
})

test("a reference that leads to no row at all is refused, in a group and in a filter", async () => {
  const { invalid } = await served()
  const through = "vendor_id:projects.name"
  expect(await invalid("xos_aggregate", { resource: "purchaseOrders", group_by: through })).toContain("led to no row")
  expect(
    await invalid("xos_list", { resource: "purchaseOrders", filter: { [through]: { is_null: false } } })
  ).toContain("led to no row")
})

test("a list's description says what each reference matches", async () => {
  const { ok } = await served()
  expect(await ok("xos_describe_operation", { operation_id: "postingLines.list" })).toMatchObject({
    table: "posting_lines",
    references: { cost_center_id: "costCenters.code", project_id: "projects.id" }
  })
})
