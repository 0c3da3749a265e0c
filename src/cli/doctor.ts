import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { Contract } from "../domain/contract/Contract.ts"
import { asRow, asText } from "../domain/json.ts"
import { counted, quote } from "../domain/text.ts"
import { type ContractUnavailable, NetworkError, OutOfTime } from "../errors/ToolError.ts"
import { toErrorBody } from "../errors/toFailure.ts"
import { Catalog } from "../layers/Catalog.ts"
import { XosConfig } from "../layers/Config.ts"
import { randomName, replaceFile } from "../layers/files.ts"
import { journalRootOf } from "../layers/JournalStore.ts"
import type { Pacer } from "../layers/Pacer.ts"
import { type ReadError, type Reader, read } from "../layers/Reader.ts"
import { WritePolicy } from "../layers/WritePolicy.ts"
import { lacksScope } from "../layers/XosApi.ts"
import { identity } from "../programs/read/identity.ts"
import { ASSUMPTIONS, checkAssumptions } from "./doctorAssumptions.ts"
import { type Finding, fail, NOT_REACHED, ok, reportOn, skipped } from "./doctorFindings.ts"
import { guardsOf } from "./guards.ts"
import type { Report } from "./print.ts"

const CHECKS = [
  "settings",
  "reachability",
  "contract",
  "key",
  "identity",
  "scope",
  "cache",
  "journal",
  ...ASSUMPTIONS
] as const

type Findings = Partial<Record<(typeof CHECKS)[number], Finding>>

const toReport = (findings: Findings, failureStatus: number): Report =>
  reportOn(
    CHECKS.map((name) => [name, findings[name] ?? NOT_REACHED]),
    failureStatus
  )

export const badSettingsReport = (message: string): Report => toReport({ settings: fail(message) }, 2)

const ACCEPTED = ok("XOS accepts it.")

const isMissingScope = (error: ReadError): boolean => error._tag === "ApiProblem" && lacksScope(error.problem)

const keyFailure = (error: ReadError): Finding => {
  const said = error._tag === "ApiProblem" ? asText(asRow(error.problem).detail) : ""
  const fix =
    error._tag === "ApiProblem" && error.status === 401
      ? " Put a current key from Settings in XOS_API_KEY, or where the access file says."
      : ""
  return fail(`${toErrorBody(error).detail}${said && ` XOS says ${quote(said, 200)}.`}${fix}`)
}

/** When `--deny` blocks `me.get`, any list that it leaves shows whether XOS accepts the key. */
const checkKeyByListing = Effect.fnUntraced(function* (contract: Contract) {
  const { decide } = yield* WritePolicy
  const list = [...contract.operations.values()].find(
    (operation) =>
      operation.method === "GET" &&
      operation.takes("limit") &&
      !operation.parameters.some(({ required }) => required) &&
      operation.pathNames.length === 0 &&
      decide(operation).verdict === "allowed"
  )
  if (!list) return fail("It cannot be checked, because --deny leaves nothing to read. Narrow --deny.")
  return yield* Effect.match(read(list, {}, [["limit", "1"]]), {
    onSuccess: () => ACCEPTED,
    onFailure: (error) =>
      isMissingScope(error) || (error._tag === "ApiProblem" && error.status === 404) ? ACCEPTED : keyFailure(error)
  })
})

export const checkKey = (contract: Contract): Effect.Effect<Findings, never, Reader | WritePolicy> =>
  Effect.matchEffect(identity(contract), {
    onSuccess: (me) =>
      Effect.succeed({
        key: ACCEPTED,
        identity: ok(
          `${quote(me.person_name ?? me.person_id)} in ${quote(me.organization_name ?? me.active_organization_id)}`
        )
      }),
    onFailure: (error): Effect.Effect<Findings, never, Reader | WritePolicy> => {
      if (error._tag === "Denied") {
        return Effect.map(checkKeyByListing(contract), (key) => ({
          key,
          identity: ok("Not shown: --deny blocks me.get.")
        }))
      }
      if (error._tag === "InvalidConfiguration") {
        const untried = skipped("Not checked until --deny is mended; see scope.")
        return Effect.succeed({ key: untried, identity: untried })
      }
      return Effect.succeed(
        isMissingScope(error)
          ? { key: ACCEPTED, identity: ok("Not shown: the key lacks the me scope, which only xos_whoami needs.") }
          : { key: keyFailure(error) }
      )
    }
  })

