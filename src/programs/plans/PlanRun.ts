import * as Effect from "effect/Effect"
import type { Contract } from "../../domain/contract/Contract.ts"
import { inRouteOrder } from "../../domain/contract/routes.ts"
import { rowReaderOf } from "../../domain/contract/shapes.ts"
import { mapValues, omit, pick, type Row } from "../../domain/json.ts"
import {
  type Change,
  type History,
  mayHaveHappened,
  type Plan,
  type PlannedWrite,
  type Standing,
  standingOf
} from "../../domain/plans/format.ts"
import { createdRowKeyOf, rowKeyOf } from "../../domain/plans/rows.ts"
import { splitBinding } from "../../domain/plans/steps.ts"
import { holds, sameVersion } from "../../domain/values.ts"
import { InvalidParams, OutcomeUnknown, RowChanged } from "../../errors/ToolError.ts"
import { type ReadError, type Reader, readRow } from "../../layers/Reader.ts"
import type { Rows } from "../../layers/Rows.ts"
import type { Authorised } from "../../layers/WritePolicy.ts"
import type { Write } from "../../layers/Writer.ts"
import { beforeOf } from "../write/single.ts"
import { isSafeToResend } from "./afterServerError.ts"

export interface Pending {
  readonly index: number
  readonly authorised: Authorised
  readonly planned: PlannedWrite
}

/** Where a plan stands, and what each remaining write needs from those before it. */
export class PlanRun {
  /** The version that this plan last left on each row; undefined where the reply did not say. */
  private readonly versions = new Map<string, string | undefined>()
  private readonly named: ReadonlyMap<string, number>
  private readonly bindings: ReadonlyArray<readonly [name: string, field: string]>

  constructor(
    private readonly contract: Contract,
    readonly plan: Plan,
    readonly history: History
  ) {
    this.named = new Map(plan.writes.flatMap(({ as }, index) => (as === undefined ? [] : [[as, index] as const])))
    this.bindings = [...new Set(plan.writes.flatMap(({ bind = {} }) => Object.values(bind)))].map(splitBinding)
    for (const index of plan.writes.keys()) this.handOn(index, history.get(index)?.intent)
  }

  standing(index: number): Standing {
    return standingOf(this.history.get(index))
  }

  /** Passes an applied write's new version to later writes on its row. */
  handOn(index: number, change: Change | undefined): void {
    const operation = change && this.contract.operations.get(change.operation_id)
    const outcome = this.history.get(index)?.outcome
    if (!operation || outcome?.outcome !== "applied") return
    const key =
      operation.verb === "create"
        ? createdRowKeyOf(operation, change.path, outcome.id)
        : rowKeyOf(operation, change.path)
    if (key !== undefined) this.versions.set(key, outcome.version)
  }

  private boundValue(binding: string): unknown {
    const [name, field] = splitBinding(binding)
    const outcome = this.history.get(this.named.get(name) ?? -1)?.outcome
    return outcome?.bound && Object.hasOwn(outcome.bound, field)
      ? outcome.bound[field]
      : field === "id"
        ? outcome?.id
        : undefined
  }

  /** The write to send now. Where XOS cannot check the row's version itself, the row is read and checked here. */
  prepare({
    authorised,
    index,
    planned
  }: Pending): Effect.Effect<Write, ReadError | RowChanged | OutcomeUnknown, Rows | Reader> {
    return Effect.gen(this, function* () {
      const { operation } = authorised
      const { as, bind = {}, confidential, step: _, ...frozen } = planned
      const values = mapValues(bind, (binding) => this.boundValue(binding))
      const missing = Object.keys(values).find((name) => values[name] === undefined)
      if (missing)
        return yield* new InvalidParams({
          message: `The earlier step's reply did not give ${bind[missing]}. Plan the rest again.`
        })
      const path = inRouteOrder(operation, { ...frozen.path, ...mapValues(pick(values, operation.pathNames), String) })
      const body = frozen.body && { ...frozen.body, ...omit(values, operation.pathNames) }
      const bound = this.bindings.filter(([name]) => name === as).map(([, field]) => field)
      const write = { authorised, changeId: this.plan.id, index, confidential, bound }

      const record = this.history.get(index)
      if (operation.method === "POST" ? standingOf(record) === "unknown" : mayHaveHappened(record)) {
        const { before = frozen.before, version = frozen.version } = record?.intent ?? {}
        return { ...write, resumed: true, change: { ...frozen, path, body, before, version } }
      }
      if (record?.intent && mayHaveHappened(record)) {
        const ownRows = new Set([...this.history.values()].map(({ outcome }) => outcome?.id))
        if (!(yield* isSafeToResend(operation, record.intent, body, ownRows))) {
          const detail =
            "XOS failed while handling this write earlier, and it may have happened, so it is not sent again. Read the data, then make a new plan for what is left."
          return yield* new OutcomeUnknown({ operation: operation.id, idempotencyKey: undefined, detail })
        }
      }
      const key = rowKeyOf(operation, path) ?? ""
      const expected = this.versions.has(key) ? this.versions.get(key) : frozen.version
      const get = rowReaderOf(operation)
      if (!get || (operation.method === "PATCH" && expected))
        return { ...write, change: { ...frozen, path, body, version: expected } }

      const seen = yield* readRow(get, path)
      if (!(expected && seen.version ? sameVersion(expected, seen.version) : holds(seen.row, frozen.before ?? {}))) {
        return yield* new RowChanged({
          detail: "The row changed since the plan was made, so nothing was sent for it. Plan it again."
        })
      }
      return {
        ...write,
        seen,
        change: { ...frozen, path, body, before: beforeOf(operation, seen.row, body), version: seen.version }
      }
    })
  }

  /** The whole plan's standing, earlier applies included. */
  report(failures: ReadonlyArray<Row>): Row & { readonly complete: boolean; readonly applied: number } {
    const counts = { applied: 0, failed: 0, unknown: 0, not_attempted: 0 }
    for (const index of this.plan.writes.keys()) counts[this.standing(index)]++
    const created = [...this.named]
      .filter(([, index]) => this.standing(index) === "applied")
      .map(([name, index]) => [name, this.history.get(index)?.outcome?.id ?? null])
    return {
      complete: counts.applied === this.plan.writes.length,
      ...counts,
      failures,
      created: Object.fromEntries(created),
      change_id: this.plan.id
    }
  }
}
