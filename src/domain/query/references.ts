import * as Either from "effect/Either"
import pluralize from "pluralize"
import { type Checked, refuse } from "../checked.ts"
import { memoise, type Operation } from "../contract/Contract.ts"
import { standardOperation } from "../contract/routes.ts"
import { type Field, keyOf, rowShape } from "../contract/shapes.ts"
import { pick, type Row } from "../json.ts"
import { listed, quote, words } from "../text.ts"
import { type Condition, findField } from "./filter.ts"

/** A field that points at another resource's rows, and what is wanted of them. References form a tree. */
export interface Reference {
  readonly field: Field
  /** The target's list operation. */
  readonly target: Operation
  readonly key: string
  readonly wanted: Set<string>
  readonly conditions: Array<Condition>
  readonly next: Array<Reference>
}

const camelCase = (parts: ReadonlyArray<string>): string =>
  parts.map((part, at) => (at === 0 ? part : part.charAt(0).toUpperCase() + part.slice(1))).join("")

const canHold = (field: Field, target: Operation): boolean => {
  const keyKind = rowShape(target).fields.get(keyOf(target) ?? "")?.kind
  return keyKind !== undefined && (field.kind === "array" || (field.kind === "uuid") === (keyKind === "uuid"))
}

/** The resources that a field's name could mean. The contract does not mark references. */
export const targetsOf = (owner: Operation, field: Field): ReadonlyArray<Operation> => {
  const { operations } = owner.contract
  const listOf = (resource: string): ReadonlyArray<Operation> => {
    const list = operations.get(`${resource}.list`)
    return list?.method === "GET" && list.pathNames.length === 0 && canHold(field, list) ? [list] : []
  }
  const byNaturalKey = [...operations.values()]
    .filter(
      ({ path, resource, verb }) => verb === "get" && resource !== owner.resource && path.endsWith(`/{${field.name}}`)
    )
    .flatMap(({ resource }) => (field.name === "id" ? [] : listOf(resource)))
  if (!/_ids?$/.test(field.name)) return byNaturalKey

  const stem = words(field.name.replace(/_ids?$/, "")).map((word) => (word === "org" ? "organization" : word))
  const plural = [...stem.slice(0, -1), pluralize(stem.at(-1) ?? "")]
  // `parent_record_id` is a record: the longest ending that names a resource wins.
  const byName = plural.map((_, from) => listOf(camelCase(plural.slice(from)))).find((found) => found.length > 0) ?? []
  // `template_id` on an inspection may as well be an inspection template.
  const family = pluralize.singular(words(owner.resource)[0] ?? "")
  const byFamily = listOf(camelCase([family, ...plural])).filter(
    (list) => list.resource !== owner.resource || byName.length === 0
  )
  return [...new Set([...byName, ...byFamily, ...byNaturalKey])]
}

const targetOf = (owner: Operation, field: Field, named: string | undefined): Checked<Operation> => {
  if (named !== undefined) {
    return Either.flatMap(owner.contract.findResource(named), (resource) => standardOperation(resource, "list"))
  }
  const [target, ...others] = targetsOf(owner, field)
  if (target && others.length === 0) return Either.right(target)
  const doubt = target
    ? `could point at ${listed([target, ...others].map(({ resource }) => resource))}`
    : "is not named after any resource, so XOS may not offer those rows at all"
  return refuse(
    `${field.name} of ${owner.resource} ${doubt}. If you know the target, name it as "${field.name}:<resource>".`
  )
}

const LONGEST_CHAIN = 4

