import * as Chunk from "effect/Chunk"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import type { Spending } from "../domain/access/spending.ts"
import { PLAN_LIFE_MILLIS } from "../domain/plans/constants.ts"
import { type JournalUnavailable, WriteLimitReached } from "../errors/ToolError.ts"
import { sha256 } from "./files.ts"
import { WritePolicy } from "./WritePolicy.ts"

/** `name` is the same for every try at one write, so that retries are not counted. */
export interface Claim {
  readonly name: string
  readonly rows: number
}

/** Several tries at one write share one payment, which goes back only if none of them wrote. */
interface Payment {
  readonly at: number
  readonly holders: number
  readonly spent: boolean
}

export interface Ledger {
  /** Rows that are spent or set aside. */
  readonly used: number
  readonly payments: HashMap.HashMap<string, Payment>
  /** Oldest first. */
  readonly spendings: Chunk.Chunk<Spending>
}

/** How long a write counts, and how the processes that share a count learn of each other's writes. */
export interface Period {
  readonly lastsMillis: number
  /** What other processes, ended or running, have written or set aside within the period. */
  readonly elsewhere: Effect.Effect<Iterable<Spending>, JournalUnavailable>
  /** Others count these rows until the scope closes. If this process is killed first, they stay counted. */
  readonly announce: (spendings: ReadonlyArray<Spending>) => Effect.Effect<void, JournalUnavailable, Scope.Scope>
  readonly keep: (spending: Spending) => Effect.Effect<void>
}

/** One caller's writes. It knows no limit, so it can outlive a change of theirs. */
export interface WriteTally extends Period {
  readonly ledger: Ref.Ref<Ledger>
}

const THIS_RUN: Period = {
  lastsMillis: Number.POSITIVE_INFINITY,
  elsewhere: Effect.succeed([]),
  announce: () => Effect.void,
  keep: () => Effect.void
}

const UNUSED: Ledger = { used: 0, payments: HashMap.empty(), spendings: Chunk.empty() }

export const makeTally = (period: Period): Effect.Effect<WriteTally> =>
  Effect.map(Ref.make(UNUSED), (ledger) => ({ ...period, ledger }))

// A hash, since a name can hold an agent's own words and a key can reach the disk.
const keyOf = ({ name, rows }: Claim): string => sha256(`${rows} ${name}`).slice(0, 32)

const paymentUnder = ({ payments }: Ledger, key: string): Payment | undefined =>
  Option.getOrUndefined(HashMap.get(payments, key))

const hold = (ledger: Ledger, claim: Claim, now: number): Ledger => {
  const key = keyOf(claim)
  const last = paymentUnder(ledger, key)
  // Once XOS has forgotten an Idempotency-Key, the same call is a new write.
  const isPaid = last !== undefined && now - last.at < PLAN_LIFE_MILLIS
  const payment = isPaid ? { ...last, holders: last.holders + 1 } : { at: now, holders: 1, spent: false }
  return {
    ...ledger,
    used: ledger.used + (isPaid ? 0 : claim.rows),
    payments: HashMap.set(ledger.payments, key, payment)
  }
}

const release = (ledger: Ledger, claim: Claim): Ledger => {
  const key = keyOf(claim)
  const paid = paymentUnder(ledger, key)
  if (!paid) return ledger
  return paid.holders === 1 && !paid.spent
    ? { ...ledger, used: ledger.used - claim.rows, payments: HashMap.remove(ledger.payments, key) }
    : { ...ledger, payments: HashMap.set(ledger.payments, key, { ...paid, holders: paid.holders - 1 }) }
}

/** Gives the spending too, unless an earlier try has made it. */
const settle = (ledger: Ledger, claim: Claim, isFree: boolean, at: number): [Spending | undefined, Ledger] => {
  const key = keyOf(claim)
  const paid = paymentUnder(ledger, key)
  if (!paid) return [undefined, ledger]
  const spending = paid.spent ? undefined : { at, rows: claim.rows, key: isFree ? key : undefined }
  const payments = isFree
    ? HashMap.set(ledger.payments, key, { ...paid, spent: true })
    : HashMap.remove(ledger.payments, key)
  return [
    spending,
    { ...ledger, payments, spendings: spending ? Chunk.append(ledger.spendings, spending) : ledger.spendings }
  ]
}

