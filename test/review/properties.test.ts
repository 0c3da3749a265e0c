// Random plans over every write that the sandbox's contract has, in every rendering.
import { Effect, Schema } from "effect"
import * as fc from "effect/FastCheck"
import { afterAll, describe, expect, test } from "vitest"
import { bodyShape } from "../../src/domain/contract/shapes.ts"
import { lastingEffectsOf } from "../../src/domain/plans/draft.ts"
import { foreign, requoted } from "../../src/domain/review/foreign.ts"
import { asQuestion, forAgent, forTerminal } from "../../src/domain/review/words.ts"
import { quote } from "../../src/domain/text.ts"
import { Catalog, defineTool } from "../../src/index.ts"
import { reviewOf } from "../../src/programs/review/review.ts"
import { startSandbox } from "../../src/sandbox/index.ts"
import { UNLIMITED } from "../support/connect.ts"
import { inProcess } from "../support/inProcess.ts"
import { ourWords } from "./support.ts"

const SEED = 16
const sandbox = await startSandbox({ rateLimit: UNLIMITED, recordRequests: false })

/** Runs any program inside a real call, since no planner would accept most of these plans. */
let program = Effect.void
const probe = defineTool({
  name: "probe",
  description: "Runs a test's program",
  annotations: { readOnlyHint: true },
  input: Schema.Struct({}),
  run: () => Effect.as(program, {})
})
const server = await inProcess(sandbox, { write: ["all"], allowDelete: true }, { toolList: [probe] })
afterAll(() => server.close().then(sandbox.close))

const inCall = async (effect) => {
  const results = []
  program = Effect.map(effect, (result) => results.push(result))
  await server.ok("probe", {})
  return results[0]
}

const contract = await inCall(Effect.flatMap(Catalog, (catalog) => catalog.contract))
const WRITES = [...contract.operations.values()].filter(({ method }) => method !== "GET")
const BULK_FIELDS = ["record_state", "owner_party_id", "due_at", "blocker_text", "phase_code"]

const PIECES = [
  ..."«»‹›\"'`*_~<>[]()\\#&|!:- \t\n\r",
  ...["\u2028", "\u2029", "\u0085", "\u001b[2J", "\u009b", "\u202e", "\u2066", "\u200b", "\u3164", "\u2800", "\ud83d"],
  ...[
    "&#10;",
    "&raquo;",
    "](http://x.test)",
    "<br>",
    "     ",
    "\u0301\u0301\u0301\u0301",
    "שלום",
    "é",
    "🎪",
    "\\u00bb"
  ],
  ...["Step 9: ", "- ", "Allow", "POSE"]
]
const hostile = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(""))

/** Stands where a row or the agent has text, until a test says which. */
const said = fc.nat(7).map((number) => `\0${number}`)
const withTexts = (value, texts) =>
  JSON.parse(JSON.stringify(value).replace(/\\u0000(\d)/g, (_, at) => JSON.stringify(texts[at]).slice(1, -1)))
const PLAIN = [..."abcdefgh"].map((letter) => `text ${letter}`)

const id = fc.constantFrom(
  ...["records", "people", "purchaseOrders"].flatMap((name) =>
    sandbox
      .rows(name)
      .slice(0, 15)
      .map((row) => row.id)
  )
)
const instant = fc.nat(2000).map((hours) => new Date(Date.UTC(2027, 2, 1, hours)).toISOString())
const state = fc.constantFrom("Canceled", "Approved", "Closed", "Issued", "Published", "Complete")
const member = fc.nat(30).map((number) => `member${number}`)
const nested = fc.array(fc.dictionary(fc.oneof(member, said), said, { maxKeys: 2 }), { maxLength: 12 })

const anyValue = ({ kind, name }) => {
  if (name.endsWith("_state")) return state
  const byKind = {
    number: fc.integer({ min: -5, max: 100_000 }),
    instant,
    date: instant.map((time) => time.slice(0, 10)),
    uuid: id,
    boolean: fc.boolean(),
    array: nested,
    other: fc.record({ list: nested })
  }
  return fc.option(byKind[kind] ?? said, { freq: 6 })
}

