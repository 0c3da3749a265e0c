// The tables as data: each row says where it was read, and names only what XOS is known to have.
import { describe, expect, test } from "vitest"
import { ARITHMETIC } from "../../src/domain/xos/arithmetic.ts"
import { CAUTIONS } from "../../src/domain/xos/cautions.ts"
import { EFFECTS } from "../../src/domain/xos/effects.ts"
import { HARMLESS_TEXT, SENSITIVE } from "../../src/domain/xos/privacy.ts"
import { NULL_WHEN_RESTRICTED, WRITES_ELSEWHERE, WRITES_IN_STEPS } from "../../src/domain/xos/refusals.ts"
import { REFUSED_WRITES } from "../../src/domain/xos/refusedWrites.ts"
import { OTHER_VALUES, STATES } from "../../src/domain/xos/states.ts"
import { OUTSIDE_TRASH } from "../../src/domain/xos/trash.ts"
import { INVENTORY, NEWER, WRITES } from "../policy/catalogs.ts"

// Seen in XOS's source with none of its operations.
const NEWER_RESOURCES = ["sensitiveConsents"]

const KNOWN = new Set([...[...INVENTORY, ...NEWER].flatMap(({ id, resource }) => [id, resource]), ...NEWER_RESOURCES])
const SOURCE = /^(?:(?:handlers|runtime|catalog)\/[\w/-]+\.ts|migrations\/\d{4,}|packages\/[\w/.-]+)$/

const ABOUT_WRITES = { EFFECTS, REFUSED_WRITES, WRITES_IN_STEPS, WRITES_ELSEWHERE }
const TABLES = { ...ABOUT_WRITES, CAUTIONS, ARITHMETIC, STATES, OTHER_VALUES, NULL_WHEN_RESTRICTED, OUTSIDE_TRASH }

const namedBy = (row) => row.operations ?? row.resources ?? [row.resource]
const repeated = (names) => names.filter((name, at) => names.indexOf(name) !== at)

describe.each(Object.entries(TABLES))("%s", (_, rows) => {
  test("every row has a source", () => {
    expect(rows).not.toEqual([])
    expect(rows.filter(({ source }) => !SOURCE.test(source))).toEqual([])
  })

  test("every name is in the inventory or marked newer", () => {
    expect(rows.flatMap(namedBy).filter((name) => !KNOWN.has(name))).toEqual([])
  })
})

test("facts about writes name only writes", () => {
  const named = Object.values(ABOUT_WRITES).flat().flatMap(namedBy)
  expect(named.filter((name) => !WRITES.some(({ id }) => id === name))).toEqual([])
})

test("an operation that a text recommends exists", () => {
  const texts = [...CAUTIONS, ...REFUSED_WRITES, ...EFFECTS].map(({ text }) => text)
  const mentioned = texts.flatMap((text) => text.match(/\b[a-z][A-Za-z]+\.[a-z][A-Za-z]+\b/g) ?? [])
  expect(mentioned).toContain("shifts.accept")
  expect(mentioned.filter((id) => !KNOWN.has(id))).toEqual([])
})

test("a state in a condition is one that the resource has", () => {
  const wanted = [...EFFECTS, ...REFUSED_WRITES].flatMap(({ operations, when = {} }) =>
    operations.flatMap((id) => {
      const states = STATES.find(({ resource }) => id.startsWith(`${resource}.`))
      const values = [...(when.sets?.to_state ?? []), ...(when.rowIs?.[states?.field] ?? [])]
      return values.map((value) => ({ id, value, known: states?.values.includes(value) }))
    })
  )
  expect(wanted.length).toBeGreaterThan(20)
  expect(wanted.filter(({ known }) => !known)).toEqual([])
})

test("where a lookup takes the first row, there is only one", () => {
  expect(repeated(CAUTIONS.flatMap(namedBy))).toEqual([])
  expect(repeated(STATES.flatMap(namedBy))).toEqual([])
  expect(repeated([...STATES, ...OTHER_VALUES].map(({ field, resource }) => `${resource}.${field}`))).toEqual([])
})

test("nothing is marked newer that the inventory has", () => {
  expect(repeated([...NEWER, ...INVENTORY].map(({ id }) => id))).toEqual([])
})

test("the privacy lists name known resources, and none is in both", () => {
  expect([...HARMLESS_TEXT, ...SENSITIVE].filter((name) => !KNOWN.has(name))).toEqual([])
  expect([...HARMLESS_TEXT].filter((name) => SENSITIVE.has(name))).toEqual([])
})
