import type { RateLimit } from "../types.ts"
import { type Allowance, createRateLimiter } from "./rateLimiter.ts"

export interface Caller {
  readonly personId: string
  /** Undefined for a key that has every scope. */
  readonly scopes: ReadonlyArray<string> | undefined
}

export const bearerToken = (authorization = ""): string | undefined => /^Bearer +(.+)$/i.exec(authorization)?.[1]

/** The keys that open the API. As in XOS, the rate limit is the person's, whichever of their keys they use. */
export class Keys {
  private readonly callers = new Map<string | undefined, Caller>()
  private readonly limiters = new Map<string, () => Allowance>()

  constructor(
    private readonly usualLimit: RateLimit,
    private readonly now: () => number
  ) {}

  add(apiKey: string, caller: Caller, rateLimit?: RateLimit): void {
    this.callers.set(apiKey, caller)
    if (rateLimit !== undefined) this.limiters.set(caller.personId, createRateLimiter(rateLimit, this.now))
  }

  revoke(apiKey: string): void {
    this.callers.delete(apiKey)
  }

  callerOf(apiKey: string | undefined): Caller | undefined {
    return this.callers.get(apiKey)
  }

  countRequest({ personId }: Caller): Allowance {
    const count = this.limiters.get(personId) ?? createRateLimiter(this.usualLimit, this.now)
    this.limiters.set(personId, count)
    return count()
  }
}
