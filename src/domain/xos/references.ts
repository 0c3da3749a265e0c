import { type Fact, names } from "./fact.ts"

/** Where a field points, in the cases where its name does not say so or says something else. */
export interface KnownReference extends Fact {
  /** Each is `resource.field`, or a field of any resource. A leading `*` stands for any beginning. */
  readonly fields: ReadonlyArray<string>
  /** A resource, with the field that is matched in brackets where that is not its key. */
  readonly target?: string
  /** Without a target: why the field cannot be followed. */
  readonly why?: string
  /** The target differs from row to row, so a caller who knows it may name it. */
  readonly varies?: true
}

export const VENDORS_HAVE_NO_NAME =
  "Vendors have no name in XOS's API: it is kept with the counterparty, which has no resource. Do not guess one. reports.poExposure lists vendor names, but without ids."

/** The first row that fits a field is the one that holds. */
export const REFERENCES: ReadonlyArray<KnownReference> = [
  {
    fields: names("postingLines.vendor_id"),
    why: "It holds a counterparty's id, which has no resource. The same id is in vendors.counterparty_id.",
    source: "handlers/finance.ts"
  },
  { fields: names("postingLines.cost_center_id"), target: "costCenters(code)", source: "handlers/finance.ts" },
  { fields: names("*cost_center_id"), target: "costCenters", source: "migrations/0320" },
  { fields: names("postingLines.item_id"), target: "canonElements", source: "handlers/finance.ts" },
  { fields: names("costCenters.template_id"), target: "canonCostCenterTemplates", source: "migrations/0320" },
  { fields: names("*counterparty_id"), why: VENDORS_HAVE_NO_NAME, source: "migrations/0330" },
  { fields: names("owner_party_id accountable_party_id *_by actor_id"), target: "people", source: "migrations/0310" },
  { fields: names("*_enum_id"), target: "canonStdEnumerations", source: "migrations/0310" },
  { fields: names("predecessor_id successor_id"), target: "records", source: "handlers/schedule.ts" },
  { fields: names("*role_code"), target: "canonRoles", source: "migrations/0340" },
  { fields: names("urid"), target: "canonCategories", source: "migrations/0310" },
  { fields: names("team_code"), target: "canonTeams", source: "migrations/0310" },
  { fields: names("*run_of_show_id"), target: "runsOfShow", source: "handlers/show.ts" },
  { fields: names("permitRequirements.rule"), target: "canonPermitRules", source: "handlers/parts/safety-permits.ts" },
  { fields: names("group_id"), target: "workforceGroups", source: "handlers/workforce.ts" },
  { fields: names("canon_rate_card_id"), target: "canonStdLaborRateCards", source: "migrations/0340" },
  {
    fields: names("reconciliationLines.capability_id"),
    why: "It points at one capability of a venue, and those have no resource.",
    source: "handlers/places.ts"
  },
  {
    fields: names("customObjectRelations.from_record_id to_custom_record_id"),
    why: "It points at a custom object, not at a record. List objects with their object_key in `path`.",
    source: "handlers/parts/workflow.ts"
  },
  {
    fields: names("settingValues.setting_key settingLocks.setting_key"),
    target: "settingDefinitions(setting_key)",
    source: "handlers/settings.ts"
  },
  {
    fields: names("settingValues.scope_id"),
    why: "It points at a workspace, a team or a project, as scope_type says.",
    varies: true,
    source: "handlers/settings.ts"
  },
  {
    fields: names("aiSuggestions.applied_id"),
    why: "It points at whichever row the suggestion was applied as.",
    varies: true,
    source: "handlers/parts/aurora.ts"
  },
  {
    fields: names("target_id subject_id candidate_id approvalInstances.document_id"),
    why: "It points at a different resource from row to row.",
    varies: true,
    source: "handlers/parts/workflow.ts"
  }
]

const fits = (pattern: string, resource: string, field: string): boolean =>
  pattern.startsWith("*") ? field.endsWith(pattern.slice(1)) : pattern === field || pattern === `${resource}.${field}`

export const knownReference = (resource: string, field: string): KnownReference | undefined =>
  REFERENCES.find(({ fields }) => fields.some((pattern) => fits(pattern, resource, field)))
