import { type OutputUnit, Validator } from "@cfworker/json-schema"
import * as Either from "effect/Either"
import { type Checked, refuseName } from "../checked.ts"
import { asArray, omit, type Row } from "../json.ts"
import { printable } from "../text.ts"
import { memoise, type Operation, schemaName } from "./Contract.ts"
import { compilePattern } from "./shapes.ts"
import { mapSubschemas } from "./slimSchema.ts"

/** The body's schema with only the schemas that it refers to, and without the requirement for `notYetKnown`. */
const standalone = ({ contract, details }: Operation, notYetKnown: ReadonlyArray<string>): Row => {
  const definitions = new Map<string, Row>()
  const copy = (schema: Row): Row => {
    const copied = omit(mapSubschemas(schema, copy), [
      "example",
      ...(compilePattern(schema.pattern) ? [] : ["pattern"])
    ])
    if (typeof schema.$ref !== "string") return copied
    const name = schemaName(schema.$ref)
    if (!definitions.has(name)) definitions.set(name, {}).set(name, copy(contract.schema(schema.$ref)))
    return { ...copied, $ref: `#/$defs/${name}` }
  }
  const body = details.body ?? {}
  const root = copy(typeof body.$ref === "string" ? contract.schema(body.$ref) : body)
  const required = asArray(root.required).filter((name) => !notYetKnown.includes(String(name)))
  return { ...root, required, $defs: Object.fromEntries(definitions) }
}

const validatorsOf = memoise((_: Operation) => new Map<string, Validator>())

// These only say that something inside them failed.
const CONTAINERS = new Set(["properties", "items", "$ref", "allOf", "anyOf", "oneOf"])
const MOST_FAULTS_SHOWN = 4

const explain = (errors: ReadonlyArray<OutputUnit>): string => {
  const causes = errors.filter(({ keyword }) => !CONTAINERS.has(keyword))
  return (causes.length > 0 ? causes : errors)
    .slice(0, MOST_FAULTS_SHOWN)
    .map(({ error, instanceLocation }) => `body${instanceLocation.slice(1).replaceAll("/", ".")}: ${error}`)
    .join(" ")
}

/** Checks a body's values against the contract, so that a plan does not fail half-way on one that never could work. */
export const validateBody = (
  operation: Operation,
  body: Row,
  notYetKnown: ReadonlyArray<string> = []
): Checked<void> => {
  const validators = validatorsOf(operation)
  const key = notYetKnown.join()
  const verdict = Either.try(() => {
    const validator = validators.get(key) ?? new Validator(standalone(operation, notYetKnown), "2020-12", false)
    validators.set(key, validator)
    return validator.validate(body)
  })
  // A schema that the validator cannot read leaves the judgement to the API.
  if (Either.isLeft(verdict) || verdict.right.valid) return Either.void
  return refuseName(`${printable(explain(verdict.right.errors))} See xos_describe_operation ${operation.id}.`)
}
