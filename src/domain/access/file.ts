// The access file: who may use a shared server, with which key, and to do what.
import * as Either from "effect/Either"
import { asRow, isRow } from "../json.ts"
import { fold, matchName, unknownName } from "../names.ts"
import type { Permissions } from "../settings/options.ts"
import * as typed from "../settings/typed.ts"
import { quote } from "../text.ts"
import { secureUrl } from "./address.ts"
import { entryOf, type Read } from "./entry.ts"
import { strictJson } from "./strictJson.ts"

export interface Provider {
  readonly issuer: string
  /** Undefined for the public URL of `/mcp`. */
  readonly audience: string | undefined
}

export interface PersonEntry {
  /** The entry, as messages name it. */
  readonly place: string
  readonly name: string
  readonly subject: string | undefined
  readonly tokenSha256: string | undefined
  readonly key: { readonly from: "key_env" | "key_file"; readonly at: string }
  readonly permissions: Permissions
}

export interface AccessFile {
  readonly provider: Provider | undefined
  readonly roles: ReadonlyMap<string, Permissions>
  readonly people: ReadonlyArray<PersonEntry>
}

const READ_ONLY: Permissions = { write: [], allowDelete: false, deny: [], confirm: false, maxWrites: undefined }

const asItIs: typed.ReadText<string> = Either.right

const sha256Hex: typed.ReadText<string> = (text) =>
  /^[\da-f]{64}$/i.test(text)
    ? Either.right(text.toLowerCase())
    : Either.left("must be the 64 hex digits that xos-mcp token prints, and not the token itself")

const whereKeyIs: typed.ReadText<string> = (text) =>
  /xos_(live|pat)_/.test(text) ? Either.left("must say where the key is, and not hold the key") : Either.right(text)

const variableName: typed.ReadText<string> = (text) =>
  Either.flatMap(whereKeyIs(text.replace(/^\$\{?(\w+)\}?$/, "$1")), (name) =>
    /^\w+$/.test(name) ? Either.right(name) : Either.left("must be a variable's name, such as XOS_KEY_BUYER_1")
  )

export const placeOfRole = (name: string): string => `role ${quote(name)}`

const roleOf = (name: string, given: unknown): Read<readonly [string, Permissions]> =>
  Either.gen(function* () {
    const role = yield* entryOf(placeOfRole(name), given, ["write", "allow_delete", "deny", "confirm", "max_writes"])
    const permissions: Permissions = {
      write: yield* role.list("write"),
      allowDelete: (yield* role.scalar("allow_delete", typed.toggle)) ?? false,
      deny: yield* role.list("deny"),
      confirm: (yield* role.scalar("confirm", typed.toggle)) ?? false,
      maxWrites: yield* role.scalar("max_writes", typed.wholeNumber(0))
    }
    return [name, permissions] as const
  })

const personOf = (given: unknown, index: number, { provider, roles }: Omit<AccessFile, "people">): Read<PersonEntry> =>
  Either.gen(function* () {
    const called = asRow(given).name
    const place = `person ${index + 1}${typeof called === "string" ? ` (${quote(called)})` : ""}`
    const person = yield* entryOf(place, given, ["name", "subject", "token_sha256", "key_env", "key_file", "role"])

    const name = yield* person.text("name", (text) => Either.right(text.normalize().replace(/\s+/g, " ")))
    if (name === undefined) return yield* person.fault("add a name. The log and the journal go by it.")

    const subject = yield* person.text("subject", asItIs)
    const tokenSha256 = yield* person.text("token_sha256", sha256Hex)
    if (subject === undefined && tokenSha256 === undefined)
      return yield* person.fault("add a subject, to sign in at the issuer, or a token_sha256 from xos-mcp token.")
    if (subject !== undefined && provider === undefined)
      return yield* person.fault("a subject needs the provider's URL as issuer, at the top of the file.")

    const variable = yield* person.text("key_env", variableName)
    const file = yield* person.text("key_file", whereKeyIs)
    const at = variable ?? file
    if (at === undefined || (variable !== undefined && file !== undefined))
      return yield* person.fault("give one of key_env and key_file, to say where this person's XOS key is.")

    const role = yield* person.text("role", asItIs)
    const permissions = role === undefined ? READ_ONLY : roles.get(matchName(role, [...roles.keys()]) ?? role)
    if (permissions === undefined) return yield* person.fault(unknownName("role", role ?? "", [...roles.keys()]))
    return { place, name, subject, tokenSha256, key: { from: variable ? "key_env" : "key_file", at }, permissions }
  })

const checkDistinct = (people: ReadonlyArray<PersonEntry>): Read<void> => {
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

export const parseAccessFile = (bytes: Uint8Array): Read<AccessFile> =>
  Either.gen(function* () {
    const top = yield* entryOf("the top level", yield* strictJson(bytes), ["issuer", "audience", "roles", "people"])
    // The issuer is kept as it is spelt, since tokens must spell it the same.
    const issuer = yield* top.text("issuer", (text) => Either.map(secureUrl(text), () => text))
    const audience = yield* top.text("audience", asItIs)
    if (audience !== undefined && issuer === undefined) return yield* top.fault("an audience needs an issuer.")
    const provider = issuer === undefined ? undefined : { issuer, audience }

    const [givenRoles, givenPeople] = [top.value("roles") ?? {}, top.value("people")]
    if (!isRow(givenRoles))
      return yield* top.fault('roles must be an object, such as {"buyer": {"write": ["poLines"]}}.')
    if (!Array.isArray(givenPeople)) return yield* top.fault("people must be a list, with one object for each person.")
    const roles = new Map(yield* Either.all(Object.entries(givenRoles).map(([name, role]) => roleOf(name, role))))
    const people = yield* Either.all(givenPeople.map((person, index) => personOf(person, index, { provider, roles })))
    yield* checkDistinct(people)
    return { provider, roles, people }
  })
