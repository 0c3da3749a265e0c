import type { Row } from "../types.ts"
import { type Field, type FieldNotation, parseField, parseFields } from "./fields.ts"
import { pascalCase, singularWords, snakeCase } from "./names.ts"

export const STANDARD_VERBS = ["list", "create", "get", "update", "delete"] as const
export type StandardVerb = (typeof STANDARD_VERBS)[number]

export interface Lifecycle {
  /** The prefix of its refusal rules. */
  readonly name: string
  readonly field: string
  /** A stale `expected_state` is a 409, where others leave it to the database's 422. */
  readonly staleIsConflict?: true
  readonly moves: Readonly<Record<string, ReadonlyArray<string>>>
}

export interface ActionSpec {
  /** Method and the path below the resource's own, such as `POST /{id}/approve`. */
  readonly route: string
  readonly summary: string
  /** The resource's read capability for a GET and its write capability for a POST, unless given. */
  readonly capability?: string
  readonly query?: FieldNotation
  /** Fields, or "bulk" for a list of changes to the resource's own rows. */
  readonly body?: FieldNotation | "bulk"
  /** Fields, or the name of a component. The resource's own row unless given. */
  readonly reply?: FieldNotation | string
  /** The reply is `data` and `next_cursor`, though nothing is paged. */
  readonly pageShaped?: true
  readonly status?: number
}

/** One resource as it is written down. Its schemas, validation, defaults and standard handlers all follow from this. */
export interface ResourceSpec {
  readonly name: string
  readonly module: string
  readonly path: string
  /** The sentence that opens the description of each of its operations. */
  readonly about: string
  readonly read: string
  readonly write?: string
  readonly createCapability?: string
  readonly verbs: ReadonlyArray<StandardVerb>
  readonly fields: FieldNotation
  /** Without the columns that an organization's rows start with. */
  readonly bare?: true
  readonly key?: string
  readonly noun?: string
  /** Default order, as `sort` would give it. */
  readonly order?: string
  readonly unique?: ReadonlyArray<ReadonlyArray<string>>
  readonly archivable?: true
  /** Stored with a row, but no field of it. */
  readonly hiddenColumns?: ReadonlyArray<string>
  /** What a bulk update can set; the updatable fields unless given. */
  readonly bulkFields?: FieldNotation
  readonly lifecycle?: Lifecycle
  /** The rows whose maskable fields the sandbox's key may not read, and what it would take. */
  readonly restricted?: { readonly capability: string; readonly when: (row: Row) => boolean }
  readonly actions?: Readonly<Record<string, ActionSpec>>
}

export interface Resource extends Omit<ResourceSpec, "fields"> {
  readonly fields: ReadonlyMap<string, Field>
  readonly key: string
  readonly noun: string
  readonly order: string
  readonly table: string
  readonly hiddenColumns: ReadonlyArray<string>
  readonly schemaName: string
}

export interface Endpoint {
  readonly verb: string
  readonly method: string
  readonly path: string
  readonly module: string
  readonly capability: string
}

export interface Operation extends Endpoint {
  readonly id: string
  readonly resource: Resource
  /** Undefined for the five standard operations. */
  readonly action: ActionSpec | undefined
  readonly scope: string
  readonly status: number
}

const ORG_COLUMNS: FieldNotation = {
  org_id: "uuid",
  created_at: "ts",
  created_by: "uuid? >people",
  updated_at: "ts",
  updated_by: "uuid? >people"
}

export const toResource = (spec: ResourceSpec): Resource => {
  const key = spec.key ?? "id"
  const noun = spec.noun ?? singularWords(spec.name)
  const fields = parseFields(spec.bare ? spec.fields : { [key]: "uuid", ...ORG_COLUMNS, ...spec.fields })
  return {
    ...spec,
    key,
    noun,
    fields: new Map(fields.map((field) => [field.name, field])),
    order: spec.order ?? (spec.bare ? key : "created_at"),
    hiddenColumns: [...(spec.hiddenColumns ?? []), ...(spec.archivable ? ["archived_at"] : [])],
    table: snakeCase(spec.name),
    schemaName: pascalCase(noun)
  }
}

const STANDARD_STATUS: Readonly<Record<string, number>> = { create: 201, delete: 204 }

export const toOperation = (resource: Resource, endpoint: Endpoint, action?: ActionSpec): Operation => ({
  ...endpoint,
  id: `${resource.name}.${endpoint.verb}`,
  resource,
  action,
  scope: endpoint.capability.split(".")[0] ?? "",
  status: action?.status ?? STANDARD_STATUS[endpoint.verb] ?? 200
})

export const defaultCapability = (resource: Resource, method: string): string =>
  method === "GET" ? resource.read : (resource.write ?? resource.read)

const STANDARD_METHODS = { list: "GET", create: "POST", get: "GET", update: "PATCH", delete: "DELETE" } as const

export const operationsOf = (resource: Resource): Array<Operation> => {
  const { module } = resource
  const standard = resource.verbs.map((verb) => {
    const method = STANDARD_METHODS[verb]
    const path = verb === "list" || verb === "create" ? resource.path : `${resource.path}/{${resource.key}}`
    const capability = (verb === "create" && resource.createCapability) || defaultCapability(resource, method)
    return toOperation(resource, { verb, method, path, module, capability })
  })
  const actions = Object.entries(resource.actions ?? {}).map(([verb, action]) => {
    const [method = "", below = ""] = action.route.split(" ")
    const capability = action.capability ?? defaultCapability(resource, method)
    return toOperation(resource, { verb, method, path: resource.path + below, module, capability }, action)
  })
  return [...standard, ...actions]
}

export const isStandard = (operation: Operation, verb: StandardVerb): boolean =>
  operation.action === undefined && operation.verb === verb

export const pathField = (resource: Resource, name: string): Field =>
  resource.fields.get(name) ?? parseField(name, "uuid")
