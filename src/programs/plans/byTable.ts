// A `table` step: each line of a pasted sheet is one write.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { needsZone, refuse } from "../../domain/checked.ts"
import { bodyShape, type Field } from "../../domain/contract/shapes.ts"
import { asText, groupBy } from "../../domain/json.ts"
import { type Grid, type Line, mapCells, valueIn } from "../../domain/plans/grid.ts"
import type { Step } from "../../domain/plans/steps.ts"
import { timeZone } from "../../domain/settings/typed.ts"
import { readSheet } from "../../domain/sheets/sheet.ts"
import { listed, quote } from "../../domain/text.ts"
import { calendarOf } from "../../domain/values/calendar.ts"
import { readValue } from "../../domain/values/read.ts"
import { note } from "../../layers/CurrentCall.ts"
import { chooseByLines } from "./byLines.ts"
import type { Choice, Chosen, Planning } from "./chosen.ts"

const isLocalTime = (field: Field, value: unknown): boolean =>
  field.kind === "instant" && needsZone(readValue(field, value))

/** A line with a time zone of its own, in a column or in `body`, gives its times by that zone's clock. */
const inOwnZones = Effect.fnUntraced(function* (
  { body = {}, number, operation, timeZone: stepZone }: Step,
  grid: Grid
) {
  const zones = grid.columns.find(({ field }) => field.name === "time_zone")
  const times = grid.columns.filter(({ field }) => field.kind === "instant")
  const shared = stepZone === undefined ? asText(body.time_zone) : ""
  const zoneOf = (line: Line): string => asText(valueIn(line, zones)) || shared
  const localInBody = [...bodyShape(operation).fields.values()].find((field) => isLocalTime(field, body[field.name]))
  if (localInBody && (zones || (shared && times.length > 0)))
    return yield* refuse(
      `${localInBody.name} in body is a local time, and the lines have a time zone of their own. Give it as a column, or with an offset.`
    )
  if (times.length === 0 || (!zones && !shared)) return grid
  yield* note(
    zones
      ? `Step ${number}: read each line's local times in its own ${quote(zones.header)}, where it has one.`
      : `Step ${number}: read the local times in the rows' own time_zone, ${quote(shared)}.`
  )
  const now = yield* Clock.currentTimeMillis
  const calendars = new Map(
    [...new Set(grid.lines.map(zoneOf))].map((name) => [
      name,
      Either.match(timeZone(name), {
        onLeft: (why) => refuse(`The line's time zone, ${quote(name)}, ${why}.`),
        onRight: (zone) => Either.right(calendarOf(zone, now))
      })
    ])
  )
  const lines = grid.lines.map((line) => {
    const own = zoneOf(line) ? calendars.get(zoneOf(line)) : undefined
    return own
      ? mapCells(line, times, (value, { field }) =>
          Either.flatMap(own, (calendar) => readValue(field, value, calendar))
        )
      : line
  })
  return { ...grid, lines }
})

/** Two lines that are alike may be meant, or pasted twice. */
const notesOnTwins = (chosen: ReadonlyArray<Chosen>): ReadonlyArray<string> => {
  const twins = [...groupBy(chosen, ({ body, path }) => JSON.stringify([path, body])).values()]
    .filter((alike) => alike.length > 1)
    .map(
      (alike) =>
        `(${listed(
          alike.map(({ line }) => String(line?.number)),
          5
        )})`
    )
  return twins.length > 0 ? [`some lines are the same, and each is a write: ${listed(twins, 5)}.`] : []
}

export const chooseByTable = (step: Step, text: string): Planning<Choice> =>
  Effect.gen(function* () {
    const sheet = yield* readSheet(step, text)
    const choice = yield* chooseByLines(step, yield* inOwnZones(step, sheet))
    yield* Effect.forEach([...sheet.notes, ...notesOnTwins(choice.chosen)], (said) =>
      note(`Step ${step.number}: ${said}`)
    )
    return choice
  })
