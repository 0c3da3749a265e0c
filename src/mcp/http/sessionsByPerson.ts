import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import * as Scope from "effect/Scope"
import { Exports } from "../../layers/Exports.ts"
import type { Person } from "../../layers/People.ts"
import { SqlEngine } from "../../layers/SqlEngine.ts"
import type { Services } from "../../layers/services.ts"
import type { Tool } from "../../tools/defineTool.ts"
import { makeAllowances } from "./allowance.ts"
import type { Downloads } from "./downloads.ts"
import { makeEngines } from "./engines.ts"
import { makePersonSessions, type PersonSessions } from "./personSessions.ts"

export interface SessionsByPerson {
  /** Set up at the person's first request, and cleared away when their scope closes. */
  readonly sessionsOf: (person: Person) => Effect.Effect<PersonSessions>
  readonly closeIdleSessions: Effect.Effect<void>
}

export const makeSessionsByPerson = Effect.fnUntraced(function* (
  tools: ReadonlyArray<Tool<Services>>,
  downloads: Downloads
): Effect.fn.Return<SessionsByPerson, never, SqlEngine | Scope.Scope> {
  const [engines, allowances, server] = [yield* makeEngines, yield* makeAllowances, yield* Effect.runtime()]
  const byPerson = yield* Ref.make(HashMap.empty<Person, PersonSessions>())
  const oneAtATime = yield* Effect.makeSemaphore(1)

  const findOrSetUp = Effect.fnUntraced(function* (person: Person) {
    const known = HashMap.get(yield* Ref.get(byPerson), person)
    if (Option.isSome(known)) return known.value
    const services = person.services.pipe(
      Context.add(Exports, yield* downloads.exportsOf(person)),
      Context.add(SqlEngine, yield* engines.makeShare)
    )
    const sessions = yield* makePersonSessions({ ...person, services }, tools, yield* allowances.makeShare, server)
    yield* Ref.update(byPerson, HashMap.set(person, sessions))
    yield* Scope.addFinalizer(person.scope, Ref.update(byPerson, HashMap.remove(person)))
    return sessions
  }, Effect.uninterruptible)

  return {
    sessionsOf: (person) => oneAtATime.withPermits(1)(findOrSetUp(person)),
    closeIdleSessions: Effect.flatMap(Ref.get(byPerson), (all) =>
      Effect.forEach(HashMap.values(all), (sessions) => sessions.closeIdle, { discard: true })
    )
  }
})
