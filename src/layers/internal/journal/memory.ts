import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as HashMap from "effect/HashMap"
import * as HashSet from "effect/HashSet"
import * as Option from "effect/Option"
import * as Ref from "effect/Ref"
import * as Stream from "effect/Stream"
import { type Folder, KEPT_MILLIS, type Store } from "./Folder.ts"

interface Text {
  readonly content: string
  readonly changedAt: number
}

type Texts = HashMap.HashMap<string, Text>

const NO_TEXTS: Texts = HashMap.empty()

/** A store that lasts as long as the process. */
export const memoryStore: Effect.Effect<Store> = Effect.gen(function* () {
  const folders = yield* Ref.make(HashMap.empty<string, Texts>())
  const locked = yield* Ref.make(HashSet.empty<string>())

  const folder = (own: string): Folder => {
    const texts = Effect.map(Ref.get(folders), (all) => Option.getOrElse(HashMap.get(all, own), () => NO_TEXTS))
    const update = (change: (texts: Texts) => Texts): Effect.Effect<void> =>
      Ref.update(
        folders,
        HashMap.modifyAt(own, (was) => Option.some(change(Option.getOrElse(was, () => NO_TEXTS))))
      )
    const contentOf = (all: Texts, name: string): string => Option.getOrUndefined(HashMap.get(all, name))?.content ?? ""
    const write = (name: string, change: (content: string) => string): Effect.Effect<void> =>
      Effect.flatMap(Clock.currentTimeMillis, (changedAt) =>
        update((all) => HashMap.set(all, name, { content: change(contentOf(all, name)), changedAt }))
      )
    const put: Folder["put"] = (name, lines) => write(name, () => [...lines].join("\n"))
    return {
      path: undefined,
      names: Effect.map(texts, (all) => [...HashMap.keys(all)].sort()),
      lines: (name) => Stream.fromIterableEffect(Effect.map(texts, (all) => contentOf(all, name).split("\n"))),
      append: (name, text) => write(name, (content) => content + text),
      put,
      remove: (name) => update(HashMap.remove(name)),
      take: (from, name) =>
        Stream.runCollect(folder(from).lines(name)).pipe(
          Effect.flatMap((lines) => put(name, lines)),
          Effect.zipRight(folder(from).remove(name))
        ),
      tryLock: (name) => {
        const key = `${own}/${name}`
        return Effect.acquireRelease(
          Ref.modify(locked, (all) => [
            HashSet.has(all, key) ? undefined : { isHeld: Effect.succeed(true) },
            HashSet.add(all, key)
          ]),
          (lock) => (lock ? Ref.update(locked, HashSet.remove(key)) : Effect.void)
        )
      }
    }
  }

  return {
    folder,
    folderNames: Effect.map(Ref.get(folders), (all) => [...HashMap.keys(all)]),
    prune: Effect.flatMap(Clock.currentTimeMillis, (now) =>
      Ref.update(folders, HashMap.map(HashMap.filter(({ changedAt }: Text) => now - changedAt < KEPT_MILLIS)))
    )
  }
})
