import * as Either from "effect/Either"
import { Temporal } from "temporal-polyfill"
import { type Checked, refuse } from "../checked.ts"
import { bodyFieldsOf } from "../contract/body.ts"
import type { Operation } from "../contract/Contract.ts"
import { type Field, resourceShape } from "../contract/shapes.ts"
import { asText, type Row } from "../json.ts"
import { findName } from "../names.ts"
import { quote } from "../text.ts"
import { sameValue } from "../values.ts"

export interface ShiftArguments {
  readonly fields: ReadonlyArray<string>
  readonly by: string
  readonly time_zone?: string | undefined
}

export interface Shift {
  readonly fields: ReadonlyArray<string>
  /** It moves instants by days, weeks or months, which are as long as a zone says. */
  readonly needsZone: boolean
  /** The moved values of a row. Null stays null, and so is not among them. */
  readonly of: (row: Row, zone: string) => Checked<Row>
}

const attempt = <A>(compute: () => A, message: string): Checked<A> =>
  Either.orElse(Either.try(compute), () => refuse(message))

const isWholeDays = (duration: Temporal.Duration): boolean =>
  Number.isInteger(duration.with({ years: 0, months: 0, weeks: 0, days: 0 }).total("hours") / 24)

/** Hours are elapsed time. Days, weeks and months follow the zone's calendar. */
export const parseShift = (update: Operation, { by, fields: given }: ShiftArguments): Checked<Shift> =>
  Either.gen(function* () {
    if (update.method !== "PATCH") return yield* refuse(`shift works with an update, and ${update.id} is not one.`)
    const forms = 'Give an ISO 8601 duration such as "PT2H", "-PT30M" or "P1D".'
    const duration = yield* attempt(
      () => Temporal.Duration.from(by.trim()),
      `shift.by ${quote(by)} is not a duration. ${forms}`
    )
    if (duration.blank) return yield* refuse(`shift.by ${quote(by)} moves nothing. ${forms}`)

    const shape = resourceShape(update).fields
    const movable = bodyFieldsOf(update).filter((name) => ["instant", "date"].includes(shape.get(name)?.kind ?? ""))
    const names = yield* Either.all(
      given.map((name) => findName(`date or time that ${update.id} can set`, name, movable))
    )
    if (names.length === 0) return yield* refuse(`shift.fields is empty. It takes: ${movable.join(", ")}.`)
    const fields = [...new Set(names)].flatMap((name) => shape.get(name) ?? [])
    const date = fields.find(({ kind }) => kind === "date")
    if (date && !isWholeDays(duration))
      return yield* refuse(`${date.name} is a date, so it moves by whole days only, not by ${quote(by)}.`)

    const move = ({ kind, name }: Field, value: unknown, zone: string): Checked<readonly [string, string]> =>
      attempt(
        () => {
          const moved =
            kind === "date"
              ? Temporal.PlainDate.from(String(value)).add(duration)
              : Temporal.Instant.from(String(value)).toZonedDateTimeISO(zone).add(duration).toInstant()
          return [name, moved.toString()] as const
        },
        `${name} is ${quote(value)} on a row, which cannot be moved by ${quote(by)}.`
      )
    return {
      fields: [...new Set(names)],
      needsZone:
        fields.some(({ kind }) => kind === "instant") &&
        [duration.years, duration.months, duration.weeks, duration.days].some((count) => count !== 0),
      of: (row: Row, zone: string) =>
        Either.map(
          Either.all(
            fields.filter(({ name }) => row[name] !== null).map((field) => move(field, row[field.name], zone))
          ),
          (entries): Row => Object.fromEntries(entries)
        )
    }
  })

/** For a zone that the call did not name: refuses a move that ends elsewhere by the clock of the row's own zone. */
export const checkOwnZone = (shift: Shift, row: Row, zone: string): Checked<void> => {
  const own = asText(row.time_zone)
  const both = own === "" || own === zone ? undefined : Either.all([shift.of(row, zone), shift.of(row, own)])
  return both && Either.isRight(both) && !sameValue(...both.right)
    ? refuse(
        `A row keeps its times in ${quote(own)}, whose clocks change on other days than those of ${zone}. Give the zone that is meant as time_zone.`
      )
    : Either.void
}
