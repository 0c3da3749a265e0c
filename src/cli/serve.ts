import { setFlagsFromString } from "node:v8"
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Queue from "effect/Queue"
import type * as Scope from "effect/Scope"
import { addressFrom } from "../domain/access/address.ts"
import type { Access } from "../domain/access/members.ts"
import { InvalidConfiguration } from "../errors/ToolError.ts"
import { AuditLog } from "../layers/AuditLog.ts"
import { XosConfig } from "../layers/Config.ts"
import { Credential } from "../layers/Credential.ts"
import { People, type SharedServices } from "../layers/People.ts"
import { serveHttp } from "../mcp/http/server.ts"
import { type AccessSource, loadAccess } from "../programs/access/load.ts"
import { tools } from "../tools/all.ts"
import type { CommandLine } from "./commandLine.ts"
import { tell } from "./print.ts"
import { withoutAnyKey } from "./startup.ts"
import { type FixedToken, newToken } from "./token.ts"

/** The signals of these kinds, as they come. The listeners stay, so that a second one cannot cut the stopping short. */
const signals = (...names: ReadonlyArray<NodeJS.Signals>): Effect.Effect<Queue.Dequeue<void>> =>
  Effect.tap(Queue.dropping<void>(1), (queue) => {
    for (const name of names) process.on(name, () => queue.unsafeOffer(undefined))
  })

/** Without an access file there is one caller, with the server's own key and flags. */
const ownAccess = ({ token_sha256 }: FixedToken): Effect.Effect<Access, never, XosConfig | Credential> =>
  Effect.zipWith(XosConfig, Credential, ({ allowDelete, confirm, maxWrites, write }, { apiKey }) => {
    const permissions = { write, allowDelete, deny: [], confirm, maxWrites }
    return {
      provider: undefined,
      members: [{ name: undefined, subject: undefined, tokenSha256: token_sha256, apiKey, permissions }]
    }
  })

const reload = Effect.fnUntraced(function* (source: AccessSource) {
  const [people, log] = [yield* People, yield* AuditLog]
  yield* Effect.gen(function* () {
    const access = yield* loadAccess(source)
    yield* log.record({ event: "reloaded", people: access.members.length, signed_out: yield* people.replace(access) })
  }).pipe(
    Effect.catchAll(({ detail }) =>
      log.record({
        event: "reload_failed",
        detail: `${withoutAnyKey(detail, source.environment)} The file as it was stays in force.`
      })
    )
  )
})

const run = Effect.fnUntraced(function* (
  { flags }: CommandLine,
  source: AccessSource | undefined
): Effect.fn.Return<
  void,
  InvalidConfiguration,
  SharedServices | Credential | FileSystem | People | AuditLog | Scope.Scope
> {
  const address = yield* Either.mapLeft(addressFrom(flags), (detail) => new InvalidConfiguration({ detail }))
  const stops = yield* signals("SIGTERM", "SIGINT", ...(source ? [] : (["SIGHUP"] as const)))
  const reloads = yield* signals("SIGHUP")
  // Left alone on a machine with memory to spare, V8 lets garbage grow to several times the live heap.
  setFlagsFromString("--heap-growing-percent=20 --semi-space-growth-factor=1")
  // A log reader that goes away is no reason to stop serving.
  process.stderr.on("error", () => {})

  const start = Effect.gen(function* () {
    const own = yield* newToken
    yield* (yield* People).replace(yield* source ? loadAccess(source) : ownAccess(own))
    const url = yield* serveHttp(address, tools)
    if (!source) yield* tell(`send the header Authorization: Bearer ${own.token}`)
    yield* tell(`listening on ${url}`)
  })
  const keepCurrent = source ? Effect.forever(Effect.zipRight(Queue.take(reloads), reload(source))) : Effect.never
  yield* Effect.raceFirst(Effect.zipRight(start, keepCurrent), Queue.take(stops))
})

/** Serves until a signal stops it. SIGHUP reads the access file again. */
export const serve = (
  line: CommandLine,
  source: AccessSource | undefined
): Effect.Effect<void, InvalidConfiguration, SharedServices | Credential | FileSystem> =>
  Effect.provide(Effect.scoped(run(line, source)), Layer.merge(People.layer, AuditLog.layer))
