import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type { NotConfirmed } from "../errors/ToolError.ts"

export type Consent = "yes" | NotConfirmed["answer"]

/** What to do once it is known whether a call's result reached the client. A late cancellation takes a yes back. */
export type Receipt = (delivered: boolean) => Effect.Effect<void>

/** The way back to the client that made a call. */
export interface Client {
  readonly clientName: string | undefined
  /** When its request came, by `steadyMillis`, if the call may have waited since. The client's own clock ran meanwhile. */
  readonly askedAt?: number
  readonly progress: (done: number, total: number | undefined, message: string) => Effect.Effect<void>
  readonly ask: (question: string) => Effect.Effect<Consent>
  readonly onDelivery: (receipt: Receipt) => Effect.Effect<void>
}

/** What a call has to say besides its answer. These join its result. */
export interface Remarks {
  readonly notes?: ReadonlyArray<string>
  readonly time_zone?: string
}

export interface Call extends Client {
  readonly millisLeft: Effect.Effect<number>
  /** Stops the call's clock meanwhile, for a wait on a person. */
  readonly offTheClock: <A, E, R>(waiting: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  /** The zone that the call itself named, if it did. */
  readonly timeZone: string | undefined
  /** A change of this call is done, and has left its receipt. */
  readonly hasWritten: Effect.Effect<boolean>
  readonly remarks: Effect.Effect<Remarks>
  readonly updateRemarks: (update: (remarks: Remarks) => Remarks) => Effect.Effect<void>
}

export const NO_CLIENT: Client = {
  clientName: undefined,
  progress: () => Effect.void,
  ask: () => Effect.succeed("cannot ask"),
  onDelivery: (receipt) => receipt(true)
}

/** Clients give up at 60 seconds. A call ends within 50, which leaves a little for shaping its result. */
export const CALL_MILLIS = 48_000

/** Outside a call there is no deadline, and nobody to tell or to ask. */
export class CurrentCall extends Context.Reference<CurrentCall>()("xos-mcp/CurrentCall", {
  defaultValue: (): Call => ({
    ...NO_CLIENT,
    millisLeft: Effect.succeed(Number.POSITIVE_INFINITY),
    offTheClock: (waiting) => waiting,
    timeZone: undefined,
    hasWritten: Effect.succeed(false),
    remarks: Effect.succeed({}),
    updateRemarks: () => Effect.void
  })
}) {}

/** Milliseconds on a clock that nobody can set. For how long things take, never for when they happened. */
export const steadyMillis: Effect.Effect<number> = Effect.clockWith((clock) =>
  Effect.succeed(Number(clock.unsafeCurrentTimeNanos() / 1_000_000n))
)

export const millisLeft: Effect.Effect<number> = Effect.flatMap(CurrentCall, (call) => call.millisLeft)

/** Adds a sentence, once, to the result's `notes`. */
export const note = (text: string): Effect.Effect<void> =>
  Effect.flatMap(CurrentCall, ({ updateRemarks }) =>
    updateRemarks((remarks) => ({ ...remarks, notes: [...new Set(remarks.notes).add(text)] }))
  )

/** Says in the result that its answer depends on this zone. */
export const usedZone = (zone: string): Effect.Effect<void> =>
  Effect.flatMap(CurrentCall, ({ updateRemarks }) => updateRemarks((remarks) => ({ ...remarks, time_zone: zone })))

/** The call, for work whose notes are not to reach its result. */
export const unremarked = (call: Call, timeZone: string | undefined): Call => ({
  ...call,
  timeZone,
  updateRemarks: () => Effect.void
})

/** Runs an effect with `timeZone`, if there is one, as the call's zone. */
export const inZone = <A, E, R>(
  effect: Effect.Effect<A, E, R>,
  timeZone: string | undefined
): Effect.Effect<A, E, R> =>
  timeZone === undefined
    ? effect
    : Effect.flatMap(CurrentCall, (call) => Effect.provideService(effect, CurrentCall, { ...call, timeZone }))

/** Waits on a person may overlap, so the clock stands from the start of the first to the end of the last. */
interface Countdown {
  readonly deadline: number
  readonly waits: number
  readonly stoppedAt: number
}

const beginWait = (countdown: Countdown, now: number): Countdown => ({
  ...countdown,
  waits: countdown.waits + 1,
  stoppedAt: countdown.waits === 0 ? now : countdown.stoppedAt
})

const endWait = ({ deadline, stoppedAt, waits }: Countdown, now: number): Countdown => ({
  deadline: waits === 1 ? deadline + now - stoppedAt : deadline,
  waits: waits - 1,
  stoppedAt
})

const startCall = Effect.fnUntraced(function* (client: Client): Effect.fn.Return<Call> {
  const countdown = yield* Ref.make<Countdown>({
    deadline: (client.askedAt ?? (yield* steadyMillis)) + CALL_MILLIS,
    waits: 0,
    stoppedAt: 0
  })
  const [remarks, hasWritten] = [yield* Ref.make<Remarks>({}), yield* Ref.make(false)]
  const move = (step: typeof beginWait): Effect.Effect<void> =>
    Effect.flatMap(steadyMillis, (now) => Ref.update(countdown, (was) => step(was, now)))
  return {
    ...client,
    millisLeft: Effect.flatMap(Ref.get(countdown), ({ deadline, waits }) =>
      Effect.map(steadyMillis, (now) => (waits > 0 ? Number.POSITIVE_INFINITY : deadline - now))
    ),
    offTheClock: (waiting) =>
      Effect.acquireUseRelease(
        move(beginWait),
        () => waiting,
        () => move(endWait)
      ),
    timeZone: undefined,
    onDelivery: (receipt) => Effect.zipRight(Ref.set(hasWritten, true), client.onDelivery(receipt)),
    hasWritten: Ref.get(hasWritten),
    remarks: Ref.get(remarks),
    updateRemarks: (update) => Ref.update(remarks, update)
  }
})

/** Runs an effect as a call of its own, with the full time. */
export const asCall = <A, E, R>(effect: Effect.Effect<A, E, R>, client: Client = NO_CLIENT): Effect.Effect<A, E, R> =>
  Effect.flatMap(startCall(client), (call) => Effect.provideService(effect, CurrentCall, call))
