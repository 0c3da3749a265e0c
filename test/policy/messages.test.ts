import { describe, expect, test } from "vitest"
import { operation, policy, real } from "./catalogs.ts"

const decision = (settings, id) => policy(settings)(real(id))

describe("a refusal says why, and names the narrowest flags", () => {
  test.each([
    [{}, "records.update", "is not in the write scope", "--write records.update"],
    [{}, "records.delete", "is not in the write scope", "--write records.delete --allow-delete"],
    [{ write: ["Work"] }, "records.delete", "is destructive", "--allow-delete"],
    [
      { write: ["all"] },
      "apiKeys.create",
      "is privileged (it mints or reveals a secret), so `all` and modules do not cover it",
      "--write apiKeys.create"
    ],
    [
      { write: ["Settings"] },
      "teams.create",
      "is privileged (it is a write in Settings), so `all` and modules do not cover it",
      "--write teams.create"
    ],
    [
      { write: ["Platform"] },
      "importJobs.commit",
      "is indirect (it writes other modules' rows), so a module does not cover it",
      "--write importJobs.commit"
    ],
    [
      { write: ["importJobs"], deny: ["payRates"] },
      "importJobs.commit",
      "is indirect (it writes other modules' rows) and could reach what is denied, so only its id covers it",
      "--write importJobs.commit"
    ]
  ])("%j, %s", (settings, id, reason, flags) => {
    expect(decision(settings, id)).toEqual({
      verdict: "outside",
      flags: flags.split(" "),
      detail: `${id} ${reason}. The operator can allow it with ${flags}`
    })
  })

  test("a denial names the operation and --deny", () => {
    expect(decision({ deny: ["Crew"] }, "payRates.list").detail).toMatch(/payRates\.list with --deny/)
  })
})

describe("spelling", () => {
  test.each([
    [{ write: ["projects"] }, "projects.update", "allowed"],
    [{ write: ["projects"] }, "scopeNodes.update", "outside"],
    [{ write: ["Projects"] }, "scopeNodes.update", "allowed"],
    [{ write: ["purchase-orders"] }, "purchaseOrders.approve", "allowed"],
    [{ write: ["finance"] }, "budgets.update", "allowed"],
    [{ write: ["ALL"] }, "budgets.update", "allowed"],
    [{ write: ["recordsupdate"] }, "records.update", "misconfigured"],
    [{ deny: ["projects"] }, "scopeNodes.list", "denied"],
    [{ deny: ["all"] }, "me.get", "denied"],
    [{ write: ["all"], deny: ["invoices.approve"] }, "invoices.transition", "denied"],
    [{ write: ["all"], deny: ["invoices.update"] }, "invoices.transition", "allowed"],
    [{ write: ["all"], deny: ["purchaseOrders.approve"] }, "purchaseOrders.transition", "allowed"],
    [{ write: ["records"], deny: ["records.list"] }, "records.bulkUpdate", "allowed"]
  ])("%j: %s is %s", (settings, id, verdict) => {
    expect(decision(settings, id).verdict).toBe(verdict)
  })

  test("an ambiguous entry lists its exact spellings", () => {
    expect(decision({ write: ["PROJECTS"] }, "records.update").detail).toBe(
      '--write "PROJECTS" is ambiguous. Spell it exactly: Projects (module) or projects (resource).'
    )
  })

  test("a name that a module and a resource share exactly is ambiguous", () => {
    const shared = operation("tours.create", "tours")
    expect(policy({ write: ["tours"] }, [shared])(shared).verdict).toBe("misconfigured")
  })

  test.each(["write", "deny"])("a --%s entry that names nothing lists the nearest names", (flag) => {
    expect(decision({ [flag]: ["Work", "purchaseOrder"] }, "records.update").detail).toMatch(
      new RegExp(
        `^--${flag} "purchaseOrder" names no module, resource or operation\\. Nearest: purchaseOrders, \\S+, \\S+\\.$`
      )
    )
  })
})
