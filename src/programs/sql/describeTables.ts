import * as Effect from "effect/Effect"
import { refuseName } from "../../domain/checked.ts"
import type { Contract } from "../../domain/contract/Contract.ts"
import type { Result } from "../../domain/sql/cells.ts"
import { columnsInBrief } from "../../domain/sql/describe.ts"
import { unknownTable } from "../../domain/sql/mistakes.ts"
import { tablesNamed } from "../../domain/sql/tables.ts"
import { cautionFor } from "../../domain/xos/cautions.ts"
import { RECORD_KINDS } from "../../domain/xos/elsewhere.ts"
import { names } from "../../domain/xos/fact.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { note } from "../../layers/CurrentCall.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"

const MOST_EXPLAINED = 5

/** A row for each table, from the contract alone. A wrong name among right ones is a note, and costs no second call. */
export const describeTables = Effect.fnUntraced(function* (
  contract: Contract,
  given: ReadonlyArray<string>
): Effect.fn.Return<Result, ToolError, WritePolicy> {
  const wanted = [...new Set(given.map((name) => name.toLowerCase()))]
  const tables = tablesNamed(contract, wanted)
  const unknown = wanted.filter((name) => tables.every((table) => table.name !== name)).slice(0, MOST_EXPLAINED)
  const mistakes = unknown.map((name) => unknownTable(contract, name, tables))
  if (tables.length === 0) return yield* refuseName(mistakes.join(" "))
  const { authorise } = yield* WritePolicy
  yield* Effect.forEach(tables, ({ list }) => authorise(list))
  const remarks = tables.flatMap(({ list }) =>
    list.resource === "records"
      ? `XOS's kinds of record are ${names(RECORD_KINDS).join(", ")}.`
      : (cautionFor(list.id) ?? [])
  )
  yield* Effect.forEach([...mistakes, ...remarks], note)
  return {
    columns: [
      { name: "table", kind: "text" },
      { name: "columns", kind: "text" }
    ],
    rows: tables.map(({ list, name }) => [name, columnsInBrief(list)])
  }
})
