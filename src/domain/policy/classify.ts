import { CLASS_TABLE, DESTRUCTIVE_POSTS, MODULE_DEFAULTS } from "./classes.ts"

/** All that the policy knows of an operation. */
export interface PolicySubject {
  readonly id: string
  readonly resource: string
  readonly verb: string
  readonly module: string
  readonly method: string
}

export interface WriteClass {
  readonly destructive: boolean
  readonly indirect: boolean
  readonly privileged: boolean
  /** Completes "It …", for an indirect or privileged write. */
  readonly why: string
}

const NAMED = new Map(CLASS_TABLE.flatMap((row) => row.names.split(/\s+/).map((name) => [name, row] as const)))
const BY_MODULE = new Map(
  Object.entries(MODULE_DEFAULTS).map(([module, reach]) => [module, { reach, why: `is a write in ${module}` }])
)

export const classify = ({ id, method, module, resource }: PolicySubject): WriteClass => {
  const row = NAMED.get(id) ?? NAMED.get(resource) ?? BY_MODULE.get(module)
  return {
    destructive: method === "DELETE" || DESTRUCTIVE_POSTS.includes(id),
    indirect: row?.reach.includes("indirect") ?? false,
    privileged: row?.reach.includes("privileged") ?? false,
    why: row?.why ?? "is everyday work"
  }
}

/** "ordinary", or the classes that apply: "destructive, privileged". */
export const className = (subject: PolicySubject): string => {
  const found = classify(subject)
  return (["destructive", "indirect", "privileged"] as const).filter((name) => found[name]).join(", ") || "ordinary"
}
