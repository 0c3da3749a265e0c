import type { Operation } from "../contract/Contract.ts"
import { rowShape } from "../contract/shapes.ts"
import type { Row } from "../json.ts"
import { referenceOf } from "../query/references.ts"
import { columnsOf, tableNameOf } from "./tables.ts"

/** A list as `xos_query` sees it: the table's name, what each reference joins to, and the columns beyond its fields. */
export const describeTable = (list: Operation): Row | undefined => {
  const name = tableNameOf(list)
  if (name === undefined) return undefined
  const { fields } = rowShape(list)
  const joins = [...fields.values()].flatMap((field) => {
    const target = referenceOf(list, field)
    const table = target && tableNameOf(target.list)
    return table ? [[field.name, `${table}.${target.key}`]] : []
  })
  const added = columnsOf(list).flatMap((column) => (fields.has(column.name) ? [] : [column.name]))
  return { name, joins: Object.fromEntries(joins), ...(added.length > 0 && { also_has: added }) }
}
