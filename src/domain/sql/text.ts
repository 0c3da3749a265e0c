import * as Either from "effect/Either"
import { type Checked, refuse } from "../checked.ts"
import { LONGEST_SQL } from "./limits.ts"

export const ONLY_SELECT = "`sql` must be one SELECT, which may begin with WITH. Nothing here can change data."

/** The query without what people and models put round it: a Markdown fence, a closing semicolon. */
export const tidySql = (given: string): Checked<string> => {
  if (given.length > LONGEST_SQL) {
    return refuse(
      `\`sql\` has ${given.length} characters, and the limit is ${LONGEST_SQL}. Join to a table in place of a long list.`
    )
  }
  if (given.includes("\0")) return refuse("`sql` holds a NUL character, which PostgreSQL cannot read.")
  const sql = given
    .trim()
    .replace(/^```\w*\n(.*)```$/s, "$1")
    .replace(/(?<![\s;])\s*;(?:[\s;]|--[^\n']*(?:\n|$))*$/, "")
  return sql.trim() === "" ? refuse(ONLY_SELECT) : Either.right(sql)
}

const QUOTED_OR_COMMENT = /('[^']*'|"[^"]*"|\$\$.*?\$\$)|--[^\n]*|\/\*.*?\*\//gs

export const withoutComments = (sql: string): string => sql.replace(QUOTED_OR_COMMENT, (_, quoted = " ") => quoted)

/** The query without its tests of whether a column is null or zero, to which its currency makes no difference. */
export const withoutNullTests = (sql: string): string =>
  sql.replace(/\b\w+"?\s+is\s+(?:not\s+)?null\b|\b\w+"?\s*[<>=!]{1,2}\s*0(?![\w.])|\bcount\s*\([\w."]+\)/gi, " ")

/** Every word that could be a name, both as written and as PostgreSQL reads it without quotes. */
export const wordsIn = (sql: string): ReadonlySet<string> =>
  new Set(
    (sql.match(/[A-Za-z_]\w*/g) ?? []).flatMap((word) => [
      word.toLowerCase(),
      ...(sql.includes(`"${word}"`) ? [word] : [])
    ])
  )

/** The query as a subquery. EXPLAIN then names every column's table, and a closing comment ends with its line. */
export const wrapped = (sql: string, selecting = "*"): string => `select ${selecting} from (${sql}\n) q`
