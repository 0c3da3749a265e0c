import * as Effect from "effect/Effect"
import type { Operation } from "../../domain/contract/Contract.ts"
import type { Target } from "../../domain/contract/routes.ts"
import { isRow, omit, type Row } from "../../domain/json.ts"
import { includedFor, withExpanded } from "../../domain/query/expand.ts"
import { parseFields, parseParameters } from "../../domain/query/query.ts"
import { Related } from "../../domain/query/Related.ts"
import { cautionFor } from "../../domain/xos/cautions.ts"
import type { ToolError } from "../../errors/ToolError.ts"
import { read } from "../../layers/Reader.ts"
import { narrowed, Rows, withNulls } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import { readParameters } from "./bodies.ts"
import { checkParameterIds } from "./knownIds.ts"
import { authoriseExpanded } from "./select.ts"
import { resolveTarget, respellTarget } from "./target.ts"

export interface RowArguments extends Target {
  readonly fields?: ReadonlyArray<string> | undefined
  readonly expand?: ReadonlyArray<string> | undefined
  readonly others?: Row | undefined
}

/** Any read that is not paged. XOS is asked for the whole row, since both its ETag and some values depend on `fields`. */
export const rowResult = Effect.fnUntraced(function* (
  operation: Operation,
  given: RowArguments
): Effect.fn.Return<Row, ToolError, ReadServices> {
  const { expanded, expansion } = yield* authoriseExpanded(operation, given.expand)
  const fields = withExpanded(yield* parseFields(operation, given.fields), expansion)
  const parameters = yield* parseParameters(operation, given.others ?? {})

  const path = yield* resolveTarget(operation, given)
  const sent = parameters.length > 0 ? yield* readParameters(operation, parameters) : []
  const { data, etag } = yield* Effect.catchIf(
    read(operation, path, sent),
    (error) => error._tag === "ApiProblem" && error.status === 404,
    (error) =>
      Effect.flatMap(respellTarget(operation, path), (other) =>
        other ? read(operation, other, sent) : Effect.fail(error)
      )
  )
  const caution = cautionFor(operation.id)
  const warning = caution === undefined ? {} : { caution }
  if (!isRow(data)) return { data, etag, ...warning }

  const page = Array.isArray(data.data) && "next_cursor" in data ? data.data : undefined
  if (page?.length === 0) yield* checkParameterIds(operation, sent)
  const rows = (page?.filter(isRow) ?? [data]).map((row) => narrowed({ fields, operation }, withNulls(operation, row)))
  const related = new Related(expanded)
  if (expanded.length > 0) yield* (yield* Rows).expand(related, rows, expanded)
  const included = includedFor(rows, expansion, related)
  return page
    ? { data: rows.length === page.length ? rows : page, ...included, ...omit(data, ["data"]), ...warning }
    : { data: rows[0], etag, ...included, ...warning }
})
