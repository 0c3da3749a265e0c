import * as Either from "effect/Either"
import { type Checked, refuse, refuseName } from "../checked.ts"
import { pick, type Row } from "../json.ts"
import { findName } from "../names.ts"
import { listed, quote } from "../text.ts"
import { memoise, type Operation, type Resource } from "./Contract.ts"
import type { Method } from "./format.ts"

export type PathValues = Readonly<Record<string, string>>

export interface Target {
  readonly id?: string | undefined
  readonly path?: Row | undefined
}

/** The values in the order of the route, so that the row's own key is last for a reader that has no contract. */
export const inRouteOrder = (operation: Operation, values: PathValues): PathValues => pick(values, operation.pathNames)

/** Gives each path parameter its value, from `path` by name and from `id` for the one that remains. */
export const pathValues = (
  operation: Operation,
  { id, path = {} }: Target,
  suppliedLater: ReadonlyArray<string> = []
): Checked<PathValues> =>
  Either.gen(function* () {
    const names = operation.pathNames.filter((name) => !suppliedLater.includes(name))
    const values: Record<string, string> = {}
    for (const [given, value] of Object.entries(path)) {
      if (value === null) continue
      const name = yield* findName(`path parameter of ${operation.id}`, given, names)
      if (typeof value !== "string" && typeof value !== "number") {
        return yield* refuse(`path.${name} must be text or a number, not ${quote(value)}.`)
      }
      values[name] = String(value).trim()
    }
    const missing = names.filter((name) => !Object.hasOwn(values, name))
    const [remaining] = missing
    if (id !== undefined && remaining !== undefined && missing.length === 1)
      return inRouteOrder(operation, { ...values, [remaining]: id })
    if (remaining !== undefined) {
      const how = names.length === 1 && operation.verb !== "list" && operation.verb !== "create" ? "`id`" : "`path`"
      return yield* refuse(
        `${operation.id} (${operation.path}) needs a value for ${listed(missing)}. Give it in ${how}.`
      )
    }
    if (id === undefined || values[names.at(-1) ?? ""] === id) return inRouteOrder(operation, values)
    return yield* refuse(
      `${operation.id} (${operation.path}) has no path parameter left for \`id\` to fill. Leave it out.`
    )
  })

const isParameter = (segment: string | undefined): boolean => segment?.startsWith("{") === true

/** Routes that would win over this one for some value, since a literal segment beats a parameter. */
const rivalsOf = memoise(({ contract, path }: Operation): ReadonlyArray<ReadonlyArray<string>> => {
  const own = path.split("/")
  const prefix = path.slice(0, path.indexOf("/", 1) + 1)
  const couldShareStart = (other: string): boolean =>
    other.startsWith(prefix) || other.startsWith("/{") || isParameter(own[1])
  return [...contract.paths]
    .filter(couldShareStart)
    .map((other) => other.split("/"))
    .filter((other) => other.length === own.length)
    .filter((other) => other.some((segment, at) => isParameter(own[at]) && !isParameter(segment)))
})

/** The request's path. No value can leave its segment or land on another route. */
export const fillPath = (operation: Operation, values: PathValues): Checked<string> => {
  if (!operation.path.includes("{")) return Either.right(operation.path)
  const plain: Array<string> = []
  const encoded: Array<string> = []
  for (const segment of operation.path.split("/")) {
    const value = isParameter(segment) ? (values[segment.slice(1, -1)] ?? "") : segment
    if (isParameter(segment) && (/^\.{0,2}$/.test(value) || !value.isWellFormed())) {
      return refuse(`${quote(value)} cannot be the ${segment} of ${operation.id}. Give the row's own key.`)
    }
    plain.push(value)
    encoded.push(isParameter(segment) ? encodeURIComponent(value) : segment)
  }
  const rival = rivalsOf(operation).find((other) => other.every((part, at) => isParameter(part) || part === plain[at]))
  return rival
    ? refuse(`That value would reach the route ${rival.join("/")} instead of ${operation.id}. Give a row's own key.`)
    : Either.right(encoded.join("/"))
}

const STANDARD = {
  list: { method: "GET", tool: "xos_list" },
  get: { method: "GET", tool: "xos_get" },
  create: { method: "POST", tool: "xos_create" },
  update: { method: "PATCH", tool: "xos_update" },
  delete: { method: "DELETE", tool: "xos_delete" }
} as const satisfies Record<string, { method: Method; tool: string }>

export type StandardVerb = keyof typeof STANDARD

const GENERAL_TOOL: Record<Method, string> = {
  GET: "xos_read",
  POST: "xos_action",
  PATCH: "xos_plan",
  DELETE: "xos_plan"
}

/** The tool that calls an operation. */
export const toolFor = ({ method, verb }: Operation): string => {
  const standard = Object.hasOwn(STANDARD, verb) ? STANDARD[verb as StandardVerb] : undefined
  return standard?.method === method ? standard.tool : GENERAL_TOOL[method]
}

export const standardOperation = ({ name, operations }: Resource, verb: StandardVerb): Checked<Operation> => {
  const found = operations.find((operation) => operation.verb === verb && operation.method === STANDARD[verb].method)
  if (found) return Either.right(found)
  const offered = operations.map((operation) => `${operation.id} (${toolFor(operation)})`)
  return refuseName(`${name} has no ${verb} operation. It has: ${listed(offered)}.`)
}
