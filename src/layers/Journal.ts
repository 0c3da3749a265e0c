import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as HashSet from "effect/HashSet"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Random from "effect/Random"
import * as Ref from "effect/Ref"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Entry, Outcome, Owner, Plan, PlanHeader } from "../domain/plans/format.ts"
import type { History, RecordedChange } from "../domain/plans/history.ts"
import { changeIdOf, isPlanId, timeOfChange } from "../domain/plans/ids.ts"
import { withoutKey } from "../domain/settings/connection.ts"
import { toErrorBody } from "../errors/toFailure.ts"
import { Catalog } from "./Catalog.ts"
import { XosConfig } from "./Config.ts"
import { Credential } from "./Credential.ts"
import { millisLeft, note } from "./CurrentCall.ts"
import { cachedSuccess } from "./internal/cachedSuccess.ts"
import type { Folder, Lock } from "./internal/journal/Folder.ts"
import {
  ownFileOf,
  planFileOf,
  processFileOf,
  readChanges,
  readHeader,
  readHistory,
  readOpenChanges,
  readPlan
} from "./internal/journal/files.ts"
import { findHome, type Home, type JournalError, prefixOf } from "./internal/journal/owner.ts"
import { JournalStore } from "./JournalStore.ts"
import { Reader } from "./Reader.ts"

export type { JournalError, Lock }

type Kept<A> = Effect.Effect<A, JournalError>

/**
 * Small files beside a change's entries, each a few lines.
 * - `open`: a single POST that is running, in doubt or unheard of. Its fingerprint and its key.
 * - `closed`: a plan that holds nothing any more. One that has entries and no such mark is open.
 * - `undoing`, `undone`: the undos of it that have begun, and those that have ended.
 * - `superseded`: later changes that took over writes which this plan had given up.
 * - `discarded`: a plan that the person turned down. Nothing more of it is applied.
 */
export type Mark = "open" | "closed" | "undoing" | "undone" | "superseded" | "discarded"

/** A call that has less time left than this stops waiting for a lock. */
const LOCK_MARGIN_MILLIS = 10_000

const MOST_WRITES_IN_MEMORY = 10_000

const lockSchedule = Schedule.identity<Lock | undefined>().pipe(
  Schedule.zipLeft(Schedule.union(Schedule.exponential("5 millis"), Schedule.spaced("100 millis"))),
  Schedule.whileInputEffect(() => Effect.map(millisLeft, (left) => left > LOCK_MARGIN_MILLIS))
)

/** Ten hex digits. From Effect's Random, so that one seed gives one journal. */
const drawName: Effect.Effect<string> = Effect.map(Random.next, (part) =>
  Math.floor(part * 16 ** 10)
    .toString(16)
    .padStart(10, "0")
)

export const newChangeId = (kind: "chg" | "plan"): Effect.Effect<string> =>
  Effect.zipWith(Clock.currentTimeMillis, drawName, (now, name) => changeIdOf(kind, now, name))

/** What may not go to disk, of a plan that this process made. */
interface Unkept {
  readonly plan: Plan
  readonly outcomes: HashMap.HashMap<number, Outcome>
}

/** The newest plans that have not expired, up to a bound on their writes. */
const stillWorthKeeping = (all: HashMap.HashMap<string, Unkept>, now: number): HashMap.HashMap<string, Unkept> => {
  const newestFirst = HashMap.toEntries(all)
    .filter(([, { plan }]) => Date.parse(plan.expires_at) > now)
    .sort(([, a], [, b]) => b.plan.expires_at.localeCompare(a.plan.expires_at))
  const [, ...totals] = Arr.scan(newestFirst, 0, (sum, [, { plan }]) => sum + Math.max(1, plan.writes.length))
  return HashMap.fromIterable(newestFirst.filter((_, at) => (totals[at] ?? 0) <= MOST_WRITES_IN_MEMORY))
}

/** One person's record of writes and plans. */
export class Journal extends Context.Tag("xos-mcp/Journal")<
  Journal,
  {
    readonly owner: Kept<Owner | undefined>
    /** An intent is on the disk itself when this ends. `whole` has what an outcome withholds. */
    readonly record: (entry: Entry, whole?: Outcome) => Kept<void>
    /** Gives the change a file of its own, for a caller that has its lock. A plan is open from then on. */
    readonly begin: (changeId: string) => Kept<void>
    readonly history: (changeId: string) => Kept<History>
    /** Every change, or just one. If XOS cannot say whose key this is, those made with the key itself. */
    readonly changes: (only?: string) => Stream.Stream<RecordedChange, JournalError>
    /** `whole` has the values that `stored` withholds. It lasts as long as the process. */
    readonly savePlan: (stored: Plan, whole: Plan | undefined) => Kept<void>
    readonly loadPlan: (id: string) => Kept<Plan | undefined>
    readonly loadHeader: (id: string) => Kept<PlanHeader | undefined>
    readonly openChanges: (plansSince?: number) => Kept<ReadonlyArray<string>>
    readonly mark: (changeId: string, mark: Mark, ...lines: ReadonlyArray<string>) => Kept<void>
    readonly unmark: (changeId: string, mark: Mark) => Kept<void>
    /** A mark's lines; none if it is not there. */
    readonly marked: (changeId: string, mark: Mark) => Kept<ReadonlyArray<string>>
    /** Waits for whoever has it. Undefined if they outlast this call. */
    readonly lock: (name: string) => Effect.Effect<Lock | undefined, JournalError, Scope.Scope>
    readonly isLocked: (name: string) => Kept<boolean>
    /** How many other people or keys have a journal here for the same XOS. */
    readonly others: Kept<number>
  }
