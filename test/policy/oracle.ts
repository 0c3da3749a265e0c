// The write policy, stated a second time from its specification: slowly, as sets of operations and a table of rules.
// It shares only the classes of named writes with the code that it judges.
import { classify } from "../../src/domain/policy/classify.ts"
import { inventory } from "../support/connect.ts"

export const loosely = (name) => name.toLowerCase().replace(/[ _-]/g, "")

const LEVELS = ["all", "module", "resource", "id"]

const nameAt = (level, operation) => (level === "all" ? "all" : operation[level])

const thingsByCatalog = new WeakMap()

/** Everything that an entry can name, each with the operations that it covers. */
const thingsIn = (operations) => {
  if (!thingsByCatalog.has(operations)) {
    const things = LEVELS.flatMap((level) =>
      [...new Set(level === "all" ? ["all"] : operations.map((operation) => operation[level]))].map((name) => ({
        level,
        name,
        loose: loosely(name),
        covers: operations.filter((operation) => nameAt(level, operation) === name)
      }))
    )
    thingsByCatalog.set(operations, things)
  }
  return thingsByCatalog.get(operations)
}

/** What an entry means in --deny: every match. */
export const denyMeanings = (entry, operations) => {
  const loose = loosely(entry)
  return thingsIn(operations).filter((thing) => thing.loose === loose)
}

/** What an entry could mean in --write. It is valid if that is exactly one thing. */
export const writeMeanings = (entry, operations) => {
  const matches = denyMeanings(entry, operations)
  const exact = matches.filter(({ name }) => name === entry)
  return exact.length > 0 ? exact : matches
}

/** Each rule that applies to a write lists the levels of entry that satisfy it. One entry must satisfy each rule. */
const RULES = [
  { applies: () => true, levels: ["all", "module", "resource", "id"] },
  { applies: ({ indirect }) => indirect, levels: ["all", "resource", "id"] },
  { applies: ({ indirect, anyDeny }) => indirect && anyDeny, levels: ["id"] },
  { applies: ({ privileged }) => privileged, levels: ["resource", "id"] }
]

const XOS_MODULES = new Set(inventory.match(/(?<=^(?:[^\t]*\t){3})[A-Z]\w+/gm))

/** The class that a write's name gives it, raised by whatever else is known to be unsafe or is not known at all. */
const classOf = ({ marks = [], ...named }) => {
  const { destructive, indirect, privileged } = classify(named)
  return {
    destructive,
    indirect: indirect || marks.includes("writesAnotherModule") || /^automation/.test(named.resource),
    privileged:
      privileged ||
      marks.includes("notMarkedAsXos") ||
      marks.includes("returnsASecret") ||
      !XOS_MODULES.has(named.module) ||
      /^automation|(Links|Alerts)$/.test(named.resource)
  }
}

/** A function from an operation to its verdict under these settings. */
export const oracle = ({ write, deny, allowDelete }, operations) => {
  const granted = write.map((entry) => writeMeanings(entry, operations))
  const blocked = deny.map((entry) => denyMeanings(entry, operations))

  const named = blocked.flat().flatMap(({ covers }) => covers)
  const resourcesWithADeniedWrite = new Set(named.filter((o) => o.method !== "GET").map((o) => o.resource))
  const bulk = operations.filter((o) => o.verb === "bulkUpdate" && resourcesWithADeniedWrite.has(o.resource))
  const approvals = named.filter((o) => o.verb === "approve" && o.resource !== "purchaseOrders")
  const sameAsApproval = operations.filter(
    (o) => o.verb === "transition" && approvals.some((a) => a.resource === o.resource)
  )
  const denied = new Set([...named, ...bulk, ...sameAsApproval].map(({ id }) => id))

  const inScope = (operation) => {
    const facts = { ...classOf(operation), anyDeny: deny.length > 0 }
    const held = granted.flat().filter(({ level, name }) => nameAt(level, operation) === name)
    const met = ({ levels }) => held.some(({ level }) => levels.includes(level))
    return RULES.filter(({ applies }) => applies(facts)).every(met) && (allowDelete || !facts.destructive)
  }

  const FIRST_THAT_HOLDS = [
    ["misconfigured", () => blocked.some((meanings) => meanings.length === 0)],
    ["denied", ({ id }) => denied.has(id)],
    ["allowed", ({ method }) => method === "GET"],
    ["misconfigured", () => granted.some((meanings) => meanings.length !== 1)],
    ["allowed", inScope],
    ["outside", () => true]
  ]
  return (operation) => FIRST_THAT_HOLDS.find(([, holds]) => holds(operation))[0]
}
