// A table's columns in a line, for an agent that is about to write a query.
import { memoise, type Operation } from "../contract/Contract.ts"
import { rowShape } from "../contract/shapes.ts"
import { referenceOf } from "../query/references.ts"
import { type Column, columnsOf, tableNameOf } from "./tables.ts"
import { withoutComments } from "./text.ts"

const MOST_VALUES_SHOWN = 12
/** Every row has these, and they always refer to the same. */
const BOOKKEEPING = ["org_id", "created_by", "updated_by"]

const withHint = (list: Operation, { name, type, values }: Column): string => {
  if (values && values.length <= MOST_VALUES_SHOWN) return `${name}(${values.join("|")})`
  const field = BOOKKEEPING.includes(name) ? undefined : rowShape(list).fields.get(name)
  const referent = field && referenceOf(list, field)
  const table = referent && tableNameOf(referent.list)
  if (table) return `${name}>${table}${referent.key === "id" ? "" : `.${referent.key}`}`
  return type.endsWith("[]") || type === "jsonb" ? `${name}::${type}` : name
}

/** `id, vendor_id>vendors, po_state(Proposed|Sent)`: what each reference joins to, and the values of each state. */
export const columnsInBrief: (list: Operation) => string = memoise((list: Operation) =>
  columnsOf(list)
    .map((column) => withHint(list, column))
    .join(", ")
)

const VERB = String.raw`(?:describe|desc|\\d|show\s+columns\s+(?:from|in))\s+(?:table\s+)?`
const DESCRIBE = new RegExp(String.raw`^${VERB}([\w",\s]+)$`, "i")
/** The start of a second `describe`, a schema's name, and another database's quotes. */
const ROUND_NAMES = new RegExp(String.raw`;\s*${VERB}|\b(?:public|xos)\.|\x60`, "gi")

/** `show tables`, or a `describe` of nothing. */
export const asksForTables = (sql: string): boolean => /^(?:show\s+tables|describe|\\dt?)$/i.test(sql)

/** The tables of `describe a, b`. Undefined for any other text. */
export const tablesToDescribe = (sql: string): ReadonlyArray<string> | undefined =>
  DESCRIBE.exec(withoutComments(sql).replace(ROUND_NAMES, " ").trim())?.[1]?.match(/\w+/g) ?? undefined
