import { classify, type PolicySubject } from "./classify.ts"
import type { Level, Named, ResolvedPolicy } from "./scope.ts"

export type Decision =
  | { readonly verdict: "allowed" }
  | { readonly verdict: "denied" | "misconfigured"; readonly detail: string }
  /** `flags` are the narrowest additions to the command line that would allow the write. */
  | { readonly verdict: "outside"; readonly detail: string; readonly flags: ReadonlyArray<string> }

const ALLOWED: Decision = { verdict: "allowed" }

const levelsNaming = (named: Named, { id, module, resource }: PolicySubject): Readonly<Record<Level, boolean>> => ({
  all: named.all.size > 0,
  module: named.module.has(module),
  resource: named.resource.has(resource),
  operation: named.operation.has(id)
})

/** Some entry covers the operation, at whatever level. */
export const covers = (named: Named, subject: PolicySubject): boolean =>
  Object.values(levelsNaming(named, subject)).includes(true)

export const hasEntries = (named: Named): boolean => Object.values(named).some((names) => names.size > 0)

/** The whole policy: a read is allowed unless denied; a write must meet every condition that applies to it. */
export const decide = (policy: ResolvedPolicy, subject: PolicySubject): Decision => {
  if (policy.denyFault !== undefined) return { verdict: "misconfigured", detail: policy.denyFault }
  if (covers(policy.deny, subject)) {
    return {
      verdict: "denied",
      detail: `The operator blocked ${subject.id} with --deny; only removing that entry allows it.`
    }
  }
  if (subject.method === "GET") return ALLOWED
  if (policy.writeFault !== undefined) return { verdict: "misconfigured", detail: policy.writeFault }

  const { destructive, indirect, privileged, why } = classify(subject)
  const by = levelsNaming(policy.write, subject)
  const conditions: ReadonlyArray<readonly [met: boolean, otherwise: string]> = [
    [covers(policy.write, subject), "is not in the write scope"],
    [!privileged || by.resource || by.operation, `is privileged (it ${why}), so \`all\` and modules do not cover it`],
    [!indirect || by.all || by.resource || by.operation, `is indirect (it ${why}), so a module does not cover it`],
    [
      !(indirect && hasEntries(policy.deny)) || by.operation,
      `is indirect (it ${why}) and could reach what is denied, so only its id covers it`
    ]
  ]
  const unmet = conditions.find(([met]) => !met)
  const needsDelete = destructive && !policy.allowDelete
  if (!unmet && !needsDelete) return ALLOWED

  const flags = [...(unmet ? ["--write", subject.id] : []), ...(needsDelete ? ["--allow-delete"] : [])]
  const reason = unmet ? unmet[1] : "is destructive"
  return {
    verdict: "outside",
    flags,
    detail: `${subject.id} ${reason}. The operator can allow it with ${flags.join(" ")}`
  }
}
