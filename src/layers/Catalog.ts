import { FileSystem } from "@effect/platform/FileSystem"
import { HttpClient } from "@effect/platform/HttpClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import { Contract } from "../domain/contract/Contract.ts"
import type { ContractUnavailable } from "../errors/ToolError.ts"
import { XosConfig } from "./Config.ts"
import { asCall, millisLeft, withTime } from "./CurrentCall.ts"
import { cacheFileOf, readCache, writeCache } from "./catalogCache.ts"
import { digestOf, requestContract } from "./contractSource.ts"

const STALE_AFTER_MILLIS = 3_600_000
const BETWEEN_REFRESHES_MILLIS = 60_000
/** How long a refusal is held back for a refresh that might make it unnecessary. */
const REFRESH_PATIENCE_MILLIS = 10_000

interface Loaded {
  readonly contract: Contract
  readonly digest: string
  readonly fetchedAt: number
}

export class Catalog extends Context.Tag("xos-mcp/Catalog")<
  Catalog,
  {
    /** Loaded on first use, from the cache if there is one, and refreshed in the background once an hour old. */
    readonly contract: Effect.Effect<Contract, ContractUnavailable>
    /** Looks for a newer contract, unless one was fetched `since` that time or within a minute. True if there is one. */
    readonly refresh: (since: number) => Effect.Effect<boolean>
  }
>() {
  static readonly layer: Layer.Layer<Catalog, never, XosConfig | HttpClient | FileSystem> = Layer.scoped(
    this,
    Effect.gen(function* () {
      const [config, client, fs, scope] = yield* Effect.all([XosConfig, HttpClient, FileSystem, Effect.scope])
      const file = config.folders && cacheFileOf(config.folders.cache, config.baseUrl)
      const starting = yield* Effect.makeSemaphore(1)
      let loaded: Loaded | undefined
      let loading: Fiber.RuntimeFiber<Loaded, ContractUnavailable> | undefined
      let refreshedAt = Number.NEGATIVE_INFINITY
      let changedAt = Number.NEGATIVE_INFINITY

      const download = Effect.gen(function* () {
        const digest = yield* digestOf(yield* requestContract(client, config), config)
        const fetchedAt = yield* Clock.currentTimeMillis
        if (loaded && loaded.digest !== digest) changedAt = fetchedAt
        const fresh =
          loaded?.digest === digest ? { ...loaded, fetchedAt } : { contract: new Contract(digest), digest, fetchedAt }
        loaded = fresh
        if (file) {
          yield* writeCache(fs, file, digest).pipe(
            Effect.catchAll(({ message }) =>
              Effect.logWarning(`The catalog was not cached, so the next start is slower. ${message}`)
            )
          )
        }
        return fresh
      })

      const fromCacheOrDownload = Effect.gen(function* () {
        const cached = file && !loaded ? yield* readCache(fs, file) : undefined
        if (cached) loaded = { ...cached, contract: new Contract(cached.digest) }
        return loaded ?? (yield* download)
      })

      // Callers share one load, and it belongs to the Layer, so one caller's cancellation does not stop it for the rest.
      const shared = (load: typeof download): Effect.Effect<Fiber.Fiber<Loaded, ContractUnavailable>> =>
        starting.withPermits(1)(
          Effect.gen(function* () {
            if (!loading || loading.unsafePoll() !== null) loading = yield* Effect.forkIn(asCall(load), scope)
            return loading
          })
        )

      const startRefresh = (now: number): Effect.Effect<void> =>
        Effect.suspend(() => {
          if (now - refreshedAt < BETWEEN_REFRESHES_MILLIS) return Effect.void
          refreshedAt = now
          return shared(
            Effect.tapError(download, ({ detail }) => Effect.logWarning(`Keeping the cached catalog. ${detail}`))
          )
        })

      const contract = Effect.suspend(() =>
        loaded ? Effect.succeed(loaded) : Effect.flatMap(shared(fromCacheOrDownload), Fiber.join)
      ).pipe(
        Effect.flatMap((current) =>
          withTime((now) =>
            Math.abs(now - current.fetchedAt) > STALE_AFTER_MILLIS
              ? Effect.as(startRefresh(now), current.contract)
              : Effect.succeed(current.contract)
          )
        )
      )

      const refresh = Effect.fnUntraced(function* (since: number) {
        const now = yield* Clock.currentTimeMillis
        if (loaded && (loaded.fetchedAt < since || loaded.fetchedAt > now)) {
          yield* startRefresh(now)
          const patience = Math.max(0, Math.min(refreshedAt + REFRESH_PATIENCE_MILLIS - now, yield* millisLeft))
          if (loading) yield* Effect.ignore(Effect.timeout(Fiber.await(loading), patience))
        }
        return changedAt >= since
      })
      return Catalog.of({ contract, refresh })
    })
  )
}
