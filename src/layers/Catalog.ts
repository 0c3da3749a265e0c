import { FileSystem } from "@effect/platform/FileSystem"
import { HttpClient } from "@effect/platform/HttpClient"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import * as SynchronizedRef from "effect/SynchronizedRef"
import { Contract } from "../domain/contract/Contract.ts"
import type { ContractUnavailable } from "../errors/ToolError.ts"
import { XosConfig } from "./Config.ts"
import { asCall, millisLeft } from "./CurrentCall.ts"
import { cacheFileOf, readCache, writeCache } from "./internal/catalog/cache.ts"
import { downloadDigest } from "./internal/catalog/download.ts"

const STALE_AFTER_MILLIS = 3_600_000
const BETWEEN_REFRESHES_MILLIS = 60_000
/** How long a refusal is held back for a refresh that might make it unnecessary. */
const REFRESH_PATIENCE_MILLIS = 10_000
const NEVER = Number.NEGATIVE_INFINITY

interface Loaded {
  readonly contract: Contract
  readonly digest: string
  readonly fetchedAt: number
  /** When a download last found a different contract. */
  readonly changedAt: number
}

type Load = Effect.Effect<Loaded, ContractUnavailable>

/** The API's contract, shared by every caller. */
export class Catalog extends Context.Tag("xos-mcp/Catalog")<
  Catalog,
  {
    /** Loaded on first use, from the cache if there is one, and refreshed in the background once an hour old. */
    readonly contract: Effect.Effect<Contract, ContractUnavailable>
    /** Looks for a newer contract, unless one was fetched `since` that time or within a minute. True if there is one. */
    readonly refresh: (since: number) => Effect.Effect<boolean>
    /** Straight from XOS, past the cache. */
    readonly download: Effect.Effect<Contract, ContractUnavailable>
  }
>() {
  static readonly layer: Layer.Layer<Catalog, never, XosConfig | HttpClient | FileSystem> = Layer.scoped(
    this,
    Effect.gen(function* () {
      const [config, client, fs, scope] = yield* Effect.all([XosConfig, HttpClient, FileSystem, Effect.scope])
      const file = config.folders && cacheFileOf(config.folders.cache, config.baseUrl)
      const loaded = yield* Ref.make<Loaded | undefined>(undefined)
      const loading = yield* SynchronizedRef.make<Fiber.Fiber<Loaded, ContractUnavailable> | undefined>(undefined)
      const refreshedAt = yield* Ref.make(NEVER)

      const save = (digest: string): Effect.Effect<void> =>
        Effect.catchAll(file ? writeCache(fs, file, digest) : Effect.void, ({ message }) =>
          Effect.logWarning(`The catalog was not cached, so the next start is slower. ${message}`)
        )

      const download: Load = Effect.gen(function* () {
        const digest = yield* downloadDigest(client, config)
        const [known, fetchedAt] = [yield* Ref.get(loaded), yield* Clock.currentTimeMillis]
        const fresh =
          known?.digest === digest
            ? { ...known, fetchedAt }
            : { contract: new Contract(digest), digest, fetchedAt, changedAt: known ? fetchedAt : NEVER }
        yield* Ref.set(loaded, fresh)
        yield* save(digest)
        return fresh
      })

      const firstLoad: Load = Effect.gen(function* () {
        const cached = file ? yield* readCache(fs, file) : undefined
        if (!cached) return yield* download
        const opened = { ...cached, contract: new Contract(cached.digest), changedAt: NEVER }
        yield* Ref.set(loaded, opened)
        return opened
      })

      // Callers share one load, and it belongs to the Layer, so one caller's cancellation does not stop it for the rest.
      const start = (load: Load): Effect.Effect<Fiber.Fiber<Loaded, ContractUnavailable>> =>
        SynchronizedRef.modifyEffect(
          loading,
          Effect.fnUntraced(function* (last) {
            const isRunning = last !== undefined && Option.isNone(yield* Fiber.poll(last))
            const fiber = isRunning ? last : yield* Effect.forkIn(Effect.interruptible(asCall(load)), scope)
            return [fiber, fiber] as const
          })
        )

      const startRefresh = Effect.fnUntraced(function* (now: number) {
        const isDue = yield* Ref.modify(refreshedAt, (last) =>
          Math.abs(now - last) < BETWEEN_REFRESHES_MILLIS ? [false, last] : [true, now]
        )
        if (isDue)
          yield* start(Effect.tapError(download, ({ why }) => Effect.logWarning(`Keeping the cached catalog. ${why}`)))
      })

      const contract = Effect.gen(function* () {
        // Not Fiber.join, which would hand every waiting call the context of the one that started the load.
        const current = (yield* Ref.get(loaded)) ?? (yield* Effect.flatten(Fiber.await(yield* start(firstLoad))))
        const now = yield* Clock.currentTimeMillis
        if (Math.abs(now - current.fetchedAt) > STALE_AFTER_MILLIS) yield* startRefresh(now)
        return current.contract
      })

      const refresh = Effect.fn("Catalog.refresh")(function* (since: number) {
        const [current, now] = [yield* Ref.get(loaded), yield* Clock.currentTimeMillis]
        if (current && (current.fetchedAt < since || current.fetchedAt > now)) {
          yield* startRefresh(now)
          const patience = Math.min((yield* Ref.get(refreshedAt)) + REFRESH_PATIENCE_MILLIS - now, yield* millisLeft)
          const fiber = yield* Ref.get(loading)
          if (fiber) yield* Effect.timeoutOption(Fiber.await(fiber), Math.max(0, patience))
        }
        return ((yield* Ref.get(loaded))?.changedAt ?? NEVER) >= since
      })
      return Catalog.of({ contract, refresh, download: Effect.map(download, (fresh) => fresh.contract) })
    })
  )
}
