import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FiberHandle from "effect/FiberHandle"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import { lazily } from "../../../domain/lazy.ts"
import { ENGINE_SECONDS, tooLarge } from "../../../domain/sql/limits.ts"
import { SqlError } from "../../../errors/SqlError.ts"
import type { EngineError, Execute, SqlEngine } from "../../SqlEngine.ts"
import type { EngineProcess } from "./process.ts"

const processes = lazily(() => import("./process.ts"))

const IDLE = Duration.minutes(1)

// Memory that WebAssembly has taken is never given back, and each transaction leaves dead rows in the catalog.
// So a process that has grown or aged is replaced, which takes a third of a second.
const GROWN_BYTES = 320 * 2 ** 20
const MOST_TRANSACTIONS = 1000

/** The SQLSTATE classes "insufficient resources" and "program limit exceeded". */
const OUT_OF_ROOM = /^5[34]/

interface Running extends EngineProcess {
  /** At 0 the process is replaced. */
  readonly transactionsLeft: Ref.Ref<number>
}

const retire = ({ transactionsLeft }: Running): Effect.Effect<void> => Ref.set(transactionsLeft, 0)

const executeOn = (running: Running, now: number): Execute =>
  Effect.fnUntraced(function* (statement) {
    const reply = yield* running.ask({ now, ...(typeof statement === "string" ? { sql: statement } : statement) })
    if (reply?.kind === "result") {
      if (reply.residentBytes > GROWN_BYTES) yield* retire(running)
      return reply.result
    }
    if (reply?.kind === "fault" && !OUT_OF_ROOM.test(reply.fault.code)) return yield* new SqlError(reply.fault)
    yield* retire(running)
    return yield* tooLarge(reply?.kind === "oversized" ? "result" : "engine memory")
  })

export const makeEngine: Effect.Effect<SqlEngine["Type"], never, Scope.Scope> = Effect.gen(function* () {
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const current = yield* Ref.make<Running | undefined>(undefined)
  const idleTimer = yield* FiberHandle.make()
  // In the Layer's own context, so that the timer keeps nothing of the last caller's alive.
  const startTimer = yield* FiberHandle.runtime(idleTimer)()

  const stop = Effect.flatMap(Ref.get(current), (running) => running?.end ?? Effect.void)
  yield* Effect.addFinalizer(() => stop)

  const acquire = Effect.gen(function* () {
    yield* FiberHandle.clear(idleTimer)
    const last = yield* Ref.get(current)
    if (last && (yield* last.isAlive)) return last
    const { startProcess } = yield* processes
    const started = { ...(yield* startProcess), transactionsLeft: yield* Ref.make(MOST_TRANSACTIONS) }
    yield* Ref.set(current, started)
    // A process that cannot even start is a broken installation, and not a query that is too large.
    if (yield* started.ask({ sql: "select", now: 0 })) return started
    return yield* Effect.dieMessage("The SQL engine did not start. The package's dist/sql folder may be damaged.")
  })

  const release = Effect.fnUntraced(function* (running: Running) {
    const isKept = (yield* Ref.updateAndGet(running.transactionsLeft, (left) => left - 1)) > 0
    const rolledBack = isKept ? yield* running.ask({ sql: "rollback", now: 0 }) : undefined
    if (rolledBack?.kind !== "result") return yield* running.end
    yield* Effect.sync(() => startTimer(Effect.interruptible(Effect.delay(oneAtATime(stop), IDLE))))
  })

  const transaction = Effect.fn("SqlEngine.transaction")(function* <A, E>(
    now: number,
    use: (execute: Execute) => Effect.Effect<A, E>
  ) {
    const inTime = (execute: Execute): Effect.Effect<A, E | EngineError> =>
      Effect.timeoutFail(Effect.zipRight(execute("begin"), use(execute)), {
        duration: Duration.seconds(ENGINE_SECONDS),
        onTimeout: () => tooLarge("engine time")
      })
    return yield* oneAtATime(Effect.acquireUseRelease(acquire, (running) => inTime(executeOn(running, now)), release))
  })
  return { transaction }
})
