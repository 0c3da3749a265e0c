import type { ResourceSpec } from "../model.ts"

const CANON = { module: "Canon", read: "canon.taxonomy.read", verbs: ["list", "get"], bare: true } as const

export const canonResources: ReadonlyArray<ResourceSpec> = [
  {
    ...CANON,
    name: "canonDepartments",
    path: "/canon/departments",
    about: "A department is the top level of the shared production taxonomy.",
    key: "dept_code",
    fields: {
      dept_code: "dept",
      department: "name",
      source: 'code ="Sandbox"',
      note: "text?",
      executive_lead: "name?",
      core_function: "text?",
      scope: "text?"
    }
  },
  {
    ...CANON,
    name: "canonPhases",
    path: "/canon/phases",
    about: "A phase is one stage in the life of a project, closed by a gate.",
    key: "phase_code",
    order: "gate",
    fields: {
      gate: "int",
      phase_code: "phase",
      phase: "name",
      act_code: "code",
      definition: "text",
      gate_exit: "text",
      is_redefined: "bool"
    }
  },
  {
    ...CANON,
    name: "canonAssertionRanks",
    path: "/canon/assertion-ranks",
    about: "An assertion rank says how far a figure can be trusted.",
    key: "rank",
    fields: { rank: "int", label: "name" }
  },
  {
    ...CANON,
    name: "canonRecordStates",
    path: "/canon/record-states",
    about: "A record state is one step in the life of a record.",
    key: "record_state",
    order: "sort_order",
    fields: { record_state: "state", sort_order: "int", is_terminal: "bool" }
  },
  {
    ...CANON,
    name: "canonElements",
    path: "/canon/elements",
    about: "An element is a catalog item that can be budgeted, bought or hired.",
    key: "element_id",
    fields: { element_id: "code", name: "name", urid: "urid", unit_basis: "UnitCode?" },
    actions: {
      resolve: { route: "GET /resolve", summary: "Resolve a phrase to a catalog element", query: { query: "name R" } }
    }
  }
]
