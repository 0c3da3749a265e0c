// Whatever is pushed down to XOS, a query gives the rows that PostgreSQL gives over whole tables.
import { afterAll, beforeAll, expect, test } from "vitest"
import { UNLIMITED } from "../support/connect.ts"
import { served } from "../support/harness.ts"
import { seeded } from "../support/seeded.ts"
import { startOracle, TABLES, tablesIn, ZONE } from "./oracle.ts"
import { randomQueries } from "./randomQueries.ts"
import { TRAPS } from "./traps.ts"

const QUERIES = Number(process.env.SQL_QUERIES ?? 120)
const SEED = Number(process.env.SQL_SEED ?? 1)
const ROWS = { records: 420, purchaseOrders: 210, poLines: 450, shifts: 260, timeEntries: 120, people: 230 }

const AWKWARD = [
  { ignoresFilters: true },
  { ignoresSort: true, ignoresFields: true },
  { ignoresFilters: { operators: ["in", "is_null", "lt"] } },
  { onlyEqFilters: [] }
]

const WORLDS = {
  "keeps to its contract": { realDepartures: false },
  "departs as XOS does": {},
  "ignores or refuses filters and sorts everywhere": {
    departures: Object.fromEntries(
      Object.values(TABLES).map(({ resource }, at) => [resource, AWKWARD[at % AWKWARD.length]])
    )
  }
}

let oracle
beforeAll(async () => {
  oracle = await startOracle()
})
afterAll(() => oracle.close())

const texts = (rows) => rows.map((row) => JSON.stringify(row))

test.each(Object.keys(WORLDS).map((name, at) => [name, SEED * 10 + at]))(
  "random queries agree with whole tables when the API %s",
  async (name, seed) => {
    const options = { ...WORLDS[name], rows: ROWS, rateLimit: UNLIMITED }
    const { call, sandbox } = await served(["--time-zone", ZONE, "--max-result-chars", "5000000"], options)
    for (const { id } of sandbox.rows("records").filter((_, at) => at % 9 === 0)) {
      sandbox.update("records", id, { archived_at: "2027-01-01T00:00:00Z" })
    }
    const data = tablesIn(sandbox)
    await oracle.load(data)
    const next = randomQueries(seeded(seed), data)
    const seen = { withRows: 0, byKeys: 0, sorted: 0 }

    for (const { anyOf, ordered, sql } of [...TRAPS, ...Array.from({ length: QUERIES }, next)]) {
      const expected = texts(await oracle.rows(sql))
      sandbox.requests.length = 0
      const { body, kind, text } = await call("xos_query", { sql, limit: 10_000 })
      expect(kind, `${sql}\n${text}`).toBe("ok")
      const actual = texts(body.rows)
      if (anyOf) {
        const allowed = new Set(texts(await oracle.rows(anyOf)))
        expect([actual.length, actual.filter((row) => !allowed.has(row))], sql).toEqual([expected.length, []])
      } else expect(ordered ? actual : actual.toSorted(), sql).toEqual(ordered ? expected : expected.toSorted())

      const sent = sandbox.requests.map(({ url }) => decodeURIComponent(url)).join(" ")
      seen.withRows += expected.length > 0 && !expected[0].startsWith("[0,")
      seen.byKeys += /id\]\[in\]=[^& ]{150}/.test(sent)
      seen.sorted += /sort=-?(?!id)\w/.test(sent)
    }
    // Agreeing on empty answers, or with nothing pushed down, would show little.
    expect(seen.withRows).toBeGreaterThan(QUERIES / 2)
    if (!WORLDS[name].departures) expect([seen.byKeys > QUERIES / 8, seen.sorted > 0]).toEqual([true, true])
  },
  60_000 + QUERIES * 1000
)
