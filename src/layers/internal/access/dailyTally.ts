import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { InvalidConfiguration } from "../../../errors/ToolError.ts"
import { XosConfig } from "../../Config.ts"
import { JournalStore } from "../../JournalStore.ts"
import { makeTally, type Spending, type Tally } from "../../WriteCount.ts"
import { sha256 } from "../files.ts"

const DAY_MILLIS = 86_400_000

const fileOf = (time: number): string => `${new Date(time).toISOString().slice(0, 10)}.txt`

const toLine = ({ at, key, rows }: Spending): string => `\n${at} ${rows} ${key ?? "-"}\n`

const fromLine = (line: string): ReadonlyArray<Spending> => {
  const [, at, rows, key] = /^(\d+) (\d+) (?:-|(\w+))$/.exec(line) ?? []
  return at === undefined ? [] : [{ at: Number(at), rows: Number(rows), key }]
}

/** One person's writes in any 24 hours. It goes by their name, so neither a new key nor a restart clears it. */
export const dailyTally = Effect.fnUntraced(function* (
  name: string
): Effect.fn.Return<Tally["Type"], InvalidConfiguration, XosConfig | JournalStore> {
  const [{ baseUrl }, store, now] = [yield* XosConfig, yield* JournalStore, yield* Clock.currentTimeMillis]
  const folder = store.folder(`count-${sha256(`${baseUrl}\n${name}`).slice(0, 24)}`)
  const earlier = yield* Stream.make(fileOf(now - DAY_MILLIS), fileOf(now)).pipe(
    Stream.flatMap(folder.lines),
    Stream.mapConcat(fromLine),
    Stream.runCollect,
    Effect.mapError(
      ({ cause }) =>
        new InvalidConfiguration({
          detail: `The count of writes in ${folder.path} cannot be read (${cause.message}). Mend its permissions.`,
          cause
        })
    )
  )
  return yield* makeTally({
    lastsMillis: DAY_MILLIS,
    earlier,
    keep: (spending) =>
      Effect.catchAll(folder.append(fileOf(spending.at), toLine(spending)), ({ cause }) =>
        Effect.logError(`A write was counted in memory only: ${cause.message}`)
      )
  })
})
