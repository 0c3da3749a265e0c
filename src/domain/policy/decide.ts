import { classify, type PolicySubject } from "./classify.ts"
import type { Level, Named, Scope } from "./scope.ts"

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
export const decide = (scope: Scope, subject: PolicySubject): Decision => {
  if (scope.denyFault !== undefined) return { verdict: "misconfigured", detail: scope.denyFault }
  if (covers(scope.deny, subject)) {
    return {
      verdict: "denied",
      detail: `The operator blocked ${subject.id} with --deny; only removing that entry allows it.`
    }
  }
  if (subject.method === "GET") return ALLOWED
  if (scope.writeFault !== undefined) return { verdict: "misconfigured", detail: scope.writeFault }

  const { destructive, indirect, privileged, why } = classify(subject)
  const by = levelsNaming(scope.write, subject)
  const conditions: ReadonlyArray<readonly [met: boolean, otherwise: string]> = [
    [covers(scope.write, subject), "is not in the write scope"],
    [!privileged || by.resource || by.operation, `is privileged (it ${why}), so \`all\` and modules do not cover it`],
    [!indirect || by.all || by.resource || by.operation, `is indirect (it ${why}), so a module does not cover it`],
    [
      !(indirect && hasEntries(scope.deny)) || by.operation,
      `is indirect (it ${why}) and could reach what is denied, so only its id covers it`
    ]
  ]
  const unmet = conditions.find(([met]) => !met)
  const needsDelete = destructive && !scope.allowDelete
  if (!unmet && !needsDelete) return ALLOWED

  const flags = [...(unmet ? ["--write", subject.id] : []), ...(needsDelete ? ["--allow-delete"] : [])]
  const reason = unmet ? unmet[1] : "is destructive"
  return {
    verdict: "outside",
    flags,
    detail: `${subject.id} ${reason}. The operator can allow it with ${flags.join(" ")}`
  }
}
