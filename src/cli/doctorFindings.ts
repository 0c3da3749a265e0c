import { columns, type Report } from "./print.ts"

/** What one of doctor's checks found. */
export interface Finding {
  readonly status: "ok" | "fail" | "skipped"
  readonly detail: string
}

export const ok = (detail: string): Finding => ({ status: "ok", detail })
export const fail = (detail: string): Finding => ({ status: "fail", detail })
export const skipped = (detail: string): Finding => ({ status: "skipped", detail })

export const NOT_REACHED: Finding = skipped("Not checked, because of the failure above.")

export const reportOn = (findings: ReadonlyArray<readonly [name: string, Finding]>, failureStatus: number): Report => {
  const checks = findings.map(([name, finding]) => ({ name, ...finding }))
  const isWell = checks.every(({ status }) => status !== "fail")
  return {
    json: { ok: isWell, checks },
    lines: columns(checks.map(({ detail, name, status }) => [status === "fail" ? "FAIL" : status, name, detail])),
    status: isWell ? 0 : failureStatus
  }
}
