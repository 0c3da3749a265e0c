import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HashSet from "effect/HashSet"
import * as Layer from "effect/Layer"
import * as Random from "effect/Random"
import * as Ref from "effect/Ref"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Entry, Outcome, Plan, PlanHeader } from "../domain/plans/format.ts"
import type { History, RecordedChange } from "../domain/plans/history.ts"
import { changeIdOf, isPlanId, timeOfChange } from "../domain/plans/ids.ts"
import type { Owner } from "../domain/plans/Owner.ts"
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
  readPlan,
  readWaitingPlans
} from "./internal/journal/files.ts"
import { makeMemoryOnly } from "./internal/journal/memoryOnly.ts"
import { findHome, type Home, type JournalError, prefixOf } from "./internal/journal/owner.ts"
import { JournalStore } from "./JournalStore.ts"
import { Reader } from "./Reader.ts"

export type { JournalError, Lock }

type JournalEffect<A> = Effect.Effect<A, JournalError>

type Needs = XosConfig | Credential | JournalStore | Catalog | Reader

/**
 * Small files beside a change's entries, each a few lines.
 * - `open`: a single POST that is running, in doubt or unheard of. Its fingerprint and its key.
 * - `closed`: a plan that holds nothing any more. One that has entries and no such mark is open.
 * - `undoing`, `undone`: the undos of it that have begun, and those that have ended.
 * - `superseded`: later changes that took over writes which this plan had given up.
 * - `overtaken`: plans with POSTs that ended while this one was waiting. It may not repeat them.
 * - `discarded`: a plan that the person turned down. Nothing more of it is applied.
 */
export type Mark = "open" | "closed" | "undoing" | "undone" | "superseded" | "overtaken" | "discarded"

/** A call that has less time left than this stops waiting for a lock. */
const LOCK_MARGIN_MILLIS = 10_000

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

/** One person's record of writes and plans. */
export class Journal extends Context.Tag("xos-mcp/Journal")<
  Journal,
  {
    readonly owner: JournalEffect<Owner | undefined>
    /** An intent is on the disk itself when this ends. `whole` has what an outcome withholds. */
    readonly record: (entry: Entry, whole?: Outcome) => JournalEffect<void>
    /** Gives the change a file of its own, for a caller that has its lock. A plan is open from then on. */
    readonly begin: (changeId: string) => JournalEffect<void>
    readonly history: (changeId: string) => JournalEffect<History>
    /** Every change, or just one. If XOS cannot say whose key this is, those made with the key itself. */
    readonly changes: (only?: string) => Stream.Stream<RecordedChange, JournalError>
    /** `whole` has the values that `stored` withholds. It lasts as long as the process. */
    readonly savePlan: (stored: Plan, whole: Plan | undefined) => JournalEffect<void>
    readonly loadPlan: (id: string) => JournalEffect<Plan | undefined>
    readonly loadHeader: (id: string) => JournalEffect<PlanHeader | undefined>
    /** The changes that can still hold a write against a repeat. */
    readonly openChanges: JournalEffect<ReadonlyArray<string>>
    /** The plans made since then that are not closed, begun or not. */
    readonly waitingPlans: (since: number) => JournalEffect<ReadonlyArray<string>>
    readonly mark: (changeId: string, mark: Mark, ...lines: ReadonlyArray<string>) => JournalEffect<void>
    readonly unmark: (changeId: string, mark: Mark) => JournalEffect<void>
    /** A mark's lines; none if it is not there. */
    readonly marked: (changeId: string, mark: Mark) => JournalEffect<ReadonlyArray<string>>
    /** Waits for whoever has it. Undefined if they outlast this call. */
    readonly lock: (name: string) => Effect.Effect<Lock | undefined, JournalError, Scope.Scope>
    readonly isLocked: (name: string) => JournalEffect<boolean>
    /** How many other people or keys have a journal here for the same XOS. */
    readonly others: JournalEffect<number>
  }
