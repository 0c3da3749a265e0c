import * as Either from "effect/Either"
import type { Contract } from "../contract/contract.ts"
import type { Route } from "../contract/router.ts"
import type { Handler } from "../handlers/call.ts"
import { handlerFor } from "../handlers/handlers.ts"
import { withLateFailure } from "../handlers/lateFailure.ts"
import type { Database } from "../store/database.ts"
import { type Answer, type Origin, problemAnswer, withHeaders } from "./answer.ts"
import { IdempotencyKeys } from "./idempotency.ts"
import type { Caller, Keys } from "./keys.ts"
import { notFound, type Problem, problem, rateLimited, unauthorized } from "./problems.ts"
import { type Input, type Received, validate } from "./validation.ts"

export interface ApiRequest extends Received, Origin {
  readonly route: Route | undefined
  readonly apiKey: string | undefined
}

/** A request that has been through the checks. It comes in two steps so that a fault can fall between them. */
export interface Admission {
  /** Runs the handler, or gives the refusal or replay that the checks decided on. */
  readonly run: () => { readonly answer: Answer; readonly committed: boolean }
  /** Ends the hold on the Idempotency-Key, given what the API finally answered. */
  readonly settle: (answer: Answer) => void
}

const CANON_GENERATION = "1"

export const answered = (answer: Answer): Admission => ({ run: () => ({ answer, committed: false }), settle: () => {} })

const authenticate = (caller: Caller | undefined, { operation }: Route): Either.Either<Caller, Problem> => {
  if (caller === undefined) return Either.left(unauthorized("The credential is missing or not valid."))
  if (caller.scopes === undefined || caller.scopes.includes(operation.scope)) return Either.right(caller)
  return Either.left(unauthorized(`This key's scopes do not include ${operation.scope}, which ${operation.id} needs.`))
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
  const { resource, verb } = operation
  const call = { ...input, db, resource, departures: db.switchboard.of(resource), ifMatch: request.headers["if-match"] }
  const outcome = withLateFailure(handler, verb)(call)
  if (Either.isLeft(outcome)) return problemAnswer(outcome.left, request)
  const { body, etag } = outcome.right
  if (body === undefined) return { status: operation.status, headers: {}, body: "" }
  const headers = { "Content-Type": "application/json", ...(etag === undefined ? {} : { ETag: etag }) }
  const answer = { status: operation.status, headers, body: JSON.stringify(body) }
  return operation.module === "Canon" && operation.method === "GET" ? withCanonCaching(answer, request) : answer
}

/** The checks, in the real order: route, credential, scope, rate limit, input, If-Match, idempotency. */
export const createApi = (contract: Contract, db: Database, keys: Keys): ((request: ApiRequest) => Admission) => {
  const ledger = new IdempotencyKeys(() => db.clock.nowMs())

  return (request) => {
    const { route } = request
    const handler = route && handlerFor(route.operation)
    if (route === undefined || handler === undefined) return answered(problemAnswer(notFound("route"), request))
    const caller = authenticate(keys.callerOf(request.apiKey), route)
    if (Either.isLeft(caller)) return answered(problemAnswer(caller.left, request))
    const { personId } = caller.right

    const { allowed, headers, secondsLeft } = keys.countRequest(caller.right)
    const reject = (why: Problem) => answered(withHeaders(problemAnswer(why, request), headers))
    if (!allowed) return reject(rateLimited(secondsLeft))

    const input = validate(contract.document, route, request)
    if (Either.isLeft(input)) return reject(input.left)
    const { method } = route.operation
    if (method === "PATCH" && request.headers["if-match"] === undefined) {
      return reject(problem(428, "An update needs an If-Match header."))
    }

    const key = method === "POST" ? request.headers["idempotency-key"] : undefined
    const replay =
      key === undefined ? Either.right(undefined) : ledger.claim(key, personId, request.path, input.right.body)
    if (Either.isLeft(replay)) return reject(replay.left)
    if (replay.right !== undefined) return answered(withHeaders(replay.right, headers))

    return {
      run: () => {
        const writesBefore = db.writeCount
        const answer = db.as(personId, () => execute(db, handler, route, input.right, request))
        return { answer: withHeaders(answer, headers), committed: db.writeCount > writesBefore }
      },
      settle: (answer) => {
        if (key !== undefined) ledger.settle(key, answer)
      }
    }
  }
}
