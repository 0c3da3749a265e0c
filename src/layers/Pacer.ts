import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Ref from "effect/Ref"
import { makePlaces } from "../domain/places.ts"
import { OutOfTime } from "../errors/ToolError.ts"
import { millisLeft, steadyMillis } from "./CurrentCall.ts"

const MOST_IN_FLIGHT = 32
/** Time that a request needs after its wait. */
const MARGIN_MILLIS = 2000
/** When requests in flight have taken all that is left, their replies may yet show room. */
const RECHECK_MILLIS = 50

type Headers = Readonly<Record<string, string | undefined>>

/** Leave to send one request. */
export interface Turn {
  /** The rate limit held it back, so whatever was read before it may be out of date. */
  readonly waited: boolean
  /** Tells the pacer what the reply said of the rate limit. */
  readonly report: (headers: Headers) => Effect.Effect<void>
}

interface Traffic {
  readonly limit: number
  readonly remaining: number
  readonly resetAt: number
  readonly started: number
  /** How many requests had started when `remaining` was last learnt. */
  readonly learntAfter: number
  readonly inFlight: number
}

const UNKNOWN = Number.POSITIVE_INFINITY

const remainingAt = ({ limit, remaining, resetAt }: Traffic, now: number): number => (now < resetAt ? remaining : limit)

/** How long a request should wait before it asks again; 0 if it may go. */
const waitFor = (traffic: Traffic, now: number, left: number): number => {
  const remaining = remainingAt(traffic, now)
  if (remaining > 0) return remaining > traffic.inFlight ? 0 : RECHECK_MILLIS
  // A wait that the call cannot afford is not sat out: XOS answers, and its 429 says how long.
  return traffic.resetAt - now + MARGIN_MILLIS <= left ? traffic.resetAt - now : 0
}

const learn = (traffic: Traffic, headers: Headers, position: number, now: number): Traffic => {
  const read = (name: string): number => Number.parseFloat(headers[`ratelimit-${name}`] ?? "")
  const [remaining, reset] = [read("remaining"), read("reset")]
  if (!(remaining >= 0 && reset >= 0)) return traffic
  // Replies overtake each other. A higher count is news only from a request sent after the last one was learnt.
  if (position <= traffic.learntAfter && remaining >= remainingAt(traffic, now)) return traffic
  const limit = read("limit") > 0 ? read("limit") : UNKNOWN
  return { ...traffic, limit, remaining, resetAt: now + reset * 1000, learntAfter: traffic.started }
}

/** Paces one key's requests by the `RateLimit-*` headers. Until a reply has them, only concurrency is bounded. */
export class Pacer extends Context.Tag("xos-mcp/Pacer")<
  Pacer,
  {
    /** Runs `send` once there is a socket and the rate limit has room. */
    readonly withTurn: <A, E, R>(send: (turn: Turn) => Effect.Effect<A, E, R>) => Effect.Effect<A, E | OutOfTime, R>
    /** How long until the rate limit has room for this many more requests. */
    readonly millisUntilRoom: (requests: number) => Effect.Effect<number>
  }
>() {
  static readonly make: Effect.Effect<Pacer["Type"]> = Effect.gen(function* () {
    const withSocket = yield* makePlaces(MOST_IN_FLIGHT)
    const traffic = yield* Ref.make<Traffic>({
      limit: UNKNOWN,
      remaining: UNKNOWN,
      resetAt: 0,
      started: 0,
      learntAfter: 0,
      inFlight: 0
    })

    const takeTurn = Effect.gen(function* () {
      for (let waited = false; ; waited = true) {
        const [now, left] = [yield* steadyMillis, yield* millisLeft]
        if (left <= 0) return yield* new OutOfTime({ during: "the wait for a request's turn" })
        const { position, wait } = yield* Ref.modify(traffic, (was) => {
          const wait = waitFor(was, now, left)
          const going = { ...was, started: was.started + 1, inFlight: was.inFlight + 1 }
          return [{ position: going.started, wait }, wait > 0 ? was : going]
        })
        const report: Turn["report"] = (headers) =>
          Effect.flatMap(steadyMillis, (later) => Ref.update(traffic, (was) => learn(was, headers, position, later)))
        if (wait <= 0) return { waited, report }
        yield* Effect.interruptible(Effect.sleep(wait))
      }
    })
    const endTurn = Ref.update(traffic, (was) => ({ ...was, inFlight: was.inFlight - 1 }))

    return Pacer.of({
      withTurn: (send) => withSocket(Effect.acquireUseRelease(takeTurn, send, () => endTurn)),
      millisUntilRoom: (requests) =>
        Effect.zipWith(Ref.get(traffic), steadyMillis, (current, now) =>
          remainingAt(current, now) - current.inFlight >= requests ? 0 : Math.max(0, current.resetAt - now)
        )
    })
  })

  static readonly layer: Layer.Layer<Pacer> = Layer.effect(this, this.make)
}
