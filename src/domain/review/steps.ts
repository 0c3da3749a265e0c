// The steps of a review, from its edits.
import { resourceShape } from "../contract/shapes.ts"
import { asRow, groupBy, type Row } from "../json.ts"
import { splitBinding } from "../plans/bindings.ts"
import type { Write } from "../plans/format.ts"
import { labelOf } from "../plans/rows.ts"
import { referenceOf } from "../query/references.ts"
import { type Edit, parentsOf } from "./edits.ts"
import { summariesOf, totalsOf } from "./patterns.ts"
import type { Fact, FieldChange, ReviewRow, ReviewStep, Value } from "./Review.ts"
import { currencyIn, type Setting, typed } from "./typed.ts"

/** An edit, with all that could be found out about its row. */
export interface Placed extends Edit, Setting {}

const CLUES_SHOWN = 3
const BOOKKEEPING = /^(org_id|(created|updated|deleted|archived)_(at|by))$/

/** What is at stake: the row's total if it has one, and else its amounts. */
const amountsOf = ({ proposed: { operation }, row = {}, ...setting }: Placed): ReadonlyArray<Fact> => {
  const total = asRow(row.total)
  const own = { zone: setting.zone, currency: currencyIn(total) ?? setting.currency }
  const amounts = Object.entries({ ...row, ...total }).filter(
    ([name, value]) => name.endsWith("_minor") && (value !== null || name.includes("total"))
  )
  const totals = amounts.filter(([name]) => name.includes("total"))
  return (totals.length > 0 ? totals : amounts).map(([field, value]) => ({
    field,
    value: typed(operation, field, value, own)
  }))
}

/** A row with no name is known by whose it is, what it belongs to, and when it is. */
const cluesOf = (edit: Placed): ReadonlyArray<Fact> => {
  const { after, proposed, row = {} } = edit
  const fields = [...resourceShape(proposed.operation).fields.values()].filter(
    ({ name }) => row[name] != null && !(name in after) && !BOOKKEEPING.test(name)
  )
  const references = fields.filter((field) => referenceOf(proposed.operation, field))
  const people = references.filter(({ name }) => /(person|membership|engagement|party)_id$/.test(name))
  const time = fields.filter(({ kind }) => kind === "instant" || kind === "date").slice(0, 1)
  return [...new Set([...people.slice(0, 1), ...time, ...references])]
    .slice(0, CLUES_SHOWN)
    .map(({ name }) => ({ field: name, value: typed(proposed.operation, name, row[name], edit) }))
}

const pendingValue = (binding: string, planned: ReadonlyArray<Write>): Value => {
  const [name, field] = splitBinding(binding)
  const source = planned.find(({ as }) => as === name)
  return { kind: "pending", step: source?.step ?? 1, field, label: source?.label ?? null }
}

const rowOf = (edit: Placed, planned: ReadonlyArray<Write>): ReviewRow => {
  const { after, before, id, kind, proposed, row } = edit
  const { index, operation, write } = proposed
  const label = edit.label ?? labelOf(operation, row)
  const old = { ...edit, currency: currencyIn(before) ?? edit.currency }
  const changeOf = (field: string, value: Value): FieldChange => ({
    field,
    ...(Object.hasOwn(before, field) && { before: typed(operation, field, before[field], old) }),
    after: value
  })
  const factsOf = (values: Row): ReadonlyArray<Fact> =>
    Object.entries(values).map(([field, value]) => ({ field, value: typed(operation, field, value, edit) }))
  const bound = Object.entries(write.bind ?? {}).map(([field, name]) => ({ field, value: pendingValue(name, planned) }))
  const isAim = ({ field }: Fact): boolean => operation.pathNames.includes(field)
  return {
    write: index,
    id,
    label,
    facts: [
      ...factsOf(parentsOf(edit)),
      ...bound.filter(isAim),
      ...(label === null && kind !== "create" ? cluesOf(edit) : []),
      ...(kind === "action" || kind === "delete" ? amountsOf(edit) : [])
    ],
    changes: [...factsOf(after), ...bound.filter((fact) => !isAim(fact))].map(({ field, value }) =>
      changeOf(field, value)
    )
  }
}

/** `planned` is the whole plan, whose earlier steps a write may take values from. */
export const stepsOf = (edits: ReadonlyArray<Placed>, planned: ReadonlyArray<Write>): ReadonlyArray<ReviewStep> =>
  [
    ...groupBy(edits, ({ kind, proposed }) => `${proposed.write.step} ${proposed.operation.id} ${kind}`).values()
  ].flatMap((alike) => {
    const rows = alike.map((edit) => rowOf(edit, planned))
    return alike.slice(0, 1).map(({ kind, proposed: { operation, write } }) => ({
      step: write.step ?? 1,
      operation_id: operation.id,
      resource: operation.resource,
      kind,
      verb: operation.verb,
      row_count: rows.length,
      fields: summariesOf(rows),
      totals: totalsOf(rows.flatMap(({ facts }) => facts.map(({ field, value }) => ({ field, after: value })))),
      rows
    }))
  })
