// What a search or an error tells an agent, so that its next call is the right one.
import { expect, test } from "vitest"
import { ALL_WRITES, inventory } from "../support/connect.ts"
import { served } from "../support/harness.ts"

const searching = async (args = []) => {
  const server = await served(args, { inventory })
  return { ...server, search: (query) => server.ok("xos_list_resources", { query }) }
}

test("a search says when nothing matches, or only a part of the phrase does", async () => {
  const { search } = await searching()
  expect(await search("pizza recipe")).toEqual({ matches: [], notes: [expect.stringContaining("Nothing matches.")] })
  for (const [query, word] of [
    ["bank reconciliation", "bank"],
    ["sell tickets", "sell"],
    ["delete the moon", "moon"]
  ])
    expect((await search(query)).notes, query).toEqual([expect.stringContaining(`leaves out "${word}"`)])
  for (const query of [
    "approve a purchase order",
    "vednors",
    "show invoice 77",
    "GET /projects",
    "solicitar vacaciones"
  ])
    expect(await search(query), query).not.toHaveProperty("notes")
})

test("a search gives the best table's columns, what a write needs, and where a kind of record is", async () => {
  const { search } = await searching(ALL_WRITES)
  const [orders, ...others] = (await search("purchase orders")).matches
  expect(orders).toMatchObject({ table: "purchase_orders", columns: expect.stringContaining("vendor_id>vendors") })
  expect(others.filter(({ columns }) => columns)).toEqual([])
  expect((await search("approve a purchase order")).matches[0]).toMatchObject({ needs: ["reason"] })
  expect((await search("milestones")).notes).toEqual(["Milestones are the records whose record_kind is 'Milestone'."])
  expect(JSON.stringify(await search("inspections"))).toContain("record_kind is 'Inspection'")
})

test("an unknown name is given only suggestions that resemble it", async () => {
  const { invalid } = await searching()
  const list = (resource, more = {}) => invalid("xos_list", { resource, ...more })
  expect(await list("zeppelins")).not.toContain("Nearest")
  expect(await list("venus")).toContain("Nearest: venues.")
  expect(await list("meetings")).toContain("record_kind is 'Meeting'")
  expect(await list("projects", { sort: "nmae" })).toContain("Nearest: name.")
  expect(await list("projects", { sort: "colour" })).toMatch(/"colour"\. It is one of: id, .*project_state/)
})
