// The operations that a phrase means, with what the next call will need to know of them.
import * as Effect from "effect/Effect"
import { type Contract, memoise, type Operation } from "../../domain/contract/Contract.ts"
import { toolFor } from "../../domain/contract/routes.ts"
import { branchesOf } from "../../domain/contract/shapes.ts"
import { asArray, type Row } from "../../domain/json.ts"
import { makeSearch } from "../../domain/search/search.ts"
import { wordsOf } from "../../domain/search/text.ts"
import { columnsInBrief } from "../../domain/sql/describe.ts"
import { tableNameOf } from "../../domain/sql/tables.ts"
import { quoted } from "../../domain/values/spelling.ts"
import { cautionFor } from "../../domain/xos/cautions.ts"
import { asRecordKind, whereElse } from "../../domain/xos/elsewhere.ts"
import { note } from "../../layers/CurrentCall.ts"
import { WritePolicy } from "../../layers/WritePolicy.ts"

const MOST_MATCHES = 8

/** A contract's index is built once, and goes when the contract does. */
const searchOf = memoise((contract: Contract) => makeSearch([...contract.operations.values()]))

/** The fields that a write's body must have, whichever of its forms it takes. */
const neededBy = memoise(({ contract, details }: Operation): ReadonlyArray<unknown> => {
  const forms = branchesOf(contract, details.body ?? {}).filter(({ properties }) => properties)
  return asArray(forms[0]?.required).filter((name) => forms.every(({ required }) => asArray(required).includes(name)))
})

const remarksOn = (
  query: string,
  matches: ReadonlyArray<Operation>,
  unmatched: ReadonlyArray<string>
): ReadonlyArray<string> => {
  const hasRecords = matches.length === 0 || matches.some(({ resource }) => resource === "records")
  const known = wordsOf(query).flatMap((word) => (hasRecords || !asRecordKind(word) ? (whereElse(word) ?? []) : []))
  if (matches.length === 0) return ["Nothing matches. Try other words once; XOS may not have this at all.", ...known]
  return unmatched.length > 0 && known.length === 0
    ? [
        `Nothing matches all of that: the first match leaves out ${quoted(unmatched, 5)}. If that is what you need, XOS may not have it.`
      ]
    : known
}

export const searchOperations = Effect.fnUntraced(function* (
  contract: Contract,
  query: string,
  module: string | undefined
): Effect.fn.Return<Row, never, WritePolicy> {
  const { decide } = yield* WritePolicy
  const { matches, unmatched } = searchOf(contract)(
    query,
    MOST_MATCHES,
    (operation) => !module || operation.module === module
  )
  yield* Effect.forEach(remarksOn(query, matches, unmatched), note)
  return {
    matches: matches.map((operation, at) => {
      const [allowed, caution] = [decide(operation).verdict === "allowed", cautionFor(operation.id)]
      const [table, needs] = [at === 0 && allowed && tableNameOf(operation), allowed ? neededBy(operation) : []]
      return {
        operation_id: operation.id,
        summary: operation.summary,
        tool: toolFor(operation),
        allowed,
        ...(needs.length > 0 && { needs }),
        ...(table && { table, columns: columnsInBrief(operation) }),
        ...(caution && { caution })
      }
    })
  }
})
