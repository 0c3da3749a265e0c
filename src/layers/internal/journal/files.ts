// Which of a journal's files holds what, and how each is read.
import * as Chunk from "effect/Chunk"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Option from "effect/Option"
import * as Stream from "effect/Stream"
import { groupBy } from "../../../domain/json.ts"
import type { Entry, Plan, PlanHeader } from "../../../domain/plans/format.ts"
import { type History, NO_HISTORY, type RecordedChange, withEntry } from "../../../domain/plans/history.ts"
import { isPlanId, timeOfChange } from "../../../domain/plans/ids.ts"
import { type PlanLine, parseEntry, parsePlanLine } from "../../../domain/plans/parse.ts"
import type { JournalUnavailable } from "../../../errors/ToolError.ts"
import type { Folder, Stored } from "./Folder.ts"

/** `Stream.runFold` recurses over a chunk, and overflows the stack on one of many thousands. */
const FOLDED_AT_ONCE = 500

const dayPrefixOf = (changeId: string): string =>
  `writes-${new Date(timeOfChange(changeId) ?? 0).toISOString().slice(0, 10)}-`

/** No two processes append to one file: a change's own file is under its lock, and other single writes go to the process's. */
export const ownFileOf = (changeId: string): string => `${changeId}.jsonl`

export const processFileOf = (changeId: string, process: string): string => `${dayPrefixOf(changeId)}${process}.jsonl`

export const planFileOf = (id: string): string => `${id}.plan`

const entriesIn = (folder: Folder, name: string, about = ""): Stream.Stream<Entry, JournalUnavailable> =>
  Stream.filterMap(folder.lines(name), (line) =>
    Option.fromNullable(line.includes(about) ? parseEntry(line) : undefined)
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
    Stream.rechunk(FOLDED_AT_ONCE),
    Stream.runFold(NO_HISTORY, withEntry)
  )
})

// Format 1 kept a plan in `<id>.json`.
const planLines = (folder: Folder, id: string): Stream.Stream<PlanLine, JournalUnavailable> =>
  isPlanId(id)
    ? Stream.mapConcat(Stream.concat(folder.lines(planFileOf(id)), folder.lines(`${id}.json`)), parsePlanLine)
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

const readChange = Effect.fnUntraced(function* (
  folder: Folder,
  names: ReadonlySet<string>,
  id: string,
  known?: History
) {
  const history = known ?? (yield* readHistory(folder, id))
  const ended = names.has(`${id}.undone`) ? [...(yield* Stream.runCollect(folder.lines(`${id}.undone`)))] : []
  const reach = (["all", "some", "none"] as const).find((one) => ended.some((line) => line.endsWith(` ${one}`)))
  const undo = reach ?? (names.has(`${id}.undoing`) ? "some" : undefined)
  return { id, history, header: yield* readHeader(folder, id), undo } satisfies RecordedChange
})

/** Every change that has entries, or just one. Only one file is in memory at a time. */
export const readChanges = (
  folder: Folder,
  only: string | undefined
): Stream.Stream<RecordedChange, JournalUnavailable> =>
  Stream.flatMap(Stream.fromEffect(folder.names), (all) => {
    const names = new Set(all)
    if (only !== undefined) return Stream.fromEffect(readChange(folder, names, only))
    const changesIn = Effect.fnUntraced(function* (file: string) {
      if (!file.startsWith("writes-")) return [yield* readChange(folder, names, file.slice(0, -".jsonl".length))]
      const byChange = groupBy(yield* Stream.runCollect(entriesIn(folder, file)), ({ change_id }) => change_id)
      return yield* Effect.forEach(
        [...byChange].filter(([id]) => !names.has(ownFileOf(id))),
        ([id, entries]) => readChange(folder, names, id, entries.reduce(withEntry, NO_HISTORY))
      )
    })
    return Stream.flatMap(Stream.fromIterable(all.filter((name) => name.endsWith(".jsonl"))), (file) =>
      Stream.rechunk(Stream.fromIterableEffect(changesIn(file)), FOLDED_AT_ONCE)
    )
  }).pipe(Stream.filter(({ history }) => !HashMap.isEmpty(history)))

/** With `plansSince`, also the closed plans that were made from then on. */
export const readOpenChanges = (folder: Folder, plansSince = Number.POSITIVE_INFINITY): Stored<ReadonlyArray<string>> =>
  Effect.map(folder.names, (all) => {
    const names = new Set(all)
    return all.flatMap((name) => {
      const [id = "", ending] = name.split(".")
      if (!isPlanId(id)) return ending === "open" ? [id] : []
      return ending === "jsonl" && (!names.has(`${id}.closed`) || (timeOfChange(id) ?? 0) >= plansSince) ? [id] : []
    })
  })
