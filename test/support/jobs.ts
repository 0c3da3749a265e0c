// Arguments for everyday jobs on the sandbox's festival.
export const CALENDAR = { name: "Site", time_zone: "America/New_York" }

export const LOAD_IN = { title: { contains: "Load-in" } }

export const SHIFT_LOAD_IN = {
  operation_id: "records.update",
  filter: LOAD_IN,
  shift: { fields: "starts_at,ends_at", by: "PT2H" }
}

export const orderWithLines = (sandbox, lines) => [
  {
    operation_id: "purchaseOrders.create",
    as: "po",
    body: { project_id: sandbox.rows("projects")[0].id, vendor_id: sandbox.rows("vendors")[0].id, currency_code: "USD" }
  },
  ...Array.from({ length: lines }, (_, index) => ({
    operation_id: "poLines.create",
    bind: { purchase_order_id: "po.id" },
    body: { description: `Truss section ${index + 1}`, quantity: 2, unit_price_minor: 12_500 }
  }))
]

/** When each load-in task starts. */
export const starts = (sandbox) =>
  sandbox
    .rows("records")
    .slice(0, 120)
    .map(({ starts_at }) => Date.parse(starts_at))

export const later = (times, hours) => times.map((time) => time + hours * 3_600_000)

/** Plans and applies. Gives both results as one. */
export const applied = async (ok, args) => {
  const plan = await ok("xos_plan", args)
  return { ...plan, ...(await ok("xos_apply", { plan_id: plan.plan_id })) }
}
