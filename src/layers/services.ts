import type { FileSystem } from "@effect/platform/FileSystem"
import type { HttpClient } from "@effect/platform/HttpClient"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Layer from "effect/Layer"
import { Catalog } from "./Catalog.ts"
import type { XosConfig } from "./Config.ts"
import { NodeClientLayer } from "./http/NodeClient.ts"
import { Journal } from "./Journal.ts"
import { Pager } from "./Pager.ts"
import { PlanRunner } from "./PlanRunner.ts"
import type { WritePolicy } from "./WritePolicy.ts"
import { Writer } from "./Writer.ts"
import { XosApi } from "./XosApi.ts"

/** All that a tool may ask for. */
export type Services = XosConfig | WritePolicy | Catalog | XosApi | Pager | Journal | Writer | PlanRunner

/** The services, over whichever settings, policy, HTTP client and file system the program supplies. */
export const ServicesLayer: Layer.Layer<
  Exclude<Services, XosConfig | WritePolicy>,
  never,
  XosConfig | WritePolicy | HttpClient | FileSystem
> = PlanRunner.layer.pipe(
  Layer.provideMerge(Writer.layer),
  Layer.provideMerge(Pager.layer),
  Layer.provideMerge(Journal.layer),
  Layer.provideMerge(Catalog.layer),
  Layer.provideMerge(XosApi.layer)
)

export const NodePlatformLayer: Layer.Layer<HttpClient | FileSystem, never, XosConfig> = Layer.provideMerge(
  NodeClientLayer,
  NodeFileSystem.layer
)
