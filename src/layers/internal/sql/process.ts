import { fork } from "node:child_process"
import * as Effect from "effect/Effect"
import type { Reply, Request } from "../../../domain/sql/protocol.ts"
import { enginePath } from "./location.ts"

export interface EngineProcess {
  /** Undefined if the process ended first. Nothing but ending it stops a statement, so interruption does that. */
  readonly ask: (request: Request) => Effect.Effect<Reply | undefined>
  readonly isAlive: Effect.Effect<boolean>
  readonly end: Effect.Effect<void>
}

export const startProcess: Effect.Effect<EngineProcess> = Effect.sync(() => {
  const child = fork(enginePath(), [String(process.pid)], {
    env: {},
    // V8's optimising compiler would take a core and up to 250 MB, and queries are no quicker for it. Node 24 heeds this
    // flag only at launch.
    execArgv: ["--liftoff-only"],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"]
  })
  let isAlive = true
  const ended = new Promise<undefined>((resolve) => {
    const onEnd = (): void => {
      isAlive = false
      resolve(undefined)
    }
    child.on("exit", onEnd).on("error", onEnd)
  })
  const end = Effect.promise(() => {
    child.kill("SIGKILL")
    return ended
  })
  const ask = (request: Request): Effect.Effect<Reply | undefined> =>
    Effect.async((resume) => {
      if (!isAlive) return resume(Effect.succeed(undefined))
      const finish = (reply: Reply | undefined): void => {
        child.off("message", finish).off("exit", onExit).off("error", onExit)
        resume(Effect.succeed(reply))
      }
      const onExit = (): void => finish(undefined)
      child.on("message", finish).on("exit", onExit).on("error", onExit).send(request)
      return end
    })
  return { ask, isAlive: Effect.sync(() => isAlive), end }
})
