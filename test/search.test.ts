import { readFileSync } from "node:fs"
import * as FastCheck from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { operationGlossary, resourceGlossary } from "../src/domain/search/glossary.ts"
import { makeSearch, type Searchable } from "../src/domain/search/search.ts"

const rowsOf = (fixture: string): ReadonlyArray<ReadonlyArray<string>> =>
  readFileSync(new URL(`./fixtures/${fixture}`, import.meta.url), "utf8")
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((line) => line.split("\t"))

const spaced = (name: string): string => name.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase()

const operationOf = (id: string, method: string, path: string, module: string): Searchable => {
  const [resource = "", verb = ""] = id.split(".")
  return { id, resource, verb, module, method, path, summary: `${spaced(verb)} ${spaced(resource)} rows`, about: "" }
}

const inventory = rowsOf("xos-operations.tsv").map(([id = "", method = "", path = "", module = ""]) =>
  operationOf(id, method, path, module)
)
const sample = rowsOf("search-phrases.tsv").map(([phrase = "", right = ""]) => ({ phrase, right: right.split("|") }))

const idsFrom = (operations: ReadonlyArray<Searchable>): ((phrase: string, limit?: number) => Array<string>) => {
  const search = makeSearch(operations)
  return (phrase, limit = 5) => search(phrase, limit).matches.map(({ id }) => id)
}
const find = idsFrom(inventory)

const sampleScore = (search: typeof find, limit: number): number =>
  sample.filter(({ phrase, right }) => search(phrase, limit).some((id) => right.includes(id))).length / sample.length

describe("the sample of phrases", () => {
  it("has a right operation in the first five for 95%, and first for 90%", () => {
    expect(sampleScore(find, 5)).toBeGreaterThanOrEqual(0.95)
    expect(sampleScore(find, 1)).toBeGreaterThanOrEqual(0.9)
  })

  it("scores as well when the contract's prose is wordy and names other resources", () => {
    const wordy = idsFrom(
      inventory.map((operation, at) => ({
        ...operation,
        summary:
          operation.verb === "delete" ? `Move one ${spaced(operation.resource)} row to Trash` : operation.summary,
        about: `Kept for each project with its status and owner, beside ${spaced(inventory[(at * 7) % inventory.length]?.resource ?? "")}.`
      }))
    )
    expect(sampleScore(wordy, 5)).toBeGreaterThanOrEqual(0.95)
    expect(sampleScore(wordy, 1)).toBeGreaterThanOrEqual(0.9)
  })
})

// Model-labelled.
describe.each<[string, ReadonlyArray<[string, string]>]>([
  [
    "plain words",
    [
      ["rename a venue", "venues.update"],
      ["add a line to the budget", "budgetLines.create"],
      ["documents for the project", "documents.list"],
      ["show invoice 77", "invoices.get"],
      ["void an invoice", "invoices.transition"]
    ]
  ],
  [
    "questions",
    [
      ["which vendors have expired insurance?", "insuranceCertificates.list"],
      ["how do I submit my expenses?", "expenses.submit"],
      ["are we over budget?", "reports.budgetVsActual"]
    ]
  ],
  [
    "words that are verb or noun by their form and place",
    [
      ["approved invoices", "invoices.list"],
      ["schedule an interview", "interviews.create"],
      ["schedule baselines", "scheduleBaselines.list"],
      ["open incidents", "incidents.list"],
      ["open a support ticket", "supportTickets.open"],
      ["sign the timesheet off", "timesheets.approve"]
    ]
  ],
  [
    "trade terms",
    [
      ["COIs", "insuranceCertificates.list"],
      ["upload my W-9", "taxForms.create"],
      ["rundown", "runsOfShow.list"],
      ["punch out", "timeEntries.clockOut"]
    ]
  ],
  [
    "typos and spacing",
    [
      ["vednors", "vendors.list"],
      ["creat bugdet", "budgets.create"],
      ["facutras", "invoices.list"],
      ["purchaseorders", "purchaseOrders.list"],
      ["listPurchaseOrders", "purchaseOrders.list"],
      ["purchase_orders_approve", "purchaseOrders.approve"],
      ["geo fences", "geofences.list"]
    ]
  ],
  [
    "Spanish",
    [
      ["dar de alta un proveedor", "vendors.create"],
      ["¿quién trabaja mañana?", "shifts.list"],
      ["solicitar vacaciones", "timeOffRequests.create"],
      ["solicitudes de vacaciones", "timeOffRequests.list"],
      ["eliminar un miembro del equipo", "teamMembers.delete"],
      ["historial de cambios de la factura", "invoices.fieldHistory"]
    ]
  ],
  [
    "ids and paths",
    [
      ["describe `shifts.bulkPreview`.", "shifts.bulkPreview"],
      ["/trash", "trashItems.list"],
      ["PATCH /v1/projects/42", "projects.update"],
      ["https://xos.example/api/v1/po-lines?limit=5", "poLines.list"],
      ["/canon/elements/resolve", "canonElements.resolve"]
    ]
  ]
])("%s", (_, cases) => {
  it.each(cases)("%s gives %s first", (phrase, id) => {
    expect(find(phrase)[0]).toBe(id)
  })
})

