// Random rows, queries and departures, and what the answer has to be. It shares no code with the server.
import { seeded } from "../support/seeded.ts"

const HOUR = 3_600_000

// None of these zones changes its clocks in June, so the oracle needs no calendar.
export const ZONES = { "America/New_York": -4, "Asia/Kolkata": 5.5, "Pacific/Auckland": 12, UTC: 0 }

export const dice = (seed) => {
  const random = seeded(seed)
  const below = (limit) => Math.floor(random() * limit)
  const one = (items) => items[below(items.length)]
  return { below, one, chance: (share) => random() < share, some: (items) => items.filter(() => random() < 0.4) }
}

const TITLES = ["Deck", "deck rail", "Zebra", "apron", "Núñez rig", "Rig 10", "Rig 9", "Truss, box", "50% off"]
const DAYS = ["2027-06-14", "2027-06-15", "2027-06-16", "2027-06-30", "2027-07-01"]
const STATES = ["Proposed", "Ready", "Active", "In Review", "Canceled"]
const AUDIENCES = ["Client", "Crew", "Vendor"]

const instant = ({ below, one }) =>
  `${one(DAYS)}T${String(below(6) * 4).padStart(2, "0")}:00:00${one(["", "", ".000001"])}+00:00`

/** Replaces the sandbox's records. The contract says that a title, a phase and `xyz` are never null. */
export const fillRecords = (sandbox, roll) => {
  const { chance, one, some } = roll
  const [nodes, people, members] = ["scopeNodes", "people", "memberships"].map((name) => sandbox.rows(name).slice(0, 5))
  const gone = "0199ffff-0000-7000-8000-000000000000"
  const unpromised = one([0, 0.02, 0.02, 0.3])
  const orNull = (value, share = 0.25) => (chance(share) ? null : value)
  sandbox.clear("records")
  for (let left = one([0, 3, 30, 30, 199, 200, 201, 450, 450, 900]); left > 0; left--) {
    const { id } = sandbox.insert("records", {
      record_state: one(STATES),
      due_at: orNull(instant(roll)),
      wbs_code: orNull(one(["1", "1.2", "2", "10"])),
      progress_pct: orNull(one([0, 12.5, 50, 100])),
      owner_party_id: orNull(chance(0.03) ? gone : one(people).id),
      scope_node_id: one(nodes).id,
      external_visibility: some(AUDIENCES),
      assignee_membership_ids: some(members).map((member) => member.id),
      ...(chance(0.1) && { archived_at: "2027-01-01T00:00:00+00:00" })
    })
    sandbox.update("records", id, {
      title: orNull(one(TITLES), unpromised),
      phase_code: orNull(one(["SCP", "ENG", "BLD"]), unpromised),
      xyz: orNull(one(["X", "Y", "Z"]), unpromised)
    })
  }
  return { nodes, people, members }
}

const FIELDS = [
  "id",
  "title",
  "record_state",
  "due_at",
  "wbs_code",
  "owner_party_id",
  "phase_code",
  "xyz",
  "created_at"
]

/** Most departures make the server sort for itself, so some trials keep to those that leave XOS's order in use. */
export const departuresOf = (roll) =>
  roll.chance(0.4) ? roll.one([{}, { timeOnlyCursor: true }]) : anyDepartures(roll)

const anyDepartures = ({ chance, one, some }) => ({
  ...(chance(0.35) && {
    ignoresFilters: one([
      true,
      { fields: some(FIELDS) },
      { operators: some(["in", "is_null", "gt", "lte", "gte", "eq"]) }
    ])
  }),
  ...(chance(0.25) && { ignoresSort: true }),
  ...(chance(0.2) && { ignoresFields: true }),
  ...(chance(0.12) && { onlyEqFilters: some(FIELDS) }),
  ...(chance(0.12) && { onlyFiltersAndSortsBy: some(FIELDS) }),
  ...(chance(0.2) && { derivedFields: some(FIELDS) }),
  ...(chance(0.2) && { changesWithFields: { [one(["progress_pct", "wbs_code", "title"])]: { needs: ["xyz"] } } }),
  ...(chance(0.2) && { emptyForNull: ["owner_party_id"] }),
  ...(chance(0.15) && { timeOnlyCursor: true })
})

const micros = (text) => Date.parse(text.replace(/\.\d+/, "")) * 1000 + Number(/\.(\d{6})/.exec(text)?.[1] ?? 0)

export const dayIn = (zone, text) => new Date(micros(text) / 1000 + ZONES[zone] * HOUR).toISOString().slice(0, 10)

