import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { FileSystem, Error as PlatformError } from "@effect/platform"
import { NodeFileSystem } from "@effect/platform-node"
import { Effect } from "effect"
import { expect, test } from "vitest"
import { tryLockFile } from "../src/layers/internal/journal/lock.ts"

const inFolder = (use) =>
  Effect.gen(function* () {
    const fs = yield* FileSystem.FileSystem
    yield* use(fs, join(yield* fs.makeTempDirectoryScoped(), "plan"))
  }).pipe(Effect.scoped, Effect.provide(NodeFileSystem.layer), Effect.runPromise)

test("a lock whose holder cannot be read is not trusted, and is still given back", () =>
  inFolder(
    Effect.fnUntraced(function* (fs, path) {
      const busy = new PlatformError.SystemError({ reason: "Busy", module: "FileSystem", method: "readFile" })
      const unreadable = { ...fs, readFileString: () => Effect.fail(busy) }
      expect(yield* Effect.scoped(Effect.flatMap(tryLockFile(unreadable, path), (lock) => lock.isHeld))).toBe(false)
      expect(yield* Effect.scoped(tryLockFile(fs, path))).toBeDefined()
    })
  ))

test("a lock that another process has taken over is left to it", () =>
  inFolder(
    Effect.fnUntraced(function* (fs, path) {
      yield* Effect.scoped(Effect.map(tryLockFile(fs, path), () => writeFileSync(`${path}.holder`, "another")))
      expect([existsSync(`${path}.lock`), existsSync(`${path}.holder`)]).toEqual([true, true])
    })
  ))
