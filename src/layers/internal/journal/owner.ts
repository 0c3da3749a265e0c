// A journal belongs to a person, not to a key, so that history and plans outlast a rotated one.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Schema from "effect/Schema"
import * as Stream from "effect/Stream"
import { hasHappened, mayHaveHappened, recordOf } from "../../../domain/plans/history.ts"
import { isPlanId } from "../../../domain/plans/ids.ts"
import { Owner } from "../../../domain/plans/Owner.ts"
import type { ContractUnavailable, JournalUnavailable } from "../../../errors/ToolError.ts"
import { Catalog } from "../../Catalog.ts"
import { XosConfig } from "../../Config.ts"
import { Credential } from "../../Credential.ts"
import { sha256 } from "../../files.ts"
import { JournalStore } from "../../JournalStore.ts"
import { type ReadError, Reader } from "../../Reader.ts"
import { lacksScope } from "../http/reply.ts"
import type { Folder, Stored } from "./Folder.ts"
import { readChanges } from "./files.ts"

export type JournalError = JournalUnavailable | ContractUnavailable | ReadError

/** Where one caller's journal is. */
export interface Home {
  /** Undefined for a key that may not ask who it is. Such a key has a journal of its own. */
  readonly owner: Owner | undefined
  readonly name: string
  readonly folder: Folder
}

const OWNER_FILE = "owner"
const StoredOwner = Schema.parseJson(Owner)

const hashOf = (...parts: ReadonlyArray<string | undefined>): string =>
  sha256(parts.filter((part) => part !== undefined).join("\n")).slice(0, 24)

/** The folders of one XOS share a prefix. No name reveals a key or a person. */
export const prefixOf = (baseUrl: string): string => `${hashOf(baseUrl).slice(0, 8)}-`

const mayNotAsk = (error: JournalError): boolean =>
  error._tag === "Denied" || (error._tag === "ApiProblem" && (error.status === 404 || lacksScope(error.problem)))

const askXos: Effect.Effect<Owner | undefined, JournalError, Catalog | Reader> = Effect.gen(function* () {
  const me = (yield* (yield* Catalog).contract).operations.get("me.get")
  const row = me && (yield* (yield* Reader).row(me, {})).row
  const owner = { person_id: row?.person_id, organization_id: row?.active_organization_id ?? null }
  return Schema.is(Owner)(owner) ? owner : undefined
}).pipe(Effect.catchIf(mayNotAsk, () => Effect.succeed(undefined)))

/** Format 1 did not mark a single POST whose fate is unknown, so nothing would hold it against a repeat. */
const holdUncertainPosts = (from: Folder, files: ReadonlyArray<string>, to: Folder): Stored<void> =>
  (files.length > 0 ? readChanges(from, undefined) : Stream.empty).pipe(
    Stream.filter(({ history, id }) => {
      const record = recordOf(history, 0)
      const isPost = record.intent?.idempotency_key !== undefined
      return !isPlanId(id) && isPost && mayHaveHappened(record) && !hasHappened(record)
    }),
    Stream.runForEach(({ id }) => to.put(`${id}.open`, ["open"]))
  )

/** The caller's journal. Unless `asking` is off, a key seen for the first time is asked whom it acts for. */
export const findHome = Effect.fnUntraced(function* ({
  asking
}: {
  readonly asking: boolean
}): Effect.fn.Return<Home, JournalError, XosConfig | Credential | JournalStore | Catalog | Reader> {
  const [{ baseUrl }, { apiKey, name: caller }, store] = yield* Effect.all([XosConfig, Credential, JournalStore])
  // Format 1 named a journal by this hash alone.
  const keyHash = hashOf(baseUrl, Redacted.value(apiKey), caller)
  const keyName = `${prefixOf(baseUrl)}key-${keyHash}`
  const line = yield* Stream.runHead(store.folder(keyName).lines(OWNER_FILE))
  const known = Option.getOrUndefined(Option.flatMap(line, Schema.decodeOption(StoredOwner)))
  const owner = known ?? (asking ? yield* askXos : undefined)
  if (owner && !known) yield* store.folder(keyName).put(OWNER_FILE, [Schema.encodeSync(StoredOwner)(owner)])

  const name = owner
    ? `${prefixOf(baseUrl)}person-${hashOf(baseUrl, owner.organization_id ?? "", owner.person_id, caller)}`
    : keyName
  const folder = store.folder(name)
  for (const earlier of [keyHash, keyName].filter((other) => other !== name)) {
    const files = (yield* store.folder(earlier).names).filter((file) =>
      /^(writes-|plan_|chg_).*(?<!\.lock)$/.test(file)
    )
    if (earlier === keyHash) yield* holdUncertainPosts(store.folder(earlier), files, folder)
    yield* Effect.forEach(files, (file) => folder.take(earlier, file), { discard: true })
  }
  return { owner, name, folder }
})
