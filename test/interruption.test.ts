// One call's interruption stays that call's own, and every request gets its answer.
import { it } from "@effect/vitest"
import { Cause, Deferred, Effect, Fiber, Schema } from "effect"
import { expect, onTestFinished, test, vi } from "vitest"
import { tell } from "../src/cli/print.ts"
import { defineTool, stderrLogger } from "../src/index.ts"
import { cachedSuccess } from "../src/layers/internal/cachedSuccess.ts"
import { world } from "./support/harness.ts"
import { inProcess } from "./support/inProcess.ts"

const PATIENCE = { timeout: 20_000 }

test("cancelling the first search does not break the later ones", async () => {
  const { sandbox } = await world()
  const { client, close, ok } = await inProcess(sandbox)
  onTestFinished(close)
  await ok("xos_whoami")
  const search = { name: "xos_list_resources", arguments: { query: "approve purchase order" } }
  const stop = new AbortController()
  const first = client.callTool(search, undefined, { signal: stop.signal })
  setImmediate(() => stop.abort())
  await expect(first).rejects.toThrow()
  const { structuredContent } = await client.callTool(search, undefined, PATIENCE)
  expect(structuredContent.matches[0].operation_id).toBe("purchaseOrders.approve")
})

test("a tool that is interrupted from within is answered", async () => {
  const { sandbox } = await world()
  const quits = defineTool({
    name: "quits",
    description: "Interrupts itself.",
    annotations: { readOnlyHint: true },
    input: Schema.Struct({}),
    run: () => Effect.interrupt
  })
  const { client, close } = await inProcess(sandbox, {}, { toolList: [quits] })
  onTestFinished(close)
  await expect(client.callTool({ name: "quits" }, undefined, PATIENCE)).rejects.toMatchObject({ code: -32603 })
})

it.effect("a cached effect keeps a success, and neither a failure nor an interruption", () =>
  Effect.gen(function* () {
    const started = yield* Deferred.make()
    const runs = [Effect.zipRight(Deferred.succeed(started, true), Effect.never), Effect.fail("no"), Effect.succeed(1)]
    const cached = yield* cachedSuccess(Effect.suspend(() => runs.shift()))
    const first = yield* Effect.fork(cached)
    yield* Deferred.await(started)
    yield* Fiber.interrupt(first)
    expect([yield* Effect.flip(cached), yield* cached, yield* cached]).toEqual(["no", 1, 1])
  })
)

const captureStderr = () => {
  const written = []
  const spy = vi.spyOn(process.stderr, "write").mockImplementation((text, done) => {
    written.push(text)
    done?.()
    return true
  })
  onTestFinished(() => spy.mockRestore())
  return written
}

test("the log names the defect that ended a fiber", async () => {
  const written = captureStderr()
  const logging = Effect.logError("A fiber ended.", Cause.die(new TypeError("the bug")))
  await Effect.runPromise(Effect.provide(logging, stderrLogger({ logLevel: "error" })))
  expect(written.join()).toContain("A fiber ended. TypeError: the bug")
})

test("printing leaves no listener behind", async () => {
  const [written, before] = [captureStderr(), process.stderr.listenerCount("error")]
  await Effect.runPromise(Effect.forEach(["one", "two"], tell))
  expect([written.length, process.stderr.listenerCount("error")]).toEqual([2, before])
})
