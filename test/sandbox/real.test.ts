// What XOS's own handlers do, with no switch set.
import { describe, expect, it } from "vitest"
import { connect, ids } from "./client.ts"

describe("lists", () => {
  it("of activity honour only a project, come newest first, and lose a tie at a page edge", async () => {
    const { get, pageThrough, row, sandbox } = await connect()
    const all = sandbox.rows("activityEvents")
    const asked = await pageThrough("/activity-events?limit=200&filter[occurred_at][gte]=2027-06-16&sort=actor_id")
    expect(asked.map((event) => event.occurred_at)).toEqual(all.map((event) => event.occurred_at).reverse())
    const { id } = row("projects", 1)
    const ofProject = (await get(`/activity-events?filter[project_id][eq]=${id}`)).body.data
    expect(ids(ofProject).sort()).toEqual(ids(all.filter((event) => event.project_id === id)))
    expect((await pageThrough("/activity-events?limit=4")).length).toBeLessThan(all.length)
  })

  it("of settings ignore the key, and give an empty text for no author", async () => {
    const { data } = (await (await connect()).get("/setting-values?filter[setting_key][eq]=finance.base_currency")).body
    expect(data.map((row) => row.created_by)).toEqual(["", "", ""])
  })

  it("of checklist items know only eq on done", async () => {
    const { get } = await connect()
    const count = async (condition) => (await get(`/record-checklist-items?filter[done]${condition}`)).body.data.length
    expect([await count("[ne]=true"), await count("[in]=false"), await count("[eq]=false")]).toEqual([3, 3, 1])
  })

  it("of budget lines total whatever was selected", async () => {
    const { get, sandbox } = await connect()
    const { id } = sandbox.insert("budgetLines", { quantity: 5, unit_price_minor: 30_000 })
    const total = async (more) =>
      (await get(`/budget-lines/${id}?fields=line_total_minor${more}`)).body.line_total_minor
    const totals = [await total(""), await total(",unit_price_minor"), await total(",unit_price_minor,quantity")]
    expect(totals).toEqual([null, 30_000, 150_000])
  })

  it.each([
    ["/venues?filter[id][is_null]=false", 400],
    ["/venues?filter[name][contains]=pier&sort=name", 200],
    ["/engagements?filter[id][is_null]=false", 400],
    ["/engagements?filter[role_type][eq]=Crew", 200],
    ["/purchase-orders?filter[sent_at][is_null]=false", 400],
    ["/invoices?sort=total", 400],
    ["/pay-rates?sort=rate_minor", 400],
    ["/change-orders?fields=total", 422],
    ["/change-orders?fields=total,budget_id", 200],
    ["/record-dependencies?filter[dependency_type][eq]=finish_to_start", 422]
  ])("answer %s with %i", async (path, status) => {
    expect((await (await connect()).get(path)).status).toBe(status)
  })

  it("take 200 ids in a filter, and fail on more", async () => {
    const { get, sandbox } = await connect({ rows: { records: 600 } })
    const status = async (count) =>
      (await get(`/records?filter[id][in]=${ids(sandbox.rows("records")).slice(0, count)}`)).status
    expect([await status(200), await status(210), await status(600)]).toEqual([200, 500, 500])
  })

  it("of site plans hide an archived one, which a get returns", async () => {
    const { get, row } = await connect()
    expect(ids((await get("/site-plans")).body.data)).toEqual([row("sitePlans").id])
    const { plan_state: _, ...archived } = row("sitePlans", 1)
    expect((await get(`/site-plans/${archived.id}`)).body).toEqual(archived)
  })
})

describe("writes", () => {
  it("leave a record behind each time its create is refused for a replan reason", async () => {
    const { post, row, sandbox } = await connect()
    const body = { ...row("records"), title: "Twice", replan_reason: "Rain" }
    for (const _ of [1, 2]) expect((await post("/records", body, "one-key-only")).status).toBe(400)
    expect(sandbox.rows("records").filter(({ title }) => title === "Twice")).toMatchObject([
      { replan_reason: null },
      { replan_reason: null }
    ])
  })

  it("leave a venue behind when it has one coordinate", async () => {
    const { post, row } = await connect()
    expect((await post("/venues", { name: "Pier 9", latitude: 25.7 })).body.rule).toBe("venue_location_pair")
    expect(row("venues", -1)).toMatchObject({ name: "Pier 9", latitude: null })
  })

  it("share a record without comparing or moving its version", async () => {
    const { patch, row } = await connect()
    const before = row("records")
    const { body } = await patch(`/records/${before.id}`, { external_visibility: ["Client"] }, 'W/"stale"')
    expect(body).toEqual({ ...before, external_visibility: ["Client"] })
  })

  it("keep a medical disposition that is cleared, and show restricted notes as null", async () => {
    const { patch, row } = await connect()
    const before = row("medicalEncounters")
    const { body, status } = await patch(`/medical-encounters/${before.id}`, { disposition: null })
    expect([status, body]).toEqual([200, { ...before, treatment_notes: null }])
  })

  it("blank a chat message that is updated without its text", async () => {
    const { patch, row } = await connect()
    expect((await patch(`/chat-messages/${row("chatMessages").id}`, {}, 'W/"stale"')).body.body).toBe("")
  })

  it.each([
    ["showcaller-links", "runsOfShow", "run_of_show_id", /^xscl_[\da-f]{64}$/],
    ["form-links", "formTemplates", "form_template_id", /^xfrm_[\da-f]{64}$/]
  ])("mint a token for %s, and show it once", async (path, parent, reference, form) => {
    const { get, post, row } = await connect()
    const body = { [reference]: row(parent).id, caller_name: "Guest", expires_at: "2027-06-21T00:00:00Z" }
    const { access_code, token } = (await post(`/${path}/create`, body)).body
    expect([token, access_code]).toEqual([expect.stringMatching(form), expect.stringMatching(/^\d{6}$/)])
    const stored = await get(`/${path}`)
    expect(stored.text).not.toContain(token)
    const link = `/${path}/${stored.body.data[0].id}`
    expect((await post(`${link}/regenerate`)).body.token).toMatch(form)
    await post(`${link}/revoke`)
    expect((await post(`${link}/regenerate`)).body.rule).toMatch(/_link_revoked$/)
  })

  it("create a record when a permit is tracked", async () => {
    const { post, row } = await connect()
    const { body } = await post(`/permit-requirements/${row("permitRequirements").id}/track`, {})
    expect(row("records", -1)).toMatchObject({ id: body.record_id, record_kind: "Permit", title: body.permit })
  })
})

it.each([
  ["records", "records", true],
  ["poLines", "po-lines", true],
  ["daySheets", "day-sheets", true],
  ["shifts", "shifts", false],
  ["callSheets", "call-sheets", false],
  ["recordDependencies", "record-dependencies", false],
  ["certificationHolders", "certification-holders", false],
  ["insuranceCertificates", "insurance-certificates", false],
  ["vendors", "vendors", false],
  ["settingValues", "setting-values", false]
])("Trash restores %s at /%s: %s", async (resource, path, restores) => {
  const { post, row, sandbox, send } = await connect()
  const { id } = row(resource)
  expect((await send("DELETE", `/${path}/${id}`)).status).toBe(204)
  const { body } = await post("/trash/restore", { subject_urn: `urn:xpms:${path.replaceAll("-", "_")}:${id}` })
  expect([body.rule, sandbox.row(resource, id)?.id]).toEqual(
    restores ? [undefined, id] : ["trash_not_restorable", undefined]
  )
})
