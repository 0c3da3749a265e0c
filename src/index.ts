// The library: enough to add tools, tighten the policy, or run the server inside a larger Effect program.
export type { Contract, Operation } from "./domain/contract/Contract.ts"
export { classify, type PolicySubject, type WriteClass } from "./domain/policy/classify.ts"
export { type Decision, decide } from "./domain/policy/decide.ts"
export { type PolicySettings, type ResolvedPolicy as Scope, resolveScope } from "./domain/policy/scope.ts"
export * from "./errors/ToolError.ts"
export { type Failure, toFailure } from "./errors/toFailure.ts"
export { Catalog } from "./layers/Catalog.ts"
export { type Settings, XosConfig } from "./layers/Config.ts"
export { Credential } from "./layers/Credential.ts"
export { Journal } from "./layers/Journal.ts"
export { stderrLogger } from "./layers/logger.ts"
export { Reader, read } from "./layers/Reader.ts"
export {
  callerLayer,
  NodePlatformLayer,
  type ReadServices,
  ServerLayer,
  type Services,
  ServicesLayer
} from "./layers/services.ts"
export { type Authorised, type Restriction, WritePolicy } from "./layers/WritePolicy.ts"
export { XosApi } from "./layers/XosApi.ts"
export { serveOn } from "./mcp/server.ts"
export { serve } from "./mcp/stdio.ts"
export { singleWrite as write } from "./programs/write/single.ts"
export { tools } from "./tools/all.ts"
export { defineTool, type Tool } from "./tools/defineTool.ts"
export { findOperation } from "./tools/inputs.ts"
