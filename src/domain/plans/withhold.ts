// The journal keeps a value only where it is known to be harmless.
import { memoise, type Operation } from "../contract/Contract.ts"
import { resourceShape, rowShape } from "../contract/shapes.ts"
import { isRow, type Row } from "../json.ts"
import { classify } from "../policy/classify.ts"
import { isAboutAPerson, isSensitive, textIsHarmless } from "../xos/privacy.ts"
import type { Outcome, Write } from "./format.ts"

/** The journal keeps no values at all for this operation. */
const isConfidential = (operation: Operation): boolean =>
  classify(operation).privileged || isSensitive(operation.resource)

/** Names, titles and other free text may be kept. */
export const keepsText = (operation: Operation): boolean =>
  textIsHarmless(operation.resource) && !isConfidential(operation)

const SECRET_NAME = /(^|_)(secret|password|token|passport|iban)(_|$)|(account|routing)_number/

const maskableNames = memoise(
  (operation: Operation): ReadonlySet<string> =>
    new Set(
      [resourceShape(operation), rowShape(operation)].flatMap(({ fields }) =>
        [...fields.values()].filter(({ maskable }) => maskable).map(({ name }) => name)
      )
    )
)

/** Confidential even where free text is kept. */
export const isSecretField = (operation: Operation, name: string): boolean =>
  maskableNames(operation).has(name) || SECRET_NAME.test(name) || isAboutAPerson(operation.resource, name)

export const isConfidentialField = (operation: Operation, name: string): boolean =>
  !keepsText(operation) || isSecretField(operation, name)

const ID_OR_TIME = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-]\d\d:\d\d))?)$/i

const isFreeText = (name: string, value: unknown): boolean =>
  Array.isArray(value)
    ? value.some((item) => isFreeText(name, item))
    : typeof value === "string" && !ID_OR_TIME.test(value) && !/(^|_)(state|currency_code|time_zone)$/.test(name)

/** Removes what may not be kept, at any depth (a bulk update nests it), and adds the fields' names to `removed`. */
const strip = (
  operation: Operation,
  row: Row | undefined,
  everything: boolean,
  removed = new Set<string>()
): Row | undefined => {
  const mayKeepText = keepsText(operation)
  const isKept = (name: string, value: unknown): boolean =>
    !everything && !isSecretField(operation, name) && (mayKeepText || !isFreeText(name, value))
  const within = (value: unknown): unknown =>
    Array.isArray(value) ? value.map(within) : isRow(value) ? kept(value) : value
  const kept = (values: Row): Row =>
    Object.fromEntries(
      Object.entries(values).flatMap(([name, value]) => {
        if (isKept(name, value)) return [[name, within(value)]]
        removed.add(name)
        return []
      })
    )
  return row && kept(row)
}

/** A write as it may go to disk. */
export const storable = (operation: Operation, write: Write): Write => {
  const everything = write.confidential === true || isConfidential(operation)
  const removed = new Set<string>()
  const body = strip(operation, write.body, everything, removed)
  return {
    ...write,
    label: everything || !keepsText(operation) ? null : write.label,
    body,
    before: strip(operation, write.before, everything),
    basis: strip(operation, write.basis, everything),
    // A digest gives a short value away to anyone who tries them all.
    answer: everything || removed.size > 0 ? undefined : write.answer,
    withheld: everything || removed.size > 0 ? [...removed] : undefined
  }
}

export const storableOutcome = (operation: Operation, { confidential }: Write, outcome: Outcome): Outcome => {
  const everything = confidential === true || isConfidential(operation)
  return {
    ...outcome,
    label: everything || !keepsText(operation) ? undefined : outcome.label,
    before: strip(operation, outcome.before, everything),
    after: strip(operation, outcome.after, everything),
    bound: strip(operation, outcome.bound, everything)
  }
}
