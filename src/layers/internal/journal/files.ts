// Which of a journal's files holds what, and how each is read.
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { folding } from "../../../domain/folding.ts"
import { groupBy } from "../../../domain/json.ts"
import { lazily } from "../../../domain/lazy.ts"
import type { Entry, Plan, PlanHeader } from "../../../domain/plans/format.ts"
import {
  extentOf,
  type History,
  NO_HISTORY,
  type RecordedChange,
  type UndoReach,
  withEntry
} from "../../../domain/plans/history.ts"
import { isPlanId, timeOfChange } from "../../../domain/plans/ids.ts"
import type { PlanLine } from "../../../domain/plans/parse.ts"
import type { JournalUnavailable } from "../../../errors/ToolError.ts"
import type { Folder, Stored } from "./Folder.ts"

const parser = lazily(() => import("../../../domain/plans/parse.ts"))

const dayPrefixOf = (changeId: string): string =>
  `writes-${new Date(timeOfChange(changeId) ?? 0).toISOString().slice(0, 10)}-`

/** No two processes append to one file: a change's own file is under its lock, and other single writes go to the process's. */
export const ownFileOf = (changeId: string): string => `${changeId}.jsonl`

export const processFileOf = (changeId: string, process: string): string => `${dayPrefixOf(changeId)}${process}.jsonl`

export const planFileOf = (id: string): string => `${id}.plan`

const entriesIn = (folder: Folder, name: string, about = ""): Stream.Stream<Entry, JournalUnavailable> =>
  Stream.unwrap(
    Effect.map(parser, ({ parseEntry }) =>
      Stream.filterMap(folder.lines(name), (line) =>
        Option.fromNullable(line.includes(about) ? parseEntry(line) : undefined)
      )
    )
  )

/** A single write starts in its process's file. If it is taken up again, it goes on in its own. */
export const readHistory = Effect.fnUntraced(function* (
  folder: Folder,
  id: string
): Effect.fn.Return<History, JournalUnavailable> {
  if (timeOfChange(id) === undefined) return NO_HISTORY
  const shared = isPlanId(id) ? [] : (yield* folder.names).filter((name) => name.startsWith(dayPrefixOf(id)))
  return yield* Stream.fromIterable([...shared, ownFileOf(id)]).pipe(
    Stream.flatMap((name) => entriesIn(folder, name, id)),
    Stream.filter(({ change_id }) => change_id === id),
    Stream.run(folding(NO_HISTORY, withEntry))
  )
})

// Format 1 kept a plan in `<id>.json`.
const planLines = (folder: Folder, id: string): Stream.Stream<PlanLine, JournalUnavailable> =>
  isPlanId(id)
    ? Stream.unwrap(
        Effect.map(parser, ({ parsePlanLine }) =>
          Stream.mapConcat(Stream.concat(folder.lines(planFileOf(id)), folder.lines(`${id}.json`)), parsePlanLine)
        )
      )
    : Stream.empty

export const readHeader = (folder: Folder, id: string): Stored<PlanHeader | undefined> =>
  Effect.map(isPlanId(id) ? Stream.runHead(planLines(folder, id)) : Effect.succeedNone, (first) =>
    Option.isSome(first) && "header" in first.value ? first.value.header : undefined
  )

/** Undefined unless the plan is there whole. */
export const readPlan = (folder: Folder, id: string): Stored<Plan | undefined> =>
  Effect.map(Stream.runCollect(planLines(folder, id)), (lines) => {
    const [first, ...rest] = Chunk.toReadonlyArray(lines)
    const writes = rest.flatMap((line) => ("write" in line ? [line.write] : []))
    return first && "header" in first && first.header.write_count === writes.length
      ? { ...first.header, writes }
      : undefined
  })

const plansIn = (names: ReadonlyArray<string>, ending: string): ReadonlyArray<string> =>
  names.flatMap((name) => (name.endsWith(`.${ending}`) ? [name.slice(0, -ending.length - 1)] : [])).filter(isPlanId)

