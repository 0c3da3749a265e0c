import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import {
  type Change,
  changeIdOf,
  type Entry,
  FORMAT_VERSION,
  type History,
  historyOf,
  isPlanId,
  type Plan,
  parseEntry,
  parsePlan,
  type Settlement,
  timeOfChange
} from "../domain/plans/format.ts"
import { withoutKey } from "../domain/settings/connection.ts"
import type { JournalUnavailable } from "../errors/ToolError.ts"
import { XosConfig } from "./Config.ts"
import { Credential } from "./Credential.ts"
import { randomName, sha256 } from "./internal/files.ts"
import type { Stored } from "./internal/journal/Folder.ts"
import { JournalStore } from "./JournalStore.ts"

/** `closed`: wholly applied, or wholly undone. `undoing`: an undo of it has begun, so it must not go on. */
export type Mark = "closed" | "undoing"

export const newChangeId = (kind: "chg" | "plan"): Effect.Effect<string> =>
  Effect.map(Clock.currentTimeMillis, (now) => changeIdOf(kind, now, randomName()))

const dayPrefixOf = (changeId: string): string =>
  `writes-${new Date(timeOfChange(changeId) ?? 0).toISOString().slice(0, 10)}-`

export class Journal extends Context.Tag("xos-mcp/Journal")<
  Journal,
  {
    /** On the disk when this ends. If it fails, the write must not be sent. */
    readonly recordIntent: (changeId: string, write: number, change: Change) => Stored<void>
    /** Cannot fail: the write has happened or not, and its caller must hear which. */
    readonly recordOutcome: (
      changeId: string,
      write: number,
      stored: Settlement,
      whole?: Settlement
    ) => Effect.Effect<void>
    readonly history: (changeId: string) => Stored<History>
    /** The lines of every file of entries, a file at a time. */
    readonly files: Stored<ReadonlyArray<Stored<ReadonlyArray<string>>>>
    /** `whole` has the values that `stored` withholds. It lasts as long as the process. */
    readonly savePlan: (stored: Plan, whole: Plan) => Stored<void>
    readonly loadPlan: (id: string) => Stored<Plan | undefined>
    /** Plans that have been started, and are not closed. */
    readonly openPlans: Stored<ReadonlyArray<string>>
    readonly mark: (planId: string, mark: Mark) => Stored<void>
    readonly isMarked: (planId: string, mark: Mark) => Stored<boolean>
    readonly tryLock: (
      planId: string
    ) => Effect.Effect<Effect.Effect<boolean> | undefined, JournalUnavailable, Scope.Scope>
  }
>() {
  static readonly layer: Layer.Layer<Journal, never, XosConfig | Credential | JournalStore> = Layer.effect(
    this,
    Effect.gen(function* () {
      const [{ baseUrl }, { apiKey, name }, { folder, prune: pruneDaily }] = yield* Effect.all([
        XosConfig,
        Credential,
        JournalStore
      ])
      const store = folder(sha256([baseUrl, Redacted.value(apiKey), ...(name ? [name] : [])].join("\n")).slice(0, 24))
      const wholePlans = new Map<string, { readonly plan: Plan; readonly bound: Map<number, Settlement["bound"]> }>()
      const ownName = yield* Effect.cached(Effect.sync(randomName))
      const serialise = (value: unknown): string => withoutKey(apiKey, JSON.stringify(value))

      // No two processes append to one file: a plan's file is under its lock, and single writes go to the process's own.
      // The line break in front keeps an entry clear of a torn one before it.
      const append = Effect.fnUntraced(function* (
        changeId: string,
        write: number,
        type: Entry["type"],
        rest: Change | Settlement
      ) {
        const at = new Date(yield* Clock.currentTimeMillis).toISOString()
        const name = isPlanId(changeId) ? `${changeId}.jsonl` : `${dayPrefixOf(changeId)}${yield* ownName}.jsonl`
        yield* store.append(
          name,
          `\n${serialise({ v: FORMAT_VERSION, at, change_id: changeId, write, type, ...rest })}\n`,
          { flush: type === "intent" }
        )
      })
      const linesOf = (name: string): Stored<ReadonlyArray<string>> =>
        Effect.map(Stream.runCollect(store.lines(name)), (lines) => [...lines])

      return Journal.of({
        recordIntent: (changeId, write, change) =>
          Effect.zipRight(pruneDaily, append(changeId, write, "intent", change)),
        recordOutcome: (changeId, write, stored, whole = stored) =>
          Effect.sync(() => wholePlans.get(changeId)?.bound.set(write, whole.bound)).pipe(
            Effect.zipRight(append(changeId, write, "outcome", stored)),
            Effect.catchAll(() =>
              Effect.logError(`The journal could not record that write ${write} of ${changeId} was ${stored.outcome}.`)
            )
          ),
        history: Effect.fnUntraced(function* (changeId) {
          if (timeOfChange(changeId) === undefined) return new Map()
          const prefix = dayPrefixOf(changeId)
          const names = isPlanId(changeId)
            ? [`${changeId}.jsonl`]
            : (yield* store.names).filter((name) => name.startsWith(prefix))
          const lines = (yield* Effect.forEach(names, linesOf)).flatMap((all) =>
            all.filter((line) => line.includes(changeId))
          )
          const entries = lines
            .flatMap((line) => parseEntry(line) ?? [])
            .filter((entry) => entry.change_id === changeId)
          const bound = wholePlans.get(changeId)?.bound
          return historyOf(
            entries.map((entry) =>
              entry.type === "outcome" && bound?.has(entry.write) ? { ...entry, bound: bound.get(entry.write) } : entry
            )
          )
        }),
        files: Effect.map(store.names, (names) => names.filter((name) => name.endsWith(".jsonl")).map(linesOf)),
        savePlan: Effect.fnUntraced(function* (stored, whole) {
          yield* Effect.zipRight(pruneDaily, store.put(`${stored.id}.json`, [serialise(stored)]))
          const now = yield* Clock.currentTimeMillis
          for (const [id, { plan }] of wholePlans) if (Date.parse(plan.expires_at) < now) wholePlans.delete(id)
          if (stored.writes.some(({ withheld }) => withheld))
            wholePlans.set(whole.id, { plan: whole, bound: new Map() })
        }),
        loadPlan: (id) =>
          Effect.suspend(() =>
            wholePlans.has(id) || !isPlanId(id)
              ? Effect.succeed(wholePlans.get(id)?.plan)
              : Effect.map(linesOf(`${id}.json`), ([line = ""]) => parsePlan(line))
          ),
        openPlans: Effect.map(store.names, (all) => {
          const names = new Set(all)
          return all
            .filter((name) => name.endsWith(".jsonl"))
            .map((name) => name.slice(0, -".jsonl".length))
            .filter((id) => isPlanId(id) && !names.has(`${id}.closed`))
        }),
        mark: (planId, mark) => (isPlanId(planId) ? store.put(`${planId}.${mark}`, [mark]) : Effect.void),
        isMarked: (planId, mark) => Effect.map(store.names, (names) => names.includes(`${planId}.${mark}`)),
        tryLock: (id) => Effect.map(store.tryLock(id), (lock) => lock?.isHeld)
      })
    })
  )
}
