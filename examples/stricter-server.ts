// xos-mcp as a library: one more tool, a stricter policy, and spans through an Effect tracer.
import { NodeRuntime } from "@effect/platform-node"
import {
  defineTool,
  findOperation,
  NodePlatformLayer,
  read,
  ServicesLayer,
  serve,
  stderrLogger,
  tools,
  WritePolicy,
  XosConfig
} from "@xos/mcp"
import { startSandbox } from "@xos/mcp/sandbox"
import { Effect, Layer, Redacted, Schema, Tracer } from "effect"

const Criteria = Schema.Struct({
  data: Schema.Array(
    Schema.Struct({ criterion_id: Schema.String, blocking: Schema.Boolean, satisfied: Schema.Boolean })
  )
})

const gateBlockers = defineTool({
  name: "gate_blockers",
  description: "What keeps a project from passing its next gate.",
  annotations: { readOnlyHint: true },
  input: Schema.Struct({ project_id: Schema.String.annotations({ description: "The project's id" }) }),
  run: Effect.fn("gateBlockers")(function* ({ project_id }) {
    const reply = yield* read(yield* findOperation("projects.gateReadiness"), { id: project_id })
    const { data } = yield* Effect.orDie(Schema.decodeUnknown(Criteria)(reply.data))
    return { blockers: data.filter((one) => one.blocking && !one.satisfied).map((one) => one.criterion_id) }
  })
})

const NoApprovals = WritePolicy.restricted(({ verb }) =>
  verb === "approve" ? "People approve; agents do not." : undefined
)

// Any Effect tracer works here, such as the one of @effect/opentelemetry. This one names each span on stderr.
const Tracing = Layer.unwrapEffect(
  Effect.map(Effect.tracer, (tracer) =>
    Layer.setTracer(
      Tracer.make({
        context: (run, fiber) => tracer.context(run, fiber),
        span: (name, ...rest) => {
          process.stderr.write(`span ${name}\n`)
          return tracer.span(name, ...rest)
        }
      })
    )
  )
)

const program = Effect.gen(function* () {
  const sandbox = yield* Effect.acquireRelease(
    Effect.promise(() => startSandbox()),
    (started) => Effect.promise(started.close)
  )
  const apiKey = Redacted.make(sandbox.apiKey)
  const Live = ServicesLayer.pipe(
    Layer.provideMerge(NoApprovals),
    Layer.provide(NodePlatformLayer),
    Layer.provideMerge(
      XosConfig.layer({ baseUrl: sandbox.baseUrl, apiKey, write: ["Procurement"], folders: undefined, useProxy: false })
    ),
    Layer.merge(stderrLogger({ apiKey, logLevel: "warning" })),
    Layer.merge(Tracing)
  )
  yield* Effect.provide(serve([...tools, gateBlockers]), Live)
})

// The pretty logger would write to stdout, which belongs to the protocol.
NodeRuntime.runMain(Effect.scoped(program), { disablePrettyLogger: true })
