import { asRow, asText, groupBy, isRow, type Row } from "../json.ts"
import { fold } from "../names.ts"
import { mayNameASecret, namesASecret } from "../policy/secrets.ts"
import { follow, moduleOf, type RawOperation } from "./document.ts"
import type { Mark } from "./format.ts"

// The members of a response, a request body or a schema that lead on to more schemas.
const ONE_PART = new Set(["schema", "items", "additionalProperties", "then", "else"])
const MANY_PARTS = new Set(["content", "properties", "patternProperties", "anyOf", "oneOf", "allOf", "prefixItems"])

/** The names of the headers, and of the fields at any depth, in these responses or bodies. A boolean hides nothing. */
const fieldsIn = (document: Row, messages: ReadonlyArray<unknown>): ReadonlySet<string> => {
  const fields = new Set<string>()
  // Iterating a set also visits what is added to it meanwhile, once each, so recursive schemas end.
  const parts = new Set(messages)
  for (const part of parts) {
    if (!isRow(part)) continue
    for (const member in part) {
      const value = part[member]
      if (member === "$ref") parts.add(follow(document, part))
      if (ONE_PART.has(member)) parts.add(value)
      if (MANY_PARTS.has(member)) for (const child of Object.values(value ?? [])) parts.add(child)
      if (member !== "headers" && member !== "properties") continue
      for (const [name, schema] of Object.entries(asRow(value))) if (asRow(schema).type !== "boolean") fields.add(name)
    }
  }
  return fields
}

const successesOf = ({ raw }: RawOperation): ReadonlyArray<unknown> =>
  Object.entries(asRow(raw.responses)).flatMap(([status, response]) => (/^[45]/.test(status) ? [] : [response]))

const resourceOf = ({ id }: RawOperation): string => id.slice(0, id.indexOf("."))

const returningSecrets = (document: Row, writes: ReadonlyArray<RawOperation>): ReadonlySet<RawOperation> => {
  const byResource = groupBy(writes, resourceOf)
  const isGivenByCallers = (field: string, write: RawOperation): boolean =>
    fieldsIn(document, byResource.get(resourceOf(write))?.map(({ raw }) => raw.requestBody) ?? []).has(field)

  // Hundreds of replies share their field names, so each name is judged once.
  const replies = writes.flatMap((write) =>
    [...fieldsIn(document, successesOf(write))].map((field) => ({ field, write }))
  )
  const secrets = [...groupBy(replies, ({ field }) => field)].flatMap(([field, found]) => {
    if (namesASecret(field)) return found
    return mayNameASecret(field) ? found.filter(({ write }) => !isGivenByCallers(field, write)) : []
  })
  return new Set(secrets.map(({ write }) => write))
}

/** What the document shows about each write that the policy must know. Writes with no mark are left out. */
export const marksOf = (
  document: Row,
  operations: ReadonlyArray<RawOperation>
): ReadonlyArray<readonly [id: string, marks: ReadonlyArray<Mark>]> => {
  const writes = operations.filter(({ method }) => method !== "GET")
  const secretive = returningSecrets(document, writes)
  // A table belongs to the resource that is named after it.
  const tableModules = new Map(operations.map((operation) => [fold(resourceOf(operation)), moduleOf(operation.raw)]))

  const marksOfWrite = (write: RawOperation): ReadonlyArray<Mark> => {
    const table = asText(write.raw["x-xos-table"])
    const tableModule = tableModules.get(fold(table.slice(table.indexOf(".") + 1)))
    const found: ReadonlyArray<readonly [Mark, boolean]> = [
      ["notMarkedAsXos", table === "" || asText(write.raw["x-xos-capability"]) === ""],
      ["returnsASecret", secretive.has(write)],
      ["writesAnotherModule", tableModule !== undefined && tableModule !== moduleOf(write.raw)]
    ]
    return found.filter(([, holds]) => holds).map(([mark]) => mark)
  }
  return writes.map((write) => [write.id, marksOfWrite(write)] as const).filter(([, marks]) => marks.length > 0)
}
