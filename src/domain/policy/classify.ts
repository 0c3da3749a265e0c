import type { Mark } from "../contract/format.ts"
import { words } from "../text.ts"
import { names } from "../xos/fact.ts"
import { CLASS_TABLE, DESTRUCTIVE_POSTS, MODULE_CLASSES, type Reach } from "./classes.ts"
import { speaksOfASecret } from "./secrets.ts"

/** All that the policy knows of an operation. */
export interface PolicySubject {
  readonly id: string
  readonly resource: string
  readonly verb: string
  readonly module: string
  readonly method: string
  readonly marks?: ReadonlyArray<Mark>
}

export interface WriteClass {
  readonly destructive: boolean
  readonly indirect: boolean
  readonly privileged: boolean
  /** Completes "It …", for an indirect or privileged write. */
  readonly why: string
}

interface Reason {
  readonly reach: Reach
  readonly why: string
}

const NAMED = new Map(CLASS_TABLE.flatMap((row) => names(row.names).map((name) => [name, row] as const)))
const MODULES = new Map(MODULE_CLASSES.flatMap((row) => names(row.names).map((name) => [name, row.reach] as const)))

const hasMark =
  (mark: Mark) =>
  ({ marks }: PolicySubject): boolean =>
    marks?.includes(mark) === true

const hasWord =
  (wanted: string) =>
  ({ id }: PolicySubject): boolean =>
    words(id).some((word) => word === wanted || word === `${wanted}s`)

/** By the verb alone, since `accessScans.create` and `rfqInvitations.create` are everyday work. */
const verbHas =
  (...wanted: ReadonlyArray<string>) =>
  ({ verb }: PolicySubject): boolean =>
    words(verb).some((word) => wanted.includes(word))

const isNamedForDeleting = verbHas("delete", "purge", "destroy", "erase", "wipe")
const isNamedForAccess = verbHas("share", "export", "invite", "impersonate", "access", "ownership")

/** What XOS adds later is in no table. These rules catch it, and only ever add to a write's class. */
const RULES: ReadonlyArray<Reason & { readonly applies: (subject: PolicySubject) => boolean }> = [
  { reach: "privileged", why: "is not marked as one of XOS's operations", applies: hasMark("notMarkedAsXos") },
  { reach: "privileged", why: "is in an unknown module", applies: ({ module }) => !MODULES.has(module) },
  { reach: "privileged", why: "answers with a token, code, secret or link", applies: hasMark("returnsASecret") },
  { reach: "privileged", why: "is named for a token, code, secret or link", applies: ({ id }) => speaksOfASecret(id) },
  { reach: "indirect and privileged", why: "is named for an automation", applies: hasWord("automation") },
  { reach: "privileged", why: "is named for an alert", applies: hasWord("alert") },
  { reach: "privileged", why: "is named for a broadcast", applies: hasWord("broadcast") },
  { reach: "privileged", why: "is named for a webhook", applies: hasWord("webhook") },
  { reach: "privileged", why: "is named for giving out data or access", applies: isNamedForAccess },
  { reach: "indirect", why: "writes another module's table", applies: hasMark("writesAnotherModule") }
]

const reasonsFor = (subject: PolicySubject): ReadonlyArray<Reason> => {
  const { id, module, resource } = subject
  const byModule = { reach: MODULES.get(module) ?? "ordinary", why: `is a write in ${module}` }
  return [NAMED.get(id) ?? NAMED.get(resource) ?? byModule, ...RULES.filter(({ applies }) => applies(subject))]
}

export const classify = (subject: PolicySubject): WriteClass => {
  const reasons = reasonsFor(subject)
  const indirect = reasons.find(({ reach }) => reach.includes("indirect"))
  const privileged = reasons.find(({ reach }) => reach.includes("privileged"))
  return {
    destructive: subject.method === "DELETE" || DESTRUCTIVE_POSTS.includes(subject.id) || isNamedForDeleting(subject),
    indirect: indirect !== undefined,
    privileged: privileged !== undefined,
    why: (privileged ?? indirect)?.why ?? "is everyday work"
  }
}

/** "ordinary", or the classes that apply: "destructive, privileged". */
export const className = (subject: PolicySubject): string => {
  const found = classify(subject)
  return (["destructive", "indirect", "privileged"] as const).filter((name) => found[name]).join(", ") || "ordinary"
}
