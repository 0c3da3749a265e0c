import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as FiberHandle from "effect/FiberHandle"
import type * as Scope from "effect/Scope"
import { lazily } from "../../../domain/lazy.ts"
import { ENGINE_SECONDS, tooLarge } from "../../../domain/sql/limits.ts"
import { SqlError } from "../../../errors/SqlError.ts"
import type { Execute, SqlEngine } from "../../SqlEngine.ts"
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
  transactions: number
  isSpent: boolean
}

const executeOn = (running: Running, now: number): Execute =>
  Effect.fnUntraced(function* (statement) {
    const reply = yield* running.ask({ now, ...(typeof statement === "string" ? { sql: statement } : statement) })
    if (reply?.kind === "result") {
      running.isSpent ||= reply.residentBytes > GROWN_BYTES
      return reply.result
    }
    if (reply?.kind === "fault" && !OUT_OF_ROOM.test(reply.fault.code)) return yield* new SqlError(reply.fault)
    running.isSpent = true
    return yield* tooLarge(reply?.kind === "oversized" ? "result" : "engine memory")
  })

export const makeEngine: Effect.Effect<SqlEngine["Type"], never, Scope.Scope> = Effect.gen(function* () {
  const turn = yield* Effect.makeSemaphore(1)
  const idleTimer = yield* FiberHandle.make()
  // In the Layer's own context, so that the timer keeps nothing of the last caller's alive.
  const startTimer = yield* FiberHandle.runtime(idleTimer)()
  let current: Running | undefined

  const stop = Effect.suspend(() => current?.end ?? Effect.void)
  yield* Effect.addFinalizer(() => stop)

  const acquire = Effect.gen(function* () {
    yield* FiberHandle.clear(idleTimer)
    if (current?.isAlive()) return current
    const started = { ...(yield* (yield* processes).startProcess), transactions: 0, isSpent: false }
    current = started
    // A process that cannot even start is a broken installation, and not a query that is too large.
    if (yield* started.ask({ sql: "select", now: 0 })) return started
    return yield* Effect.dieMessage("The SQL engine did not start. The package's dist/sql folder may be damaged.")
  })

  const release = Effect.fnUntraced(function* (running: Running) {
    running.transactions += 1
    const isKept = !running.isSpent && running.transactions < MOST_TRANSACTIONS
    const rolledBack = isKept ? yield* running.ask({ sql: "rollback", now: 0 }) : undefined
    if (rolledBack?.kind !== "result") return yield* running.end
    startTimer(Effect.interruptible(Effect.delay(turn.withPermits(1)(stop), IDLE)))
  })

  const transaction: SqlEngine["Type"]["transaction"] = (now, use) =>
    Effect.acquireUseRelease(
      acquire,
      (running) => {
        const execute = executeOn(running, now)
        return Effect.timeoutFail(Effect.zipRight(execute("begin"), use(execute)), {
          duration: Duration.seconds(ENGINE_SECONDS),
          onTimeout: () => tooLarge("engine time")
        })
      },
      release
    ).pipe(turn.withPermits(1), Effect.withSpan("SqlEngine.transaction"))
  return { transaction }
})
