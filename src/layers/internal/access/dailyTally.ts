// One person's writes in any 24 hours, in files that every process on this machine adds to and reads.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { type Spending, SpendingLine } from "../../../domain/access/spending.ts"
import { InvalidConfiguration } from "../../../errors/ToolError.ts"
import { XosConfig } from "../../Config.ts"
import { randomName, sha256 } from "../../files.ts"
import { JournalStore } from "../../JournalStore.ts"
import { makeTally, type WriteTally } from "../../WriteCount.ts"

const DAY_MILLIS = 86_400_000

const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10)

// The line break in front keeps a line clear of a torn one before it.
const toLine = (spending: Spending): string => `\n${Schema.encodeSync(SpendingLine)(spending)}\n`

const fromLine = Schema.decodeOption(SpendingLine)

/** It goes by the person's name, so neither a new key nor a restart clears it. */
export const dailyTally = Effect.fnUntraced(function* (
  name: string
): Effect.fn.Return<WriteTally, InvalidConfiguration, XosConfig | JournalStore> {
  const [{ baseUrl }, store] = [yield* XosConfig, yield* JournalStore]
  const folder = store.folder(`count-${sha256(`${baseUrl}\n${name}`).slice(0, 24)}`)
  const thisProcess = randomName()

  const elsewhere = Effect.gen(function* () {
    const since = (yield* Clock.currentTimeMillis) - DAY_MILLIS
    const files = (yield* folder.names).filter((file) => file >= dayOf(since) && !file.includes(thisProcess))
    return yield* Stream.fromIterable(files).pipe(
      Stream.flatMap(folder.lines),
      Stream.filter((line) => line !== ""),
      Stream.filterMap((line) => fromLine(line)),
      Stream.filter(({ at }) => at > since),
      Stream.runCollect
    )
  })
  yield* Effect.mapError(
    elsewhere,
    ({ cause }) =>
      new InvalidConfiguration({
        detail: `The count of writes in ${folder.path} cannot be read (${cause.message}). Mend its permissions.`,
        cause
      })
  )

  return yield* makeTally({
    lastsMillis: DAY_MILLIS,
    elsewhere,
    announce: Effect.fnUntraced(function* (spendings) {
      if (spendings.length === 0) return
      const file = `${dayOf(yield* Clock.currentTimeMillis)}-${thisProcess}-aside-${randomName()}.txt`
      yield* Effect.acquireRelease(folder.append(file, spendings.map(toLine).join("")), () =>
        Effect.ignore(folder.remove(file))
      )
    }),
    keep: (spending) =>
      Effect.catchAll(folder.append(`${dayOf(spending.at)}-${thisProcess}.txt`, toLine(spending)), ({ cause }) =>
        Effect.logError(`A write was counted in memory only: ${cause.message}`)
      )
  })
})
