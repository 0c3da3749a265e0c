// Catalogs, settings and generators for the policy's properties.
import { readFileSync } from "node:fs"
import * as fc from "effect/FastCheck"
import { decide } from "../../src/domain/policy/decide.ts"
import { resolveScope } from "../../src/domain/policy/scope.ts"
import { inventory } from "../support/connect.ts"

const METHODS = { list: "GET", get: "GET", update: "PATCH", delete: "DELETE" }

export const operation = (id, module, method = undefined) => {
  const [resource, verb] = id.split(".")
  return { id, resource, verb, module, method: method ?? METHODS[verb] ?? "POST" }
}

export const INVENTORY = inventory
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split("\t"))
  .map(([id, method, , module]) => operation(id, module, method))

/** Operations that XOS's handlers serve and the inventory lacks: newer than it, or left out of it. */
export const NEWER = readFileSync(new URL("../fixtures/xos-newer-operations.tsv", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => line.split("\t"))
  .map(([id, method, module]) => operation(id, module, method))

export const WRITES = [...INVENTORY, ...NEWER].filter(({ method }) => method !== "GET")

export const real = (id) => {
  const found = INVENTORY.find((candidate) => candidate.id === id)
  if (!found) throw new Error(`${id} is not in the inventory`)
  return found
}

/** The code under test, as a function from an operation to its decision. */
export const policy = (settings, operations = INVENTORY) => {
  const scope = resolveScope({ write: [], deny: [], allowDelete: false, ...settings }, operations)
  return (subject) => decide(scope, subject)
}

export const weighted = (...pairs) => fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })))

const SAME_NAME = [
  (name) => name.toLowerCase(),
  (name) => name.toUpperCase(),
  (name) => name[0].toUpperCase() + name.slice(1),
  (name) => name.replace(/(?<=[a-z])[A-Z]/g, (capital) => `-${capital.toLowerCase()}`),
  (name) => name.replace(/(?<=[a-z])[A-Z]/g, "_$&"),
  (name) => name.replace(/(?<=[a-z])[A-Z]/g, " $&")
]

const NEARLY_THE_NAME = [
  (name) => name.slice(0, -1),
  (name) => name.slice(1),
  (name) => `${name}s`,
  (name) => `${name}.`,
  (name) => `${name}.*`,
  (name) => name.replace(".", ""),
  (name) => name.replace(".", "-")
]

const changed = (names, changes) => fc.tuple(names, fc.constantFrom(...changes)).map(([name, change]) => change(name))

/** Entries about these operations: mostly exact, some in another spelling, a few that just miss. */
export const entriesAbout = (operations) => {
  const field = (name) => fc.constantFrom(...operations.map((one) => one[name]))
  const names = weighted([1, fc.constant("all")], [2, field("module")], [3, field("resource")], [4, field("id")])
  return weighted([24, names], [5, changed(names, SAME_NAME)], [1, changed(names, NEARLY_THE_NAME)])
}

export const settingsFrom = (writeEntry, denyEntry = writeEntry) =>
  fc.record({
    write: weighted([1, fc.constant([])], [9, fc.array(writeEntry, { minLength: 1, maxLength: 4 })]),
    deny: weighted([2, fc.constant([])], [3, fc.array(denyEntry, { minLength: 1, maxLength: 2 })]),
    allowDelete: fc.boolean()
  })

/** `near` are the operations that the entries are about; `extra` is one more entry of the same kind. */
const scenario = (operations, near) =>
  fc.record({ settings: settingsFrom(entriesAbout(near)), extra: entriesAbout(near) }).map((drawn) => ({
    ...drawn,
    operations,
    near,
    [fc.toStringMethod]: () => JSON.stringify({ ...drawn, near: near.map(({ id, module }) => `${module}/${id}`) })
  }))

// A uniform draw would seldom meet the rare classes, a bulk update, or a resource that is spelt like a module.
const RARE = "aiSuggestions orgDeletionRequests importBatches automations apiKeys records invoices projects credentials"

const realResource = fc.oneof(
  fc.constantFrom(...RARE.split(" ")),
  fc.constantFrom(...new Set(INVENTORY.filter(({ method }) => method !== "GET").map(({ resource }) => resource)))
)

export const realScenarios = fc.array(realResource, { minLength: 2, maxLength: 4 }).chain((resources) =>
  scenario(
    INVENTORY,
    INVENTORY.filter(({ resource }) => resources.includes(resource))
  )
)

const MODULES =
  "Settings settings Identity Platform Projects projects Work Works Show Assets All Purchase_Orders".split(" ")
const RESOURCES =
  `projects project Projects projectShares purchaseOrders purchase-orders purchaseorders work settings all
  allocations apiKeys apiKey aiSuggestions importBatches orgDeletionRequests automations constructor
  guestLinks`.split(/\s+/)
const MARKS = ["notMarkedAsXos", "returnsASecret", "writesAnotherModule"]
const VERBS = "list get create update Update delete bulkUpdate confirm undo request".split(" ")

export const generatedScenarios = fc
  .uniqueArray(
    fc.record({
      resource: fc.constantFrom(...RESOURCES),
      module: fc.constantFrom(...MODULES),
      verbs: fc.subarray(VERBS, { minLength: 2 }),
      marks: weighted([3, fc.constant([])], [1, fc.subarray(MARKS)])
    }),
    { minLength: 2, maxLength: 7, selector: ({ resource }) => resource }
  )
  .map((resources) =>
    resources.flatMap(({ marks, module, resource, verbs }) =>
      verbs.map((verb) => ({ ...operation(`${resource}.${verb}`, module), marks }))
    )
  )
  .chain((operations) => scenario(operations, operations))
