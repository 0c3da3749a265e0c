import type { RateLimit } from "../types.ts"

export interface Allowance {
  readonly allowed: boolean
  readonly secondsLeft: number
  readonly headers: Readonly<Record<string, string>>
}

/** Counts one request in a fixed window, which opens with the first request after the last one closed. */
export const createRateLimiter = ({ limit, windowSeconds }: RateLimit, readMs: () => number): (() => Allowance) => {
  let closesAt = 0
  let used = 0
  return () => {
    const now = readMs()
    if (now >= closesAt) {
      closesAt = now + windowSeconds * 1000
      used = 0
    }
    used++
    const secondsLeft = Math.ceil((closesAt - now) / 1000)
    const headers = {
      "RateLimit-Limit": String(limit),
      "RateLimit-Remaining": String(Math.max(0, limit - used)),
      "RateLimit-Reset": String(secondsLeft)
    }
    return { allowed: used <= limit, secondsLeft, headers }
  }
}
