// What the server and the review page agree on. The page's bundle includes this file, so it imports only types.
import type { Review } from "../review/Review.ts"
import type { PlanState, PlanStatus } from "./status.ts"

export const PAGE_TOOLS = {
  open: "xos_page_open",
  status: "xos_page_status",
  apply: "xos_page_apply",
  discard: "xos_page_discard"
} as const

/** The member of a result's `_meta` that holds what is for the page. Hosts keep `_meta` from the model. */
export const FOR_THE_PAGE = "xos-mcp/page"

export const mayGoOn = (state: PlanState): boolean => ["waiting", "applying", "unfinished"].includes(state)

export interface Opened<Secret = string> {
  /** The whole plan, what has been applied included. */
  readonly review: Review
  readonly status: PlanStatus
  /** The server's own, for a host that names none. */
  readonly locale: string | undefined
  /** Carries one click on Apply. Absent if the plan cannot be applied any more. */
  readonly secret: Secret | undefined
}

export interface Applied<Secret = string> {
  /** For the next call, if the plan paused with writes left. */
  readonly secret: Secret | undefined
}
