import type { JsonObject } from "../types.ts"

export interface Problem {
  readonly status: number
  /** The last segment of the problem's `type`. */
  readonly kind: string
  readonly detail: string
  readonly members?: JsonObject
  readonly headers?: Readonly<Record<string, string>>
}

export interface InvalidValue {
  readonly pointer: string
  readonly detail: string
}

const KINDS: Readonly<Record<number, string>> = {
  400: "bad-request",
  401: "unauthorized",
  404: "not-found",
  409: "conflict",
  412: "precondition-failed",
  422: "validation",
  428: "precondition-required",
  429: "rate-limited",
  500: "internal"
}

/** Any other failure comes from something in front of the API. */
export const isApiStatus = (status: number): boolean => status in KINDS

export const problem = (status: number, detail: string): Problem => ({
  status,
  kind: KINDS[status] ?? "internal",
  detail
})

export const badRequest = (detail: string): Problem => problem(400, detail)

export const unauthorized = (detail: string): Problem => ({
  ...problem(401, detail),
  headers: { "WWW-Authenticate": 'Bearer realm="xos"' }
})

export const notFound = (noun: string): Problem => problem(404, `No such ${noun} was found.`)

export const conflict = (detail: string): Problem => problem(409, detail)

export const stillRunning: Problem = conflict("The first request with this Idempotency-Key is still running.")

export const invalid = (errors: ReadonlyArray<InvalidValue>): Problem => ({
  ...problem(422, "The request has invalid values."),
  members: { errors }
})

/** The database knows nothing of the request, so its complaints point nowhere. */
export const rejectedByDatabase = (detail: string): Problem => invalid([{ pointer: "", detail }])

export const refused = (rule: string, reason: string): Problem => ({
  status: 422,
  kind: "refused",
  detail: reason,
  members: { refusal: "REFUSE", reason, rule }
})

export const noAnswer = (reason: string): Problem => ({
  status: 422,
  kind: "refused",
  detail: reason,
  members: { refusal: "NO_ANSWER", reason }
})

export const rateLimited = (retryAfterSeconds: number): Problem => ({
  ...problem(429, "The rate limit for this window is used up."),
  headers: { "Retry-After": String(retryAfterSeconds) }
})

export const internal: Problem = problem(500, "Something went wrong on the server.")
