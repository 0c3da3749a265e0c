import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, needsZone, refuse } from "../../domain/checked.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { type Field, fieldOf } from "../../domain/contract/shapes.ts"
import { asText, type Row } from "../../domain/json.ts"
import type { QueryParameters } from "../../domain/query/query.ts"
import type { Referent } from "../../domain/query/references.ts"
import { type BodyReader, readBody, readMember, readMembers } from "../../domain/values/body.ts"
import type { Sought } from "../../domain/values/candidates.ts"
import { OffsetInDoubt } from "../../domain/values/time.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { withNulls } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { type Clocks, clocksFor } from "./clocks.ts"
import { resolveWithin } from "./names.ts"
import { type GivenBody, type PlacedBody, withProjects } from "./projects.ts"
import { knownZone } from "./zone.ts"

/** What a write's values are read against. */
export interface Setting extends Pick<PlacedBody, "project"> {
  /** The time zone that its row keeps, as a shift does. */
  readonly zone?: string | undefined
}

interface ValueToRead<A> extends Setting {
  readonly read: (reader: BodyReader) => Checked<A>
}

const nameOf = ({ key, list }: Referent): string => `${list.resource}.${key}`

/** Does some readings, with a zone and with the keys for names only if they turn out to need those. */
const readTogether = Effect.fnUntraced(function* <A>(
  readings: ReadonlyArray<ValueToRead<A>>
): Effect.fn.Return<ReadonlyArray<Checked<A>>, ToolError, ReadServices> {
  const readAll = (
    clocks: Clocks | undefined,
    keysIn: (setting: Setting) => BodyReader["keyFor"]
  ): ReadonlyArray<Checked<A>> =>
    readings.map((one) =>
      one.read({ calendar: clocks?.calendar, keyFor: keysIn(one), checkTime: clocks?.checkAgainst(one.zone) })
    )

  const wanted = new Map<string, { readonly referent: Referent; readonly sought: Array<Sought> }>()
  const collect =
    ({ project }: Setting): BodyReader["keyFor"] =>
    (referent, name) => {
      const lot = wanted.get(nameOf(referent)) ?? { referent, sought: [] }
      lot.sought.push({ name, project })
      wanted.set(nameOf(referent), lot)
      return Either.right(name)
    }
  const plain = readAll(undefined, collect)
  const isInDoubt = plain.some((one) => Either.isLeft(one) && one.left instanceof OffsetInDoubt)
  const usesZone = plain.some(needsZone) || (isInDoubt && (yield* knownZone) !== undefined)
  const clocks = usesZone ? yield* clocksFor(readings.map(({ zone }) => zone)) : undefined
  const timed = clocks ? readAll(clocks, collect) : plain
  if (clocks) yield* clocks.noteOtherZones
  if (wanted.size === 0) return timed

  const resolvers = new Map(
    yield* Effect.forEach(
      wanted,
      ([id, { referent, sought }]) => Effect.map(resolveWithin(referent, sought), (find) => [id, find] as const),
      { concurrency: 4 }
    )
  )
  return readAll(
    clocks,
    ({ project }) =>
      (referent, name, field) =>
        Either.match(resolvers.get(nameOf(referent))?.({ name, project }) ?? Either.right({ key: name }), {
          onLeft: ({ message }) => refuse(`${field.name}: ${message}`),
          onRight: ({ key }) => Either.right(key)
        })
  )
})

/** The zone that a row keeps once this body is written to it. */
export const zoneKeptBy = ({ body, row }: PlacedBody): string | undefined =>
  asText(body?.time_zone ?? row?.time_zone) || undefined

/** Each body to send, or what is wrong with it. The names in all of them are looked up together. */
export const readEachBody = (
  operation: Operation,
  given: ReadonlyArray<PlacedBody & Setting>
): Effect.Effect<ReadonlyArray<Checked<Row | undefined>>, ToolError, ReadServices> =>
  readTogether(
    given.map((one) => ({
      zone: zoneKeptBy(one),
      ...one,
      read: (reader) => readBody(operation, one.body, one.row && withNulls(operation, one.row), reader)
    }))
  )

/** Each value as its field stores it, or what is wrong with it. The names among them are looked up together. */
export const readEachValue = (
  operation: Operation,
  given: ReadonlyArray<Setting & { readonly field: Field; readonly value: unknown }>
): Effect.Effect<ReadonlyArray<Checked<unknown>>, ToolError, ReadServices> =>
  readTogether(given.map((one) => ({ ...one, read: (reader) => readMember(operation, one.field, one.value, reader) })))

/** The bodies to send, in the order given; undefined for an operation that takes none. */
export const readBodies = (
  operation: Operation,
  given: ReadonlyArray<GivenBody>
): Effect.Effect<ReadonlyArray<Row | undefined>, ToolError, ReadServices> =>
  withProjects(operation, given).pipe(
    Effect.flatMap((placed) => Either.all(placed)),
    Effect.flatMap((placed) => readEachBody(operation, placed)),
    Effect.flatMap((bodies) => Either.all(bodies))
  )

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
    { read: (reader) => readMembers(operation, shape, Object.fromEntries(parameters), reader) }
  ])
  return Object.entries(read ? yield* read : {}).map(([name, value]) => [name, String(value)])
})