const checkScope = Effect.fnUntraced(function* (contract: Contract) {
  const { decide, permissions, scope } = yield* WritePolicy
  const { denyFault, writeFault } = scope(contract)
  if (denyFault || writeFault) return fail([denyFault, writeFault].filter((fault) => fault).join(" "))
  const writes = [...contract.operations.values()].filter(
    (operation) => operation.method !== "GET" && decide(operation).verdict === "allowed"
  )
  const allowed =
    writes.length === 0
      ? "Read-only."
      : `${counted(writes.length, "write operation")} allowed (xos-mcp policy lists them).`
  return ok(`${allowed} ${guardsOf(permissions)}`)
})

const checkFolder = Effect.fnUntraced(function* (folder: string | undefined, fix: string) {
  if (folder === undefined) return ok("Kept in memory only.")
  const fs = yield* FileSystem
  const probe = join(folder, `probe-${randomName()}`)
  return yield* Effect.match(Effect.zipRight(replaceFile(fs, probe, "probe"), fs.remove(probe)), {
    onSuccess: () => ok(folder),
    onFailure: ({ message }) => fail(`Cannot write in ${folder} (${message}). ${fix}`)
  })
})

export const checkFolders: Effect.Effect<Findings, never, XosConfig | FileSystem> = Effect.flatMap(
  XosConfig,
  (config) =>
    Effect.all({
      cache: checkFolder(
        config.folders?.cache,
        "Mend its permissions, or set XDG_CACHE_HOME; until then every start is slower."
      ),
      journal: checkFolder(
        journalRootOf(config),
        "Mend its permissions, set XDG_STATE_HOME, or pass --no-journal; until then no write is sent."
      )
    })
)

export const findingsOnContract = (baseUrl: string, fresh: Either.Either<Contract, ContractUnavailable>): Findings => {
  const reachability = ok(`${new URL(baseUrl).host} answers.`)
  if (Either.isRight(fresh)) {
    const { operations, resources } = fresh.right
    return {
      reachability,
      contract: ok(`${counted(operations.size, "operation")} in ${counted(resources.size, "resource")}.`)
    }
  }
  const { cause, why } = fresh.left
  return cause instanceof NetworkError || cause instanceof OutOfTime
    ? { reachability: fail(why) }
    : { reachability, contract: fail(toErrorBody(fresh.left).detail) }
}

const checkXos = Effect.gen(function* () {
  // The contract is fetched afresh: a cache would hide an XOS that cannot be reached.
  const fresh = yield* Effect.either((yield* Catalog).download)
  const reached = findingsOnContract((yield* XosConfig).baseUrl, fresh)
  if (Either.isLeft(fresh)) return reached
  const contract = fresh.right
  const [access, assumptions] = yield* Effect.all([checkKey(contract), checkAssumptions(contract)], { concurrency: 2 })
  return {
    ...reached,
    ...access,
    ...(access.key?.status === "ok" && assumptions),
    scope: yield* checkScope(contract)
  }
})

/** Reads from XOS and never writes to it. */
export const doctor: Effect.Effect<Report, never, XosConfig | Catalog | FileSystem | Pacer | Reader | WritePolicy> =
  Effect.gen(function* () {
    const config = yield* XosConfig
    const findings = {
      settings: ok(config.baseUrl),
      ...(yield* checkXos),
      ...(yield* checkFolders)
    }
    return toReport(findings, 1)
  })
