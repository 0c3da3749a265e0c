// The access file's format. docs/serve.md describes it to admins. A message about a field follows the field's name.
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { isRow } from "../json.ts"
import * as typed from "../settings/typed.ts"
import { secureUrl } from "./address.ts"
import { Names, object, scalar, text, tidied } from "./lenient.ts"

const optional = <A>(schema: Schema.Schema<A, unknown>) => Schema.optionalWith(schema, { exact: true })

const withDefault = <A>(schema: Schema.Schema<A, unknown>, byDefault: A) =>
  Schema.optionalWith(schema, { exact: true, default: () => byDefault })

const required = <A>(schema: Schema.Schema<A, unknown>, ifMissing: string) =>
  Schema.propertySignature(schema).annotations({ missingMessage: () => ifMissing })

const Switch = scalar(Schema.Boolean, typed.toggle)

const PersonName = text((name) => Either.right(name.normalize().replace(/\s+/g, " ")))

/** Kept as it is spelt, since tokens must spell it the same. */
const IssuerUrl = text((url) => Either.map(secureUrl(url), () => url))

const TokenHash = text((hash) =>
  /^[\da-f]{64}$/i.test(hash)
    ? Either.right(hash.toLowerCase())
    : Either.left("must be the 64 hex digits that xos-mcp token prints, and not the token itself")
)

const notTheKeyItself: typed.ReadText<string> = (given) =>
  /xos_(live|pat)_/.test(given) ? Either.left("must say where the key is, and not hold the key") : Either.right(given)

const VariableName = text((given) =>
  Either.flatMap(notTheKeyItself(given.replace(/^\$\{?(\w+)\}?$/, "$1")), (name) =>
    /^\w+$/.test(name) ? Either.right(name) : Either.left("must be a variable's name, such as XOS_KEY_BUYER_1")
  )
)

const StoredRole = object(
  Schema.Struct({
    write: withDefault(Names, []),
    allow_delete: withDefault(Switch, false),
    deny: withDefault(Names, []),
    confirm: withDefault(Switch, false),
    max_writes: optional(scalar(Schema.Number, typed.wholeNumber(0)))
  })
)
export type StoredRole = typeof StoredRole.Type

const StoredPerson = object(
  Schema.Struct({
    name: required(PersonName, "add a name. The log and the journal go by it."),
    subject: optional(text()),
    token_sha256: optional(TokenHash),
    key_env: optional(VariableName),
    key_file: optional(text(notTheKeyItself)),
    role: optional(text())
  })
).pipe(
  Schema.filter(
    ({ subject, token_sha256 }) =>
      (subject ?? token_sha256) !== undefined ||
      "add a subject, to sign in at the issuer, or a token_sha256 from xos-mcp token."
  ),
  Schema.filter(
    ({ key_env, key_file }) =>
      (key_env === undefined) !== (key_file === undefined) ||
      "give one of key_env and key_file, to say where this person's XOS key is."
  )
)
export type StoredPerson = typeof StoredPerson.Type

const Roles = tidied(Schema.Record({ key: Schema.String, value: StoredRole }), (given) =>
  isRow(given) ? Either.right(given) : Either.left('must be an object, such as {"buyer": {"write": ["poLines"]}}.')
)

const ONE_FOR_EACH = "must be a list, with one object for each person."

const People = tidied(Schema.Array(StoredPerson), (given) =>
  Array.isArray(given) ? Either.right(given) : Either.left(ONE_FOR_EACH)
)

export const StoredAccess = object(
  Schema.Struct({
    issuer: optional(IssuerUrl),
    audience: optional(text()),
    roles: withDefault(Roles, {}),
    people: required(People, `people ${ONE_FOR_EACH}`)
  })
).pipe(
  Schema.filter(
    ({ audience, issuer }) => audience === undefined || issuer !== undefined || "an audience needs an issuer."
  )
)
export type StoredAccess = typeof StoredAccess.Type
