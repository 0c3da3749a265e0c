import * as JSONSchema from "effect/JSONSchema"
import type * as Schema from "effect/Schema"
import { schemaName } from "../domain/contract/Contract.ts"
import { mapSubschemas } from "../domain/contract/slimSchema.ts"
import { asRow, omit, pick, type Row } from "../domain/json.ts"

export type InputSchema = Row & { readonly type: "object" }

const PLAIN_KEYWORDS = ["type", "description", "enum", "minimum", "maximum", "items", "properties", "required"]
const DEEPEST = 16

const isEmpty = (value: unknown): boolean => typeof value === "object" && Object.keys(value ?? {}).length === 0

/**
 * Only what every client accepts: one `type` for each property, no references, no unions. Arguments are tidied by this
 * schema, so an input that it cannot state would be refused or misread at each call. It is refused once, here.
 */
export const inputSchemaOf = (tool: string, input: Schema.Schema.Any): InputSchema => {
  const definitions: Record<string, JSONSchema.JsonSchema7> = {}
  const generated = JSONSchema.fromAST(input.ast, { definitions, topLevelReferenceStrategy: "skip" })

  const plain = (given: Row, place: ReadonlyArray<string>): Row => {
    const schema = typeof given.$ref === "string" ? { ...definitions[schemaName(given.$ref)], ...given } : given
    if (place.length > DEEPEST || (place.length > 0 && typeof schema.type !== "string")) {
      throw new TypeError(
        `${tool}: the input ${place.join(".")} has no single JSON type. Use a string, number, boolean, literal, array or struct, and Schema.optional for what may be left out or null.`
      )
    }
    const kept = mapSubschemas(pick(schema, PLAIN_KEYWORDS), (child, name = "[]") => plain(child, [...place, name]))
    return omit(
      kept,
      Object.keys(kept).filter((keyword) => isEmpty(kept[keyword]))
    )
  }
  return { properties: {}, ...plain(asRow(generated), []), type: "object" }
}
