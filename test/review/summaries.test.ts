import { expect, test } from "vitest"
import { summariesOf } from "../../src/domain/review/patterns.ts"
import { summaryPhrase, voiceFor } from "../../src/domain/review/phrases.ts"
import { typedValue } from "../../src/domain/review/typed.ts"
import { spaced } from "./support.ts"

const at = (iso) => ({ kind: "instant", iso, zone: "America/New_York" })
const on = (iso) => ({ kind: "date", iso })
const money = (value, currency = "USD") => typedValue("f_minor", value, { currency, zone: "UTC" })
const number = (value) => ({ kind: "number", number: value })
const NULL = { kind: "null" }

test.each([
  [
    "f: 1 day later",
    // The clocks go forward on 14 March, so the first of these is 23 hours.
    [at("2027-03-13T14:00:00Z"), at("2027-03-14T13:00:00Z")],
    [at("2027-03-15T13:00:00Z"), at("2027-03-16T13:00:00Z")]
  ],
  [
    "f: between 1 hour 30 minutes earlier and 2 days 1 hour later",
    [at("2027-06-01T12:00:00Z"), at("2027-06-01T10:30:00Z")],
    [at("2027-06-01T12:00:00Z"), at("2027-06-03T13:00:00Z")]
  ],
  [
    "f, on 1 of them: 7 days earlier | f, on 1 of them: cleared",
    [on("2027-06-08"), on("2027-06-01")],
    [on("2027-06-08"), NULL]
  ],
  [
    "f: each +7%; from $549.40 to $587.86 in all, the largest $480.86",
    [money(44_940), money(48_086)],
    [money(10_000), money(10_700)],
    [money(0), money(0)]
  ],
  [
    "f: each between -50% and +100%; from $1.00 to $2.00 in all, the largest $2.00; from ¥100 to ¥50 in all, the largest ¥50",
    [money(100), money(200)],
    [money(100, "JPY"), money(50, "JPY")]
  ],
  ["f: 5 minor units, 7 minor units", [undefined, money(5, null)], [undefined, money(7, null)]],
  ["f: KWD 9,007,199,254,740.991", [undefined, money(Number.MAX_SAFE_INTEGER, "KWD")]],
  ["f: between 1 and 4,000", ...[2, 4000, 1, 3].map((value) => [undefined, number(value)])]
])("%s", (expected, ...changes) => {
  const rows = changes.map(([before, after]) => ({ changes: [{ field: "f", before, after }] }))
  const step = { kind: "update", row_count: rows.length }
  const phrases = summariesOf(rows).map((summary) => summaryPhrase(voiceFor("person"), step, summary))
  expect(spaced(phrases.join(" | "))).toBe(expected)
})
