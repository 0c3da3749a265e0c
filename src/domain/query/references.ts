import * as Either from "effect/Either"
import pluralize from "pluralize"
import { type Checked, refuse } from "../checked.ts"
import { type Contract, memoise, type Operation } from "../contract/Contract.ts"
import { standardOperation } from "../contract/routes.ts"
import { type Field, keyOf, rowShape } from "../contract/shapes.ts"
import { listed, words } from "../text.ts"
import { knownReference } from "../xos/references.ts"

/** The rows that a reference points at, and the field of theirs that it matches. */
export interface Referent {
  readonly list: Operation
  readonly key: string
}

const camelCase = (parts: ReadonlyArray<string>): string =>
  parts.map((part, at) => (at === 0 ? part : part.charAt(0).toUpperCase() + part.slice(1))).join("")

/** A resource's rows, if they can be listed and their key is of the kind that the field holds. */
const referentIn = (contract: Contract, resource: string, field: Field, named?: string): ReadonlyArray<Referent> => {
  const list = contract.operations.get(`${resource}.list`)
  if (list?.method !== "GET" || list.pathNames.length > 0) return []
  const key = rowShape(list).fields.get(named ?? keyOf(list) ?? "")
  return key && ((field.item ?? field).kind === "uuid") === (key.kind === "uuid") ? [{ list, key: key.name }] : []
}

const naturalKeysOf = memoise(({ operations }: Contract) =>
  [...operations.values()].flatMap(({ pathNames, resource, verb }) =>
    verb === "get" && pathNames.length === 1 && pathNames[0] !== "id" ? [{ key: pathNames[0] ?? "", resource }] : []
  )
)

/** `current_phase_code` ends in the key of canonPhases. A key as common as `code` or `record_key` says nothing. */
const byNaturalKey = (owner: Operation, field: Field): ReadonlyArray<Referent> => {
  const fitting = naturalKeysOf(owner.contract).filter(
    ({ key, resource }) =>
      resource !== owner.resource &&
      key.includes("_") &&
      !/^record_(id|key)$/.test(key) &&
      `_${field.name}`.endsWith(`_${key}`)
  )
  // Of canonRegions and canonRegionMultipliers, `region_code` means the first.
  const plainest = fitting.sort((a, b) => a.resource.length - b.resource.length).slice(0, 1)
  return plainest.flatMap(({ resource }) => referentIn(owner.contract, resource, field))
}

const byName = (owner: Operation, field: Field): ReadonlyArray<Referent> => {
  const stem = words(field.name.replace(/_ids?$/, "")).map((word) => (word === "org" ? "organization" : word))
  const plural = [...stem.slice(0, -1), pluralize(stem.at(-1) ?? "")]
  const find = (parts: ReadonlyArray<string>): ReadonlyArray<Referent> =>
    referentIn(owner.contract, camelCase(parts), field)
  if (field.name === "parent_id") return find(words(owner.resource))
  const family = pluralize.singular(words(owner.resource)[0] ?? "")
  // `parent_record_id` is a record: the longest ending that names a resource wins.
  for (const ending of plural.map((_, from) => plural.slice(from))) {
    const plain = find(ending)
    // `template_id` on an inspection may as well be an inspection template.
    const kin = find([family, ...ending]).filter(({ list }) => list.resource !== owner.resource || plain.length === 0)
    const found = plain.length + kin.length > 0 ? [...plain, ...kin] : find(["canon", ...ending])
    if (found.length > 0) return found
  }
  return []
}

const candidatesFor = (owner: Operation, field: Field): ReadonlyArray<Referent> => {
  if (field.name === keyOf(owner)) return []
  const known = knownReference(owner.resource, field.name)
  if (known) {
    const [resource = "", key] = known.target?.split(/[()]/) ?? []
    return referentIn(owner.contract, resource, field, key)
  }
  const named = /_ids?$/.test(field.name) ? byName(owner, field) : []
  return named.length > 0 ? named : byNaturalKey(owner, field)
}

const referentsOf = memoise((owner: Operation) =>
  memoise((field: Field) => {
    const [only, ...others] = candidatesFor(owner, field)
    return others.length === 0 ? only : undefined
  })
)

/** What a field of an operation's rows or body points at. Undefined if it is no reference, or XOS does not offer its target. */
export const referenceOf = (owner: Operation, field: Field): Referent | undefined => referentsOf(owner)(field)

/** Why a field that looks like a reference cannot be followed, where that is known. */
export const whyNoTarget = (owner: Operation, field: Field): string | undefined =>
  knownReference(owner.resource, field.name)?.why

const namedReferent = (owner: Operation, field: Field, resource: string): Checked<Referent> =>
  Either.gen(function* () {
    const list = yield* standardOperation(yield* owner.contract.findResource(resource), "list")
    const known = referenceOf(owner, field)
    const key = known?.list === list ? known.key : keyOf(list)
    return key !== undefined && list.pathNames.length === 0
      ? { list, key }
      : yield* refuse(`Rows of ${list.resource} cannot be looked up by key, so ${field.name} cannot be followed.`)
  })

/** What a field points at, or what the caller says that it does, or a refusal that says why it cannot be followed. */
export const findReferent = (owner: Operation, field: Field, resource?: string): Checked<Referent> => {
  const subject = `${field.name} of ${owner.resource}`
  const known = knownReference(owner.resource, field.name)
  if (known?.why && !known.varies) return refuse(`${subject} cannot be followed. ${known.why}`)
  if (resource !== undefined) return namedReferent(owner, field, resource)
  const found = referenceOf(owner, field)
  if (found) return Either.right(found)
  const candidates = candidatesFor(owner, field).map(({ list }) => list.resource)
  const doubt =
    candidates.length > 0 ? `It could point at ${listed(candidates)}.` : "It points at no resource that is known."
  return refuse(
    `${subject} cannot be followed. ${known?.why ?? doubt} If you know its target, name it as "${field.name}:<resource>".`
  )
}

const NAME = /(?:^|_)(?:name|title|label)$/
const HANDLE = /(?:^|_)(?:key|number|state)$/

/** The fields that hold a row's name. */
export const nameFields: (operation: Operation) => ReadonlyArray<string> = memoise((operation: Operation) => {
  const names = [...rowShape(operation).fields.keys()]
  // Canon rows carry their name under the resource's own noun: `department`, `phase`.
  const noun = pluralize.singular(words(operation.resource).at(-1) ?? "")
  const naming = names.filter((name) => NAME.test(name) || name === noun)
  return naming.length > 0 ? naming : names.filter((name) => name === "description")
})

/** The fields by which a person knows a row. */
export const identifyingFields: (operation: Operation) => ReadonlyArray<string> = memoise((operation: Operation) => [
  ...nameFields(operation),
  ...[...rowShape(operation).fields.keys()].filter((name) => HANDLE.test(name))
])
