// What the server relies on and XOS's contract does not promise, tried on a few real rows with reads only.
import * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import * as Option from "effect/Option"
import type { Contract, Operation } from "../domain/contract/Contract.ts"
import { keyOf, rowShape } from "../domain/contract/shapes.ts"
import { asArray, asRow, asText, type Row } from "../domain/json.ts"
import { edgeOf } from "../domain/query/edge.ts"
import { quote } from "../domain/text.ts"
import { sameVersion, versionOf } from "../domain/values.ts"
import { toErrorBody } from "../errors/toFailure.ts"
import { Pacer } from "../layers/Pacer.ts"
import { type ReadError, type Reader, read, readRow } from "../layers/Reader.ts"
import { type Finding, fail, ok, skipped } from "./doctorFindings.ts"

export const ASSUMPTIONS = ["etag", "filters", "cursors", "rate-limit"] as const

/** Lists that follow XOS's common rules, from different scopes. */
const ORDINARY = ["projects", "records", "purchaseOrders", "shifts", "budgets", "memberships", "people"] as const

const FROM_THE_TOP = { sort: "-id", limit: "1" }
const SIDE_BY_SIDE = { concurrency: "unbounded" } as const

const SLOWER = "Answers stay right, but take many more requests. Report this with your XOS version."

interface Page {
  readonly rows: ReadonlyArray<Row>
  readonly cursor: string
}

interface Sample {
  readonly list: Operation
  readonly get: Operation
  /** The two lowest ids. */
  readonly rows: readonly [Row, Row]
  /** The highest. */
  readonly top: Either.Either<Page, ReadError>
}

type Check = (sample: Sample) => Effect.Effect<Finding, ReadError, Reader>

const pageOf = (list: Operation, query: Readonly<Record<string, string>>): Effect.Effect<Page, ReadError, Reader> =>
  Effect.map(read(list, {}, Object.entries(query)), ({ data }) => ({
    rows: asArray(asRow(data).data).map(asRow),
    cursor: asText(asRow(data).next_cursor)
  }))

const sampleOf = Effect.fnUntraced(function* ({ operations }: Contract, resource: string) {
  const [list, get] = [operations.get(`${resource}.list`), operations.get(`${resource}.get`)]
  if (!list || !get || keyOf(list) !== "id" || !rowShape(list).fields.has("updated_at")) return undefined
  const [lowest, top] = yield* Effect.all(
    [Effect.option(pageOf(list, { sort: "id", limit: "2" })), Effect.either(pageOf(list, FROM_THE_TOP))],
    SIDE_BY_SIDE
  )
  const [first, second] = Option.getOrUndefined(lowest)?.rows ?? []
  return first && second ? ({ list, get, rows: [first, second], top } satisfies Sample) : undefined
})

/** The first list nearly always serves. If it does not, the rest are tried together. */
const findSample = Effect.fnUntraced(function* (contract: Contract) {
  const [usual, ...others] = ORDINARY
  return (
    (yield* sampleOf(contract, usual)) ??
    (yield* Effect.forEach(others, (resource) => sampleOf(contract, resource), SIDE_BY_SIDE)).find((one) => one)
  )
})

const checkEtag: Check = ({ get, rows: [{ id }] }) =>
  Effect.map(readRow(get, { id: String(id) }), ({ row, version = "" }) =>
    sameVersion(version, versionOf(row) ?? "none")
      ? ok("It is made from updated_at, as plans assume.")
      : fail(
          `${get.id} gave the ETag ${quote(version)}, which is not made from updated_at, so planned updates will be refused. A proxy may be changing the header.`
        )
  )

const checkFilters: Check = Effect.fnUntraced(function* ({ list, rows }) {
  const [first = "", second = ""] = rows.map(({ id }) => String(id)).sort()
  const idsWith = (operator: string, value: string): Effect.Effect<ReadonlyArray<string>, ReadError, Reader> =>
    Effect.map(pageOf(list, { [`filter[id][${operator}]`]: value, sort: "id", limit: "3" }), (page) =>
      page.rows.map(({ id }) => String(id))
    )
  const [equal, among, above] = yield* Effect.all(
    [idsWith("eq", second), idsWith("in", `${first},${first}`), idsWith("gt", first)],
    SIDE_BY_SIDE
  )
  return equal.join() === second && among.join() === first && above.length > 0 && above.every((id) => id > first)
    ? ok(`${list.id} honours eq, in and gt.`)
    : fail(`${list.id} does not honour filters on id. ${SLOWER}`)
})

const checkCursors: Check = Effect.fnUntraced(function* ({ list, rows, top: asked }) {
  const top = yield* asked
  const next = top.cursor === "" ? undefined : (yield* pageOf(list, { ...FROM_THE_TOP, cursor: top.cursor })).rows[0]
  const id = String(top.rows[0]?.id)
  if (next === undefined || next.id === id)
    return fail(`${list.id} has more rows, and its cursor does not lead to them. Lists and totals cannot be trusted.`)
  if (String(next.id) > id || rows.some((row) => String(row.id) > id))
    return fail(`${list.id} does not honour sort. ${SLOWER}`)
  return edgeOf(list, top.cursor)?.id === id
    ? ok(`${list.id} sorts, and its cursor shows by what.`)
    : fail(`The cursor of ${list.id} no longer shows its order. ${SLOWER}`)
})

// The pacer has room for any number of requests only while no reply has told it of a limit.
const checkRateLimit: Effect.Effect<Finding, never, Pacer> = Effect.flatMap(Pacer, ({ millisUntilRoom }) =>
  Effect.map(millisUntilRoom(Number.POSITIVE_INFINITY), (wait) =>
    wait > 0
      ? ok("Replies carry the RateLimit headers.")
      : fail(
          "Replies carry no RateLimit headers, so requests cannot be paced and long jobs will meet 429. A proxy may be removing them."
        )
  )
)

export const checkAssumptions = Effect.fnUntraced(function* (
  contract: Contract
): Effect.fn.Return<Record<(typeof ASSUMPTIONS)[number], Finding>, never, Reader | Pacer> {
  const sample = yield* findSample(contract)
  const untried = skipped("Not checked: this key can read no ordinary list that has two rows.")
  const run = (check: Check): Effect.Effect<Finding, never, Reader> =>
    sample
      ? Effect.catchAll(check(sample), (error) => Effect.succeed(fail(toErrorBody(error).detail)))
      : Effect.succeed(untried)
  const tried = yield* Effect.all(
    { etag: run(checkEtag), filters: run(checkFilters), cursors: run(checkCursors) },
    SIDE_BY_SIDE
  )
  return { ...tried, "rate-limit": sample ? yield* checkRateLimit : untried }
})
