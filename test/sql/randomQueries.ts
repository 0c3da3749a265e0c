// Random SELECTs whose values come from the data, so that filters and joins keep some rows and drop others.
import { REFERENCES, TABLES } from "./oracle.ts"

export const randomQueries = (random, data) => {
  const pick = (items) => items[Math.floor(random() * items.length)]
  const chance = (share) => random() < share
  const oneOf = (...makers) => pick(makers)()
  let aliases = 0
  const alias = () => `t${aliases++}x`
  const quoted = (value) => `'${String(value).replaceAll("'", "''")}'`
  const ordering = () => pick(["<", "<=", ">", ">=", "="])

  const columnsOf = (table) =>
    Object.entries(TABLES[table].columns).filter(([name, type]) => type !== "uuid[]" && name !== "unit_price_minor")
  const sample = (table, name) => pick(data[table].map((row) => row[name]).filter((value) => value != null))

  const atom = ({ as, table }) => {
    if (table === "po_lines" && chance(0.2)) {
      return `(${as}.unit_price_minor ${ordering()} ${sample(table, "unit_price_minor")} and ${as}.currency = 'USD')`
    }
    const [name, type] = pick(columnsOf(table))
    const column = `${as}.${name}`
    const isNull = () => `${column} is ${pick(["", "not "])}null`
    if (sample(table, name) === undefined) return isNull()
    const value = () => quoted(sample(table, name))
    const day = () => `date ${quoted(sample(table, name).slice(0, 10))}`
    const general = [
      () => `${column} = ${value()}`,
      () => `${value()} = ${column}`,
      () => `${column} <> ${value()}`,
      () => `${column} ${pick(["in", "in", "not in"])} (${value()}, ${value()}, ${pick([value(), value(), "null"])})`,
      () => `(${column} = ${value()} or ${column} = ${value()})`,
      isNull
    ]
    const ranges = [() => `${column} ${ordering()} ${value()}`, () => `${value()} ${ordering()} ${column}`]
    const numbers = [...ranges, () => `${column} ${ordering()} ${sample(table, name)} + 0.5`]
    const piece = () => sample(table, name).slice(1, 6).replaceAll("'", "_")
    const particular = {
      uuid: [],
      boolean: [() => column, () => `not ${column}`, () => `${column} is not true`],
      numeric: numbers,
      integer: numbers,
      date: [...ranges, () => `${column} ${ordering()} ${day()} + interval '${pick([0, 12, 24])} hours'`],
      text: [
        () => `${column} ilike '%${piece().toUpperCase()}%'`,
        () => `${column} ${pick(["like", "not like"])} '_${piece()}%'`,
        () => `lower(${column}) = lower(${value()})`,
        () => `${column} = ${/state|code|currency/.test(name) ? "trim" : "lower"}(${value()})`,
        () => `${column} collate "C" >= ${value()}`
      ],
      timestamptz: [
        ...ranges,
        () => `${column}::date ${ordering()} ${day()}`,
        () => `date(${column}) in (${day()}, ${day()})`,
        () => `${column} ${pick(["<", ">="])} ${day()}`,
        () => `(${column} at time zone '${pick(["Asia/Tokyo", "Pacific/Honolulu"])}')::date ${ordering()} ${day()}`,
        () => `date_trunc('week', ${column}) ${ordering()} date_trunc('week', ${day()})`,
        () => `extract(hour from ${column}) = 8`
      ]
    }
    return oneOf(...general, ...particular[type], ...particular[type])
  }

  /** A table that is joined to this one, either way round. */
  const neighbour = ({ as, table }) => {
    const [child, field, parent] = pick(
      REFERENCES.filter((reference) => reference[0] === table || reference[2] === table)
    )
    const other = { table: child === table ? parent : child, as: alias() }
    const [from, to] = child === table ? [as, other.as] : [other.as, as]
    const isList = field.endsWith("_ids")
    const [mine, theirs] = child === table ? [`${as}.${field}`, `${to}.id`] : [`${as}.id`, `${from}.${field}`]
    return { ...other, isList, mine, theirs, on: isList ? `${to}.id = any(${from}.${field})` : `${mine} = ${theirs}` }
  }

  const condition = (sources, depth = 0) => {
    const own = pick(sources)
    if (depth > 1 || chance(0.55)) return atom(own)
    const other = neighbour(own)
    const from = `from ${source(other)} where ${chance(0.6) ? condition([other], depth + 1) : "true"}`
    const exists = () => `${pick(["", "not "])}exists (select 1 ${from} and ${other.on})`
    return oneOf(
      () => `(${condition(sources, depth + 1)} or ${condition(sources, depth + 1)})`,
      () => `not (${atom(own)})`,
      exists,
      exists,
      () => `(select count(*) ${from} and ${other.on}) ${pick(["= 0", "> 1"])}`,
      () =>
        other.isList ? exists() : `${other.mine} ${pick(["in", "in", "not in"])} (select ${other.theirs} ${from})`,
      () =>
        other.isList ? exists() : `${other.mine} = (select ${other.theirs} ${from} order by ${other.as}.id limit 1)`
    )
  }

  /** A table, or a subquery with its columns through which keys must not be pushed. */
  const source = ({ as, table }) => {
    if (chance(0.75)) return `${table} ${as}`
    const inner = { table, as: alias() }
    const names = Object.keys(TABLES[table].columns).filter(
      (name) => name !== "unit_price_minor" || table === "po_lines"
    )
    const rows = (front = "") => `select ${front}${names} from ${table} ${inner.as}`
    const [group] = pick(columnsOf(table))
    const subquery = oneOf(
      () => `${rows()} order by id desc limit 40`,
      () => `${rows()} where ${atom(inner)} offset 0`,
      () => `${rows("distinct ")}`,
      () => `${rows("count(*) as n, ")} group by ${names.toReversed()}`,
      () => `${rows(`distinct on (${group}) `)} order by ${group}, id`,
      () =>
        `select ${names} from (${rows(`row_number() over (partition by ${group} order by id) as n, `)}) ranked where n <= 2`,
      () => `${rows()} where ${atom(inner)} union ${pick(["", "all "])}${rows()} where ${atom(inner)}`,
      () => `${rows()} except ${rows()} where ${atom(inner)}`
    )
    return `(${subquery}) ${as}`
  }

  return () => {
    aliases = 0
    const sources = [{ table: pick(Object.keys(TABLES)), as: alias() }]
    const isTop = chance(0.3)
    let from = isTop && chance(0.8) ? `${sources[0].table} ${sources[0].as}` : source(sources[0])
    for (let joins = pick(isTop ? [0, 0, 1, 2] : [0, 1, 1, 2, 2, 3]); joins > 0; joins--) {
      // Nearly every row is in one project, so a second join from it would multiply two whole tables.
      const joinable = sources.length === 1 ? sources : sources.filter(({ table }) => table !== "projects")
      const other = neighbour(pick(joinable))
      const kind =
        isTop && chance(0.7) ? "left" : pick(["", "", "", "left", "left", "right", other.isList ? "" : "full"])
      const extra = chance(0.3) ? ` and ${atom(kind === "full" ? other : pick([other, other, ...sources]))}` : ""
      from +=
        ["", "left"].includes(kind) && chance(0.15)
          ? ` ${kind} join lateral (select * from ${other.table} ${other.as} where ${other.on}${extra} order by id limit 2) ${other.as} on true`
          : ` ${kind} join ${source(other)} on ${other.on}${extra}`
      sources.push(other)
    }
    const holders = sources.filter(({ table }) => table === "memberships" || table === "engagements")
    if (holders.length > 0 && chance(0.6)) {
      const [person, keys] = [
        { table: "people", as: alias() },
        [...holders, ...holders].map(({ as }) => `${as}.person_id`)
      ]
      const on = pick([
        `= coalesce(${keys})`,
        `in (${keys})`,
        `= coalesce(${keys[0]}, ${quoted(sample("people", "id"))})`
      ])
      from += ` ${pick(["", "left"])} join people ${person.as} on ${person.as}.id ${on}`
      sources.push(person)
    }
    const conditions = Array.from({ length: pick([0, 1, 1, 2]) }, () =>
      condition(isTop ? sources.slice(0, 1) : sources)
    )
    const body = `from ${from}${conditions.length > 0 ? ` where ${conditions.join(" and ")}` : ""}`
    const ids = sources.map(({ as }) => `${as}.id`)
    if (isTop) {
      const sortable = columnsOf(sources[0].table).filter(([, type]) => type !== "text")
      const [name] = pick([...sortable, ...sortable.filter(([, type]) => type !== "uuid").flatMap((one) => [one, one])])
      const key = `${sources[0].as}.${name}`
      // A bare `desc` that picks rows is refused where there are nulls.
      const order = `order by ${key} ${pick(["", "nulls first", "nulls last", "desc nulls first", "desc nulls last"])}`
      const limit = `limit ${pick([1, 3, 20, 210])} offset ${pick([0, 0, 2])}`
      return oneOf(
        () => ({ sql: `select ${ids} ${body} ${order}, ${ids.map((id) => `${id} desc`)} ${limit}`, ordered: true }),
        () => ({ sql: `select ${key}::text as shown ${body} ${order} ${limit}`, ordered: true }),
        () => ({ sql: `select ${ids} ${body} ${limit}`, anyOf: `select ${ids} ${body}` })
      )
    }
    const grouped = pick(sources)
    const key = `${grouped.as}.${pick(columnsOf(grouped.table))[0]}`
    const sql = oneOf(
      () => `select count(*), md5(string_agg(concat_ws('/', ${ids}), ',' order by ${ids})) ${body}`,
      () => `select ${key}::text, count(*), count(${pick(ids)}) ${body} group by ${pick([key, `rollup(${key})`])}`
    )
    return { sql }
  }
}
