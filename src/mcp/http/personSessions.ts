// One person's MCP sessions. A session is looked up only here, so nobody can reach another's.
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Fiber from "effect/Fiber"
import * as HashMap from "effect/HashMap"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import * as Runtime from "effect/Runtime"
import * as Scope from "effect/Scope"
import { LIMITS } from "../../domain/access/limits.ts"
import type { Row } from "../../domain/json.ts"
import { Refused } from "../../errors/Refused.ts"
import type { Person } from "../../layers/People.ts"
import type { Services } from "../../layers/services.ts"
import type { Tool } from "../../tools/defineTool.ts"
import { isRequest } from "../messages.ts"
import type { Allowance } from "./allowance.ts"
import { readMessage } from "./body.ts"
import { type Handler, openSession, type Session } from "./session.ts"

export interface PersonSessions {
  readonly post: Handler
  readonly delete: Handler
  readonly closeIdle: Effect.Effect<void>
}

const EXPIRES_AFTER_MILLIS = LIMITS.sessionIdleMinutes * 60_000
/** Many clients never end a session. At the limit, one that has been idle this long makes way for a new one. */
const MAKES_WAY_AFTER_MILLIS = 60_000

export const makePersonSessions = Effect.fnUntraced(function* (
  person: Person,
  tools: ReadonlyArray<Tool<Services>>,
  allowance: Allowance,
  server: Runtime.Runtime<never>
): Effect.fn.Return<PersonSessions> {
  const opening = yield* Effect.makeSemaphore(1)
  const sessions = yield* Ref.make(HashMap.empty<string, Session>())
  const isClosed = yield* Ref.make(false)
  // Each session may wait for a write to be journalled, so they close side by side.
  const owner = { ...person, scope: yield* Scope.fork(person.scope, ExecutionStrategy.parallel) }
  yield* Scope.addFinalizer(person.scope, Effect.zipRight(Ref.set(isClosed, true), Ref.set(sessions, HashMap.empty())))

  const close = Effect.fnUntraced(function* (session: Session) {
    const before = yield* Ref.getAndUpdate(sessions, HashMap.remove(session.id))
    if (HashMap.has(before, session.id)) yield* session.close
  }, Effect.uninterruptible)

  /** The longest idle first. */
  const idleFor = Effect.fnUntraced(function* (millis: number) {
    const all = yield* Effect.forEach(HashMap.values(yield* Ref.get(sessions)), (session) =>
      Effect.map(session.idleMillis, (idle) => ({ session, idle }))
    )
    return all
      .filter(({ idle }) => idle >= millis)
      .sort((a, b) => b.idle - a.idle)
      .map(({ session }) => session)
  })

  const open = Effect.gen(function* () {
    if (yield* Ref.get(isClosed))
      return yield* new Refused({ reason: "try_again", detail: "Your access has just changed. Try again." })
    if (HashMap.size(yield* Ref.get(sessions)) >= LIMITS.sessions) {
      const [idlest] = yield* idleFor(MAKES_WAY_AFTER_MILLIS)
      const detail = `One person may have ${LIMITS.sessions} sessions. End one, or wait until one has been idle for a minute.`
      yield* idlest ? close(idlest) : new Refused({ reason: "too_many_sessions", detail })
    }
    const session = yield* openSession(owner, tools)
    yield* Ref.update(sessions, HashMap.set(session.id, session))
    return session
  }).pipe(opening.withPermits(1))

  const namedSession: Effect.Effect<Session, Refused, HttpServerRequest> = Effect.gen(function* () {
    const id = (yield* HttpServerRequest).headers["mcp-session-id"]
    if (id === undefined)
      return yield* new Refused({ reason: "bad_request", detail: "Send initialize first, then its Mcp-Session-Id." })
    const detail = "This session has ended, or is not yours. Start a new one with initialize."
    const session = Option.getOrUndefined(HashMap.get(yield* Ref.get(sessions), id))
    if (session && (yield* session.idleMillis) < EXPIRES_AFTER_MILLIS) return session
    return yield* new Refused({ reason: "unknown_session", detail })
  })

  const answer = Effect.fnUntraced(function* (message: Row) {
    if (isRequest(message)) yield* allowance.call
    if (message.method !== "initialize") return yield* (yield* namedSession).answer(message)
    // Opened apart from the request: the session must not keep it alive, nor be left half open if its client leaves.
    const session = yield* Effect.flatten(Fiber.await(Runtime.runFork(server, open)))
    return yield* Effect.tap(session.answer(message), ({ status }) => (status === 200 ? Effect.void : close(session)))
  })

  return {
    post: Effect.flatMap(
      Effect.zipRight(allowance.request, readMessage),
      Either.match({
        onLeft: (error): Handler => HttpServerResponse.unsafeJson(error, { status: 400 }),
        onRight: answer
      })
    ),
    delete: Effect.as(Effect.flatMap(namedSession, close), HttpServerResponse.empty({ status: 200 })),
    closeIdle: Effect.flatMap(idleFor(EXPIRES_AFTER_MILLIS), (idle) => Effect.forEach(idle, close, { discard: true }))
  }
})
