import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { checkBody } from "../contract/body.ts"
import type { Operation } from "../contract/Contract.ts"
import { bodyShape, type Field, keyOf, membersOf, type RowShape } from "../contract/shapes.ts"
import { isMasked, isRow, omit, parseJson, type Row } from "../json.ts"
import { type Referent, referenceOf, whyNoTarget } from "../query/references.ts"
import { quote } from "../text.ts"
import { asSendableInstant, sameValue } from "../values.ts"
import { isName, itemsIn, readValue } from "./read.ts"
import type { Calendar } from "./time.ts"

export interface BodyReader {
  readonly calendar: Calendar | undefined
  /** The key of the row that a name means. */
  readonly keyFor: (referent: Referent, name: string, field: Field) => Checked<unknown>
  /** Judges a time that has been read, by what else it could have meant. */
  readonly checkTime?: ((field: Field, given: unknown, instant: unknown) => Checked<void>) | undefined
}

/** The rows that an id means: those that its field refers to, or the resource's own where it is the key. */
export const referentOfId = (operation: Operation, field: Field, given: unknown): Checked<Referent> => {
  const list = operation.sibling("list", "GET")
  const own = list?.pathNames.length === 0 && field.name === keyOf(operation) ? { list, key: field.name } : undefined
  const referent = own ?? referenceOf(operation, field)
  return referent
    ? Either.right(referent)
    : refuse(`${field.name} takes a UUID, not ${quote(given)}. ${whyNoTarget(operation, field) ?? ""}`.trimEnd())
}

const readLeaf = (
  operation: Operation,
  field: Field,
  given: unknown,
  { calendar, checkTime, keyFor }: BodyReader
): Checked<unknown> => {
  if (isName(field, given)) {
    return Either.flatMap(referentOfId(operation, field, given), (referent) =>
      keyFor(referent, String(given).trim(), field)
    )
  }
  const referent = field.kind === "text" ? referenceOf(operation, field) : undefined
  if (referent && given === "") return Either.right(null)
  return Either.flatMap(readValue(field, given, calendar), (value) => {
    // `Build` cannot be a phase's code, so it is a phase's name.
    if (referent && typeof value === "string" && field.pattern?.test(value) === false)
      return keyFor(referent, value.trim(), field)
    if (field.kind !== "instant") return Either.right(value)
    return Either.map(checkTime?.(field, given, value) ?? Either.void, () => asSendableInstant(value))
  })
}

export const readMember = (
  operation: Operation,
  field: Field,
  given: unknown,
  reader: BodyReader
): Checked<unknown> => {
  const { item } = field
  const items = item && given !== null ? itemsIn(given) : undefined
  if (item && items) return Either.all(items.map((one) => readMember(operation, item, one, reader)))
  const shape = membersOf(operation, field)
  const object = typeof given === "string" && shape.fields.size > 0 ? parseJson(given) : given
  return shape.fields.size > 0 && isRow(object)
    ? readMembers(operation, shape, object, reader)
    : readLeaf(operation, field, given, reader)
}

/** Names that the shape lacks are left as they are, for `checkBody` to judge. */
export const readMembers = (operation: Operation, { fields }: RowShape, given: Row, reader: BodyReader): Checked<Row> =>
  Either.map(
    Either.all(
      Object.entries(given).map(([name, value]) => {
        const field = fields.get(name)
        return Either.map(
          field ? readMember(operation, field, value, reader) : Either.right(value),
          (read) => [name, read] as const
        )
      })
    ),
    Object.fromEntries
  )

/** A row that is sent back whole holds things that an update cannot carry. Those that are as they were mean nothing. */
const withoutEchoes = (operation: Operation, body: Row, row: Row): Row => {
  const { fields, open } = bodyShape(operation)
  const cannotBeSent = (name: string, value: unknown): boolean => {
    const field = fields.get(name)
    return field ? isMasked(value) || (value === null && !field.nullable) : !open
  }
  // An old `updated_at` in a whole row means that the row has changed since, which is for the ETag to say.
  const isStamp = (name: string): boolean => /^updated_(at|by)$/.test(name) && Object.hasOwn(body, "created_at")
  const isEcho = (name: string): boolean =>
    Object.hasOwn(row, name) && (isStamp(name) || sameValue(body[name], row[name]))
  return omit(
    body,
    Object.keys(body).filter((name) => cannotBeSent(name, body[name]) && isEcho(name))
  )
}

/** The body to send, with each value read by its field's type. Undefined for an operation that takes none. */
export const readBody = (
  operation: Operation,
  given: Row | undefined,
  row: Row | undefined,
  reader: BodyReader
): Checked<Row | undefined> =>
  Either.gen(function* () {
    const meant = given && row && operation.method === "PATCH" ? withoutEchoes(operation, given, row) : given
    if (meant !== given && Object.keys(given ?? {}).length > 0 && Object.keys(meant ?? {}).length === 0) {
      return yield* refuse(
        "The body holds only read-only fields, with the values that the row has, so nothing would change."
      )
    }
    const body = yield* checkBody(operation, meant)
    // Objects that came as JSON text show their names only once they are read.
    return body && (yield* checkBody(operation, yield* readMembers(operation, bodyShape(operation), body, reader)))
  })
