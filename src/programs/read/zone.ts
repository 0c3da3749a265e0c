import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, needsZone, refuse } from "../../domain/checked.ts"
import { lazily } from "../../domain/lazy.ts"
import { timeZone } from "../../domain/settings/typed.ts"
import { listed, printable, quote } from "../../domain/text.ts"
import type { Calendar } from "../../domain/values/time.ts"
import { InvalidParams, type ToolError } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { XosConfig } from "../../layers/Config.ts"
import { CurrentCall, inZone, usedZone } from "../../layers/CurrentCall.ts"
import { Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"

const readZone = (given: string): Checked<string> =>
  Either.orElse(timeZone(given.trim()), (why) => refuse(`time_zone ${quote(given)} ${why}.`))

/** Runs a tool's work in the zone that its call named, if it did. A zone that does not exist is refused at once. */
export const inNamedZone = <A, E, R>(
  work: Effect.Effect<A, E, R>,
  given: string | undefined
): Effect.Effect<A, E | ToolError, R> =>
  given === undefined ? work : Effect.flatMap(readZone(given), (zone) => inZone(work, zone))

/** None if this key may not list the projects. */
const projectZones: Effect.Effect<ReadonlyArray<string>, ToolError, ReadServices> = Effect.gen(function* () {
  const projects = (yield* (yield* Catalog).contract).operations.get("projects.list")
  return projects ? yield* (yield* Rows).projectZones(projects) : []
}).pipe(
  Effect.catchIf(
    (error) => error._tag === "Denied" || (error._tag === "ApiProblem" && [401, 404].includes(error.status)),
    () => Effect.succeed([])
  )
)

/** The call's zone, else the server's, else the one that all the key's projects share. Undefined with none of these. */
export const knownZone: Effect.Effect<string | undefined, ToolError, ReadServices> = Effect.gen(function* () {
  const named = (yield* CurrentCall).timeZone ?? (yield* XosConfig).timeZone
  if (named !== undefined) return yield* readZone(named)
  const [only, ...others] = yield* projectZones
  return only !== undefined && others.length === 0 ? Either.getOrUndefined(readZone(only)) : undefined
})

/** The zone of the call's days and local times. Nothing falls back to UTC. */
export const callZone: Effect.Effect<string, ToolError, ReadServices> = Effect.gen(function* () {
  const zone = yield* knownZone
  if (zone !== undefined) return yield* Effect.as(usedZone(zone), zone)
  const zones = yield* projectZones
  const where = zones.length > 0 ? `The projects are in ${printable(listed(zones, 12))}.` : "No project shows one."
  return yield* new InvalidParams({
    message: `A day or a local time needs a time zone, and none is known. ${where} Give time_zone (for xos_read, inside query), or times with an offset. The operator can set one with --time-zone.`
  })
})

const calendars = lazily(() => import("../../domain/values/calendar.ts"))

export const callCalendar: Effect.Effect<Calendar, ToolError, ReadServices> = Effect.gen(function* () {
  const zone = yield* callZone
  return (yield* calendars).calendarOf(zone, yield* Clock.currentTimeMillis)
})

/** Reads values without a zone if they need none, so that most calls never look for one. */
export const withCalendar = <A>(
  read: (calendar: Calendar | undefined) => Checked<A>
): Effect.Effect<A, ToolError, ReadServices> =>
  Effect.suspend(() => {
    const plain = read(undefined)
    return needsZone(plain) ? Effect.flatMap(callCalendar, read) : plain
  })