/** Gives back the rows that were written by this time. */
const forget = (ledger: Ledger, time: number): Ledger => {
  if (!Option.exists(Chunk.head(ledger.spendings), ({ at }) => at <= time)) return ledger
  const [old, spendings] = Chunk.splitWhere(ledger.spendings, ({ at }) => at > time)
  return {
    used: Chunk.reduce(old, ledger.used, (used, { rows }) => used - rows),
    payments: HashMap.filter(ledger.payments, ({ at, holders }) => holders > 0 || at > time),
    spendings
  }
}

/** The rows of all processes. A write that several of them have tried counts once. */
const usedInAll = (ledger: Ledger, elsewhere: Iterable<Spending>): number => {
  const rowsByWrite = new Map(Array.from(elsewhere, ({ key, rows }, index) => [key ?? `#${index}`, rows]))
  return [...rowsByWrite].reduce((sum, [key, rows]) => (paymentUnder(ledger, key) ? sum : sum + rows), ledger.used)
}

/** What is left of `--max-writes`. */
export class WriteCount extends Context.Tag("xos-mcp/WriteCount")<
  WriteCount,
  {
    /** Undefined if there is no limit. */
    readonly left: Effect.Effect<number | undefined, JournalUnavailable>
    /** Sets all of them aside, or none. What has not been spent when the scope closes goes back. */
    readonly reserve: (
      claims: ReadonlyArray<Claim>
    ) => Effect.Effect<void, WriteLimitReached | JournalUnavailable, Scope.Scope>
    /** The write may have happened. If another try could make it happen again, that try pays again. */
    readonly spend: (claim: Claim, retries: "are free" | "pay again") => Effect.Effect<void>
  }
>() {
  static readonly layerOver = (tally: Effect.Effect<WriteTally>): Layer.Layer<WriteCount, never, WritePolicy> =>
    Layer.effect(
      this,
      Effect.gen(function* () {
        const limit = (yield* WritePolicy).permissions.maxWrites
        if (limit === undefined)
          return WriteCount.of({
            left: Effect.succeed(undefined),
            reserve: () => Effect.void,
            spend: () => Effect.void
          })
        const { announce, elsewhere, keep, lastsMillis, ledger } = yield* tally
        const leftAfter = (used: number): number => Math.max(0, limit - used)

        const take = Effect.fnUntraced(function* (claims: ReadonlyArray<Claim>, now: number) {
          const others = yield* elsewhere
          const { left, needed } = yield* Ref.modify(ledger, (was) => {
            const before = forget(was, now - lastsMillis)
            const after = claims.reduce((sum, claim) => hold(sum, claim, now), before)
            const used = usedInAll(before, others)
            const [left, needed] = [leftAfter(used), usedInAll(after, others) - used]
            return [{ left, needed }, needed > left ? before : after]
          })
          if (needed > left) return yield* new WriteLimitReached({ needed, left, limit })
        })

        return WriteCount.of({
          left: Effect.gen(function* () {
            const [others, now] = [yield* elsewhere, yield* Clock.currentTimeMillis]
            return leftAfter(usedInAll(forget(yield* Ref.get(ledger), now - lastsMillis), others))
          }).pipe(Effect.withSpan("WriteCount.left")),
          reserve: Effect.fn("WriteCount.reserve")(function* (claims) {
            const at = yield* Clock.currentTimeMillis
            // Announced before looking, so that two processes cannot both take the last rows.
            yield* announce(claims.map((claim) => ({ at, rows: claim.rows, key: keyOf(claim) })))
            yield* Effect.acquireRelease(take(claims, at), () =>
              Ref.update(ledger, (was) => claims.reduce(release, was))
            )
          }),
          spend: Effect.fn("WriteCount.spend")(function* (claim, retries) {
            const now = yield* Clock.currentTimeMillis
            const spending = yield* Ref.modify(ledger, (was) => settle(was, claim, retries === "are free", now))
            if (spending) yield* keep(spending)
          })
        })
      })
    )

  /** A count that lasts one run. */
  static readonly layer: Layer.Layer<WriteCount, never, WritePolicy> = this.layerOver(makeTally(THIS_RUN))
}