/** What is read once for all the changes of a folder. */
interface Contents {
  readonly names: ReadonlySet<string>
  /** The headers of the plans of format 1 that were applied whole. */
  readonly oldPlans: ReadonlyArray<PlanHeader | undefined>
}

const readContents = Effect.fnUntraced(function* (folder: Folder) {
  const all = yield* folder.names
  const names = new Set(all)
  const closed = plansIn(all, "json").filter((id) => names.has(`${id}.closed`))
  return { names, oldPlans: yield* Effect.forEach(closed, (id) => readHeader(folder, id)) } satisfies Contents
})

/** Format 1 had no `undone` mark. Its undos have one write for each that they reverse. */
const reachInFormat1 = ({ oldPlans }: Contents, id: string, history: History): UndoReach | undefined => {
  const counts = oldPlans.flatMap((plan) => (plan?.undoes === id ? [plan.write_count] : []))
  if (counts.length === 0) return undefined
  const reversed = counts.reduce((sum, count) => sum + count)
  return reversed >= extentOf(history).writes ? "all" : reversed > 0 ? "some" : "none"
}

const readChange = Effect.fnUntraced(function* (folder: Folder, contents: Contents, id: string, known?: History) {
  const { names } = contents
  const history = known ?? (yield* readHistory(folder, id))
  const ended = names.has(`${id}.undone`) ? [...(yield* Stream.runCollect(folder.lines(`${id}.undone`)))] : []
  const reach = (["all", "some", "none"] as const).find((one) => ended.some((line) => line.endsWith(` ${one}`)))
  const undo = reach ?? reachInFormat1(contents, id, history) ?? (names.has(`${id}.undoing`) ? "some" : undefined)
  return { id, history, header: yield* readHeader(folder, id), undo } satisfies RecordedChange
})

/** Every change that has entries, or just one. Only one file is in memory at a time. */
export const readChanges = (
  folder: Folder,
  only: string | undefined
): Stream.Stream<RecordedChange, JournalUnavailable> =>
  Stream.flatMap(Stream.fromEffect(readContents(folder)), (contents) => {
    const { names } = contents
    if (only !== undefined) return Stream.fromEffect(readChange(folder, contents, only))
    const changesIn = Effect.fnUntraced(function* (file: string) {
      if (!file.startsWith("writes-")) return [yield* readChange(folder, contents, file.slice(0, -".jsonl".length))]
      const byChange = groupBy(yield* Stream.runCollect(entriesIn(folder, file)), ({ change_id }) => change_id)
      return yield* Effect.forEach(
        [...byChange].filter(([id]) => !names.has(ownFileOf(id))),
        ([id, entries]) => readChange(folder, contents, id, entries.reduce(withEntry, NO_HISTORY))
      )
    })
    return Stream.flatMap(Stream.fromIterable([...names].filter((name) => name.endsWith(".jsonl"))), (file) =>
      Stream.fromIterableEffect(changesIn(file))
    )
  }).pipe(Stream.filter(({ history }) => !HashMap.isEmpty(history)))

export const readOpenChanges = (folder: Folder): Stored<ReadonlyArray<string>> =>
  Effect.map(folder.names, (all) => {
    const names = new Set(all)
    return all.flatMap((name) => {
      const [id = "", ending] = name.split(".")
      const isOpen = isPlanId(id) ? ending === "jsonl" && !names.has(`${id}.closed`) : ending === "open"
      return isOpen ? [id] : []
    })
  })

export const readWaitingPlans = (folder: Folder, since: number): Stored<ReadonlyArray<string>> =>
  Effect.map(folder.names, (all) => {
    const names = new Set(all)
    return [...plansIn(all, "plan"), ...plansIn(all, "json")].filter(
      (id) => !names.has(`${id}.closed`) && (timeOfChange(id) ?? 0) >= since
    )
  })
