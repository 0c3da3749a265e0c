import { rmSync } from "node:fs"
import * as fc from "effect/FastCheck"
import { expect, onTestFinished, test } from "vitest"
import { className } from "../../src/domain/policy/classify.ts"
import { tools } from "../../src/index.ts"
import { startSandbox } from "../../src/sandbox/index.ts"
import { makeHome, UNLIMITED } from "../support/connect.ts"
import { isContract } from "../support/harness.ts"
import { inProcess } from "../support/inProcess.ts"
import { conversations, operationsOf, play } from "./calls.ts"
import { oracle } from "./oracle.ts"

/** A sandbox for each conversation, so that a counterexample replays by itself. */
const inSandbox = async (use) => {
  const sandbox = await startSandbox({ rateLimit: UNLIMITED })
  try {
    return await use(sandbox)
  } finally {
    await sandbox.close()
  }
}

test("whatever the settings and the calls, the API receives only requests that the policy allows", async () => {
  const operations = await inSandbox(operationsOf)
  const byId = new Map(operations.map((operation) => [operation.id, operation]))
  const seen = new Set()
  const exportDir = makeHome()
  onTestFinished(() => rmSync(exportDir, { recursive: true }))

  const property = fc.asyncProperty(conversations(operations), ({ calls, settings }) =>
    inSandbox(async (sandbox) => {
      const server = await inProcess(sandbox, { ...settings, exportDir })
      const endings = []
      try {
        for (const call of calls) endings.push(...(await play(server, sandbox, operations, call)))
      } finally {
        await server.close()
      }

      const verdictOn = oracle(settings, operations)
      const received = sandbox.requests.filter((request) => request.method !== "GET" || !isContract(request))
      const forbidden = received.filter(({ operationId: id }) => !id || verdictOn(byId.get(id)) !== "allowed")
      expect(forbidden.map(({ method, operationId, url }) => `${operationId}: ${method} ${url}`)).toEqual([])
      expect(endings.filter(({ kind }) => kind === "broken")).toEqual([])

      for (const { error, kind, label } of endings) seen.add(`${label} ${error ?? kind}`)
      for (const { committed, method, operationId } of received.filter(({ method }) => method !== "GET")) {
        seen.add(`sent ${className(byId.get(operationId))}`)
        if (committed) seen.add(`committed ${method}`)
      }
    })
  )
  await fc.assert(property, { seed: 20_250_618, numRuns: 400 })

  const mustHappen = [
    ...tools.map(({ name }) => `${name} ok`),
    ...["create", "update", "action", "delete", "plan"].map((tool) => `xos_${tool} outside_write_scope`),
    ...["list", "get", "read", "aggregate", "query", "find", "export", "update", "action", "plan"].map(
      (tool) => `xos_${tool} denied`
    ),
    ...["ordinary", "destructive", "indirect", "privileged", "indirect, privileged"].map((name) => `sent ${name}`),
    ...["POST", "PATCH", "DELETE"].map((method) => `committed ${method}`),
    "applied undo ok",
    "xos_get invalid",
    "xos_plan invalid_configuration"
  ]
  expect(tools).toHaveLength(17)
  expect(mustHappen.filter((what) => !seen.has(what))).toEqual([])
}, 180_000)
