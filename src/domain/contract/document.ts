import { asArray, asRow, asText, isRow, type Row } from "../json.ts"

/** An operation as the OpenAPI document has it. */
export interface RawOperation {
  readonly id: string
  readonly method: string
  readonly raw: Row
}

const MOST_REFERENCE_HOPS = 8

/** The object that a `$ref` leads to, or the value itself if it is no reference. */
export const follow = (document: Row, value: unknown, hops = 0): Row | undefined => {
  if (!isRow(value) || hops > MOST_REFERENCE_HOPS) return undefined
  if (typeof value.$ref !== "string") return value
  const target = value.$ref
    .split("/")
    .slice(1)
    .reduce<unknown>((parent, key) => asRow(parent)[key], document)
  return follow(document, target, hops + 1)
}

export const moduleOf = (operation: Row): string => asText(asArray(operation.tags)[0]) || "General"
