import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Contract, Operation } from "../domain/contract/Contract.ts"
import { groupBy } from "../domain/json.ts"
import { SPANNING_READERS } from "../domain/policy/classes.ts"
import { classify, className } from "../domain/policy/classify.ts"
import { covers, hasEntries } from "../domain/policy/decide.ts"
import { counted } from "../domain/text.ts"
import { InvalidConfiguration, type ToolError } from "../errors/ToolError.ts"
import { Catalog } from "../layers/Catalog.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { guardsOf } from "./guards.ts"
import { columns, type Report } from "./print.ts"

type Policy = WritePolicy["Type"]

const explainOne = ({ decide }: Policy, operation: Operation): Report => {
  const { id, method, module, path } = operation
  const decision = decide(operation)
  const allowed = decision.verdict === "allowed"
  const kind = method === "GET" ? "read" : className(operation)
  const because =
    method === "GET" ? "A read is allowed unless denied." : `It ${classify(operation).why}, and the flags cover it.`
  const why = allowed ? because : decision.detail
  return {
    json: {
      operation_id: id,
      method,
      path,
      module,
      class: kind,
      allowed,
      why,
      flags: decision.verdict === "outside" ? decision.flags : []
    },
    lines: [
      `${id}: ${allowed ? "allowed" : "refused"}`,
      ...columns(
        [
          ["request", `${method} ${path}`],
          ["module", module],
          ["class", kind],
          ["why", why]
        ],
        "  "
      )
    ]
  }
}

const listAll = ({ decide, scope }: Policy, contract: Contract, guards: string): Report => {
  const { deny, write } = scope(contract)
  const operations = [...contract.operations.values()]
  const writes = operations
    .filter(({ method }) => method !== "GET")
    .map((operation) => ({ operation, decision: decide(operation) }))
  const entryOf = (operation: Operation) => ({
    operation_id: operation.id,
    module: operation.module,
    class: className(operation)
  })

  const allowed = writes
    .filter(({ decision }) => decision.verdict === "allowed")
    .map(({ operation }) => entryOf(operation))
  const leftOut = writes.flatMap(({ decision, operation }) =>
    decision.verdict !== "allowed" && covers(write, operation) ? [{ ...entryOf(operation), why: decision.detail }] : []
  )
  const spanning = operations
    .filter(
      (operation) =>
        hasEntries(deny) &&
        operation.method === "GET" &&
        SPANNING_READERS.includes(operation.resource) &&
        decide(operation).verdict === "allowed"
    )
    .map(({ id }) => id)

  const section = (title: string, lines: ReadonlyArray<string>): ReadonlyArray<string> =>
    lines.length > 0 ? ["", title, ...lines] : []
  const byModule = <A extends { module: string }>(
    entries: ReadonlyArray<A>,
    show: (own: ReadonlyArray<A>) => ReadonlyArray<string>
  ): ReadonlyArray<string> =>
    [...groupBy(entries, ({ module }) => module)].flatMap(([module, own]) => [`  ${module}`, ...show(own)])
  return {
    json: { allowed, left_out: leftOut, spanning_readers: spanning },
    lines: [
      allowed.length === 0
        ? "Read-only: these flags allow no write."
        : `These flags allow ${counted(allowed.length, "write")} of ${writes.length}.`,
      guards,
      ...section(
        "Allowed",
        byModule(allowed, (own) =>
          columns(
            own.map((entry) => [entry.operation_id, entry.class]),
            "    "
          )
        )
      ),
      ...section(
        "Left out",
        byModule(leftOut, (own) => own.map(({ why }) => `    ${why}`))
      ),
      ...section(
        "These reads span modules, and can show what --deny blocks elsewhere. Deny them too if that matters.",
        spanning.map((id) => `  ${id}`)
      )
    ]
  }
}

export const policy = Effect.fnUntraced(function* (
  operationId: string | undefined
): Effect.fn.Return<Report, ToolError, Catalog | WritePolicy> {
  const [catalog, service] = yield* Effect.all([Catalog, WritePolicy])
  // An admin signs off on this list, so it comes from today's contract when XOS can be reached.
  const startedAt = yield* Clock.currentTimeMillis
  yield* Effect.zipRight(catalog.contract, catalog.refresh(startedAt))
  const contract = yield* catalog.contract
  const { denyFault, writeFault } = service.scope(contract)
  const fault = denyFault ?? writeFault
  if (fault !== undefined) return yield* new InvalidConfiguration({ detail: fault })
  return operationId === undefined
    ? listAll(service, contract, guardsOf(service.permissions))
    : explainOne(service, yield* contract.findOperation(operationId))
})
