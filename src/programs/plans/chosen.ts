import type * as Effect from "effect/Effect"
import type { Target } from "../../domain/plans/Drafts.ts"
import type { Observation } from "../../domain/plans/findings.ts"
import type { Question } from "../../domain/plans/format.ts"
import type { Column, Fault, Place } from "../../domain/plans/grid.ts"
import type { Step } from "../../domain/plans/steps.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import type { ReadServices } from "../../layers/services.ts"

export type Planning<A> = Effect.Effect<A, ToolError, ReadServices>

/** A target whose row may not have been read yet. */
export interface Chosen extends Omit<Target, "seen"> {
  readonly step: Step
  readonly seen?: Observation | undefined
  /** Set for a line of a sheet or a query, whose body has been read already. */
  readonly line?: Place & { readonly columns: ReadonlyArray<Column>; readonly given: ReadonlyArray<unknown> }
}

/** What a step is for. Faults in its lines are kept, to be told all at once. */
export interface Choice {
  readonly chosen: ReadonlyArray<Chosen>
  readonly faults: ReadonlyArray<Fault>
  readonly question?: Question
}