>() {
  static readonly layer: Layer.Layer<Journal, never, Needs> = Layer.effect(
    this,
    Effect.gen(function* () {
      const [{ baseUrl }, { apiKey }, store] = yield* Effect.all([XosConfig, Credential, JournalStore])
      // Only these, since the rest of the Layer's context must not replace a call's own.
      const needs = Context.pick(XosConfig, Credential, JournalStore, Catalog, Reader)(yield* Effect.context<Needs>())
      const memoryOnly = yield* makeMemoryOnly
      const singlesWithOwnFile = yield* Ref.make(HashSet.empty<string>())
      const processName = yield* cachedSuccess(drawName)

      const home: JournalEffect<Home> = yield* cachedSuccess(Effect.provide(findHome({ asking: true }), needs))
      const homeEvenOffline = Effect.catchIf(
        home,
        (error) => error._tag !== "JournalUnavailable",
        (error) =>
          note(
            `Only this key's own writes are known, as XOS could not say whose it is. ${toErrorBody(error).detail}`
          ).pipe(Effect.zipRight(Effect.provide(findHome({ asking: false }), needs)))
      )
      const folder: JournalEffect<Folder> = Effect.map(home, (own) => own.folder)
      const serialise = (value: unknown): string => withoutKey(apiKey, JSON.stringify(value))

      return Journal.of({
        owner: Effect.map(home, ({ owner }) => owner),
        record: Effect.fn("Journal.record")(function* (entry, whole) {
          const { change_id: id, type, write } = entry
          if (whole) yield* memoryOnly.keepOutcome(id, write, whole)
          const hasOwnFile = isPlanId(id) || HashSet.has(yield* Ref.get(singlesWithOwnFile), id)
          const file = hasOwnFile ? ownFileOf(id) : processFileOf(id, yield* processName)
          // The line break in front keeps an entry clear of a torn one before it.
          yield* (yield* folder).append(file, `\n${serialise(entry)}\n`, { flush: type === "intent" })
          yield* store.prune
        }),
        begin: Effect.fn("Journal.begin")(function* (id) {
          if (!isPlanId(id)) yield* Ref.update(singlesWithOwnFile, HashSet.add(id))
          yield* (yield* folder).append(ownFileOf(id), "\n")
        }),
        history: Effect.fn("Journal.history")(function* (id) {
          return yield* memoryOnly.fillIn(id, yield* readHistory(yield* folder, id))
        }),
        changes: (only) =>
          Effect.map(homeEvenOffline, (own) => readChanges(own.folder, only)).pipe(
            Stream.unwrap,
            Stream.withSpan("Journal.changes")
          ),
        savePlan: Effect.fn("Journal.savePlan")(function* ({ writes, ...header }, whole) {
          function* lines(): Generator<string> {
            for (const part of [header, ...writes]) yield serialise(part)
          }
          yield* (yield* folder).put(planFileOf(header.id), lines())
          yield* store.prune
          if (whole) yield* memoryOnly.keepPlan(whole)
          yield* memoryOnly.prune
        }),
        loadPlan: Effect.fn("Journal.loadPlan")(function* (id) {
          return (yield* memoryOnly.plan(id)) ?? (yield* readPlan(yield* folder, id))
        }),
        loadHeader: Effect.fn("Journal.loadHeader")(function* (id) {
          return yield* readHeader(yield* folder, id)
        }),
        openChanges: Effect.flatMap(folder, readOpenChanges).pipe(Effect.withSpan("Journal.openChanges")),
        waitingPlans: Effect.fn("Journal.waitingPlans")(function* (since) {
          return yield* readWaitingPlans(yield* folder, since)
        }),
        mark: Effect.fn("Journal.mark")(function* (id, mark, ...lines) {
          yield* (yield* folder).append(`${id}.${mark}`, `${lines.join("\n") || mark}\n`)
        }),
        unmark: Effect.fn("Journal.unmark")(function* (id, mark) {
          yield* (yield* folder).remove(`${id}.${mark}`)
        }),
        marked: Effect.fn("Journal.marked")(function* (id, mark) {
          if (timeOfChange(id) === undefined) return []
          return [...(yield* Stream.runCollect((yield* folder).lines(`${id}.${mark}`)))].filter((line) => line !== "")
        }),
        lock: Effect.fn("Journal.lock")(function* (name) {
          const attempt = (yield* folder).tryLock(name)
          return yield* Effect.repeat(attempt, { schedule: lockSchedule, until: (lock) => lock !== undefined })
        }),
        isLocked: Effect.fn("Journal.isLocked")(function* (name) {
          return (yield* Effect.scoped((yield* folder).tryLock(name))) === undefined
        }),
        others: Effect.gen(function* () {
          const { name: own } = yield* homeEvenOffline
          const others = (yield* store.folderNames).filter((name) => name.startsWith(prefixOf(baseUrl)) && name !== own)
          const contents = yield* Effect.forEach(others, (name) => store.folder(name).names)
          return contents.filter((names) => names.some((name) => name.endsWith(".jsonl"))).length
        }).pipe(Effect.withSpan("Journal.others"))
      })
    })
  )
}
