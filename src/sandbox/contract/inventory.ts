import type { FieldNotation } from "./fields.ts"
import {
  type ActionSpec,
  defaultCapability,
  type Endpoint,
  type Operation,
  type Resource,
  STANDARD_VERBS,
  toOperation,
  toResource
} from "./model.ts"
import { capitalised, pathParameters, singularWords, snakeCase, words } from "./names.ts"
import { bulkPreview, bulkUpdate, fieldHistory, transition } from "./resources/actions.ts"

/** An inventory gives no fields, so each resource it adds draws a few of these groups. */
const FIELD_GROUPS: ReadonlyArray<FieldNotation> = [
  { project_id: "uuid? cu >projects" },
  { starts_at: "ts? cu", ends_at: "ts? cu" },
  { description: "text? cu" },
  { amount_minor: "money? cu", currency_code: "cur cu" },
  { membership_id: "uuid? cu >memberships" },
  { due_on: "date? cu" },
  { quantity: "quantity? cu", unit_basis: "UnitCode? cu" },
  { notes: "text? cu" },
  { priority: "enum(Normal|Low|High) cu" },
  { external_reference: "code? cu" },
  { sort_order: "int cu" }
]
const GROUPS_PER_RESOURCE = 6

const KEY_TYPES: Readonly<Record<string, string>> = { generation: "int", age_months_gte: "int", cat_urid: "urid" }
const ARCHIVABLE = new Set(["workOrders", "documents"])

const SHARED_ACTIONS: Readonly<Record<string, (noun: string) => ActionSpec>> = {
  transition,
  fieldHistory,
  bulkPreview,
  bulkUpdate
}

/** What is known of single operations, beyond their routes. */
const PARTICULARS: Readonly<Record<string, Partial<ActionSpec>>> = {
  "advanceAllocations.allowances": { query: { engagement_id: "uuid R" } },
  "canonElementGtins.resolve": { query: { gtin: "code R" } },
  "canonUrns.resolve": { query: { urn: "string R" } },
  "form1099Nec.rows": { query: { year: "int R" } },
  "personCalendarFeeds.create": {},
  "rosterEntries.travelDayCounts": { query: { project_id: "uuid R" } },
  "rosterEntries.travelParty": { query: { project_id: "uuid R" } },
  "webhookDeliveries.replay": { status: 202 }
}

const readInventory = (inventory: string): Map<string, Array<Endpoint>> => {
  const byResource = new Map<string, Array<Endpoint>>()
  for (const line of inventory.split(/\r?\n/)) {
    const [id = "", method = "", path = "", module = "", capability = ""] = line.split("\t")
    const [name = "", verb] = id.split(".")
    if (verb === undefined) continue
    byResource.set(name, [...(byResource.get(name) ?? []), { verb, method, path, module, capability }])
  }
  return byResource
}

const drawFields = (name: string): FieldNotation => {
  const start = [...name].reduce((sum, character) => sum + character.charCodeAt(0), 0)
  const drawn = FIELD_GROUPS.filter((_, index) => (start + index * 4) % FIELD_GROUPS.length < GROUPS_PER_RESOURCE)
  return Object.fromEntries(drawn.flatMap((group) => Object.entries(group)))
}

const inventResource = (name: string, endpoints: ReadonlyArray<Endpoint>): Resource => {
  const { module = "General", path = "" } = endpoints[0] ?? {}
  const canon = module === "Canon"
  const key = endpoints.flatMap((endpoint) => pathParameters(endpoint.path)).at(-1) ?? (canon ? "code" : "id")
  const capabilityOf = (reads: boolean) =>
    endpoints.find(({ capability, method }) => capability !== "" && (method === "GET") === reads)?.capability
  const group = `${module.toLowerCase()}.${snakeCase(singularWords(name))}`
  return toResource({
    name,
    module,
    path,
    key,
    about: `${capitalised(words(name))} are kept in the ${module} module.`,
    read: capabilityOf(true) ?? `${group}.read`,
    write: capabilityOf(false) ?? `${group}.write`,
    verbs: [],
    ...(ARCHIVABLE.has(name) ? { archivable: true } : {}),
    ...(canon
      ? { bare: true, fields: { [key]: KEY_TYPES[key] ?? "code", name: "name", definition: "text?", source: "code" } }
      : { fields: { name: "name Ru", ...drawFields(name), [`${snakeCase(singularWords(name))}_state`]: "state" } })
  })
}

const inventAction = ({ name, noun }: Resource, { method, path, verb }: Endpoint): ActionSpec | undefined => {
  const particulars = PARTICULARS[`${name}.${verb}`]
  if (particulars === undefined && STANDARD_VERBS.some((standard) => standard === verb)) return undefined
  const shared = SHARED_ACTIONS[verb]
  if (shared !== undefined) return shared(noun)
  const plain = { route: `${method} ${path}`, summary: `${capitalised(words(verb))}: ${noun}` }
  if (method === "GET") return { ...plain, ...(verb === "resolve" ? {} : { pageShaped: true }), ...particulars }
  return { ...plain, ...(particulars ?? { body: { reason: "reason c" } }) }
}

/** Every operation of the inventory, in its order, then those defined here that it lacks. Definitions win. */
export const withInventory = (defined: ReadonlyArray<Operation>, inventory: string): Array<Operation> => {
  const definedById = new Map(defined.map((operation) => [operation.id, operation]))
  const resources = new Map(defined.map(({ resource }) => [resource.name, resource]))
  const listed = [...readInventory(inventory)].flatMap(([name, endpoints]) => {
    const resource = resources.get(name) ?? inventResource(name, endpoints)
    return endpoints.map((endpoint) => {
      const capability = endpoint.capability || defaultCapability(resource, endpoint.method)
      return (
        definedById.get(`${name}.${endpoint.verb}`) ??
        toOperation(resource, { ...endpoint, capability }, inventAction(resource, endpoint))
      )
    })
  })
  return [...new Set([...listed, ...defined])]
}
