import { fold, nearest } from "../names.ts"
import { quote } from "../text.ts"
import type { PolicySubject } from "./classify.ts"

export interface PolicySettings {
  readonly write: ReadonlyArray<string>
  readonly deny: ReadonlyArray<string>
  readonly allowDelete: boolean
}

export type Level = "all" | "module" | "resource" | "operation"

/** What a list of entries names, by level. */
export type Named = Readonly<Record<Level, ReadonlySet<string>>>

/** The settings, with each entry resolved against the catalog. */
export interface ResolvedPolicy {
  readonly write: Named
  readonly deny: Named
  readonly allowDelete: boolean
  /** Why no write can be decided: a `--write` entry is ambiguous or names nothing. */
  readonly writeFault: string | undefined
  /** Why nothing can be decided: a `--deny` entry names nothing. */
  readonly denyFault: string | undefined
}

interface Candidate {
  readonly level: Level
  readonly name: string
}

const candidatesOf = (operations: ReadonlyArray<PolicySubject>): ReadonlyArray<Candidate> => {
  const at = (level: Level, names: ReadonlyArray<string>): ReadonlyArray<Candidate> =>
    [...new Set(names)].map((name) => ({ level, name }))
  return [
    ...at("all", ["all"]),
    ...at(
      "module",
      operations.map(({ module }) => module)
    ),
    ...at(
      "resource",
      operations.map(({ resource }) => resource)
    ),
    ...at(
      "operation",
      operations.map(({ id }) => id)
    )
  ]
}

const toNamed = (found: ReadonlyArray<Candidate>): Named => {
  const at = (wanted: Level): ReadonlySet<string> =>
    new Set(found.filter(({ level }) => level === wanted).map(({ name }) => name))
  return { all: at("all"), module: at("module"), resource: at("resource"), operation: at("operation") }
}

export const resolveScope = (settings: PolicySettings, operations: ReadonlyArray<PolicySubject>): ResolvedPolicy => {
  const candidates = candidatesOf(operations)
  const anySpelling = (entry: string): ReadonlyArray<Candidate> => {
    const wanted = fold(entry)
    return candidates.filter(({ name }) => fold(name) === wanted)
  }
  const exactFirst = (entry: string): ReadonlyArray<Candidate> => {
    const exact = candidates.filter(({ name }) => name === entry)
    return exact.length > 0 ? exact : anySpelling(entry)
  }
  const fault = (flag: string, entry: string, matches: ReadonlyArray<Candidate>): string =>
    matches.length === 0
      ? `${flag} ${quote(entry)} names no module, resource or operation. Nearest: ${nearest(
          entry,
          candidates.map(({ name }) => name)
        ).join(", ")}.`
      : `${flag} ${quote(entry)} is ambiguous. Spell it exactly: ${matches.map(({ level, name }) => `${name} (${level})`).join(" or ")}.`

  const write = settings.write.map((entry) => ({ entry, matches: exactFirst(entry) }))
  const deny = settings.deny.map((entry) => ({ entry, matches: anySpelling(entry) }))
  const badWrite = write.find(({ matches }) => matches.length !== 1)
  const badDeny = deny.find(({ matches }) => matches.length === 0)

  const denied = toNamed(deny.flatMap(({ matches }) => matches))
  // A bulk update can do what the resource's single writes do, so it falls with any of them.
  const bulkUpdates = operations
    .filter(({ id, method }) => method !== "GET" && denied.operation.has(id))
    .map(({ resource }) => `${resource}.bulkUpdate`)
  // A transition can reach the state that an approval does. Only a purchase order's is known not to.
  const transitions = operations
    .filter(({ id, resource, verb }) => verb === "approve" && resource !== "purchaseOrders" && denied.operation.has(id))
    .map(({ resource }) => `${resource}.transition`)
  return {
    write: toNamed(write.flatMap(({ matches }) => matches)),
    deny: { ...denied, operation: new Set([...denied.operation, ...bulkUpdates, ...transitions]) },
    allowDelete: settings.allowDelete,
    writeFault: badWrite && fault("--write", badWrite.entry, badWrite.matches),
    denyFault: badDeny && fault("--deny", badDeny.entry, badDeny.matches)
  }
}