/** Most rows of a step have its first field, and a few have another. */
const someOf = (fields) =>
  fc.record(
    Object.fromEntries(
      fields.map((field, at) => [
        field.name,
        fc.oneof({ arbitrary: fc.constant(undefined), weight: at === 0 ? 0 : 12 }, anyValue(field))
      ])
    )
  )

const bodyOf = (operation) => {
  const fields = bodyShape(operation).fields
  if (operation.verb !== "bulkUpdate") return fields.size === 0 ? fc.constant(undefined) : someOf([...fields.values()])
  const updatable = bodyShape(contract.operations.get("records.update")).fields
  const set = someOf(BULK_FIELDS.map((name) => updatable.get(name) ?? { name }))
  return fc.record({ rows: fc.array(fc.record({ id, set }), { minLength: 1, maxLength: 40, size: "max" }) })
}

const stepOf = (operation) =>
  fc.array(
    fc.record({
      operation_id: fc.constant(operation.id),
      path: fc.record(Object.fromEntries(operation.pathNames.map((name) => [name, name === "id" ? id : said]))),
      label: fc.option(said),
      body: bodyOf(operation),
      before: operation.method === "PATCH" ? bodyOf(operation) : fc.constant(undefined)
    }),
    { minLength: 1, maxLength: operation.verb === "bulkUpdate" ? 2 : 25, size: "max" }
  )

const operations = fc.oneof(
  { arbitrary: fc.constantFrom(...WRITES), weight: 5 },
  fc.constantFrom(
    ...["records.bulkUpdate", "trashItems.restore", "shifts.update"].map((name) => contract.operations.get(name))
  )
)
const plans = fc.record({ steps: fc.array(operations.chain(stepOf), { minLength: 1, maxLength: 9 }), reason: said })

const renderingsOf = async ({ reason, steps }, notes = []) => {
  const writes = steps
    .flatMap((own, at) => own.map((write) => ({ ...write, step: at + 1 })))
    .map((write, index) => {
      const operation = contract.operations.get(write.operation_id)
      return { index, operation, write: { ...write, effects: lastingEffectsOf(operation, write.body, undefined) } }
    })
  const plan = {
    id: "plan_1",
    expires_at: "2027-01-01T00:00:00Z",
    reason,
    notes,
    writes: writes.map(({ write }) => write)
  }
  const [whole, cut] = await inCall(
    Effect.all([reviewOf(writes, plan), reviewOf(writes, plan, { upTo: 3, otherwise: 1 })])
  )
  const { irreversible, review } = forAgent(cut, undefined)
  const words = {
    agent: [...review, ...irreversible.map(({ operation_id, why }) => `${operation_id}: ${why}`)].join("\n"),
    question: asQuestion(cut, "es-US"),
    terminal: forTerminal(cut, undefined).join("\n")
  }
  return { writes, whole, words }
}

