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
  },
  {
    ...CANON,
    name: "canonGateCriteria",
    noun: "canon gate criterion",
    path: "/canon/gate-criteria",
    about: "A gate criterion is something that a project must show before it passes a gate.",
    key: "criterion_id",
    order: "gate",
    fields: { gate: "int", criterion_id: "code", statement: "text", is_blocking: "bool" }
  },
  {
    ...CANON,
    name: "canonRecordKinds",
    path: "/canon/record-kinds",
    about: "A record kind says what sort of work a record stands for.",
    key: "record_kind",
    fields: { record_kind: "code", definition: "text", record_class: 'code ="Work"' }
  },
  {
    ...CANON,
    name: "canonRoles",
    path: "/canon/roles",
    about: "A role is a job on a production.",
    key: "role_code",
    fields: { role_code: "code", role: "name", dept_code: "dept >canonDepartments", job_title: "name?" }
  },
  {
    ...CANON,
    name: "canonTeams",
    path: "/canon/teams",
    about: "A team is a working group within a department.",
    key: "team_id",
    fields: { team_id: "code", team: "name", dept_code: "dept >canonDepartments" }
  },
  {
    ...CANON,
    name: "canonGlAccounts",
    path: "/canon/gl-accounts",
    about: "A ledger account is one line of the shared chart of accounts.",
    key: "account_code",
    fields: { account_code: "code", account_name: "name", account_type: "code" }
  },
  {
    ...CANON,
    name: "canonStdEnumerations",
    path: "/canon/std/enumerations",
    about: "An enumeration row is one value of a standard pick list.",
    key: "record_id",
    fields: { record_id: "code", enum_domain: "name?", enum_label: "name?" }
  }
]
