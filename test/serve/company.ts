import { Deferred, Effect, Fiber, Layer, ManagedRuntime } from "effect"
import { onTestFinished, vi } from "vitest"
import { NodePlatformLayer, ServerLayer, stderrLogger, tools, XosConfig } from "../../src/index.ts"
import { AuditLog } from "../../src/layers/AuditLog.ts"
import { People } from "../../src/layers/People.ts"
import { serveHttp } from "../../src/mcp/http/server.ts"
import { loadAccess } from "../../src/programs/access/load.ts"
import { movableClock } from "../support/clock.ts"
import { UNLIMITED } from "../support/connect.ts"
import { world } from "../support/harness.ts"
import { connectTo, rawSession, spawnServer, tokenOf, writeAccess } from "./support.ts"

export const ROLES = {
  planner: { write: ["Schedule", "calendars", "records"], allow_delete: true },
  careful: { write: ["calendars"], confirm: true },
  sparing: { write: ["calendars"], max_writes: 3 }
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 20_000, interval: 10 })

/** A sandbox and an access file. A person gets a key of their own unless they bring one. */
export const company = async (people, more = {}, sandboxOptions = {}) => {
  const made = await world({ rateLimit: UNLIMITED, ...sandboxOptions })
  const keys = {}
  const write = (listed, rest = more) => {
    for (const { name, key, sharesWith } of listed)
      keys[name] = key ?? keys[sharesWith ?? name] ?? made.sandbox.addKey({ name }).apiKey
    const entries = listed.map(({ sharesWith: _, ...person }) => ({ ...person, key: keys[person.name] }))
    return writeAccess(made.home, { roles: ROLES, ...rest, people: entries })
  }
  const path = write(people)
  const reaching = (url) => ({
    url,
    raw: (name) => rawSession(url, tokenOf(name)),
    as: async (name, options = {}) => {
      const client = await connectTo(url, tokenOf(name), options)
      onTestFinished(client.close)
      return client
    }
  })

  /** The built command. */
  const serve = async (args = []) => {
    const server = await spawnServer(["--access", path, ...args], made.environment({ XOS_API_KEY: "" }))
    onTestFinished(async () => void (await server.close()))
    const reloads = () => [...server.events("reloaded"), ...server.events("reload_failed")].length
    const reload = async () => {
      const before = reloads()
      server.signal("SIGHUP")
      await until(() => reloads() > before)
    }
    return { ...server, ...reaching(server.url), reload }
  }

  /** The same server in this process, on a clock that the test can move. */
  const serveHere = async ({ haste = 1, startAt = Date.now() } = {}) => {
    const [clock, events] = [movableClock({ haste, startAt }), []]
    const runtime = ManagedRuntime.make(
      People.layer.pipe(
        Layer.merge(Layer.succeed(AuditLog, { record: (event) => Effect.sync(() => void events.push(event)) })),
        Layer.merge(Layer.scope),
        Layer.provideMerge(ServerLayer),
        Layer.provideMerge(NodePlatformLayer),
        Layer.provideMerge(
          XosConfig.layerWithoutKey({ baseUrl: made.sandbox.baseUrl, folders: { cache: made.home, state: made.home } })
        ),
        Layer.provideMerge(stderrLogger({ logLevel: "none" })),
        Layer.provideMerge(clock.layer)
      )
    )
    const reload = () =>
      runtime.runPromise(
        Effect.flatMap(loadAccess({ path, environment: {} }), (access) =>
          Effect.flatMap(People, ({ replace }) => replace(access))
        )
      )
    await reload()
    const listening = await runtime.runPromise(Deferred.make<string>())
    const serving = serveHttp({ host: "127.0.0.1", port: 0, publicOrigin: undefined }, tools).pipe(
      Effect.intoDeferred(listening),
      Effect.zipRight(Effect.never),
      Effect.scoped,
      runtime.runFork
    )
    const close = () => Effect.runPromise(Fiber.interrupt(serving)).then(() => runtime.dispose())
    onTestFinished(close)
    return { ...reaching(await runtime.runPromise(listening)), events, reload, jump: clock.jump, close }
  }
  return { ...made, keys, path, write, serve, serveHere }
}

export const createCalendar = (name) => ({ resource: "calendars", body: { name, time_zone: "America/New_York" } })
