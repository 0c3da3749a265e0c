import { expect, test } from "vitest"
import { EFFECTS } from "../../src/domain/xos/effects.ts"
import { ticksBetween } from "../../view/axis.ts"
import { spanish } from "../../view/words/spanish.ts"

test("every side effect that the page can warn of has its Spanish", () => {
  expect(EFFECTS.map(({ text }) => text).filter((text) => spanish.sentence(text) === undefined)).toEqual([])
})

test.each([
  [
    "America/New_York",
    "2027-03-12T12:00Z",
    "2027-03-16T12:00Z",
    ["03-12T05:00", "03-13T05:00", "03-14T05:00", "03-15T04:00", "03-16T04:00"]
  ],
  [
    "Asia/Kolkata",
    "2027-06-14T02:00Z",
    "2027-06-14T05:00Z",
    ["06-14T01:30", "06-14T02:30", "06-14T03:30", "06-14T04:30"]
  ],
  [
    "UTC",
    "2027-06-13T20:00Z",
    "2027-06-17T04:00Z",
    ["06-13T00:00", "06-14T00:00", "06-15T00:00", "06-16T00:00", "06-17T00:00"]
  ]
])("a timeline's marks fall on round times in %s", (zone, from, to, expected) => {
  const ticks = ticksBetween(Date.parse(from), Date.parse(to), zone, "en-US")
  expect(ticks.map(({ at }) => new Date(at).toISOString().slice(5, 16))).toEqual(expected)
})
