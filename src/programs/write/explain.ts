// What a person needs to know about a write that did not simply succeed.
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Contract, Operation } from "../../domain/contract/Contract.ts"
import { keyOf, rowShape } from "../../domain/contract/shapes.ts"
import { asRow, asText, pick, type Row } from "../../domain/json.ts"
import { valuesMissingFrom } from "../../domain/plans/findings.ts"
import type { Write } from "../../domain/plans/format.ts"
import { timeOfChange } from "../../domain/plans/ids.ts"
import { kindOf, labelOf, lifecycleFieldOf } from "../../domain/plans/rows.ts"
import { listed, quote } from "../../domain/text.ts"
import { OutcomeUnknown, RowChanged, type ToolError } from "../../errors/ToolError.ts"
import { note } from "../../layers/CurrentCall.ts"
import { type Reader, readRow } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import type { ReadServices } from "../../layers/services.ts"
import type { Written } from "../../layers/Writer.ts"
import { select } from "../read/select.ts"

const NEWEST_EXAMINED = 50
const MOST_CANDIDATES = 5
/** XOS's clock and ours may differ. */
const CLOCK_MARGIN_MILLIS = 3_600_000
/** A row made this long before another of the same values is not taken for its twin. */
const TWIN_MILLIS = 120_000

const madeAt = (row: unknown): number => Date.parse(asText(asRow(row).created_at))

/** The id itself if the key may not read the name. */
export const personName = (contract: Contract, id: string): Effect.Effect<string, never, Reader> => {
  const get = contract.operations.get("people.get")
  return get
    ? Effect.match(readRow(get, { id }), { onSuccess: ({ row }) => asText(row.full_name) || id, onFailure: () => id })
    : Effect.succeed(id)
}

/** The newest rows under the same parents as a create's. Undefined if they cannot be read. */
const newestSiblings = (
  create: Operation,
  { body = {}, path }: Write
): Effect.Effect<ReadonlyArray<Row> | undefined, never, ReadServices> =>
  Effect.gen(function* () {
    const list = create.sibling("list", "GET")
    if (!list) return undefined
    const { fields } = rowShape(list)
    const filter = pick(
      body,
      Object.keys(body).filter((name) => body[name] !== null && fields.get(name)?.kind === "uuid")
    )
    const query = yield* select(list, { filter, path, sort: fields.has("created_at") ? ["-created_at"] : [] })
    return [...(yield* Stream.runCollect(Stream.take((yield* Rows).stream(query), NEWEST_EXAMINED)))]
  }).pipe(Effect.orElseSucceed(() => undefined))

/** Someone may have corrected the row since, so a recent one that has half of the values will do. */
const candidatesFor = (
  create: Operation,
  write: Write,
  since: number,
  accountedFor: ReadonlyArray<string>
): Effect.Effect<ReadonlyArray<Row> | undefined, never, ReadServices> =>
  Effect.map(newestSiblings(create, write), (rows) => {
    const body = write.body ?? {}
    return rows
      ?.filter((row) => !accountedFor.includes(String(row[keyOf(create) ?? "id"])))
      .map((row) => ({ row, differs: valuesMissingFrom(create, body, row) }))
      .filter(({ differs, row }) => differs.length <= (madeAt(row) < since ? 0 : Object.keys(body).length / 2))
      .sort((a, b) => a.differs.length - b.differs.length)
      .slice(0, MOST_CANDIDATES)
      .map(({ differs, row }) => ({
        id: row[keyOf(create) ?? "id"],
        label: labelOf(create, row),
        created_at: row.created_at,
        ...(differs.length > 0 && { differs })
      }))
  })

/** Adds who changed the row, or which rows an uncertain create may have made. The change's other writes made `accountedFor`. */
export const explained = Effect.fnUntraced(function* (
  operation: Operation,
  write: Write,
  error: ToolError,
  accountedFor: ReadonlyArray<string> = []
): Effect.fn.Return<ToolError, never, ReadServices> {
  if (error._tag === "RowChanged") {
    const changedBy = error.changedBy && (yield* personName(operation.contract, error.changedBy))
    const who = changedBy ? ` ${quote(changedBy)} changed it last.` : ""
    return new RowChanged({
      conflicts: error.conflicts,
      changedBy,
      detail: `It was not written. ${error.detail}${who}`
    })
  }
  if (error._tag !== "OutcomeUnknown" || kindOf(operation) !== "create" || error.idempotencyKey !== undefined)
    return error
  const candidates = yield* candidatesFor(
    operation,
    write,
    (timeOfChange(error.changeId ?? "") ?? 0) - CLOCK_MARGIN_MILLIS,
    accountedFor
  )
  const found =
    candidates === undefined
      ? "Its rows could not be searched."
      : candidates.length > 0
        ? "`candidates` lists rows that may be it."
        : "A search found no such row, which is no proof."
  const { cause, changeId, detail, idempotencyKey } = error
  return new OutcomeUnknown({
    operation: operation.id,
    changeId,
    idempotencyKey,
    cause,
    candidates,
    detail: `${detail} ${found}`
  })
})

/** Tells of what the reply shows and no check could have prevented. */
export const remarkOn = Effect.fnUntraced(function* (
  operation: Operation,
  write: Write,
  { data, outcome, ranAfterLostReply, strays }: Written
): Effect.fn.Return<void, never, ReadServices> {
  const name = quote(write.label ?? outcome.id ?? operation.id)
  if (strays.length > 0) {
    yield* note(
      `${name} also changed in ${listed(strays)}, which this write did not set. Either XOS did that, or someone edited the row in the instant after it was last read. Check the row.`
    )
  }
  const state = lifecycleFieldOf(operation) ?? ""
  const stays = operation.verb === "approve" && write.before?.[state]
  if (stays && stays === asRow(data)[state])
    yield* note(`${name} is still ${quote(stays)}. XOS recorded this approval, and wants another person's too.`)
  if (!ranAfterLostReply || kindOf(operation) !== "create") return
  // Had XOS failed after writing, and that very answer been the one that was lost, the key would not have held.
  const twin = (yield* newestSiblings(operation, write))?.find(
    (row) =>
      String(row[keyOf(operation) ?? "id"]) !== outcome.id &&
      valuesMissingFrom(operation, write.body ?? {}, row).length === 0 &&
      Math.abs(madeAt(data) - madeAt(row)) < TWIN_MILLIS
  )
  if (twin)
    yield* note(
      `A reply was lost while ${name} was created, and the row ${twin.id} has the same values. Check that both are wanted.`
    )
})
