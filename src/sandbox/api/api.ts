import * as Either from "effect/Either"
import type { Contract } from "../contract/contract.ts"
import type { Route } from "../contract/router.ts"
import type { Handler } from "../handlers/call.ts"
import { handlerFor } from "../handlers/handlers.ts"
import type { Database } from "../store/database.ts"
import type { RateLimit } from "../types.ts"
import { type Answer, type Origin, problemAnswer, withHeaders } from "./answer.ts"
import { IdempotencyKeys } from "./idempotency.ts"
import { notFound, type Problem, problem, rateLimited, unauthorized } from "./problems.ts"
import { createRateLimiter } from "./rateLimiter.ts"
import { type Input, type Received, validate } from "./validation.ts"

export interface ApiRequest extends Received, Origin {
  readonly route: Route | undefined
}

/** A request that has been through the checks. It comes in two steps so that a fault can fall between them. */
export interface Admission {
  /** Runs the handler, or gives the refusal or replay that the checks decided on. */
  readonly run: () => { readonly answer: Answer; readonly committed: boolean }
  /** Ends the hold on the Idempotency-Key, given what the API finally answered. */
  readonly settle: (answer: Answer) => void
}

export interface Access {
  readonly apiKey: string
  readonly scopes: ReadonlyArray<string> | undefined
  readonly rateLimit: RateLimit
}

const CANON_GENERATION = "1"

export const answered = (answer: Answer): Admission => ({ run: () => ({ answer, committed: false }), settle: () => {} })

const authenticate = ({ apiKey, scopes }: Access, { operation }: Route, request: ApiRequest): Problem | undefined => {
  const [, token] = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? "") ?? []
  if (token !== apiKey) return unauthorized("The credential is missing or not valid.")
  if (scopes === undefined || scopes.includes(operation.scope)) return undefined
  return unauthorized(`This key's scopes do not include ${operation.scope}, which ${operation.id} needs.`)
}

/** Canon is cacheable under its current generation, and a request for any other is sent there. */
const withCanonCaching = (answer: Answer, { path, search }: ApiRequest): Answer => {
  const asked = search.get("generation")
  const current = new URLSearchParams(search)
  current.set("generation", CANON_GENERATION)
  const location = `${path}?${current}`
  if (asked !== null && asked !== CANON_GENERATION) return { status: 307, headers: { Location: location }, body: "" }
  return withHeaders(answer, {
    "XOS-Canon-Generation": CANON_GENERATION,
    "Cache-Control": asked === null ? "private, no-cache" : "private, max-age=31536000, immutable",
    "Content-Location": location
  })
}

const execute = (db: Database, handler: Handler, { operation }: Route, input: Input, request: ApiRequest): Answer => {
  const outcome = handler({ ...input, db, resource: operation.resource, ifMatch: request.headers["if-match"] })
  if (Either.isLeft(outcome)) return problemAnswer(outcome.left, request)
  const { body, etag } = outcome.right
  if (body === undefined) return { status: operation.status, headers: {}, body: "" }
  const headers = { "Content-Type": "application/json", ...(etag === undefined ? {} : { ETag: etag }) }
  const answer = { status: operation.status, headers, body: JSON.stringify(body) }
  return operation.module === "Canon" && operation.method === "GET" ? withCanonCaching(answer, request) : answer
}

/** The checks, in the real order: route, credential, scope, rate limit, input, If-Match, idempotency. */
export const createApi = (contract: Contract, db: Database, access: Access): ((request: ApiRequest) => Admission) => {
  const countRequest = createRateLimiter(access.rateLimit)
  const keys = new IdempotencyKeys()

  return (request) => {
    const { route } = request
    const handler = route && handlerFor(route.operation)
    if (route === undefined || handler === undefined) return answered(problemAnswer(notFound("route"), request))
    const denial = authenticate(access, route, request)
    if (denial !== undefined) return answered(problemAnswer(denial, request))

    const { allowed, headers, secondsLeft } = countRequest()
    const reject = (why: Problem) => answered(withHeaders(problemAnswer(why, request), headers))
    if (!allowed) return reject(rateLimited(secondsLeft))

    const input = validate(contract.document, route, request)
    if (Either.isLeft(input)) return reject(input.left)
    const { method } = route.operation
    if (method === "PATCH" && request.headers["if-match"] === undefined) {
      return reject(problem(428, "An update needs an If-Match header."))
    }

    const key = method === "POST" ? request.headers["idempotency-key"] : undefined
    const replay = key === undefined ? Either.right(undefined) : keys.claim(key, request.path, input.right.body)
    if (Either.isLeft(replay)) return reject(replay.left)
    if (replay.right !== undefined) return answered(withHeaders(replay.right, headers))

    return {
      run: () => {
        const writesBefore = db.writeCount
        const answer = withHeaders(execute(db, handler, route, input.right, request), headers)
        return { answer, committed: db.writeCount > writesBefore }
      },
      settle: (answer) => {
        if (key !== undefined) keys.settle(key, answer)
      }
    }
  }
}
