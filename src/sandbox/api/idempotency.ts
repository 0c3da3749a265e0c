import * as Either from "effect/Either"
import { type Answer, withHeaders } from "./answer.ts"
import { conflict, type Problem, stillRunning } from "./problems.ts"

const LIFETIME_MS = 24 * 60 * 60 * 1000

interface Entry {
  readonly fingerprint: string
  readonly expiresAt: number
  answer?: Answer
}

const sortKeys = (_: string, value: unknown): unknown =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)))
    : value

export class IdempotencyKeys {
  private readonly entries = new Map<string, Entry>()

  constructor(private readonly now: () => number) {}

  /** Gives the answer to replay, or undefined once the key is held for this request. */
  claim(key: string, personId: string, path: string, body: unknown): Either.Either<Answer | undefined, Problem> {
    const fingerprint = JSON.stringify([personId, path, body], sortKeys)
    const entry = this.entries.get(key)
    if (entry === undefined || entry.expiresAt <= this.now()) {
      this.entries.set(key, { fingerprint, expiresAt: this.now() + LIFETIME_MS })
      return Either.right(undefined)
    }
    if (entry.fingerprint !== fingerprint) {
      return Either.left(conflict("This Idempotency-Key was already used with a different request body."))
    }
    if (entry.answer === undefined) return Either.left(stillRunning)
    return Either.right(withHeaders(entry.answer, { "Idempotent-Replayed": "true" }))
  }

  /** Only a success is kept; a failure frees the key. */
  settle(key: string, answer: Answer): void {
    const entry = this.entries.get(key)
    if (entry !== undefined && answer.status < 400) entry.answer = answer
    else this.entries.delete(key)
  }
}