/** A test of one field: as the tools take it, and as a function of a stored row. */
const testOf = (roll, sandbox, { members, nodes, people }, zone) => {
  const { one, some } = roll
  const ofValues = (field, pool, read = (row) => row[field]) => {
    const [value, values] = [one(pool), [one(pool), ...some(pool)]]
    // A row whose reference leads nowhere gives undefined, and fails every test.
    return one([
      [{ [field]: value }, (row) => read(row) === value],
      [{ [field]: { ne: value } }, (row) => read(row) !== value && read(row) !== undefined],
      [{ [field]: { in: values } }, (row) => values.includes(read(row))],
      [{ [field]: { not_in: values } }, (row) => !values.includes(read(row)) && read(row) !== undefined],
      [{ [field]: null }, (row) => read(row) === null],
      [{ [field]: { is_null: false } }, (row) => read(row) != null]
    ])
  }
  const [day, later] = [one(DAYS), one(DAYS)].sort()
  const dueOn = (test) => (row) => row.due_at !== null && test(dayIn(zone, row.due_at))
  const noon = (Date.parse(`${day}T12:00:00Z`) - ZONES[zone] * HOUR) * 1000
  const [audience, member, ids] = [one(AUDIENCES), one(members).id, some(sandbox.rows("records").map(({ id }) => id))]
  const ownerName = (row) =>
    row.owner_party_id === null ? null : people.find(({ id }) => id === row.owner_party_id)?.full_name
  return one([
    () => ofValues("record_state", STATES),
    () =>
      ofValues(
        "title",
        TITLES.filter((title) => !title.includes(","))
      ),
    () => ofValues("phase_code", ["SCP", "ENG", "BLD"]),
    () => ofValues("xyz", ["X", "Y", "Z"]),
    () => ofValues("wbs_code", ["1", "1.2", "2", "10"]),
    () => ofValues("progress_pct", [0, 12.5, 50]),
    () =>
      ofValues(
        "owner_party_id",
        people.map(({ id }) => id)
      ),
    () =>
      ofValues(
        "owner_party_id.full_name",
        people.map(({ full_name }) => full_name),
        ownerName
      ),
    () =>
      ofValues(
        "scope_node_id.name",
        nodes.map(({ name }) => name),
        (row) => nodes.find(({ id }) => id === row.scope_node_id).name
      ),
    () =>
      one([
        [{ due_at: day }, dueOn((own) => own === day)],
        [{ due_at: { ne: day } }, (row) => !dueOn((own) => own === day)(row)],
        [{ due_at: [day, later] }, dueOn((own) => own === day || own === later)],
        [{ due_at: { between: [day, later] } }, dueOn((own) => own >= day && own <= later)],
        [{ due_at: { gt: day } }, dueOn((own) => own > day)],
        [{ due_at: { lt: later } }, dueOn((own) => own < later)],
        [{ due_at: "2027-06" }, dueOn((own) => own < "2027-07")],
        [{ due_at: { lte: `${day}T12:00` } }, (row) => row.due_at !== null && micros(row.due_at) <= noon]
      ]),
    () =>
      one([
        [{ title: { contains: "RIG" } }, (row) => /rig/i.test(row.title ?? "")],
        [{ title: { contains: "ñez" } }, (row) => row.title === "Núñez rig"],
        [{ title: "Truss, box" }, (row) => row.title === "Truss, box"],
        [{ record_state: "in review" }, (row) => row.record_state === "In Review"],
        [{ title: { ne: "nunez RIG" } }, (row) => row.title !== "Núñez rig"],
        [{ progress_pct: { gte: "12.5" } }, (row) => row.progress_pct >= 12.5],
        [{ external_visibility: audience }, (row) => row.external_visibility.includes(audience)],
        [{ assignee_membership_ids: { ne: member } }, (row) => !row.assignee_membership_ids.includes(member)],
        [{ id: [member, ...ids] }, (row) => ids.includes(row.id)]
      ])
  ])()
}

const SORTABLE = ["title", "due_at", "wbs_code", "progress_pct", "phase_code", "xyz", "created_at", "id"]

export const queryOf = (roll, sandbox, related) => {
  const { below, chance, one } = roll
  const zone = one(Object.keys(ZONES))
  const tests = Array.from({ length: below(3) }, () => testOf(roll, sandbox, related, zone))
  const archived = one([undefined, undefined, "include", "only"])
  const isShown = (row) => archived === "include" || Boolean(row.archived_at) === (archived === "only")
  const sorted = one([
    ["due_at"],
    ["xyz", "title"],
    ["record_kind", "xyz"],
    [],
    [one(SORTABLE)],
    [one(SORTABLE), one(SORTABLE)]
  ])
  const terms = [...new Set(sorted)].map((field) => ({ field, descending: chance(0.4) }))
  return {
    zone,
    terms,
    selection: { filter: tests.length > 0 ? { $and: tests.map(([filter]) => filter) } : undefined, archived },
    rows: sandbox.rows("records").filter((row) => isShown(row) && tests.every(([, holds]) => holds(row)))
  }
}

const TEXT_ORDERS = [(a, b) => (a < b ? -1 : Number(a > b)), new Intl.Collator("en").compare]

/** Nulls come last either way. Text may be in either order that a database could have, but in only one. */
export const isSorted = (rows, terms) =>
  TEXT_ORDERS.some((byText) =>
    rows.slice(1).every((row, at) => {
      const term = terms.find(({ field }) => rows[at][field] !== row[field])
      if (!term) return true
      const [a, b] = [rows[at][term.field], row[term.field]]
      if (a === null || b === null) return b === null
      const difference =
        typeof a === "number" ? a - b : term.field.endsWith("_at") ? micros(a) - micros(b) : byText(a, b)
      return term.descending ? difference > 0 : difference < 0
    })
  )
