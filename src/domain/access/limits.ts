/** What one person may take of a shared server. */
export const LIMITS = {
  bodyMb: 4,
  sessions: 32,
  calls: 32,
  /** More than the calls, so that a cancellation or the answer to a question always has room. */
  requests: 64,
  /** The pace of requests that overlap, once the burst is used up, while others use the server. XOS allows half that. */
  requestsASecond: 20,
  burst: 100,
  downloads: 20,
  sessionIdleMinutes: 30,
  downloadMinutes: 10
} as const

const MILLIS_A_REQUEST = 1000 / LIMITS.requestsASecond

/**
 * The time of a person's next turn, given their last. Turns that went unused add up, as far as the burst. Someone who is
 * alone uses up their burst like anyone else, but is not kept waiting.
 */
export const nextTurn = (lastTurn: number, now: number, isAlone: boolean): number => {
  const paced = Math.max(lastTurn, now - LIMITS.burst * MILLIS_A_REQUEST) + MILLIS_A_REQUEST
  return isAlone ? Math.min(paced, Math.max(lastTurn, now)) : paced
}