>() {
  static readonly layer: Layer.Layer<Journal, never, XosConfig | Credential | JournalStore | Catalog | Reader> =
    Layer.effect(
      this,
      Effect.gen(function* () {
        const [{ baseUrl }, { apiKey }, store] = yield* Effect.all([XosConfig, Credential, JournalStore])
        const needs = Context.pick(
          XosConfig,
          Credential,
          JournalStore,
          Catalog,
          Reader
        )(yield* Effect.context<XosConfig | Credential | JournalStore | Catalog | Reader>())
        const unkept = yield* Ref.make(HashMap.empty<string, Unkept>())
        const takenUp = yield* Ref.make(HashSet.empty<string>())
        const processName = yield* cachedSuccess(drawName)

        const home: Kept<Home> = yield* cachedSuccess(Effect.provide(findHome({ asking: true }), needs))
        const homeEvenOffline = Effect.catchIf(
          home,
          (error) => error._tag !== "JournalUnavailable",
          (error) =>
            note(
              `Only this key's own writes are known, as XOS could not say whose it is. ${toErrorBody(error).detail}`
            ).pipe(Effect.zipRight(Effect.provide(findHome({ asking: false }), needs)))
        )
        const folder: Kept<Folder> = Effect.map(home, (own) => own.folder)
        const serialise = (value: unknown): string => withoutKey(apiKey, JSON.stringify(value))
        const unkeptOf = (id: string): Effect.Effect<Unkept | undefined> =>
          Effect.map(Ref.get(unkept), (all) => Option.getOrUndefined(HashMap.get(all, id)))

        const record: Journal["Type"]["record"] = Effect.fn("Journal.record")(function* (entry, whole) {
          const { change_id: id, type, write } = entry
          if (whole) {
            const remember = (own: Unkept): Unkept => ({ ...own, outcomes: HashMap.set(own.outcomes, write, whole) })
            yield* Ref.update(unkept, HashMap.modify(id, remember))
          }
          const hasOwnFile = isPlanId(id) || HashSet.has(yield* Ref.get(takenUp), id)
          const file = hasOwnFile ? ownFileOf(id) : processFileOf(id, yield* processName)
          // The line break in front keeps an entry clear of a torn one before it.
          yield* (yield* folder).append(file, `\n${serialise(entry)}\n`, { flush: type === "intent" })
          yield* store.prune
        })

        const history = Effect.fn("Journal.history")(function* (id: string) {
          const [stored, own] = [yield* readHistory(yield* folder, id), yield* unkeptOf(id)]
          if (!own) return stored
          return HashMap.map(stored, (known, write) =>
            Option.match(
              Option.filter(HashMap.get(own.outcomes, write), ({ outcome }) => outcome === known.outcome?.outcome),
              {
                onSome: (outcome) => ({ ...known, outcome }),
                onNone: () => known
              }
            )
          )
        })

        const savePlan: Journal["Type"]["savePlan"] = Effect.fn("Journal.savePlan")(function* (
          { writes, ...header },
          whole
        ) {
          function* lines(): Generator<string> {
            for (const part of [header, ...writes]) yield serialise(part)
          }
          yield* (yield* folder).put(planFileOf(header.id), lines())
          yield* store.prune
          const now = yield* Clock.currentTimeMillis
          if (whole) yield* Ref.update(unkept, HashMap.set(whole.id, { plan: whole, outcomes: HashMap.empty() }))
          yield* Ref.update(unkept, (all) => stillWorthKeeping(all, now))
        })

        return Journal.of({
          owner: Effect.map(home, ({ owner }) => owner),
          record,
          history,
          savePlan,
          begin: Effect.fn("Journal.begin")(function* (id) {
            if (!isPlanId(id)) yield* Ref.update(takenUp, HashSet.add(id))
            yield* (yield* folder).append(ownFileOf(id), "\n")
          }),
          changes: (only) => Stream.unwrap(Effect.map(homeEvenOffline, (own) => readChanges(own.folder, only))),
          loadPlan: Effect.fn("Journal.loadPlan")(function* (id) {
            return (yield* unkeptOf(id))?.plan ?? (yield* readPlan(yield* folder, id))
          }),
          loadHeader: (id) => Effect.flatMap(folder, (own) => readHeader(own, id)),
          openChanges: (plansSince) => Effect.flatMap(folder, (own) => readOpenChanges(own, plansSince)),
          mark: (id, mark, ...lines) =>
            Effect.flatMap(folder, (own) => own.append(`${id}.${mark}`, `${lines.join("\n") || mark}\n`)),
          unmark: (id, mark) => Effect.flatMap(folder, (own) => own.remove(`${id}.${mark}`)),
          marked: Effect.fnUntraced(function* (id, mark) {
            if (timeOfChange(id) === undefined) return []
            return [...(yield* Stream.runCollect((yield* folder).lines(`${id}.${mark}`)))].filter((line) => line !== "")
          }),
          lock: Effect.fn("Journal.lock")(function* (name) {
            const own = yield* folder
            return yield* Effect.repeat(own.tryLock(name), {
              schedule: lockSchedule,
              until: (lock) => lock !== undefined
            })
          }),
          isLocked: (name) =>
            Effect.scoped(Effect.flatMap(folder, (own) => Effect.map(own.tryLock(name), (lock) => !lock))),
          others: Effect.gen(function* () {
            const { name: own } = yield* homeEvenOffline
            const others = (yield* store.folderNames).filter(
              (name) => name.startsWith(prefixOf(baseUrl)) && name !== own
            )
            const contents = yield* Effect.forEach(others, (name) => store.folder(name).names)
            return contents.filter((names) => names.some((name) => name.endsWith(".jsonl"))).length
          })
        })
      })
    )
}
