// Finds out what each edit needs in order to be judged: its row, its currency, its time zone, and an order's total.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Contract } from "../../domain/contract/Contract.ts"
import { keyOf, rowReaderOf } from "../../domain/contract/shapes.ts"
import { asRow, asText, isRow, pick, type Row } from "../../domain/json.ts"
import type { Write } from "../../domain/plans/format.ts"
import { isBulkUpdate } from "../../domain/plans/rows.ts"
import { type Edit, putsRowAtStake, settingsGivenIn, sourceOf } from "../../domain/review/edits.ts"
import { movesLineTotal } from "../../domain/review/lines.ts"
import { LINES, linesQuery, needsOrderTotal, orderTotals } from "../../domain/review/orders.ts"
import { linksToCurrency, type Placed } from "../../domain/review/steps.ts"
import { asZone, currencyIn, isInstant } from "../../domain/review/typed.ts"
import { type Lookup, Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { knownZone } from "../read/zone.ts"
import { type Lookups, rowsFor } from "./lookups.ts"

export interface Surroundings {
  readonly lookups: Lookups
  /** The whole plan. */
  readonly planned: ReadonlyArray<Write>
  /** The zone that the step, the plan or the server names. */
  readonly namedZone: (edit: Edit) => string | undefined
}

/** An edit, with its own row and then the rows that it belongs to, nearest first. */
interface Traced {
  readonly edit: Edit
  readonly rows: ReadonlyArray<Row>
}

const hasAny = (value: unknown, test: (name: string, value: unknown) => boolean): boolean =>
  typeof value === "object" &&
  value !== null &&
  Object.entries(value).some(([name, inner]) => test(name, inner) || hasAny(inner, test))

const isAmount = (name: string): boolean => name.endsWith("_minor")

const showsMoney = (edit: Edit): boolean =>
  movesLineTotal(edit) || hasAny([edit.after, putsRowAtStake(edit) && edit.row], isAmount)

/** A row with no name is shown with its time. */
const showsTimes = ({ after, before, label, row }: Edit): boolean =>
  hasAny(
    [after, before, label === null && row],
    (name, value) => isInstant(value) && !/^(created|updated)_at$/.test(name)
  )

const ownRowOf = (edit: Edit, { namedZone }: Surroundings): readonly [Lookup, string] | undefined => {
  const { id, kind, label, proposed, row } = edit
  const { operation, write } = proposed
  const [list, key] = [operation.sibling("list", "GET"), keyOf(operation)]
  const isAimed = kind !== "restore" && (isBulkUpdate(operation) || rowReaderOf(operation) !== undefined)
  if (!list || !key || id === null || !isAimed) return undefined
  const isNeeded = row
    ? // A total follows its lines, which may have changed since the plan was made.
      row !== proposed.row && isRow(row.total)
    : label === null || putsRowAtStake(edit) || showsMoney(edit) || (showsTimes(edit) && !namedZone(edit))
  return isNeeded ? [{ list, key, path: pick(write.path, list.pathNames) }, id] : undefined
}

const withOwnRows = (edits: ReadonlyArray<Edit>, around: Surroundings): Effect.Effect<ReadonlyArray<Edit>> =>
  Effect.map(
    rowsFor(around.lookups, edits, (edit) => ownRowOf(edit, around)),
    (found) =>
      edits.map((edit) => {
        const { operation, write } = edit.proposed
        const [read, made] = [found.get(edit), sourceOf(write, operation.pathNames.at(-1) ?? "", around.planned)]
        return { ...edit, row: isRow(read) ? read : (edit.row ?? made?.body) }
      })
  )

const withOrderTotals = Effect.fnUntraced(function* (edits: ReadonlyArray<Edit>, contract: Contract, lookups: Lookups) {
  const orders = edits.filter(needsOrderTotal)
  const unread = orders.flatMap(({ id, proposed }) => (proposed.orderLines ? [] : (id ?? [])))
  const query = linesQuery(contract, unread)
  if (orders.length === 0 || !query) return edits
  const lines =
    unread.length === 0 ? [] : yield* lookups.attempt(LINES.resource, Stream.runCollect((yield* Rows).stream(query)))
  const totals = lines && orderTotals([...lines, ...orders.flatMap(({ proposed }) => proposed.orderLines ?? [])], edits)
  return edits.map((edit) =>
    needsOrderTotal(edit)
      ? { ...edit, row: { ...edit.row, total: totals?.get(edit) ?? { lines_total_minor: { masked: true } } } }
      : edit
  )
})

const currencyAmong = (rows: ReadonlyArray<Row>): string | null => rows.map(currencyIn).find(Boolean) ?? null

const zoneAmong = (rows: ReadonlyArray<Row>): string | undefined =>
  rows.map(({ time_zone }) => asZone(time_zone)).find(Boolean)

type Next = (traced: Traced) => { readonly lookup: Lookup; readonly field: string; readonly from: Row } | undefined

/** Adds to each edit's rows the one that `next` points at, if it does at any. */
const followed = (
  all: ReadonlyArray<Traced>,
  { lookups, planned }: Surroundings,
  next: Next
): Effect.Effect<ReadonlyArray<Traced>> => {
  const settingOf = settingsGivenIn(planned)
  const wanted = (traced: Traced): readonly [Lookup, string] | undefined => {
    const link = next(traced)
    return link && asText(link.from[link.field]) !== "" ? [link.lookup, asText(link.from[link.field])] : undefined
  }
  return Effect.map(rowsFor(lookups, all, wanted), (found) =>
    all.map((traced) => {
      const made = sourceOf(traced.edit.proposed.write, next(traced)?.field ?? "", planned)
      const row = made?.body ?? found.get(traced)
      const resource = next(traced)?.lookup.list.resource
      if (!isRow(row) || resource === undefined) return traced
      return {
        ...traced,
        rows: [...traced.rows, { ...row, ...settingOf(resource, row.id, traced.edit) }]
      }
    })
  )
}

/** Costs a batch for each resource that has to be read, and nothing where the edits say enough by themselves. */
export const place = Effect.fnUntraced(function* (
  given: ReadonlyArray<Edit>,
  contract: Contract,
  around: Surroundings
): Effect.fn.Return<ReadonlyArray<Placed>, never, ReadServices> {
  const { lookups, namedZone } = around
  const edits = yield* withOrderTotals(yield* withOwnRows(given, around), contract, lookups)
  const lacksCurrency = ({ edit, rows }: Traced): boolean => showsMoney(edit) && currencyAmong(rows) === null
  const lacksZone = ({ edit, rows }: Traced): boolean => showsTimes(edit) && !namedZone(edit) && !zoneAmong(rows)

  const toParent =
    (depth: number): Next =>
    (traced) => {
      const link = linksToCurrency(traced.edit.proposed.operation)[depth]
      const isNeeded = link && (lacksCurrency(traced) || lacksZone(traced))
      return isNeeded ? { lookup: link, field: link.field.name, from: asRow(traced.rows[depth]) } : undefined
    }
  const projects = contract.operations.get("projects.list")
  const toProject: Next = (traced) => {
    const from = traced.rows.find(({ project_id }) => project_id) ?? {}
    return projects && lacksZone(traced)
      ? { lookup: { list: projects, key: "id" }, field: "project_id", from }
      : undefined
  }

  const settingOf = settingsGivenIn(around.planned)
  let traced: ReadonlyArray<Traced> = edits.map((edit) => {
    const given = settingOf(edit.proposed.operation.resource, edit.id, edit)
    return { edit, rows: [{ ...edit.row, ...given, ...edit.after }] }
  })
  for (const next of [toParent(0), toParent(1), toProject]) traced = yield* followed(traced, around, next)
  const shared = traced.some(lacksZone) ? yield* lookups.attempt("projects", knownZone) : undefined
  return traced.map(({ edit, rows }) => ({
    ...edit,
    currency: currencyAmong(rows),
    zone: namedZone(edit) ?? zoneAmong(rows) ?? shared ?? "UTC"
  }))
})
