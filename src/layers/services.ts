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
import { thenBuild } from "./stack.ts"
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
> = Layer.scopedContext(
  Layer.build(XosApi.layer).pipe(
    thenBuild(Catalog.layer),
    thenBuild(Journal.layer),
    thenBuild(Pager.layer),
    thenBuild(Writer.layer),
    thenBuild(PlanRunner.layer)
  )
)

export const NodePlatformLayer: Layer.Layer<HttpClient | FileSystem, never, XosConfig> = Layer.provideMerge(
  NodeClientLayer,
  NodeFileSystem.layer
)
