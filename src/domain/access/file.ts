// What an access file means: who may use a shared server, with which key, and to do what. Every failure starts with the
// entry's place, and ends with the fix.
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { asArray, asRow, mapValues } from "../json.ts"
import { fold, matchName, unknownName } from "../names.ts"
import type { Permissions } from "../settings/options.ts"
import { quote } from "../text.ts"
import { StoredAccess, type StoredPerson, type StoredRole } from "./format.ts"
import type { Member, Provider } from "./members.ts"
import { strictJson } from "./strictJson.ts"

/** A member whose key has not been read yet. */
export interface PersonEntry extends Omit<Member, "apiKey"> {
  readonly name: string
  /** The entry, as messages name it. */
  readonly place: string
  readonly key: { readonly from: "key_env" | "key_file"; readonly at: string }
}

export interface AccessFile {
  readonly provider: Provider | undefined
  readonly roles: ReadonlyMap<string, Permissions>
  readonly people: ReadonlyArray<PersonEntry>
}

const READ_ONLY: Permissions = { write: [], allowDelete: false, deny: [], confirm: false, maxWrites: undefined }

export const placeOfRole = (name: string): string => `role ${quote(name)}`

const placeOfPerson = (index: number, name: unknown): string =>
  `person ${index + 1}${typeof name === "string" ? ` (${quote(name)})` : ""}`

/** The entry that a path leads into, and the field of it. */
const locate = (json: unknown, [top, entry, field]: ReadonlyArray<PropertyKey>): [string, PropertyKey | undefined] => {
  if (entry === undefined) return ["the top level", top]
  if (typeof entry !== "number") return [placeOfRole(String(entry)), field]
  return [placeOfPerson(entry, asRow(asArray(asRow(json).people)[entry]).name), field]
}

const decode = (json: unknown): Either.Either<StoredAccess, string> =>
  Either.mapLeft(Schema.decodeUnknownEither(StoredAccess)(json), (error) =>
    ParseResult.ArrayFormatter.formatErrorSync(error)
      .map(({ _tag, message, path }) => {
        const [place, field] = locate(json, path)
        return field === undefined || _tag === "Missing"
          ? `${place}: ${message}`
          : `${place}: ${String(field)} ${message}`
      })
      .join(" ")
  )

const permissionsOf = ({ allow_delete, max_writes, ...rest }: StoredRole): Permissions => ({
  ...rest,
  allowDelete: allow_delete,
  maxWrites: max_writes
})

const entryOf = (
  { key_env, key_file = "", name, role, subject, token_sha256 }: StoredPerson,
  index: number,
  { provider, roles }: Omit<AccessFile, "people">
): Either.Either<PersonEntry, string> => {
  const [place, roleNames] = [placeOfPerson(index, name), [...roles.keys()]]
  if (subject !== undefined && provider === undefined)
    return Either.left(`${place}: a subject needs the provider's URL as issuer, at the top of the file.`)
  const permissions = role === undefined ? READ_ONLY : roles.get(matchName(role, roleNames) ?? role)
  if (permissions === undefined) return Either.left(`${place}: ${unknownName("role", role ?? "", roleNames)}`)
  const key: PersonEntry["key"] = key_env ? { from: "key_env", at: key_env } : { from: "key_file", at: key_file }
  return Either.right({ place, name, subject, tokenSha256: token_sha256, key, permissions })
}

const checkDistinct = (people: ReadonlyArray<PersonEntry>): Either.Either<void, string> => {
  const owners = new Map<string, string>()
  for (const { name, place, subject, tokenSha256 } of people) {
    for (const [field, value] of Object.entries({ name: fold(name), subject, token_sha256: tokenSha256 })) {
      const owner = owners.get(`${field} ${value}`)
      if (owner) return Either.left(`${place}: ${owner} has the same ${field}. Give each person their own.`)
      if (value !== undefined) owners.set(`${field} ${value}`, place)
    }
  }
  return Either.void
}

export const parseAccessFile = (bytes: Uint8Array): Either.Either<AccessFile, string> =>
  Either.gen(function* () {
    const { audience, issuer, ...stored } = yield* decode(yield* strictJson(bytes))
    const provider = issuer === undefined ? undefined : { issuer, audience }
    const roles = new Map(Object.entries(mapValues(stored.roles, permissionsOf)))
    const people = yield* Either.all(stored.people.map((person, index) => entryOf(person, index, { provider, roles })))
    yield* checkDistinct(people)
    return { provider, roles, people }
  })
