/** What one of doctor's checks found. */
export interface Finding {
  readonly status: "ok" | "fail" | "skipped"
  readonly detail: string
}

export const ok = (detail: string): Finding => ({ status: "ok", detail })
export const fail = (detail: string): Finding => ({ status: "fail", detail })
export const skipped = (detail: string): Finding => ({ status: "skipped", detail })
