import * as fc from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { classify, className } from "../../src/domain/policy/classify.ts"
import { generatedScenarios, INVENTORY, policy, realScenarios, WRITES, weighted } from "./catalogs.ts"
import { denyMeanings, oracle, writeMeanings } from "./oracle.ts"

const SEED = 20_250_618

const isWrite = ({ method }) => method !== "GET"
const ids = (operations) => operations.map(({ id }) => id)
const allowedAmong = (subjects, settings, operations) => {
  const decide = policy(settings, operations)
  return subjects.filter((subject) => decide(subject).verdict === "allowed")
}
const covers = (things, subject) => things.some((thing) => thing.covers.includes(subject))

describe.each([
  ["the real inventory", realScenarios, 200],
  ["generated catalogs with near-miss names", generatedScenarios, 800]
])("over %s", (_, scenarios, numRuns) => {
  /** `check` returns how many cases it judged, so a guarantee that the generators never reach fails. */
  const guarantee = (name, check) =>
    test(name, () => {
      let judged = 0
      const property = fc.property(scenarios, (scenario) => {
        judged += check(scenario)
      })
      fc.assert(property, { seed: SEED, numRuns })
      expect(judged).toBeGreaterThanOrEqual(10)
    })

  test("every verdict is the oracle's, and every verdict is reached in every class", () => {
    const reached = new Set()
    const property = fc.property(scenarios, ({ operations, settings }) => {
      const [decide, expected] = [policy(settings, operations), oracle(settings, operations)]
      const differing = operations.filter((subject) => decide(subject).verdict !== expected(subject))
      expect(differing.map((one) => `${one.id} is ${decide(one).verdict}, not ${expected(one)}`)).toEqual([])
      for (const one of operations) reached.add(`${isWrite(one) ? className(one) : "read"}: ${decide(one).verdict}`)
    })
    fc.assert(property, { seed: SEED, numRuns })

    const classes = ["read", ...new Set(WRITES.map(className))]
    const wanted = classes.flatMap((name) =>
      ["allowed", "denied", "misconfigured", "outside"].map((v) => `${name}: ${v}`)
    )
    expect(classes).toHaveLength(9)
    expect(wanted.filter((pair) => !reached.has(pair))).toEqual(["read: outside"])
  })

  guarantee("no scope, no write", ({ operations, settings }) => {
    const writes = operations.filter(isWrite)
    expect(ids(allowedAmong(writes, { ...settings, write: [] }, operations))).toEqual([])
    return writes.length
  })

  guarantee("no write is allowed that no entry names", ({ operations, settings }) => {
    const named = settings.write.flatMap((entry) => writeMeanings(entry, operations))
    const allowed = allowedAmong(operations.filter(isWrite), settings, operations)
    expect(ids(allowed.filter((subject) => !covers(named, subject)))).toEqual([])
    return allowed.length
  })

  guarantee("nothing destructive without --allow-delete", ({ operations, settings }) => {
    const destructive = operations.filter((subject) => subject.method === "DELETE" || classify(subject).destructive)
    expect(ids(allowedAmong(destructive, { ...settings, allowDelete: false }, operations))).toEqual([])
    return allowedAmong(destructive, { ...settings, allowDelete: true }, operations).length
  })

  const only = (levels, { operations, settings }) => ({
    ...settings,
    allowDelete: true,
    write: settings.write.filter((entry) => writeMeanings(entry, operations).every((m) => levels.includes(m.level)))
  })

  /** Nothing of this class through these levels. Counts the writes that such an entry did name. */
  const neverThrough = (levels, kind, scenario) => {
    const { operations } = scenario
    const settings = only(levels, scenario)
    const subjects = operations.filter((subject) => isWrite(subject) && classify(subject)[kind])
    expect(ids(allowedAmong(subjects, settings, operations))).toEqual([])
    const named = settings.write.flatMap((entry) => writeMeanings(entry, operations))
    return subjects.filter((subject) => covers(named, subject)).length
  }

  guarantee("nothing privileged through all or a module", (scenario) =>
    neverThrough(["all", "module"], "privileged", scenario)
  )

  guarantee("nothing indirect through a module", (scenario) => neverThrough(["module"], "indirect", scenario))

  guarantee("while anything is denied, nothing indirect but by its id", (scenario) =>
    scenario.settings.deny.length > 0 ? neverThrough(["all", "module", "resource"], "indirect", scenario) : 0
  )

  guarantee("deny always wins, in any spelling, even over the operation's own id", ({ near, operations, settings }) => {
    const blocked = settings.deny.flatMap((entry) => denyMeanings(entry, operations))
    const subjects = near.filter((subject) => covers(blocked, subject))
    const generous = { ...settings, write: ["all", ...ids(subjects)], allowDelete: true }
    expect(ids(allowedAmong(subjects, settings, operations))).toEqual([])
    expect(ids(allowedAmong(subjects, generous, operations))).toEqual([])
    return subjects.length
  })

  guarantee("denying one write of a resource denies its bulkUpdate", ({ near, operations }) => {
    const bulk = near.find(({ verb }) => verb === "bulkUpdate")
    const siblings = near.filter((subject) => isWrite(subject) && subject.resource === bulk?.resource)
    for (const { id } of siblings)
      expect(policy({ write: [bulk.id], deny: [id] }, operations)(bulk).verdict).toBe("denied")
    return siblings.length
  })

  guarantee("--write and --allow-delete have no bearing on a read", ({ operations, settings }) => {
    const reads = operations.filter((subject) => !isWrite(subject))
    const allowed = ids(allowedAmong(reads, settings, operations))
    expect(allowed).toEqual(
      ids(settings.deny.length ? allowedAmong(reads, { deny: settings.deny }, operations) : reads)
    )
    return allowed.length
  })

  /** Whatever `narrow` allows, `wide` allows. Counts the rights that `wide` adds. */
  const widens = (narrow, wide, operations) => {
    const [before, after] = [narrow, wide].map((settings) => new Set(allowedAmong(operations, settings, operations)))
    expect(ids([...before].filter((subject) => !after.has(subject)))).toEqual([])
    return after.size - before.size
  }

  guarantee("adding a valid --write entry never takes a right away", ({ extra, operations, settings }) =>
    writeMeanings(extra, operations).length === 1
      ? widens(settings, { ...settings, write: [...settings.write, extra] }, operations)
      : 0
  )

  guarantee("adding --allow-delete never takes a right away", ({ operations, settings }) =>
    widens({ ...settings, allowDelete: false }, { ...settings, allowDelete: true }, operations)
  )

  guarantee("adding a --deny entry never gives a right", ({ extra, operations, settings }) =>
    widens({ ...settings, deny: [...settings.deny, extra] }, settings, operations)
  )

  guarantee("order and repetition do not matter", ({ near, operations, settings }) => {
    const verdicts = (arrange) =>
      near
        .map(policy({ ...settings, write: arrange(settings.write), deny: arrange(settings.deny) }, operations))
        .map(({ flags, verdict }) => ({ flags, verdict }))
    const expected = verdicts((entries) => entries)
    expect(verdicts((entries) => entries.toReversed())).toEqual(expected)
    expect(verdicts((entries) => [...entries.toSorted(), ...entries])).toEqual(expected)
    return settings.write.length > 1 ? 1 : 0
  })

  guarantee(
    "the flags that a refusal suggests allow the call, and each is needed",
    ({ near, operations, settings }) => {
      const decide = policy(settings, operations)
      const refused = near.filter((subject) => decide(subject).verdict === "outside").slice(-4)
      for (const subject of refused) {
        const { detail, flags } = decide(subject)
        const write = flags.includes("--write")
          ? [...settings.write, flags[flags.indexOf("--write") + 1]]
          : settings.write
        const allowDelete = settings.allowDelete || flags.includes("--allow-delete")
        const verdict = (changes) => policy({ ...settings, ...changes }, operations)(subject).verdict
        expect(verdict({ write, allowDelete })).toBe("allowed")
        expect(flags).toEqual([
          ...(verdict({ allowDelete }) === "allowed" ? [] : ["--write", subject.id]),
          ...(verdict({ write }) === "allowed" ? [] : ["--allow-delete"])
        ])
        expect(detail).toContain(flags.join(" "))
      }
      return refused.length
    }
  )

  guarantee("an id in --write allows that write and no other", ({ near, operations }) => {
    const subjects = near.filter(isWrite).slice(0, 2)
    for (const { id } of subjects) {
      expect(ids(allowedAmong(operations.filter(isWrite), { write: [id], allowDelete: true }, operations))).toEqual([
        id
      ])
    }
    return subjects.length
  })

  guarantee(
    "a --write entry that is ambiguous or names nothing stops every write",
    ({ extra, operations, settings }) => {
      const bad = [extra, extra.toUpperCase(), `${extra}?`].find(
        (entry) => writeMeanings(entry, operations).length !== 1
      )
      const spoilt = { ...settings, write: [...settings.write, bad] }
      expect(ids(allowedAmong(operations.filter(isWrite), spoilt, operations))).toEqual([])
      return allowedAmong(operations.filter(isWrite), settings, operations).length
    }
  )

  guarantee("a --deny entry that names nothing stops everything", ({ extra, operations, settings }) => {
    const decide = policy({ ...settings, deny: [...settings.deny, `${extra}?`] }, operations)
    expect(ids(operations.filter((subject) => decide(subject).verdict !== "misconfigured"))).toEqual([])
    return operations.length
  })
})

test("no text in a scope throws, allows a write by accident, or puts a control character in a message", () => {
  const operations = INVENTORY.filter(({ module }) => module === "Projects")
  const odd = ["", " ", "-", ".", "*", "all.*", "__proto__", "constructor", "\ud800", "a\nb", "\u202eall", "аll"]
  const text = weighted(
    [2, fc.constantFrom(...odd, "x".repeat(100_000))],
    [2, fc.string({ unit: "binary", minLength: 1 })],
    [2, fc.string()]
  )
  const property = fc.property(text, fc.constantFrom("write", "deny"), (entry, flag) => {
    const settings = { write: ["all"], deny: [], allowDelete: true, [flag]: [entry] }
    const decisions = operations.filter(isWrite).map(policy(settings, operations))
    expect(new Set(decisions.map(({ verdict }) => verdict))).toEqual(new Set(["misconfigured"]))
    expect(decisions[0].detail).toMatch(/^--(write|deny) [^\p{Cc}\p{Cf}]{1,1000}$/u)
  })
  fc.assert(property, { seed: SEED, numRuns: 2000 })
})