/** What a rendering says under the headings of one operation. */
const partAbout = (text, operationId) =>
  text
    .split(/^(?=Step \d|Cannot be undone|Who is notified|Also:|The agent's reason)/m)
    .filter((part) => part.startsWith("Step ") && part.includes(`(${operationId})`))
    .join("\n")

const setsIn = ({ body = {}, operation_id }) =>
  operation_id.endsWith(".bulkUpdate") ? body.rows.map(({ set }) => set) : [body]

const membersIn = (value) =>
  typeof value !== "object" || value === null
    ? []
    : Object.entries(value).flatMap(([name, inner]) => [...(Array.isArray(value) ? [] : [name]), ...membersIn(inner)])

test("no operation, written field or lasting effect is missing from any rendering", async () => {
  const seen = { operations: new Set(), effects: 0, members: 0, sampled: 0 }
  const property = fc.asyncProperty(plans, async (given) => {
    const { whole, words, writes } = await renderingsOf(withTexts(given, PLAIN))
    const missing = new Set()
    for (const [reader, text] of Object.entries(words)) {
      const parts = new Map(writes.map(({ operation }) => [operation.id, partAbout(text, operation.id)]))
      for (const { operation, write } of writes) {
        const part = parts.get(operation.id)
        const need = (within, what) => within.includes(what) || missing.add(`${reader}, ${operation.id}: ${what}`)
        need(part, operation.id)
        for (const [name, value] of setsIn(write).flatMap(Object.entries)) {
          const plain = name.replace(/(_party|_enum)?_(ids?|minor)$/, "").replaceAll("_", " ")
          if (name === "to_state" || (name.endsWith("_state") && name !== "expected_state")) need(part, `«${value}»`)
          else if (name !== "expected_state") need(part, reader === "agent" ? name : plain)
          for (const inner of membersIn(value)) seen.members += Number(need(part, `«${inner}»`) === true)
        }
        for (const effect of write.effects) seen.effects += Number(need(text, effect) === true)
        if (operation.verb === "transition") need(text, "is not undone")
        seen.operations.add(operation.id)
      }
    }
    expect([...missing]).toEqual([])

    // The page has every row, at its write's position.
    const rows = whole.steps.flatMap((step) => step.rows)
    for (const { index, write } of writes) {
      const expected = setsIn(write).map((set) => Object.keys(set).filter((name) => name !== "expected_state").length)
      const shown = rows.filter((row) => row.write === index)
      expect(shown.map(({ changes }) => changes.filter(({ field }) => field !== "expected_state").length)).toEqual(
        expected
      )
      const told = [...whole.irreversible, ...whole.notified].filter((one) => one.writes.includes(index))
      expect(told.map(({ text }) => text)).toEqual(expect.arrayContaining(write.effects))
    }
    expect(JSON.parse(JSON.stringify(whole))).toStrictEqual(whole)
    seen.sampled += Number(words.question.includes("as examples"))
  })
  await fc.assert(property, { seed: SEED, numRuns: 60, endOnFailure: true })
  expect(seen.operations.size).toBeGreaterThan(100)
  expect(Math.min(seen.effects, seen.members, seen.sampled)).toBeGreaterThan(30)
}, 120_000)

describe("other people's text", () => {
  const ACTED_ON =
    /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}\u3164\u2800*`~<>‹›]|\]\(|&#|&\w+;| {3}|\\(?!u[\da-f]{4})|(^|[^\p{L}\p{N}])_|_($|[^\p{L}\p{N}])/u

  test("never changes the words round it", async () => {
    const texts = fc.uniqueArray(hostile, { minLength: 8, maxLength: 8 })
    const property = fc.asyncProperty(plans, texts, async (given, some) => {
      const wordsWith = async (own) =>
        (await renderingsOf(withTexts(given, own), [`Took ${quote(own[0])} as it.`])).words
      const [plain, posing] = [await wordsWith(PLAIN), await wordsWith(some)]
      for (const reader of Object.keys(plain)) {
        expect(ourWords(posing[reader])).toBe(ourWords(plain[reader]))
        expect(posing[reader].match(/«[^»]*»/g).filter((text) => ACTED_ON.test(text))).toEqual([])
      }
    })
    await fc.assert(property, { seed: SEED, numRuns: 30, endOnFailure: true })
  }, 120_000)

  test("stays between its marks, inert, and loses nothing", () => {
    const property = fc.property(fc.oneof(hostile, fc.fullUnicodeString()), (text) => {
      const [, inside] = /^«([^«»]*)»$/.exec(foreign(text))
      expect(inside).not.toMatch(ACTED_ON)
      const unescaped = inside.replace(/\\u([\da-f]{4})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
      expect(unescaped).toBe(text.toWellFormed())
      expect(ourWords(requoted(`Took ${quote(text, 400)} as it.`))).toBe("Took «» as it.")
    })
    fc.assert(property, { seed: SEED, numRuns: 3000 })
  })

  test.each(['12" truss [TBC] (R&D)', "José's stage_left #2 – 50% / €", "🎪 ❤️"])("%s is shown as it is", (text) =>
    expect(foreign(text)).toBe(`«${text}»`)
  )
})
