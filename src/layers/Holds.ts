import * as Clock from "effect/Clock"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import type { Contract, Operation } from "../domain/contract/Contract.ts"
import type { Write } from "../domain/plans/format.ts"
import { extentOf, recordOf } from "../domain/plans/history.ts"
import { isPlanId } from "../domain/plans/ids.ts"
import type { Proposed } from "../domain/plans/preview.ts"
import {
  coreOf,
  essenceOf,
  fieldsWrittenBy,
  type OpenChange,
  type Repeat,
  repeatOf,
  repeatOfSingle,
  topicsOf
} from "../domain/plans/repeats.ts"
import { sha256 } from "./files.ts"
import { Journal, type JournalError } from "./Journal.ts"

const hashOf = (text: string | undefined): string | undefined => text && sha256(text).slice(0, 32)

/** What a repeat of a POST is known by. They are hashes, so they can be kept where its values cannot. */
export const printsOf = (
  operation: Operation,
  write: Pick<Write, "body" | "path">
): Pick<Write, "fingerprint" | "likeness"> => ({
  fingerprint: hashOf(essenceOf(operation, write)),
  likeness: hashOf(coreOf(operation, write))?.replace(/^/, "like-")
})

/** Names an Idempotency-Key in a single write's `open` mark, and the lock that is held while it runs. */
export const keyTopicOf = (key: string | undefined): string => `key-${sha256(key ?? "").slice(0, 32)}`

/** The lines of a single write's `open` mark. */
export const topicsOfSingle = ({ fingerprint, idempotency_key, likeness }: Write): ReadonlyArray<string> =>
  [fingerprint, keyTopicOf(idempotency_key), likeness].filter((topic) => topic !== undefined)

/** What a change's writes are about. With bound values, only its history can say. */
type Topics = ReadonlySet<string> | "anything"

/** Format 1 stored no fingerprints. */
export const withFingerprint = <W extends Write>(contract: Contract, write: W): W => {
  const operation = contract.operations.get(write.operation_id)
  return write.fingerprint || !operation || write.withheld ? write : { ...write, ...printsOf(operation, write) }
}

/** The writes that open changes hold against being done again. */
export class Holds extends Context.Tag("xos-mcp/Holds")<
  Holds,
  {
    /**
     * The open changes that these writes would repeat. `own` is the change that they belong to, if it has an id.
     * A plan also repeats the POSTs of a closed one that ended after this one was made.
     */
    readonly repeatedBy: (
      writes: ReadonlyArray<Proposed>,
      own?: string
    ) => Effect.Effect<ReadonlyArray<Repeat>, JournalError>
  }
>() {
  static readonly layer: Layer.Layer<Holds, never, Journal> = Layer.effect(
    this,
    Effect.gen(function* () {
      const journal = yield* Journal
      // A plan does not change, so most calls need not read one.
      const known = yield* Ref.make(HashMap.empty<string, Topics>())

      const readTopics = Effect.fnUntraced(function* (
        contract: Contract,
        id: string
      ): Effect.fn.Return<Topics, JournalError> {
        if (!isPlanId(id)) {
          const topics = yield* journal.marked(id, "open")
          if (topics.length > 1) return new Set(topics)
          // A write of format 1 was marked when it was moved in, with no topics.
          const { intent } = recordOf(yield* journal.history(id), 0)
          return new Set(intent && topicsOfSingle(withFingerprint(contract, intent)))
        }
        const writes = (yield* journal.loadPlan(id))?.writes ?? []
        if (writes.length === 0 || writes.some(({ bind }) => bind)) return "anything"
        return new Set(
          writes.flatMap((write) => {
            const operation = contract.operations.get(write.operation_id)
            const known = withFingerprint(contract, write)
            return operation ? [...topicsOf(operation, known, fieldsWrittenBy(write)), known.likeness ?? []].flat() : []
          })
        )
      })

      const readChange = Effect.fnUntraced(function* (
        contract: Contract,
        id: string,
        topics: Topics
      ): Effect.fn.Return<OpenChange, JournalError> {
        const [plan, now] = [yield* journal.loadPlan(id), yield* Clock.currentTimeMillis]
        const history = HashMap.map(yield* journal.history(id), (record) => ({
          ...record,
          intent: record.intent && withFingerprint(contract, record.intent)
        }))
        const lock = isPlanId(id) ? id : [...topics].find((topic) => topic.startsWith("key-"))
        const isIdle = extentOf(history).writes === 0 && !(lock && (yield* journal.isLocked(lock)))
        const change = {
          id,
          isIdle,
          planned: (plan?.writes ?? []).map((write) => withFingerprint(contract, write)),
          history
        }
        if ((yield* journal.marked(id, "undone")).length > 0) return { ...change, state: "undone" }
        const endings = [...(yield* journal.marked(id, "undoing")), ...(yield* journal.marked(id, "discarded"))]
        const isOver = (plan && Date.parse(plan.expires_at) <= now) || endings.length > 0
        return { ...change, state: isOver ? "over" : "going" }
      })

      const repeatedBy: Holds["Type"]["repeatedBy"] = Effect.fn("Holds.repeatedBy")(function* (writes, own) {
        const wanted = writes.flatMap(({ operation, write }) => topicsOf(operation, write, write.relative ?? []))
        const [first] = writes
        if (!first || wanted.length === 0) return []
        const { contract } = first.operation
        // A plan leaves its marks and then closes. Read in this order, it is found by one or the other.
        const open = yield* journal.openChanges
        const ended = own !== undefined && isPlanId(own) ? yield* journal.marked(own, "overtaken") : []
        const cached = yield* Ref.get(known)
        const topicsOfHolders = yield* Effect.forEach(
          [...new Set([...open, ...ended])].filter((id) => id !== own),
          Effect.fnUntraced(function* (id) {
            return [id, Option.getOrUndefined(HashMap.get(cached, id)) ?? (yield* readTopics(contract, id))] as const
          })
        )
        yield* Ref.set(known, HashMap.fromIterable(topicsOfHolders))

        const repeats: Array<Repeat> = []
        for (const [id, topics] of topicsOfHolders) {
          const isAbout = (topic: string | undefined): boolean => topics === "anything" || topics.has(topic ?? "")
          const isExact = wanted.some(isAbout) || isAbout(keyTopicOf(first.write.idempotency_key))
          if (!isExact && !writes.some(({ write }) => isAbout(write.likeness))) continue
          const change = yield* readChange(contract, id, topics)
          // A closed plan holds only its POSTs: an update's own row shows whether it has been overtaken.
          const judged = open.includes(id) ? writes : writes.filter(({ write }) => write.fingerprint)
          const repeat = isPlanId(id) ? repeatOf(contract, change, judged) : repeatOfSingle(change, writes, isExact)
          if (repeat) repeats.push(repeat)
        }
        return repeats
      })
      return Holds.of({ repeatedBy })
    })
  )
}
