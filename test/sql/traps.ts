// For each rule that leaves rows unread, a query that goes wrong if the rule is taken one step too far.

const FEW = "(select * from purchase_orders where po_number between 1010 and 1014)"
const throughLines = (lines) => `select o.id, l.n::text from ${FEW} o join (${lines}) l on l.purchase_order_id = o.id`
const firstRecords = (order) => `select id from records order by ${order} limit 7`

const IN_ANY_ORDER = [
  ...["left", "right", "full"].map(
    (side) =>
      `select o.id, v.id from ${FEW} o ${side} join (select * from vendors where not archived and vendor_state = 'Active') v on v.id = o.vendor_id`
  ),
  "select id from people p where not exists (select from memberships m where m.person_id = p.id)",
  "select id from memberships where id not in (select membership_id from shifts where shift_state = 'Draft' and membership_id is not null)",
  throughLines("select purchase_order_id, row_number() over (order by id) n from po_lines"),
  throughLines("select purchase_order_id, id n from po_lines order by id limit 12"),
  throughLines("select distinct on (line_number) purchase_order_id, id n from po_lines order by line_number, id"),
  throughLines("select purchase_order_id, count(*) n from po_lines group by 1"),
  throughLines(
    "select min(purchase_order_id::text)::uuid purchase_order_id, count(*) n from po_lines group by line_number"
  ),
  "select p.id from people p join (select person_id from memberships where person_id is null union all select person_id from engagements) w on w.person_id = p.id",
  "select s.id, p.id from shifts s left join memberships m on m.id = s.membership_id left join engagements e on e.id = s.engagement_id join people p on p.id = coalesce(m.person_id, e.person_id)",
  "select count(*) from shifts where (starts_at at time zone 'Pacific/Kiritimati')::date = '2027-06-17'",
  "select count(*) from shifts where date_trunc('month', starts_at) <= '2027-06-01'",
  "select count(*) from purchase_orders where delivery_due_on < timestamp '2027-06-10 12:00'",
  "select count(*) from records where team_code <> 'AUDIO'"
]

const IN_ORDER = [
  ...["due_at", "due_at desc nulls first", "due_at nulls first", "due_at desc nulls last"].map((key) =>
    firstRecords(`${key}, id desc`)
  ),
  "select due_at::text as shown from records order by due_at desc nulls first limit 3",
  "select id from records where archived order by id desc limit 2 offset 30",
  "select id from shifts order by starts_at, id desc limit 2",
  "select id from shifts where role_code ~ 'MANAGER' order by id desc limit 60",
  "select id from shifts order by id offset 1 + 4 limit 2",
  "select count(*) from (select from shifts order by starts_at fetch first 1 row with ties) tied",
  "select s.id from shifts s join engagements e on e.id = s.engagement_id order by s.id limit 3",
  "select s.id from shifts s left join memberships m on m.id = s.membership_id where coalesce(m.id, s.id) = s.id order by s.id limit 3",
  "select s.id from shifts s where exists (select from time_entries t where t.shift_id = s.id and needs_review) order by s.id limit 2",
  "select count(*) over (), id from shifts order by id limit 1"
]

export const TRAPS = [...IN_ANY_ORDER.map((sql) => ({ sql })), ...IN_ORDER.map((sql) => ({ sql, ordered: true }))]
