import { QueryTooLarge } from "../../errors/ToolError.ts"

export const LONGEST_SQL = 20_000
/** Over all the tables of one query, and in one export. */
export const MOST_ROWS = 250_000
export const MOST_READ_CHARACTERS = 64_000_000
/** Queries queue for the engine, so one may hold it for only a part of the time that the next one has. */
export const ENGINE_SECONDS = 15

const FILTER =
  "Narrow it: compare a table's own columns with values in WHERE (a project_id, a range of dates), joined by AND"

const LIMITS = {
  "call time": ["time", `The rows could not all be read within the call's time. ${FILTER}.`],
  "rate limit": ["requests", `XOS's rate limit ran out before all the rows were read. ${FILTER}, or wait a minute.`],
  "rows read": ["rows", `The query needs more than ${MOST_ROWS} rows from XOS. ${FILTER}.`],
  "text read": ["memory", `The query needs more than 64 MB from XOS. Name only the columns that you need. ${FILTER}.`],
  "engine time": [
    "time",
    `The query was stopped after ${ENGINE_SECONDS} seconds of computing. Look for a join with no condition, or a recursion or series with no end.`
  ],
  "engine memory": [
    "memory",
    "The query was stopped as it ran out of memory. Look for a join with no condition, a recursion or series with no end, or a very long expression."
  ],
  result: ["memory", "The result is over 50 MB. Select fewer rows or columns."]
} as const

export const tooLarge = (limit: keyof typeof LIMITS): QueryTooLarge =>
  new QueryTooLarge({ outOf: LIMITS[limit][0], detail: LIMITS[limit][1] })
