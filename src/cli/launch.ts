#!/usr/bin/env node
// The command's entry point. It runs the bundle with V8's code cache, which saves compiling it at every start.
// Node 20 has no call for this. The cache sits beside the bundle, and so is exactly as trusted as the code itself.
import { readFileSync, renameSync, writeFileSync } from "node:fs"
import { createRequire, Module } from "node:module"
import { join } from "node:path"
import { Script } from "node:vm"

/** Set by the build. V8 checks only the length of the source, so the name has to vouch for its content. */
declare const BUNDLE_HASH: string

const bundle = join(__dirname, "command", "main.cjs")
const cache = join(__dirname, `main-${BUNDLE_HASH}-${process.version}-${process.arch}.cache`)

// A cache that is missing, or a folder that cannot be written, costs time and nothing else.
const ifPossible = <A>(act: () => A): A | undefined => {
  try {
    return act()
  } catch {
    return undefined
  }
}

const cachedData = ifPossible(() => readFileSync(cache))
const script = new Script(`(function(module,exports,require,__filename){${readFileSync(bundle, "latin1")}\n})`, {
  filename: bundle,
  ...(cachedData && { cachedData })
})

const saveCache = (): void => {
  if (cachedData && !script.cachedDataRejected) return
  const draft = `${cache}.${process.pid}`
  ifPossible(() => {
    writeFileSync(draft, script.createCachedData(), { flush: true })
    renameSync(draft, cache)
  })
}

// The parts that load later require the bundle, and must get this instance of it.
const loaded = Object.assign(new Module(bundle), { filename: bundle, loaded: true })
require.cache[bundle] = loaded

// Effect reads a stack trace as it loads, for which V8 would index every line of the bundle.
const { stackTraceLimit } = Error
Error.stackTraceLimit = 0
script.runInThisContext()(loaded, loaded.exports, createRequire(bundle), bundle)
Error.stackTraceLimit = stackTraceLimit

loaded.exports.main(saveCache)
