// The services by lifetime. A call's own, `CurrentCall`, needs no Layer.
import type { FileSystem } from "@effect/platform/FileSystem"
import type { HttpClient } from "@effect/platform/HttpClient"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Redacted from "effect/Redacted"
import { underGuards } from "../domain/access/members.ts"
import { type Permissions, PermissionsConfig } from "../domain/settings/options.ts"
import { readFrom, sourceOf } from "../domain/settings/source.ts"
import type { InvalidConfiguration } from "../errors/ToolError.ts"
import { Approvals } from "./Approvals.ts"
import { Catalog } from "./Catalog.ts"
import { checkSettingNames, XosConfig } from "./Config.ts"
import { Credential } from "./Credential.ts"
import { Exports } from "./Exports.ts"
import { Holds } from "./Holds.ts"
import { NodeClientLayer } from "./internal/http/NodeClient.ts"
import { Sender } from "./internal/Sender.ts"
import { Journal } from "./Journal.ts"
import { JournalStore } from "./JournalStore.ts"
import { Pacer } from "./Pacer.ts"
import { Reader } from "./Reader.ts"
import { Rows } from "./Rows.ts"
import { ShownRows } from "./ShownRows.ts"
import { SqlEngine } from "./SqlEngine.ts"
import { Timeouts } from "./Timeouts.ts"
import { WriteCount } from "./WriteCount.ts"
import { WritePolicy } from "./WritePolicy.ts"
import { Writer } from "./Writer.ts"
import { XosApi } from "./XosApi.ts"

/** One for the process. They hold no credential. */
export type ServerServices = Catalog | JournalStore | SqlEngine | Exports | Timeouts

/** One for each caller, over that caller's `Credential` and `WritePolicy`. */
export type CallerServices =
  Pacer | XosApi | Reader | Rows | ShownRows | Journal | Holds | WriteCount | Approvals | Writer

/** All that a tool may ask for. */
export type Services = XosConfig | WritePolicy | ServerServices | CallerServices

/** All that a read-only tool may ask for. */
export type ReadServices = Exclude<Services, Writer>

export const NodePlatformLayer: Layer.Layer<HttpClient | FileSystem, never, XosConfig> = Layer.merge(
  NodeClientLayer,
  NodeFileSystem.layer
)

export const ServerLayer: Layer.Layer<ServerServices, never, XosConfig | HttpClient | FileSystem> = Layer.mergeAll(
  Catalog.layer,
  JournalStore.layer,
  SqlEngine.layer,
  Exports.layer,
  Timeouts.layer
)

/** What counts a caller's requests and writes. Under `serve` these outlast the caller, and a pacer may be shared. */
export interface Meters {
  readonly pacer: Layer.Layer<Pacer>
  readonly writeCount: Layer.Layer<WriteCount, never, WritePolicy>
}

const OWN_METERS: Meters = { pacer: Pacer.layer, writeCount: WriteCount.layer }

const callerServices = ({
  pacer,
  writeCount
}: Meters): Layer.Layer<CallerServices, never, XosConfig | HttpClient | ServerServices | Credential | WritePolicy> =>
  Writer.layer.pipe(
    Layer.provideMerge(Holds.layer),
    Layer.provideMerge(Layer.mergeAll(Rows.layer, ShownRows.layer, Journal.layer, writeCount, Approvals.layer)),
    Layer.provideMerge(Reader.layer),
    Layer.provideMerge(XosApi.layer),
    Layer.provideMerge(pacer),
    Layer.provide(Sender.layer)
  )

/** A server with one caller, over whichever settings, policy, HTTP client and file system the program supplies. */
export const ServicesLayer: Layer.Layer<
  ServerServices | CallerServices,
  never,
  XosConfig | Credential | WritePolicy | HttpClient | FileSystem
> = Layer.provideMerge(callerServices(OWN_METERS), ServerLayer)

export interface CallerSettings extends Partial<Permissions> {
  readonly apiKey: Redacted.Redacted<string>
  readonly name?: string
}

type CallerLayer = Layer.Layer<
  CallerServices | Credential | WritePolicy,
  InvalidConfiguration,
  XosConfig | HttpClient | ServerServices
>

export const callerLayerWith = (meters: Meters, { apiKey, name, ...given }: CallerSettings): CallerLayer => {
  const policy = Effect.gen(function* () {
    const own = yield* readFrom(sourceOf(given), PermissionsConfig)
    yield* checkSettingNames(given, Object.keys(own))
    const server = yield* XosConfig
    return WritePolicy.layerFor({ ...underGuards(own, server), deny: [...server.deny, ...own.deny] })
  })
  return callerServices(meters).pipe(
    Layer.provideMerge(Layer.unwrapEffect(policy)),
    Layer.provideMerge(Credential.layerFrom(sourceOf({ apiKey }), name)),
    // Layers are memoised by reference. Without this, a second caller would get the first one's services, and key.
    Layer.fresh
  )
}

/** One of several callers: read-only unless given more, and bound by the server's `deny`, `confirm` and `maxWrites`. */
export const callerLayer = (settings: CallerSettings): CallerLayer => callerLayerWith(OWN_METERS, settings)
