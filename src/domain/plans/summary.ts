// A change in the journal, as `xos_history` and `xos-mcp log` show it.
import { groupBy, type Row } from "../json.ts"
import { counted } from "../text.ts"
import { fateOf, hasHappened, mayHaveHappened, type RecordedChange, recordsOf } from "./history.ts"
import { andUnknown, countsOf } from "./report.ts"

export type ChangeState = "applied" | "unfinished" | "failed" | "unknown" | "undone" | "partly undone"

export interface ChangeSummary {
  readonly change_id: string
  readonly at: string
  readonly state: ChangeState
  readonly summary: string
  readonly reason: string | null
  readonly client: string | null
}

export interface WriteSummary {
  readonly at: string
  readonly change_id: string
  readonly operation_id: string
  readonly id: string | null
  readonly label: string | null
  readonly outcome: string
  readonly in_doubt: true | undefined
  readonly error: string | null
  readonly before: Row | null
  readonly after: Row | null
  readonly withheld: ReadonlyArray<string>
  readonly request_id: string | null
}

const stateOf = ({ header, history, undo }: RecordedChange): ChangeState => {
  if (undo && undo !== "none") return undo === "all" ? "undone" : "partly undone"
  const records = recordsOf(history).map(([, record]) => record)
  const total = header?.write_count ?? (records.length === 1 ? 1 : Number.NaN)
  if (countsOf(history, total).applied === total) return "applied"
  if (!records.some(mayHaveHappened)) return "failed"
  return records.some(hasHappened) ? "unfinished" : "unknown"
}

export const resourcesIn = ({ history }: RecordedChange): ReadonlySet<string> =>
  new Set(recordsOf(history).flatMap(([, { intent }]) => intent?.operation_id.split(".", 1) ?? []))

/** Undefined for a plan that never got as far as sending anything. */
export const summaryOf = (change: RecordedChange): ChangeSummary | undefined => {
  const { header, history, id } = change
  const intents = recordsOf(history).flatMap(([, { intent }]) => intent ?? [])
  const [first] = intents.toSorted((a, b) => a.at.localeCompare(b.at))
  if (!first) return undefined
  const parts = [...groupBy(intents, ({ operation_id }) => operation_id)].map(([operation, own]) => {
    const label = own[0]?.label
    const fields = operation.endsWith(".update")
      ? [...new Set(own.flatMap(({ body = {}, withheld = [] }) => [...Object.keys(body), ...withheld]))]
      : []
    const rows =
      own.length === 1 && label
        ? JSON.stringify(label)
        : `${counted(own.length, "row")}${label ? `, such as ${JSON.stringify(label)}` : ""}`
    return `${operation}${fields.length > 0 ? ` (${fields.join(", ")})` : ""}: ${rows}`
  })
  const counts = countsOf(history, header?.write_count ?? 0)
  return {
    change_id: id,
    at: first.at,
    state: stateOf(change),
    summary: [
      ...(header?.undoes ? [`Undo of ${header.undoes}`] : []),
      ...parts,
      ...(header && counts.applied !== header.write_count
        ? [`${counts.applied} of ${header.write_count} writes applied${andUnknown(counts)}`]
        : [])
    ].join("; "),
    reason: header?.reason ?? null,
    client: first.client ?? null
  }
}

export const writesOf = ({ history }: Pick<RecordedChange, "history">): ReadonlyArray<WriteSummary> =>
  recordsOf(history).flatMap(([, record]) => {
    const { intent, outcome } = record
    if (!intent) return []
    const isCreate = intent.operation_id.endsWith(".create")
    const isAction = !isCreate && intent.idempotency_key !== undefined
    const before = { ...(!isAction && intent.before), ...outcome?.before }
    const after = { ...intent.body, ...(!isCreate && outcome?.after) }
    return {
      at: intent.at,
      change_id: intent.change_id,
      operation_id: intent.operation_id,
      id: (isCreate ? undefined : Object.values(intent.path).at(-1)) ?? outcome?.id ?? null,
      label: outcome?.label ?? intent.label,
      outcome: outcome?.replayed ? "replayed" : (outcome?.outcome ?? "unknown"),
      in_doubt: fateOf(record) === "in doubt" || undefined,
      error: outcome?.error ? [outcome.error, outcome.status].join(" ").trim() : null,
      before: Object.keys(before).length > 0 ? before : null,
      after: intent.body || Object.keys(after).length > 0 ? after : null,
      withheld: intent.withheld ?? [],
      request_id: outcome?.request_id ?? null
    }
  })
