import * as Either from "effect/Either"
import { badRequest, type Problem, rejectedByDatabase } from "../api/problems.ts"
import type { Resource } from "../contract/model.ts"
import type { Row } from "../types.ts"
import type { Call } from "./call.ts"

export const isMasked = ({ fields, restricted }: Resource, row: Row, name: string): boolean =>
  fields.get(name)?.maskable === true && restricted?.when(row) === true

/** The rule by which `name` goes wrong, if `fields` has left out something that it is worked out from. */
const unmetNeed = ({ departures }: Call, name: string, names: ReadonlyArray<string>) => {
  const rule = departures.changesWithFields?.[name]
  return rule?.needs.some((needed) => !names.includes(needed)) ? rule : undefined
}

const shownValue = (call: Call, row: Row, name: string, names: ReadonlyArray<string>): unknown => {
  const { departures, resource } = call
  if (isMasked(resource, row, name)) return { masked: true, reason: `Requires ${resource.restricted?.capability}.` }
  if (departures.readsAsNull?.includes(name)) return null
  const unmet = unmetNeed(call, name, names)
  if (unmet === undefined) return row[name] === null && departures.emptyForNull?.includes(name) ? "" : row[name]
  if (typeof unmet.otherwise !== "function") return null
  return unmet.otherwise(Object.fromEntries(names.map((selected) => [selected, row[selected]])))
}

/** A stored row as the caller sees it, narrowed to `names` if there are any. */
export const present = (call: Call, row: Row, names?: ReadonlyArray<string>): Row => {
  const { departures, resource } = call
  const { hiddenColumns, restricted } = resource
  const hidesSome = hiddenColumns.some((name) => name in row)
  if (!(names || hidesSome || restricted || departures.readsAsNull || departures.emptyForNull)) return row
  const shownNames = names ?? Object.keys(row).filter((name) => !hiddenColumns.includes(name))
  const shown: Row = {}
  for (const name of shownNames) shown[name] = shownValue(call, row, name, shownNames)
  return shown
}

export const selectedFields = (call: Call): Either.Either<Array<string> | undefined, Problem> => {
  const { departures, query, resource } = call
  if (typeof query.fields !== "string" || departures.ignoresFields) return Either.right(undefined)
  const names = [...new Set([resource.key, ...query.fields.split(",")])]
  const unknown = names.find((name) => !resource.fields.has(name))
  if (unknown !== undefined) return Either.left(badRequest(`There is no field named ${unknown}.`))
  return names.some((name) => unmetNeed(call, name, names)?.otherwise === "error")
    ? Either.left(rejectedByDatabase('invalid input syntax for type uuid: "undefined"'))
    : Either.right(names)
}
