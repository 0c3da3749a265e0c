// Apart from the format's Schemas, which load only when a journal is read.

export const FORMAT_VERSION = 2

/** XOS remembers an Idempotency-Key for 24 hours. A plan must be over before its keys are forgotten. */
export const PLAN_LIFE_MILLIS = 23 * 3_600_000
