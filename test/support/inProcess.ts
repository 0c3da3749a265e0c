import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js"
import { Effect, Layer, ManagedRuntime, Redacted } from "effect"
import {
  NodePlatformLayer,
  ServicesLayer,
  serveOn,
  stderrLogger,
  tools,
  WritePolicy,
  XosConfig
} from "../../src/index.ts"
import { callsOn, makeClient } from "./connect.ts"

/**
 * The whole server in this process, for properties that need hundreds of them: the SDK's client on one side, loopback
 * HTTP on the other. `around` is provided to everything, such as a Clock; `platform` can replace Node's services.
 */
export const inProcess = async (
  sandbox,
  options = {},
  { answer = undefined, around = Layer.empty, platform = NodePlatformLayer, toolList = tools, capabilities = {} } = {}
) => {
  const settings = {
    baseUrl: sandbox.baseUrl,
    apiKey: Redacted.make(sandbox.apiKey),
    folders: undefined,
    logLevel: "none",
    ...options
  }
  const [clientSide, serverSide] = InMemoryTransport.createLinkedPair()
  const runtime = ManagedRuntime.make(
    Layer.scopedDiscard(serveOn(serverSide, toolList)).pipe(
      Layer.provide(ServicesLayer),
      Layer.provide(WritePolicy.layer),
      Layer.provide(platform),
      Layer.provide(XosConfig.layer(settings)),
      Layer.provide(stderrLogger(settings)),
      Layer.provide(around)
    )
  )
  await runtime.runPromise(Effect.void)
  const client = makeClient(answer, capabilities)
  await client.connect(clientSide)
  return { client, ...callsOn(client), close: () => runtime.dispose() }
}
