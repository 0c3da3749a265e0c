import * as Effect from "effect/Effect"
import type { Contract } from "../../domain/contract/Contract.ts"
import { pathValues } from "../../domain/contract/routes.ts"
import { asText, type Row } from "../../domain/json.ts"
import { type ReadError, type Reader, readRow } from "../../layers/Reader.ts"

const nameOf = ({ family_name, full_name, given_name, name }: Row): string | null =>
  asText(name) || asText(full_name) || `${asText(given_name)} ${asText(family_name)}`.trim() || null

/** Null if the key or the policy may not read it: a name is a courtesy, and the ids still say who this is. */
const lookUpName = (
  contract: Contract,
  operationId: string,
  id: unknown
): Effect.Effect<string | null, never, Reader> => {
  const get = contract.operations.get(operationId)
  if (get?.method !== "GET" || typeof id !== "string") return Effect.succeed(null)
  return Effect.flatMap(pathValues(get, { id }), (path) => readRow(get, path)).pipe(
    Effect.match({ onSuccess: ({ row }) => nameOf(row), onFailure: () => null })
  )
}

/** The fields of `me.get`, with the names behind its ids. */
export const identity = Effect.fnUntraced(function* (contract: Contract): Effect.fn.Return<Row, ReadError, Reader> {
  const { row } = yield* readRow(yield* contract.findOperation("me.get"), {})
  const [person, organization] = yield* Effect.all(
    [
      lookUpName(contract, "people.get", row.person_id),
      lookUpName(contract, "organizations.get", row.active_organization_id)
    ],
    { concurrency: 2 }
  )
  return { ...row, person_name: person, organization_name: organization }
})
