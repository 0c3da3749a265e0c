import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { type Field, fieldOf } from "../../domain/contract/shapes.ts"
import type { Row } from "../../domain/json.ts"
import type { QueryParameters } from "../../domain/query/query.ts"
import type { Referent } from "../../domain/query/references.ts"
import { type BodyReader, readBody, readMember, readMembers } from "../../domain/values/body.ts"
import { type Calendar, ZoneNeeded } from "../../domain/values/time.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { withNulls } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { resolveNames } from "./names.ts"
import { callCalendar } from "./zone.ts"

export interface GivenBody {
  readonly body: Row | undefined
  /** The row that the write is aimed at, if it has been read. */
  readonly row?: Row | undefined
}

const nameOf = ({ key, list }: Referent): string => `${list.resource}.${key}`

/** Does some readings, with a zone and with the keys for names only if they turn out to need those. */
const readTogether = Effect.fnUntraced(function* <A>(
  readings: ReadonlyArray<(reader: BodyReader) => Checked<A>>
): Effect.fn.Return<ReadonlyArray<Checked<A>>, ToolError, ReadServices> {
  const readAll = (calendar: Calendar | undefined, keyFor: BodyReader["keyFor"]): ReadonlyArray<Checked<A>> =>
    readings.map((read) => read({ calendar, keyFor }))

  const wanted = new Map<string, { readonly referent: Referent; readonly names: Set<string> }>()
  const collect: BodyReader["keyFor"] = (referent, name) => {
    const names = wanted.get(nameOf(referent))?.names ?? new Set()
    wanted.set(nameOf(referent), { referent, names: names.add(name) })
    return Either.right(name)
  }
  const plain = readAll(undefined, collect)
  const calendar = plain.some((body) => Either.isLeft(body) && body.left instanceof ZoneNeeded)
    ? yield* callCalendar
    : undefined
  const timed = calendar ? readAll(calendar, collect) : plain
  if (wanted.size === 0) return timed

  const resolvers = new Map(
    yield* Effect.forEach(
      wanted,
      ([id, { names, referent }]) => Effect.map(resolveNames(referent, names), (keyFor) => [id, keyFor] as const),
      { concurrency: 4 }
    )
  )
  return readAll(calendar, (referent, name, field) =>
    Either.orElse(resolvers.get(nameOf(referent))?.(name) ?? Either.right(name), ({ message }) =>
      refuse(`${field.name}: ${message}`)
    )
  )
})

/** Each body to send, or what is wrong with it. The names in all of them are looked up together. */
export const readEachBody = (
  operation: Operation,
  given: ReadonlyArray<GivenBody>
): Effect.Effect<ReadonlyArray<Checked<Row | undefined>>, ToolError, ReadServices> =>
  readTogether(
    given.map(
      ({ body, row }) =>
        (reader) =>
          readBody(operation, body, row && withNulls(operation, row), reader)
    )
  )

/** Each value as its field stores it, or what is wrong with it. The names among them are looked up together. */
export const readEachValue = (
  operation: Operation,
  given: ReadonlyArray<{ readonly field: Field; readonly value: unknown }>
): Effect.Effect<ReadonlyArray<Checked<unknown>>, ToolError, ReadServices> =>
  readTogether(
    given.map(
      ({ field, value }) =>
        (reader) =>
          readMember(operation, field, value, reader)
    )
  )

/** The bodies to send, in the order given; undefined for an operation that takes none. */
export const readBodies = (
  operation: Operation,
  given: ReadonlyArray<GivenBody>
): Effect.Effect<ReadonlyArray<Row | undefined>, ToolError, ReadServices> =>
  Effect.flatMap(readEachBody(operation, given), (bodies) => Either.all(bodies))

/** An operation's own query parameters are values too: a report takes a project's name, and `today`. */
export const readParameters = Effect.fnUntraced(function* (
  operation: Operation,
  parameters: QueryParameters
): Effect.fn.Return<QueryParameters, ToolError, ReadServices> {
  const declared = operation.parameters.filter((parameter) => parameter.in === "query")
  const shape = {
    open: false,
    fields: new Map(declared.map(({ name, schema }) => [name, fieldOf(operation, name, schema)]))
  }
  const [read] = yield* readTogether([
    (reader) => readMembers(operation, shape, Object.fromEntries(parameters), reader)
  ])
  return Object.entries(read ? yield* read : {}).map(([name, value]) => [name, String(value)])
})