/** Adds a chain such as `membership_id`, `person_id:people` to the tree, and returns its links. */
export const addChain = (
  tree: Array<Reference>,
  owner: Operation,
  segments: ReadonlyArray<string>
): Checked<ReadonlyArray<Reference>> =>
  Either.gen(function* () {
    const [segment, ...rest] = segments
    if (segment === undefined) return []
    if (segments.length > LONGEST_CHAIN) {
      return yield* refuse(`${quote(segments.join("."))} follows more than ${LONGEST_CHAIN} references.`)
    }
    const [name = "", named] = segment.split(":").map((part) => part.trim())
    const field = yield* findField(owner, name)
    const target = yield* targetOf(owner, field, named)
    const key = keyOf(target)
    if (key === undefined || target.pathNames.length > 0 || !target.takes("filter")) {
      return yield* refuse(
        `Rows of ${target.resource} cannot be looked up by key, so ${field.name} cannot be followed.`
      )
    }
    const known = tree.find((other) => other.field.name === field.name && other.target === target)
    const link = known ?? { field, target, key, wanted: new Set([key]), conditions: [], next: [] }
    if (!known) tree.push(link)
    const later = yield* addChain(link.next, target, rest)
    if (later[0]) link.wanted.add(later[0].field.name)
    return [link, ...later]
  })

const NAME = /(?:^|_)(?:name|title|label)$/
const HANDLE = /(?:^|_)(?:key|number|state)$/

/** The fields by which a person knows a row. */
export const identifyingFields: (operation: Operation) => ReadonlyArray<string> = memoise((operation: Operation) => {
  const names = [...rowShape(operation).fields.keys()]
  // Canon rows carry their name under the resource's own noun: `department`, `phase`.
  const noun = pluralize.singular(words(operation.resource).at(-1) ?? "")
  const naming = names.filter((name) => NAME.test(name) || name === noun)
  return [
    ...(naming.length > 0 ? naming : names.filter((name) => name === "description")),
    ...names.filter((name) => HANDLE.test(name))
  ]
})

export const parseExpand = (owner: Operation, expand: ReadonlyArray<string> = []): Checked<ReadonlyArray<Reference>> =>
  Either.gen(function* () {
    const tree: Array<Reference> = []
    for (const chain of expand) {
      for (const link of yield* addChain(tree, owner, chain.split("."))) {
        for (const name of identifyingFields(link.target)) link.wanted.add(name)
      }
    }
    return tree
  })

/** The keys that a row holds in a reference field: none for null or masked, several for an array. */
export const keysIn = (row: Row, { field }: Reference): ReadonlyArray<string> =>
  [row[field.name]]
    .flat()
    .flatMap((value) => (typeof value === "string" || typeof value === "number" ? [String(value)] : []))

/** The rows fetched so far for each reference, or why there is none: it fails the tests, or is gone or hidden. */
export type Fetched = Map<Reference, Map<string, Row | "fails" | "missing">>

/** `included` for these rows, and `unresolved` for keys whose rows are gone or hidden from this API key. */
export const includedFor = (rows: ReadonlyArray<Row>, tree: ReadonlyArray<Reference>, fetched: Fetched): Row => {
  const included = new Map<string, Map<string, Row>>()
  const unresolved = new Map<string, Set<string>>()
  const visit = (from: ReadonlyArray<Row>, reference: Reference): void => {
    const { resource } = reference.target
    const known = included.get(resource) ?? new Map<string, Row>()
    included.set(resource, known)
    const reached: Array<Row> = []
    for (const key of new Set(from.flatMap((row) => keysIn(row, reference)))) {
      const row = fetched.get(reference)?.get(key)
      if (typeof row === "object") {
        known.set(key, { ...known.get(key), ...pick(row, reference.wanted) })
        reached.push(row)
      } else unresolved.set(resource, (unresolved.get(resource) ?? new Set<string>()).add(key))
    }
    for (const next of reference.next) visit(reached, next)
  }
  for (const reference of tree) visit(rows, reference)
  return {
    ...(tree.length > 0 && {
      included: Object.fromEntries([...included].map(([name, found]) => [name, Object.fromEntries(found)]))
    }),
    ...(unresolved.size > 0 && {
      unresolved: Object.fromEntries([...unresolved].map(([name, keys]) => [name, [...keys]]))
    })
  }
}
