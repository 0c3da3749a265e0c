import * as Either from "effect/Either"
import * as Encoding from "effect/Encoding"
import { type Checked, refuse } from "./checked.ts"
import { isRow, type Row } from "./json.ts"
import { quote } from "./text.ts"

const INSTANT = /^(\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)$/
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i

/** Microseconds since 1970. XOS keeps microseconds, which a `Date` would lose. */
export const microsOf = (value: unknown): bigint | undefined => {
  const [, seconds, fraction = "", zone] = (typeof value === "string" && INSTANT.exec(value)) || []
  const millis = Date.parse(`${seconds}${zone}`)
  return Number.isNaN(millis) ? undefined : BigInt(millis) * 1000n + BigInt(fraction.padEnd(6, "0").slice(0, 6))
}

/** XOS returns UTC as `+00:00` and asks to be sent `Z`. */
export const asSendableInstant = (value: unknown): unknown =>
  typeof value === "string" ? value.replace(/\+00:00$/, "Z") : value

export const isUuid = (text: string): boolean => UUID.test(text)

/** UUIDs come back in lower case however they were sent. */
export const canonicalKey = (key: string): string => (UUID.test(key) ? key.toLowerCase() : key)

/** Equal as XOS stores them: the same instant or UUID may come back spelt differently. */
export const sameValue = (a: unknown, b: unknown): boolean => {
  if (a === b) return true
  if (typeof a === "string" && typeof b === "string") {
    const instant = microsOf(a)
    return instant === undefined ? canonicalKey(a) === canonicalKey(b) : instant === microsOf(b)
  }
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => sameValue(item, b[at]))
  return isRow(a) && isRow(b) && Object.keys(a).length === Object.keys(b).length && holds(a, b)
}

/** The row has every one of these values. */
export const holds = (row: Row, values: Row): boolean =>
  Object.entries(values).every(([name, value]) => Object.hasOwn(row, name) && sameValue(row[name], value))

/** The ETag that XOS would give this row, which is how a listed row gets a version without a read of its own. */
export const versionOf = (row: Row): string | undefined =>
  typeof row.updated_at === "string" ? `W/"${Encoding.encodeBase64Url(row.updated_at)}"` : undefined

const tokenOf = (tag: string): string => tag.replace(/^[ \\"']*(?:[Ww]\/)?[\\"']*/, "").replace(/[ \\"']{1,8}$/, "")

export const sameVersion = (a: string, b: string): boolean => tokenOf(a) === tokenOf(b)

/** An `If-Match` value from an ETag as a model repeats it: with or without its quotes and its `W/`. */
export const ifMatchOf = (given: string): Checked<string> => {
  const token = tokenOf(given)
  if (token === "*")
    return refuse('if_match "*" would overwrite changes that you have not seen. Pass the etag from xos_get.')
  return /^[\w.~+/=:-]{1,500}$/.test(token)
    ? Either.right(`W/"${token}"`)
    : refuse(`if_match ${quote(given)} is not an ETag. Pass the etag from xos_get unchanged.`)
}

export const idempotencyKeyOf = (given: string): Checked<string> =>
  /^[ -~]{8,255}$/.test(given.replace(/^ +/, ""))
    ? Either.right(given.trim())
    : refuse("idempotency_key must be 8 to 255 printable ASCII characters on one line, such as a UUID.")
