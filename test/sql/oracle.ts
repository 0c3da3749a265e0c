// Stock PostgreSQL over whole tables, copied from behind the API's back. It shares nothing with the server.
import { PGlite } from "@electric-sql/pglite"

export const ZONE = "America/New_York"

const table = (resource, columns) => ({
  resource,
  columns: Object.fromEntries(`id:uuid ${columns}`.split(/\s+/).map((column) => column.split(":")))
})

export const TABLES = {
  projects: table("projects", "name:text project_state:text starts_on:date"),
  vendors: table("vendors", "vendor_state:text payment_terms_days:integer archived:boolean"),
  purchase_orders: table(
    "purchaseOrders",
    "project_id:uuid vendor_id:uuid po_number:numeric po_state:text delivery_due_on:date sent_at:timestamptz currency_code:text"
  ),
  po_lines: table(
    "poLines",
    "purchase_order_id:uuid description:text quantity:numeric line_number:numeric unit_price_minor:numeric currency:text"
  ),
  people: table("people", "full_name:text family_name:text"),
  memberships: table("memberships", "person_id:uuid"),
  engagements: table("engagements", "person_id:uuid project_id:uuid engagement_state:text created_by:uuid"),
  shifts: table(
    "shifts",
    "project_id:uuid membership_id:uuid engagement_id:uuid starts_at:timestamptz role_code:text shift_state:text"
  ),
  time_entries: table("timeEntries", "shift_id:uuid membership_id:uuid clock_out:timestamptz needs_review:boolean"),
  records: table(
    "records",
    "project_id:uuid owner_party_id:uuid title:text record_state:text team_code:text due_at:timestamptz archived:boolean assignee_membership_ids:uuid[]"
  )
}

/** Each is a table, its column, and the table whose `id` that holds. */
export const REFERENCES = [
  "purchase_orders project_id projects",
  "purchase_orders vendor_id vendors",
  "po_lines purchase_order_id purchase_orders",
  "memberships person_id people",
  "engagements person_id people",
  "shifts membership_id memberships",
  "shifts engagement_id engagements",
  "time_entries shift_id shifts",
  "time_entries membership_id memberships",
  "records project_id projects",
  "records owner_party_id people",
  "records assignee_membership_ids memberships"
].map((text) => text.split(" "))

export const tablesIn = (sandbox) => {
  const currencies = new Map(sandbox.rows("purchaseOrders").map(({ currency_code, id }) => [id, currency_code]))
  const complete = (row) => ({
    ...row,
    archived: Boolean(row.archived_at),
    currency: currencies.get(row.purchase_order_id)
  })
  return Object.fromEntries(
    Object.entries(TABLES).map(([name, { resource }]) => [name, sandbox.rows(resource).map(complete)])
  )
}

export const startOracle = async () => {
  const postgres = await PGlite.create()
  await postgres.exec(`set time zone '${ZONE}'`)
  return {
    load: async (tables) => {
      for (const [name, { columns }] of Object.entries(TABLES)) {
        const definition = Object.entries(columns).map((column) => column.join(" "))
        await postgres.exec(`drop table if exists ${name}`)
        await postgres.query(`create table ${name} as select * from json_to_recordset($1) as given(${definition})`, [
          tables[name]
        ])
      }
      await postgres.exec("analyze")
    },
    rows: async (sql) => (await postgres.query(sql, [], { rowMode: "array" })).rows,
    close: () => postgres.close()
  }
}
