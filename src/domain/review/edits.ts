// A change's writes, row by row. A bulk update is many rows, and every other write is one.
import type { Operation } from "../contract/Contract.ts"
import type { PathValues } from "../contract/routes.ts"
import { asText, groupBy, omit, pick, type Row } from "../json.ts"
import { splitBinding } from "../plans/bindings.ts"
import type { Write } from "../plans/format.ts"
import type { Proposed } from "../plans/preview.ts"
import { bulkRowsOf, isBulkUpdate, isNameless, kindOf, lifecycleFieldOf, RESTORE, targetIdOf } from "../plans/rows.ts"
import { canonicalKey } from "../values.ts"
import type { ReviewStep } from "./Review.ts"

export interface Edit {
  readonly proposed: Proposed
  readonly kind: ReviewStep["kind"]
  readonly id: string | null
  readonly label: string | null
  /** The values that it sends. */
  readonly after: Row
  /** The old values of those fields, as far as they are known. */
  readonly before: Row
  /** The whole row, if it is at hand. */
  readonly row: Row | undefined
}

const CURRENCY = ["currency_code", "currency"]
const SETTING = [...CURRENCY, "time_zone"]

const bulkEdits = (proposed: Proposed): ReadonlyArray<Edit> => {
  const { before = {}, body = {} } = proposed.write
  return bulkRowsOf(body).map(({ id, set }) => {
    const known = Object.keys(set).filter((name) => Object.hasOwn(before, `${id}.${name}`))
    const old = Object.fromEntries(known.map((name) => [name, before[`${id}.${name}`]]))
    const after = { ...omit(body, ["rows"]), ...set }
    return { proposed, kind: "update", id, label: null, after, before: old, row: undefined }
  })
}

/** `to_state` and `expected_state` are the new and the old value of the row's own state. */
const asStateChange = (operation: Operation, body: Row, row: Row | undefined): Pick<Edit, "after" | "before"> => {
  const field = lifecycleFieldOf(operation)
  if (field === undefined || typeof body.to_state !== "string" || field in body) return { after: body, before: {} }
  const old = body.expected_state ?? row?.[field]
  return {
    after: { [field]: body.to_state, ...omit(body, ["to_state", "expected_state"]) },
    before: old === undefined ? {} : { [field]: old }
  }
}

/** The values in a write's path other than its row's own key: the parent of a new row, say. */
export const parentsOf = ({ proposed: { operation, write }, id }: Edit): PathValues =>
  pick(write.path, id === null ? operation.pathNames : operation.pathNames.slice(0, -1))

/** It acts on the row as a whole, or gives its amounts another currency, so the person needs to know what it is worth. */
export const putsRowAtStake = ({ after, kind, proposed }: Edit): boolean =>
  kind === "action" ||
  kind === "delete" ||
  (kind === "update" && [lifecycleFieldOf(proposed.operation) ?? "", ...CURRENCY].some((name) => name in after))

/** The earlier write whose reply fills this field, if one does. */
export const sourceOf = (write: Write, field: string, planned: ReadonlyArray<Write>): Write | undefined => {
  const binding = write.bind?.[field]
  return binding === undefined ? undefined : planned.find(({ as }) => as === splitBinding(binding)[0])
}

/** Gives the currency and the zone that a plan sets on a row before it comes to an edit. */
export const settingsGivenIn = (
  planned: ReadonlyArray<Write>
): ((resource: string, id: unknown, edit: Edit) => Row) => {
  const all = planned.map(({ body = {}, operation_id, path }, index) => ({
    index,
    target: `${operation_id} ${canonicalKey(path.id ?? "")}`,
    setting: pick(body, SETTING)
  }))
  const byTarget = groupBy(all, ({ target }) => target)
  return (resource, id, { proposed }) => {
    const updates = byTarget.get(`${resource}.update ${canonicalKey(asText(id))}`) ?? []
    return Object.assign({}, ...updates.filter(({ index }) => index < proposed.index).map(({ setting }) => setting))
  }
}

export const editsOf = (proposed: Proposed): ReadonlyArray<Edit> => {
  const { operation, row, write } = proposed
  const { before, body = {} } = write
  // A review does better for a nameless row than its label: it shows whose it is, and its time by the local clock.
  const label = operation.id !== RESTORE && isNameless(operation) ? null : write.label
  const inBulk = isBulkUpdate(operation) ? bulkEdits(proposed) : []
  if (inBulk.length > 0) return inBulk
  if (operation.id === RESTORE) {
    const id = asText(body.subject_urn).split(":").at(-1) || null
    return [{ proposed, kind: "restore", id, label, after: body, before: {}, row: before }]
  }
  const [kind, id] = [kindOf(operation), targetIdOf(operation, write.path)]
  if (kind === "update") return [{ proposed, kind, id, label, after: body, before: before ?? {}, row }]
  const whole = row ?? before
  const values = kind === "action" ? asStateChange(operation, body, whole) : { after: body, before: {} }
  return [{ proposed, kind, id, label, ...values, row: whole }]
}
