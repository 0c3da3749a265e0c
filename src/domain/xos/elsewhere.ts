// What people look for as a resource of its own, and XOS keeps in another or not at all.
import pluralize from "pluralize"
import { words } from "../text.ts"
import { names } from "./fact.ts"
import { VENDORS_HAVE_NO_NAME } from "./references.ts"

/** From migration 0311, which gives each kind its own columns. `canonRecordKinds` lists those of a live XOS. */
export const RECORD_KINDS = `Task Milestone Deadline Inspection Permit Compliance Approval Decision Risk Goal Meeting Event
  Build Rehearsal Strike Shift Training Recruitment Booking Contract Payment Supply Document Report Distribution Timeline`

const singular = (name: string): string => pluralize.singular(words(name).join("_"))

/** Says so if the word, such as `inspections`, is a kind of record. */
export const asRecordKind = (word: string): string | undefined => {
  const wanted = singular(word)
  const kind = names(RECORD_KINDS).find((own) => own.toLowerCase() === wanted)
  return kind && `${pluralize(kind)} are the records whose record_kind is '${kind}'.`
}

const NO_RESOURCE: Readonly<Record<string, string>> = {
  counterparty: `${VENDORS_HAVE_NO_NAME} To get from an invoice to its vendor, join the two on counterparty_id.`,
  party: "There are no parties: owner_party_id and accountable_party_id are ids of people.",
  shift_assignment: "A shift holds its own worker, in membership_id or engagement_id."
}

export const whereElse = (name: string): string | undefined =>
  Object.hasOwn(NO_RESOURCE, singular(name)) ? NO_RESOURCE[singular(name)] : asRecordKind(name)
