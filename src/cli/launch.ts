#!/usr/bin/env node
// The command's entry point. It runs the bundle with V8's code cache, which saves compiling it at every start.
// Node 20 has no call for this. The cache sits beside the bundle, and so is exactly as trusted as the code itself.
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Script } from "node:vm"

/** Set by the build. V8 checks only the length of the source, so the name has to vouch for its content. */
declare const BUNDLE_HASH: string

const bundle = join(__dirname, "main.cjs")
const cache = join(__dirname, `main-${BUNDLE_HASH}-${process.version}-${process.arch}.cache`)

// A cache that is missing, or a folder that cannot be written, costs time and nothing else.
const ifPossible = <A>(act: () => A): A | undefined => {
  try {
    return act()
  } catch {
    return undefined
  }
}

const runCached = (): void => {
  const cachedData = ifPossible(() => readFileSync(cache))
  const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, ...(cachedData && { cachedData }) })

  const saveCache = (): void => {
    if (cachedData && !script.cachedDataRejected) return
    const draft = `${cache}.${process.pid}`
    ifPossible(() => {
      writeFileSync(draft, script.createCachedData(), { flush: true })
      renameSync(draft, cache)
    })
  }

  const loaded = { exports: {} as { main: (afterServing: () => void) => void } }
  // Effect reads a stack trace as it loads, for which V8 would index every line of the bundle.
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 0
  script.runInThisContext()(loaded, loaded.exports, require, bundle, __dirname)
  Error.stackTraceLimit = stackTraceLimit
  loaded.exports.main(saveCache)
}

// All that a shared server needs is in a larger bundle of the same program, so that stdio never has to read it.
const mayBeShared = process.argv.some((word) => /^(serve|--access(=.*)?)$/s.test(word))
if (mayBeShared) require(join(__dirname, "shared.cjs")).main(() => {})
else runCached()
