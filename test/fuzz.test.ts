import { FastCheck as fc } from "effect"
import { expect, test } from "vitest"
import { startSandbox } from "../src/sandbox/index.ts"
import { UNLIMITED } from "./support/connect.ts"
import { inProcess } from "./support/inProcess.ts"

test("any arguments end in a result or a tagged error, never a defect", async () => {
  const own = await startSandbox({ rateLimit: UNLIMITED })
  const fuzzed = await inProcess(own, { write: ["all"], allowDelete: true })
  const { tools } = await fuzzed.client.listTools()
  const word = fc.constantFrom(
    ...[
      "title",
      "starts_at",
      "project_id",
      "project_id.name",
      "created_by:people",
      "eq",
      "in",
      "count",
      "sum(progress_pct)",
      "day(due_at)",
      "PT2H",
      "__proto__",
      "constructor",
      "",
      "\ud800",
      "(",
      "a.id"
    ]
  )
  const { anything } = fc.letrec((tie) => ({
    anything: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(tie("anything"), { maxLength: 3 }),
      fc.dictionary(word, tie("anything"), { maxKeys: 3 })
    )
  }))
  const plausible = {
    resource: fc.constantFrom("records", "poLines", "objects", "me", "trashItems"),
    operation_id: fc.constantFrom(
      "records.update",
      "records.list",
      "records.transition",
      "calendars.create",
      "home.get",
      "comments.delete"
    ),
    id: fc.constant(own.rows("records")[0].id)
  }
  const argumentsFor = (schema) =>
    fc.record(
      Object.fromEntries(
        Object.entries(schema.properties).map(([name, property]) => {
          const shaped = property.items?.properties
            ? fc.array(argumentsFor(property.items), { maxLength: 2 })
            : property.properties
              ? argumentsFor(property)
              : property.type === "object"
                ? fc.dictionary(word, anything, { maxKeys: 2 })
                : word
          const value = fc.oneof(
            { arbitrary: plausible[name] ?? shaped, weight: 6 },
            { arbitrary: anything, weight: 1 }
          )
          return [
            name,
            schema.required?.includes(name) || name === "steps"
              ? value
              : fc.oneof(fc.constant(null), fc.constant(null), value)
          ]
        })
      )
    )
  const calls = fc.oneof(
    ...tools.map(({ inputSchema, name }) => fc.tuple(fc.constant(name), argumentsFor(inputSchema)))
  )
  const endings = { ok: 0, error: 0, invalid: 0 }
  await fc.assert(
    fc.asyncProperty(calls, async ([name, args]) => {
      const { kind, text } = await fuzzed.call(name, args)
      expect(kind, text).not.toBe("broken")
      endings[kind]++
    }),
    { seed: 4, numRuns: 2500 }
  )
  await Promise.all([fuzzed.close(), own.close()])
  expect(Math.min(...Object.values(endings))).toBeGreaterThan(20)
})
