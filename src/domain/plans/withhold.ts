import { memoise, type Operation } from "../contract/Contract.ts"
import { resourceShape, rowShape } from "../contract/shapes.ts"
import { isRow, type Row } from "../json.ts"
import { SENSITIVE_RESOURCES } from "../policy/classes.ts"
import { classify } from "../policy/classify.ts"
import type { Change, Settlement } from "./format.ts"

/** The journal keeps no values at all for this operation. */
const isConfidential = (operation: Operation): boolean =>
  classify(operation).privileged || SENSITIVE_RESOURCES.includes(operation.resource)

const SECRET_NAME = /(^|_)(secret|password|token|passport|iban)(_|$)|(account|routing)_number/

const maskableNames = memoise(
  (operation: Operation): ReadonlySet<string> =>
    new Set(
      [resourceShape(operation), rowShape(operation)].flatMap(({ fields }) =>
        [...fields.values()].filter(({ maskable }) => maskable).map(({ name }) => name)
      )
    )
)

/** Confidential in any resource. */
export const isSecretField = (operation: Operation, name: string): boolean =>
  maskableNames(operation).has(name) || SECRET_NAME.test(name)

export const isConfidentialField = (operation: Operation, name: string): boolean =>
  isConfidential(operation) || isSecretField(operation, name)

/** Removes confidential fields at any depth (a bulk update nests them), and adds their names to `removed`. */
const strip = (
  operation: Operation,
  row: Row | undefined,
  everything: boolean,
  removed = new Set<string>()
): Row | undefined => {
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit)
    if (!isRow(value)) return value
    const kept = Object.entries(value).filter(([name]) => {
      const confidential = everything || isConfidentialField(operation, name)
      if (confidential) removed.add(name)
      return !confidential
    })
    return Object.fromEntries(kept.map(([name, child]) => [name, visit(child)]))
  }
  return visit(row) as Row | undefined
}

/** A change as it may be written to disk. */
export const storable = <C extends Change>(operation: Operation, change: C, confidential = false): C => {
  const everything = confidential || isConfidential(operation)
  const removed = new Set<string>()
  const body = strip(operation, change.body, everything, removed)
  return {
    ...change,
    label: everything ? null : change.label,
    body,
    before: strip(operation, change.before, everything),
    withheld: everything || removed.size > 0 ? [...removed] : undefined
  }
}

export const storableSettlement = (operation: Operation, settlement: Settlement, confidential = false): Settlement => ({
  ...settlement,
  before: strip(operation, settlement.before, confidential),
  after: strip(operation, settlement.after, confidential),
  bound: strip(operation, settlement.bound, confidential)
})
