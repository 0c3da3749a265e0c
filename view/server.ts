// The page's calls to the server. They go through the host.
import type { App } from "@modelcontextprotocol/ext-apps"
import { asArray, asRow, asText, type Row } from "../src/domain/json.ts"
import { type Applied, FOR_THE_PAGE, type Opened, PAGE_TOOLS } from "../src/domain/page/protocol.ts"
import type { PlanStatus } from "../src/domain/page/status.ts"

/** Why a call did not do what was asked. `failures` are the writes that failed, as xos_apply reports them. */
export class Problem extends Error {
  constructor(
    readonly code: string,
    detail: string,
    readonly failures: ReadonlyArray<Row> = []
  ) {
    super(detail)
  }
}

export const asProblem = (cause: unknown): Problem =>
  cause instanceof Problem ? cause : new Problem("no_answer", cause instanceof Error ? cause.message : String(cause))

export interface Server {
  readonly open: (planId: string) => Promise<Opened>
  readonly status: (planId: string) => Promise<PlanStatus>
  readonly apply: (planId: string, secret: string) => Promise<Applied>
  readonly discard: (planId: string) => Promise<unknown>
  /** Gives the id of the undo's plan. Nothing is undone yet. */
  readonly planUndo: (planId: string) => Promise<string>
}

const INVALID_PARAMS = -32602

export const serverBehind = (app: App): Server => {
  const call = async (name: string, given: Row): Promise<{ readonly body: Row; readonly forThePage: unknown }> => {
    const result = await app.callServerTool({ name, arguments: given }).catch((cause: unknown) => {
      const problem = asProblem(cause)
      throw asRow(cause).code === INVALID_PARAMS ? new Problem("refused", problem.message) : problem
    })
    const body = asRow(result.structuredContent)
    if (result.isError) throw new Problem(asText(body.error), asText(body.detail), asArray(body.failures).map(asRow))
    return { body, forThePage: result._meta?.[FOR_THE_PAGE] }
  }
  // The page and the server are built together, so what one sends has the type that the other expects.
  const fetchForThePage = async <A>(name: string, given: Row): Promise<A> => {
    const { forThePage } = await call(name, given)
    if (forThePage === undefined) throw new Problem("no_answer", "The host did not pass on the result's _meta.")
    return forThePage as A
  }
  return {
    open: (plan_id) => fetchForThePage(PAGE_TOOLS.open, { plan_id }),
    status: (plan_id) => fetchForThePage(PAGE_TOOLS.status, { plan_id }),
    apply: (plan_id, secret) => fetchForThePage(PAGE_TOOLS.apply, { plan_id, secret }),
    discard: (plan_id) => call(PAGE_TOOLS.discard, { plan_id }),
    planUndo: async (undo) => asText((await call("xos_plan", { undo })).body.plan_id)
  }
}