describe("the whole inventory", () => {
  it("is found first by id, in any case, and by method and path", () => {
    for (const { id, method, path } of inventory) {
      expect(find(id.toUpperCase(), 1)).toEqual([id])
      expect(find(`${method} ${path}`, 1)).toEqual([id])
    }
  })

  it("leads with the list when only a resource is named", () => {
    const lists = inventory.filter(({ verb }) => verb === "list")
    const missed = lists.filter(({ id, resource }) => find(spaced(resource), 1)[0] !== id)
    expect(missed.map(({ id }) => id)).toEqual([])
  })

  it("is found by verb and resource in words", () => {
    const missed = inventory.filter(({ id, resource, verb }) => !find(spaced(`${verb} ${resource}`)).includes(id))
    expect(missed.length).toBeLessThanOrEqual(inventory.length / 200)
  })

  it("holds every operation that the glossary names, and trade terms for every module", () => {
    const ids = new Set(inventory.map(({ id }) => id))
    expect(operationGlossary.keys.filter((id) => !ids.has(id))).toEqual([])
    const glossed = inventory.filter(({ resource }) => resourceGlossary.keys.includes(resource))
    expect(new Set(glossed.map(({ module }) => module)).size).toBe(27)
  })
})

describe("results", () => {
  it("are the same in any case, with or without accents", () => {
    expect(find("ÓRDENES DE TRABAJO")).toEqual(find("ordenes de trabajo"))
    expect(find("oRdEnEs de trabajo")[0]).toBe("workOrders.list")
  })

  it("make room for a near match", () => {
    expect(find("budgets")).toContain("budgetLines.list")
  })

  it("are narrowed before the cut", () => {
    const reads = makeSearch(inventory)("purchaseOrders.create", 3, ({ method }) => method === "GET").matches
    expect(reads.map(({ method }) => method)).toEqual(["GET", "GET", "GET"])
    expect(reads[0]?.id).toBe("purchaseOrders.list")
  })

  it.each(["", "  ", "?!.,/", "🎪🎤", "xyzzy plugh", "of the", "create a unicorn"])("are none for %j", (phrase) => {
    expect(find(phrase)).toEqual([])
  })

  it("are none for a limit below one, or an empty contract", () => {
    expect(find("projects", 0)).toEqual([])
    expect(find("projects", -1)).toEqual([])
    expect(idsFrom([])("raise a PO")).toEqual([])
  })
})

describe("a contract that has changed", () => {
  const added = [
    { ...operationOf("dronePermits.list", "GET", "/uav-clearances", "Airspace"), about: "Leave to fly a quadcopter." },
    operationOf("dronePermits.approve", "POST", "/uav-clearances/{id}/approve", "Airspace"),
    {
      ...operationOf("dronePermits.ground", "POST", "/uav-clearances/{id}/ground", "Airspace"),
      summary: "Forbid takeoff"
    },
    operationOf("trucks.list", "GET", "/trucks", "Logistics"),
    operationOf("trainingCourses.list", "GET", "/training-courses", "Workforce"),
    operationOf("constructor.toString", "GET", "/__proto__", "General")
  ]
  const findNew = idsFrom([...inventory, ...added])

  it.each([
    ["drone permits", "dronePermits.list"],
    ["aprobar permiso de drones", "dronePermits.approve"],
    ["uav", "dronePermits.list"],
    ["airspace", "dronePermits.list"],
    ["quadcotper", "dronePermits.list"],
    ["forbid drone takeoff", "dronePermits.ground"],
    ["cursos de capacitación", "trainingCourses.list"],
    ["constructor", "constructor.toString"]
  ])("%s gives %s first", (phrase, id) => {
    expect(findNew(phrase)[0]).toBe(id)
  })

  it("prefers a new resource's own name to the same word in the glossary", () => {
    expect(find("trucks")[0]).toBe("shipments.list")
    expect(findNew("trucks")[0]).toBe("trucks.list")
  })
})

describe("any text", () => {
  const search = makeSearch(inventory)
  const word = FastCheck.oneof(
    FastCheck.constantFrom(...sample.flatMap(({ phrase }) => phrase.split(" "))),
    FastCheck.constantFrom("constructor", "__proto__", "toString", "/", "{id}", "a".repeat(500), "po".repeat(24)),
    FastCheck.string({ unit: "binary" })
  )
  const phrase = FastCheck.array(word, { maxLength: 120, size: "max" }).map((words) => words.join(" "))

  it("gives distinct, accepted operations, and a shorter list is the start of a longer one", () => {
    FastCheck.assert(
      FastCheck.property(FastCheck.oneof(phrase, word), FastCheck.nat(20), (text, limit) => {
        const accept = ({ method }: Searchable): boolean => method !== "DELETE"
        const found = search(text, limit, accept).matches
        expect(found.every(accept)).toBe(true)
        expect(new Set(found).size).toBe(found.length)
        expect(found).toEqual(search(text, 50, accept).matches.slice(0, limit))
      }),
      { seed: 1711, numRuns: 300 }
    )
  })

  it("finds a resource despite two neighbouring letters swapped", () => {
    const lists = inventory.filter(({ verb, resource }) => verb === "list" && /^[a-z]{7,}$/.test(resource))
    FastCheck.assert(
      FastCheck.property(FastCheck.constantFrom(...lists), FastCheck.nat(), ({ id, resource }, place) => {
        const at = place % (resource.length - 1)
        expect(find(resource.slice(0, at) + resource[at + 1] + resource[at] + resource.slice(at + 2))).toContain(id)
      }),
      { seed: 431, numRuns: 500 }
    )
  })
})
