// PostgreSQL takes a day for its first moment, so `starts_at <= '2027-06-17'` leaves out nearly all of the 17th. One writer
// means the whole day by that and another means midnight, so neither is guessed.
import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { alternativesIn, asColumn, operationsIn, unwrapped } from "./expressions.ts"
import { conditionsOf, type PlanView } from "./planView.ts"

/** `<` and `>=` mean the same of a day as of its first moment. */
const AMBIGUOUS = ["<=", ">", "=", "<>"]
const MIRRORED: Readonly<Record<string, string>> = { ">=": "<=", "<": ">", "<=": ">=", ">": "<" }
const OPERATORS = ["= ANY", "<> ALL", ...AMBIGUOUS, ">=", "<"]

const DAY = /::date(?:\[\])?$|^(?:to_)?date\(|^CURRENT_DATE$|^\(CURRENT_DATE [+-] \d+\)$/
const LITERAL_TIMES = /^'[^']*'::timestamp with(?:out)? time zone(?:\[\])?$/
const MIDNIGHT = /(\d{4}-\d\d-\d\d) 00:00:00(?!\.)/g

/** The plan holds literals already worked out, so only the query's text tells a day from a midnight that was spelt out. */
const wasTypedAsDay = (literal: string, sql: string): boolean =>
  LITERAL_TIMES.test(literal) &&
  [...literal.matchAll(MIDNIGHT)].some(
    ([, day]) =>
      !new RegExp(`${day}[ T]0?0:00`).test(sql) && (sql.includes(`'${day}'`) || !/\d:\d\d|interval|trunc/i.test(sql))
  )

/** Refuses a comparison of a time with a day whose answer turns on what the day stands for. */
export const checkDays = (view: PlanView, sql: string): Checked<void> => {
  /** What an expression's value is one of: through a subquery, `coalesce`, `min`, `max` and a zone. */
  const sourcesOf = (expression: string): ReadonlyArray<string> => {
    const subquery = view.nodes.find((node) => expression === `(${node["Subplan Name"]}).col1`)
    return alternativesIn(view.expand(subquery?.Output?.[0] ?? expression)).map((own) =>
      own.replace(/^(?:min|max)\((.*)\)$|^\((\S+) AT TIME ZONE .*\)$/, "$1$2")
    )
  }
  const columnIn = (expression: string, type: string): string | undefined =>
    sourcesOf(expression)
      .flatMap((own) => (asColumn(own) ? view.readIn(own) : []))
      .find(({ column }) => column.type === type)?.column.name
  const isDay = (expression: string): boolean =>
    DAY.test(expression) || columnIn(expression, "date") !== undefined || wasTypedAsDay(expression, sql)

  const comparisons = view.nodes
    .flatMap((node) => [...conditionsOf(node), ...(node.Output ?? [])])
    .flatMap((expression) => operationsIn(view.expand(expression), OPERATORS))
    .flatMap(({ left, operator, right }) =>
      operator.includes(" ")
        ? [{ left, operator: operator.replace(/ .*/, ""), right: unwrapped(right) }]
        : [
            { left, operator, right },
            { left: right, operator: MIRRORED[operator] ?? operator, right: left }
          ]
    )
  for (const { left, operator, right } of comparisons) {
    const name = AMBIGUOUS.includes(operator) && isDay(right) ? columnIn(left, "timestamptz") : undefined
    if (name === undefined) continue
    return refuse(
      `${name} is a time, and PostgreSQL takes a day for its first moment, so comparing them (${operator}) would misplace the rest of that day. For whole days, compare ${name}::date. For midnight, write the time, as in '2027-06-17 00:00'.`
    )
  }
  return Either.void
}
