const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:\.(\d+))?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i
const STORED_WHOLE_SECOND = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$/

const spell = (wholeSecondMs: number, fraction: string): string => {
  const digits = fraction.slice(0, 6).replace(/0+$/, "")
  return `${new Date(wholeSecondMs).toISOString().slice(0, 19)}${digits === "" ? "" : `.${digits}`}+00:00`
}

/** An instant as PostgreSQL prints it. In this spelling, order as text is order in time. */
export const instantAt = (epochMs: number, microseconds = 0): string => {
  const milliseconds = epochMs % 1000
  return spell(epochMs - milliseconds, String(milliseconds * 1000 + microseconds).padStart(6, "0"))
}

export const isDate = (text: string): boolean => {
  const epochMs = Date.parse(`${text}T00:00:00Z`)
  // Date.parse would roll 30 February over into March.
  return !Number.isNaN(epochMs) && new Date(epochMs).toISOString().slice(0, 10) === text
}

/** The stored spelling of any ISO 8601 instant or date, or undefined if it is neither. No offset means UTC. */
export const normaliseInstant = (text: string): string | undefined => {
  const [, date, time = "00:00", seconds = "00", fraction = "", zone = "Z"] = INSTANT.exec(text) ?? []
  if (date === undefined || !isDate(date)) return undefined
  const offset = zone.length === 3 ? `${zone}:00` : zone.toUpperCase()
  const epochMs = Date.parse(`${date}T${time}:${seconds}${offset}`)
  return Number.isNaN(epochMs) ? undefined : spell(epochMs, fraction)
}

export const storedInstant = (value: unknown): unknown =>
  typeof value !== "string" || STORED_WHOLE_SECOND.test(value) ? value : (normaliseInstant(value) ?? value)

const FIRST_ROW_CREATED_AT = Date.UTC(2025, 8, 1, 9)
const MS_BETWEEN_SEEDED_ROWS = 1_237

/** Stamps rows to the microsecond, and moves on even when the system clock does not. */
export class Clock {
  /** Until this is set, time is the seed's: it starts in the past and takes a step for each stamp. */
  readMs: (() => number) | undefined
  private seedMs = FIRST_ROW_CREATED_AT
  private lastMicros = 0

  get isRunning(): boolean {
    return this.readMs !== undefined
  }

  nowMs(): number {
    return Math.floor(this.readMs?.() ?? this.seedMs)
  }

  /** Microseconds since 1970, more than at any earlier call. */
  tick(): number {
    const next = Math.max(this.nowMs() * 1000 + 137, this.lastMicros + 1)
    // A final zero would be trimmed, and a stamp always shows six digits.
    this.lastMicros = next % 10 === 0 ? next + 1 : next
    return this.lastMicros
  }

  /** `after` is a stamp that this one must also follow, since a test can store one from the future. */
  stamp(after?: unknown): string {
    this.seedMs += MS_BETWEEN_SEEDED_ROWS
    const micros = this.tick()
    const nowMs = Math.floor(micros / 1000)
    const afterMs = typeof after === "string" ? Date.parse(after) : Number.NaN
    return instantAt(afterMs >= nowMs ? afterMs + 1 : nowMs, micros % 1000)
  }
}
