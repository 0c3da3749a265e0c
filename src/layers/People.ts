import type { HttpClient } from "@effect/platform/HttpClient"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Redacted from "effect/Redacted"
import * as Ref from "effect/Ref"
import * as Scope from "effect/Scope"
import type { Access, Member } from "../domain/access/members.ts"
import { quote } from "../domain/text.ts"
import { Refused } from "../errors/Refused.ts"
import type { InvalidConfiguration } from "../errors/ToolError.ts"
import type { XosConfig } from "./Config.ts"
import type { Credential } from "./Credential.ts"
import { sha256 } from "./files.ts"
import { dailyTally } from "./internal/access/dailyTally.ts"
import { type Issuer, makeIssuer } from "./internal/access/issuer.ts"
import { ownIdempotency } from "./internal/access/ownIdempotency.ts"
import { cachedSuccess } from "./internal/cachedSuccess.ts"
import { Pacer } from "./Pacer.ts"
import { callerLayerWith, type ServerServices, type Services } from "./services.ts"
import { WriteCount } from "./WriteCount.ts"

export { downloadKeys } from "./internal/access/issuer.ts"

/** Someone on a shared server. A change to their entry makes a new one, and closes this one's scope. */
export interface Person {
  readonly name: string
  readonly services: Context.Context<Services | Credential>
  readonly scope: Scope.CloseableScope
}

export type SharedServices = XosConfig | HttpClient | ServerServices

interface Roster {
  readonly issuer: Issuer | undefined
  readonly audience: string | undefined
  /** By all that is known of them, so that a person who is unchanged is found again. */
  readonly people: ReadonlyMap<string, Person>
  readonly byToken: ReadonlyMap<string | undefined, Person>
  readonly bySubject: ReadonlyMap<string | undefined, Person>
}

const NOBODY: Roster = {
  issuer: undefined,
  audience: undefined,
  people: new Map(),
  byToken: new Map(),
  bySubject: new Map()
}

const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/

const keyHashOf = ({ apiKey }: Member): string => sha256(Redacted.value(apiKey))

// The same subject at another provider is someone else.
const fingerprintOf = (member: Member, { provider }: Access): string =>
  JSON.stringify([member, keyHashOf(member), member.subject && provider])

/** Like `Effect.cachedFunction`, but a failure is not kept. */
const onceEach = <A, E, R>(
  make: (key: string) => Effect.Effect<A, E, R>
): Effect.Effect<(key: string) => Effect.Effect<A, E, R>> =>
  Effect.map(
    Effect.cachedFunction((key: string) => cachedSuccess(make(key))),
    (cachedFor) => (key) => Effect.flatten(cachedFor(key))
  )

type MakePerson = (member: Member) => Effect.Effect<Person, InvalidConfiguration, SharedServices>

/** Of the people that one maker makes, those who share a key share its pacer, and a count of writes stays with its name. */
const personMaker: Effect.Effect<MakePerson> = Effect.gen(function* () {
  const pacerFor = yield* onceEach(() => Pacer.make)
  const tallyFor = yield* onceEach(dailyTally)
  return Effect.fnUntraced(function* (member: Member) {
    const { apiKey, name, permissions } = member
    const isCountedDaily = name !== undefined && permissions.maxWrites !== undefined
    const meters = {
      pacer: Layer.succeed(Pacer, yield* pacerFor(keyHashOf(member))),
      writeCount: isCountedDaily ? WriteCount.layerOver(Effect.succeed(yield* tallyFor(name))) : WriteCount.layer
    }
    const layer = callerLayerWith(meters, { apiKey, ...permissions, ...(name !== undefined && { name }) }).pipe(
      Layer.provide(name === undefined ? Layer.empty : ownIdempotency(name))
    )
    // A caller's services hold nothing to release. An open scope would keep all of the Layers' own bookkeeping alive.
    const own = yield* Effect.scoped(Layer.build(layer))
    const scope = yield* Scope.make()
    return { name: name ?? "local", services: Context.merge(yield* Effect.context<SharedServices>(), own), scope }
  })
})

