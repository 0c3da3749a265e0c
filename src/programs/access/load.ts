// From the access file on disk to people with their keys.
import { dirname, resolve } from "node:path"
import type { PlatformError } from "@effect/platform/Error"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type AccessFile, type PersonEntry, parseAccessFile, placeOfRole } from "../../domain/access/file.ts"
import { type Access, type Member, underGuards } from "../../domain/access/members.ts"
import type { Contract } from "../../domain/contract/Contract.ts"
import { resolveScope } from "../../domain/policy/scope.ts"
import { ApiKeyConfig } from "../../domain/settings/connection.ts"
import type { Permissions } from "../../domain/settings/options.ts"
import { readFrom, sourceOf } from "../../domain/settings/source.ts"
import { quote } from "../../domain/text.ts"
import { type ContractUnavailable, InvalidConfiguration } from "../../errors/ToolError.ts"
import { Catalog } from "../../layers/Catalog.ts"
import { XosConfig } from "../../layers/Config.ts"

/** An access file, and the variables that its `key_env` can name. */
export interface AccessSource {
  readonly path: string
  readonly environment: Readonly<Record<string, string | undefined>>
}

const faultIn = ({ path }: AccessSource, fault: string): InvalidConfiguration =>
  new InvalidConfiguration({ detail: `In the access file ${path}, ${fault}` })

const readBytes = (path: string): Effect.Effect<Uint8Array, PlatformError, FileSystem> =>
  Effect.flatMap(FileSystem, (fs) => fs.readFile(path))

const cannotRead = (path: string, error: PlatformError): string =>
  `${path} cannot be read (${error._tag === "SystemError" ? error.reason : "BadArgument"}).`

export const readAccessFile = Effect.fnUntraced(function* (
  source: AccessSource
): Effect.fn.Return<AccessFile, InvalidConfiguration, FileSystem | XosConfig> {
  const server = yield* XosConfig
  if (server.write.length > 0 || server.allowDelete)
    return yield* new InvalidConfiguration({
      detail:
        "With --access, only a role allows writes. Move --write and --allow-delete, or their variables, into a role."
    })
  const bytes = yield* Effect.mapError(
    readBytes(source.path),
    (cause) =>
      new InvalidConfiguration({
        detail: `The access file ${cannotRead(source.path, cause)} Check its path and its owner.`,
        cause
      })
  )
  const file = yield* Either.mapLeft(parseAccessFile(bytes), (fault) => faultIn(source, fault))
  const people = file.people.map((person) => ({ ...person, permissions: underGuards(person.permissions, server) }))
  const limited = people.find(({ permissions }) => permissions.maxWrites !== undefined)
  if (limited && server.noJournal)
    return yield* faultIn(source, `${limited.place}: max_writes is counted beside the journal. Remove --no-journal.`)
  return { ...file, people }
})

export const withKey = Effect.fnUntraced(function* (
  source: AccessSource,
  { key, place, ...person }: PersonEntry
): Effect.fn.Return<Member, InvalidConfiguration, FileSystem> {
  const keyFile = resolve(dirname(source.path), key.at)
  const text =
    key.from === "key_env"
      ? source.environment[key.at]
      : yield* Effect.mapBoth(readBytes(keyFile), {
          onSuccess: (bytes) => new TextDecoder().decode(bytes),
          onFailure: (error) =>
            faultIn(source, `${place}: key_file ${cannotRead(keyFile, error)} It is relative to the access file.`)
        })
  if (/^\s*(export\s+)?[A-Z][A-Z\d]*_\w+=[^=\s]/.test(text ?? ""))
    return yield* faultIn(
      source,
      `${place}: ${key.from} ${quote(key.at)} must hold the key alone, with no NAME= before it.`
    )
  const spelling = (): string => `${place}: ${key.from} ${quote(key.at)}`
  const apiKey = yield* Effect.mapError(
    readFrom(sourceOf({ apiKey: text ?? "" }, spelling), ApiKeyConfig),
    ({ detail }) => faultIn(source, detail)
  )
  return { ...person, apiKey }
})

export const faultInNames = (
  source: AccessSource,
  { roles }: AccessFile,
  server: Permissions,
  contract: Contract
): InvalidConfiguration | undefined => {
  const operations = [...contract.operations.values()]
  const { denyFault } = resolveScope(server, operations)
  if (denyFault !== undefined) return new InvalidConfiguration({ detail: denyFault })
  for (const [name, role] of roles) {
    const scope = resolveScope(role, operations)
    const fault = scope.denyFault ?? scope.writeFault
    if (fault !== undefined) return faultIn(source, `${placeOfRole(name)}: ${fault.replace(/^--/, "")}`)
  }
  return undefined
}

/** Fails if a role names something that XOS lacks, even in today's contract. */
const checkNames = Effect.fnUntraced(function* (
  source: AccessSource,
  file: AccessFile
): Effect.fn.Return<void, InvalidConfiguration | ContractUnavailable, Catalog | XosConfig> {
  const [catalog, server, startedAt] = [yield* Catalog, yield* XosConfig, yield* Clock.currentTimeMillis]
  const findFault = Effect.map(catalog.contract, (contract) => faultInNames(source, file, server, contract))
  const fault = (yield* findFault) && (yield* Effect.zipRight(catalog.refresh(startedAt), findFault))
  if (fault) return yield* fault
})

/** An XOS that is down does not keep the server down: a name that it lacks is refused at each call anyway. */
export const loadAccess = Effect.fnUntraced(function* (
  source: AccessSource
): Effect.fn.Return<Access, InvalidConfiguration, FileSystem | Catalog | XosConfig> {
  const file = yield* readAccessFile(source)
  const members = yield* Effect.forEach(file.people, (person) => withKey(source, person))
  const unchecked = Effect.logWarning("XOS's contract cannot be read, so the names in the roles are not checked yet.")
  yield* checkNames(source, file).pipe(
    Effect.timeout("10 seconds"),
    Effect.catchTags({ ContractUnavailable: () => unchecked, TimeoutException: () => unchecked })
  )
  return { provider: file.provider, members }
})
