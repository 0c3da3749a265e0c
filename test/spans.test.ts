import { inspect } from "node:util"
import { Effect, Layer, Tracer } from "effect"
import { expect, test } from "vitest"
import { CALENDAR, isApi, world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"

test("the key appears in no span, even when it is echoed or the request fails", async () => {
  const { inject, sandbox, sent } = await world()
  const key = sandbox.apiKey
  const spans = []
  const recording = (tracer) =>
    Tracer.make({
      context: (run, fiber) => tracer.context(run, fiber),
      span: (...args) => spans[spans.push(tracer.span(...args)) - 1]
    })
  const around = Layer.unwrapEffect(Effect.map(Effect.tracer, (tracer) => Layer.setTracer(recording(tracer))))
  const { call, close } = await inProcess(sandbox, { write: ["all"] }, { around })
  const echo = (status) => ({
    kind: "raw",
    status,
    headers: { "x-request-id": key },
    body: JSON.stringify({ detail: key })
  })
  for (const fault of [echo(401), echo(200), { kind: "dropAfter" }]) {
    inject(isApi, ...Array(4).fill(fault))
    await call("xos_create", { resource: "calendars", body: CALENDAR, repeat: true })
  }
  await close()
  const recorded = inspect(
    spans.map(({ attributes, events, name, status }) => ({
      name,
      attributes,
      events,
      ending: status.exit?.value ?? { ...status.exit?.cause?.error }
    })),
    { depth: 12 }
  )
  expect(spans.filter(({ name }) => name === "XosApi.send")).toHaveLength(sent().length)
  expect(recorded).toContain("[redacted]")
  expect(recorded).not.toContain(key)
})
