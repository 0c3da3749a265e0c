// The steps of a review, from its edits.
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import { memoise, type Operation } from "../contract/Contract.ts"
import { resourceShape } from "../contract/shapes.ts"
import { asRow, omit, pick, type Row } from "../json.ts"
import { splitBinding } from "../plans/bindings.ts"
import type { Write } from "../plans/format.ts"
import { nameOfRow } from "../plans/rows.ts"
import { currencyOf } from "../query/currency.ts"
import type { Link } from "../query/paths.ts"
import { referenceOf } from "../query/references.ts"
import { type Edit, parentsOf, putsRowAtStake, sourceOf } from "./edits.ts"
import { lineTotals } from "./lines.ts"
import { summariesOf, totalsOf } from "./patterns.ts"
import type { Fact, FieldChange, ReviewRow, ReviewStep } from "./Review.ts"
import { currencyIn, type Setting, typed } from "./typed.ts"

/** An edit, with all that could be found out about its row. */
export interface Placed extends Edit, Setting {}

const CLUES_SHOWN = 3
const MOST_STEPS_APART = 6
/** What an approval puts into force, and whom an action touches. */
const AT_ISSUE = /^proposed_|^(holder|payee|submitter)_person_id$/
export const PERSON = /(person|membership|engagement|party)_id$/
const BOOKKEEPING = /^(org_id|(created|updated|deleted|archived)_(at|by))$/

/** The links from a row to the one that holds its currency: from a line to its order, say. */
export const linksToCurrency: (operation: Operation) => ReadonlyArray<Link> = memoise((operation: Operation) => {
  const reader = operation.sibling("list", "GET") ?? operation.sibling("get", "GET") ?? operation
  return Either.match(currencyOf(reader), { onLeft: () => [], onRight: ({ links }) => links })
})

/** `po_number 1001` reads as `#1001`. */
export const shortLabel = (label: string | null): string | null => label?.replace(/^\w+_number (\d+)$/, "#$1") ?? null

const factsIn = (edit: Placed, values: Row): ReadonlyArray<Fact> =>
  Object.entries(values).map(([field, value]) => ({ field, value: typed(edit.proposed.operation, field, value, edit) }))

/** What the row is worth, with its total first. */
const amountsOf = (edit: Placed): ReadonlyArray<Fact> => {
  const total = asRow(edit.row?.total)
  const unwritten = omit(edit.row ?? {}, edit.kind === "update" ? Object.keys(edit.after) : [])
  const amounts = Object.entries({ ...total, ...unwritten }).filter(([name, value]) =>
    name.endsWith("_minor") ? value !== null || name in total : name === "unpriced_count" && value !== 0
  )
  return factsIn({ ...edit, currency: currencyIn(total) ?? edit.currency }, Object.fromEntries(amounts))
}

/** A row with no name is known by whose it is, when it is, and what it belongs to. A line is known by its order too. */
const cluesOf = (edit: Placed, label: string | null): ReadonlyArray<Fact> => {
  const { after, proposed, row = {} } = edit
  const fields = [...resourceShape(proposed.operation).fields.values()].filter(
    ({ name }) => row[name] != null && !(name in after) && !BOOKKEEPING.test(name)
  )
  const references = fields.filter((field) => referenceOf(proposed.operation, field))
  const person = references.find(({ name }) => PERSON.test(name))
  const time = fields.find(({ kind }) => kind === "instant" || kind === "date")
  const [link] = linksToCurrency(proposed.operation)
  const parent = references.find(({ name }) => name === link?.field.name && name !== "project_id")
  // Numbers start again in each project.
  const project = label?.startsWith("#") ? references.find(({ name }) => name === "project_id") : undefined
  const clues = label === null ? [person, time, ...references] : [parent ?? project]
  const names = [...new Set(clues.flatMap((field) => field?.name ?? []))].slice(0, CLUES_SHOWN)
  const atIssue = edit.kind === "action" ? fields.map(({ name }) => name).filter((name) => AT_ISSUE.test(name)) : []
  return factsIn(edit, pick(row, [...names, ...atIssue]))
}

const pendingIn = (write: Write, planned: ReadonlyArray<Write>): ReadonlyArray<Fact> =>
  Object.entries(write.bind ?? {}).map(([field, binding]) => {
    const { label = null, step = 1 } = sourceOf(write, field, planned) ?? {}
    return { field, value: { kind: "pending", step, field: splitBinding(binding)[1], label: shortLabel(label) } }
  })

const rowOf = (edit: Placed, planned: ReadonlyArray<Write>, asLine: Row = {}): ReviewRow => {
  const { after, before, id, kind, proposed, row } = edit
  const { index, operation, write } = proposed
  const label = shortLabel(edit.label ?? nameOfRow(operation, row))
  const old = { zone: edit.zone, currency: currencyIn(before) ?? edit.currency }
  const changeOf = ({ field, value }: Fact): FieldChange => ({
    field,
    ...(Object.hasOwn(before, field) && { before: typed(operation, field, before[field], old) }),
    after: value
  })
  const [pending, aims] = Arr.partition(pendingIn(write, planned), ({ field }) => operation.pathNames.includes(field))
  return {
    write: index,
    id,
    label,
    facts: [
      ...factsIn(edit, parentsOf(edit)),
      ...aims,
      ...(kind === "create" || kind === "restore" ? [] : cluesOf(edit, label)),
      ...Arr.unionWith(
        putsRowAtStake(edit) ? amountsOf(edit) : [],
        factsIn(edit, asLine),
        (a, b) => a.field === b.field
      )
    ],
    changes: [...factsIn(edit, after), ...pending].map(changeOf)
  }
}

const stepNumberOf = ({ proposed }: Edit): number => proposed.write.step ?? 1

/** `planned` is the whole plan, whose earlier steps a write may take values from. */
export const stepsOf = (edits: ReadonlyArray<Placed>, planned: ReadonlyArray<Write>): ReadonlyArray<ReviewStep> => {
  const areApart = new Set(edits.map(stepNumberOf)).size <= MOST_STEPS_APART
  const asLines = lineTotals(edits)
  const groups = Arr.groupBy(
    edits,
    (edit) => `${edit.proposed.operation.id} ${edit.kind} ${areApart && stepNumberOf(edit)}`
  )
  return Object.values(groups).map((alike) => {
    const [first] = alike
    const { id, resource, verb } = first.proposed.operation
    const [rows, merged] = [
      alike.map((edit) => rowOf(edit, planned, asLines.get(edit))),
      new Set(alike.map(stepNumberOf)).size
    ]
    return {
      step: stepNumberOf(first),
      ...(merged > 1 && { merged }),
      operation_id: id,
      resource,
      kind: first.kind,
      verb,
      row_count: rows.length,
      fields: summariesOf(rows),
      totals: totalsOf(rows.flatMap(({ facts }) => facts.map(({ field, value }) => ({ field, after: value })))),
      rows
    }
  })
}
