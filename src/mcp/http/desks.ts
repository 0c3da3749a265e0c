import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { Exports } from "../../layers/Exports.ts"
import type { Person } from "../../layers/People.ts"
import { SqlEngine } from "../../layers/SqlEngine.ts"
import type { Services } from "../../layers/services.ts"
import type { Tool } from "../../tools/defineTool.ts"
import { shareAllowances } from "./allowance.ts"
import { type Desk, makeDesk } from "./desk.ts"
import type { Downloads } from "./downloads.ts"
import { shareEngines } from "./engines.ts"

export interface Desks {
  /** A desk is set up at its person's first request, and cleared away when their scope closes. */
  readonly deskOf: (person: Person) => Effect.Effect<Desk>
  readonly closeIdleSessions: Effect.Effect<void>
}

export const makeDesks = Effect.fnUntraced(function* (
  tools: ReadonlyArray<Tool<Services>>,
  downloads: Downloads
): Effect.fn.Return<Desks, never, SqlEngine | Scope.Scope> {
  const [ownEngine, oneAtATime] = [yield* shareEngines, yield* Effect.makeSemaphore(1)]
  const [ownAllowance, server] = [yield* shareAllowances, yield* Effect.runtime()]
  const desks = new Map<Person, Desk>()

  const findOrSetUp = Effect.fnUntraced(function* (person: Person) {
    const known = desks.get(person)
    if (known) return known
    const services = person.services.pipe(
      Context.add(Exports, downloads.exportsOf(person)),
      Context.add(SqlEngine, yield* ownEngine)
    )
    const desk = yield* makeDesk({ ...person, services }, tools, yield* ownAllowance, server)
    desks.set(person, desk)
    yield* Scope.addFinalizer(
      person.scope,
      Effect.sync(() => desks.delete(person))
    )
    return desk
  }, Effect.uninterruptible)

  return {
    deskOf: (person) => oneAtATime.withPermits(1)(findOrSetUp(person)),
    closeIdleSessions: Effect.suspend(() =>
      Effect.forEach([...desks.values()], (desk) => desk.closeIdleSessions, { discard: true })
    )
  }
})