/** One person alone, for a command that acts as them. */
export const makePerson: MakePerson = (member) => Effect.flatMap(personMaker, (make) => make(member))

const dismiss = (people: Iterable<Person>): Effect.Effect<void> =>
  Effect.forEach(people, ({ scope }) => Scope.close(scope, Exit.void), { concurrency: "unbounded", discard: true })

/** Who may use a shared server, and each one's own services. */
export class People extends Context.Tag("xos-mcp/People")<
  People,
  {
    readonly issuer: Effect.Effect<string | undefined>
    /** Whose bearer token this is. `resource` is the public URL of `/mcp`. */
    readonly identify: (token: string, resource: string) => Effect.Effect<Person, Refused>
    /** Puts all of `access` in force, or none of it. Gives the names of those who were removed or changed. */
    readonly replace: (access: Access) => Effect.Effect<ReadonlyArray<string>, InvalidConfiguration>
  }
>() {
  /** Starts with nobody. */
  static readonly layer: Layer.Layer<People, never, SharedServices> = Layer.scoped(
    this,
    Effect.gen(function* () {
      const shared = yield* Effect.context<SharedServices>()
      const roster = yield* Effect.acquireRelease(Ref.make(NOBODY), (last) =>
        Effect.flatMap(Ref.get(last), ({ people }) => dismiss(people.values()))
      )
      const [newPerson, oneAtATime] = [yield* personMaker, yield* Effect.makeSemaphore(1)]

      const replace = Effect.fn("People.replace")(
        function* (access: Access) {
          const [was, url] = [yield* Ref.get(roster), access.provider?.issuer]
          const entries = yield* Effect.forEach(
            access.members,
            Effect.fnUntraced(function* (member) {
              const fingerprint = fingerprintOf(member, access)
              return { ...member, fingerprint, person: was.people.get(fingerprint) ?? (yield* newPerson(member)) }
            })
          )
          const sameIssuer = url === was.issuer?.url ? was.issuer : undefined
          const people = new Map(entries.map(({ fingerprint, person }) => [fingerprint, person]))
          yield* Ref.set(roster, {
            issuer: url === undefined ? undefined : (sameIssuer ?? (yield* makeIssuer(url))),
            audience: access.provider?.audience,
            people,
            byToken: new Map(entries.map(({ person, tokenSha256 }) => [tokenSha256, person])),
            bySubject: new Map(entries.map(({ person, subject }) => [subject, person]))
          })
          const gone = [...was.people].flatMap(([fingerprint, person]) => (people.has(fingerprint) ? [] : [person]))
          yield* dismiss(gone)
          return gone.map(({ name }) => name)
        },
        Effect.provide(shared),
        oneAtATime.withPermits(1)
      )

      const identify: People["Type"]["identify"] = Effect.fn("People.identify")(function* (token, resource) {
        const asked = yield* Ref.get(roster)
        // Looked up by its hash, so the time taken says nothing about any token.
        const holder = asked.byToken.get(sha256(token))
        if (holder) return holder
        if (!asked.issuer || !JWT.test(token))
          return yield* new Refused({ reason: "invalid_token", detail: "This server does not know the bearer token." })
        const subject = yield* asked.issuer.verify(token, asked.audience ?? resource)
        // The file may have been read again while the provider answered.
        if ((yield* Ref.get(roster)) !== asked) return yield* identify(token, resource)
        const detail = `You are signed in, but the access file has no subject ${quote(subject, 200)}. Ask the admin to add it.`
        return asked.bySubject.get(subject) ?? (yield* new Refused({ reason: "unknown_person", detail }))
      })

      return People.of({
        issuer: Effect.map(Ref.get(roster), ({ issuer }) => issuer?.url),
        identify,
        replace
      })
    })
  )
}
