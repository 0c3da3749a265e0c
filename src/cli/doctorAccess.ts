import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { PersonEntry } from "../domain/access/file.ts"
import type { Provider } from "../domain/access/members.ts"
import type { Contract } from "../domain/contract/Contract.ts"
import { withoutKey } from "../domain/settings/connection.ts"
import { counted, quote } from "../domain/text.ts"
import type { InvalidConfiguration } from "../errors/ToolError.ts"
import { Catalog } from "../layers/Catalog.ts"
import { XosConfig } from "../layers/Config.ts"
import { asCall } from "../layers/CurrentCall.ts"
import { downloadKeys, makePerson, type SharedServices } from "../layers/People.ts"
import { type AccessSource, faultInNames, readAccessFile, withKey } from "../programs/access/load.ts"
import { checkFolders, checkKey, findingsOnContract } from "./doctor.ts"
import { type Finding, fail, NOT_REACHED, ok, reportOn } from "./doctorFindings.ts"
import type { Report } from "./print.ts"

type Needs = SharedServices | FileSystem

const KEYS_AT_ONCE = 8

const checkProvider = (provider: Provider | undefined): Effect.Effect<Finding, never, Needs> => {
  if (!provider) return Effect.succeed(ok("None: everyone has a fixed token."))
  const audience = provider.audience === undefined ? "the public URL of /mcp" : quote(provider.audience, 200)
  return Effect.match(downloadKeys(provider.issuer), {
    onSuccess: ({ keys }) => ok(`It publishes ${counted(keys.length, "key")}. Its tokens must be for ${audience}.`),
    onFailure: ({ detail }) => fail(detail)
  })
}

const checkPerson = Effect.fnUntraced(
  function* (source: AccessSource, entry: PersonEntry, contract: Contract | undefined) {
    const member = yield* withKey(source, entry)
    if (!contract) return NOT_REACHED
    const { services } = yield* makePerson(member)
    const { identity, key = NOT_REACHED } = yield* Effect.provide(asCall(checkKey(contract)), services)
    const { detail, status } = key.status === "ok" && identity ? identity : key
    return { status, detail: withoutKey(member.apiKey, detail) }
  },
  Effect.catchAll(({ detail }) => Effect.succeed(fail(detail)))
)

/** Checks all that `serve` needs, and goes on past a failure. With `--person`, the usual doctor looks closer at one. */
export const doctorAccess = Effect.fnUntraced(function* (
  source: AccessSource
): Effect.fn.Return<Report, InvalidConfiguration, Needs> {
  const [file, config] = [yield* readAccessFile(source), yield* XosConfig]
  const fresh = yield* Effect.either((yield* Catalog).download)
  const contract = Either.getOrUndefined(fresh)
  const fault = contract && faultInNames(source, file, config, contract)
  const roles = fault ? fail(fault.detail) : ok(`${counted(file.roles.size, "role")}, naming only what XOS has.`)
  const keys = yield* Effect.forEach(
    file.people,
    (entry) =>
      Effect.map(checkPerson(source, entry, contract), (finding) => [`key of ${entry.name}`, finding] as const),
    { concurrency: KEYS_AT_ONCE }
  )
  const findings = {
    settings: ok(`${config.baseUrl}, for those in ${source.path}: ${file.people.length} in all.`),
    provider: yield* checkProvider(file.provider),
    ...findingsOnContract(config.baseUrl, fresh),
    roles: contract ? roles : NOT_REACHED,
    ...Object.fromEntries(keys),
    ...(yield* checkFolders)
  }
  return reportOn(Object.entries(findings), 1)
})
