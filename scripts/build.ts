// Builds dist/: the command (a launcher, its two bundles, the sandbox), the SQL engine, the review page,
// their licence notices, and the library with its types.
import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { type BuildOptions, build, type Plugin } from "esbuild"
import manifest from "../package.json" with { type: "json" }
import { noticesFor } from "./notices.ts"
import { primeCodeCache } from "./primeCodeCache.ts"
import { buildPage, pageAt } from "./reviewPage.ts"
import { copyEngineFiles, engineAt } from "./sqlEngine.ts"

const common = {
  bundle: true,
  platform: "node",
  target: "node20",
  metafile: true,
  legalComments: "none"
} satisfies BuildOptions
// The launcher runs the bundle as a script, where `import()` does not work.
const command = {
  ...common,
  format: "cjs",
  minify: true,
  keepNames: false,
  mainFields: ["module", "main"],
  supported: { "dynamic-import": false }
} satisfies BuildOptions

const sandboxApart: Plugin = {
  name: "sandbox-apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /sandbox\/index\.ts$/ }, () => ({ path: "./sandbox.cjs", external: true }))
}

// The launcher gives those commands to shared.cjs, which is the same program with them left in.
const sharedServerLeftOut: Plugin = {
  name: "shared-server-left-out",
  setup: (bundler) =>
    bundler.onResolve({ filter: /cli\/shared\.ts$/ }, () => ({ path: "./shared.cjs", external: true }))
}

rmSync("dist", { recursive: true, force: true })
const results = await Promise.all([
  buildPage("dist/review.html"),
  build({
    ...command,
    entryPoints: ["src/main.ts"],
    outfile: "dist/main.cjs",
    plugins: [sharedServerLeftOut, sandboxApart, engineAt("./sql/engine.cjs"), pageAt("./review.html")],
    banner: { js: '(function(module,exports,require,__filename,__dirname){"use strict";' },
    footer: { js: "})" }
  }),
  build({
    ...command,
    entryPoints: ["src/main.ts"],
    outfile: "dist/shared.cjs",
    plugins: [sandboxApart, engineAt("./sql/engine.cjs"), pageAt("./review.html")]
  }),
  build({ ...command, entryPoints: ["src/sandbox/index.ts"], outfile: "dist/sandbox.cjs" }),
  build({
    ...command,
    entryPoints: ["src/layers/internal/sql/child.ts"],
    outfile: "dist/sql/engine.cjs",
    supported: {},
    // PGlite is handed all its files, so it never looks for one beside this address.
    define: { "import.meta.url": "__filename" }
  }),
  build({
    ...common,
    entryPoints: { index: "src/index.ts", sandbox: "src/sandbox/index.ts" },
    outdir: "dist/lib",
    format: "esm",
    splitting: true,
    plugins: [engineAt("../sql/engine.cjs"), pageAt("../review.html")],
    external: Object.keys(manifest.peerDependencies),
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url), __filename = import.meta.url;'
    }
  })
])
await copyEngineFiles("dist/sql")

// The launcher reads the bundle as Latin-1, which needs no decoding. esbuild escapes all but regular expressions.
const bundle = readFileSync("dist/main.cjs", "utf8").replace(
  /[\u0080-\uffff]/g,
  (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`
)
writeFileSync("dist/main.cjs", bundle)
const hash = createHash("sha256").update(bundle).digest("hex").slice(0, 12)
await build({
  ...command,
  minify: false,
  entryPoints: ["src/cli/launch.ts"],
  outfile: "dist/xos-mcp.cjs",
  define: { BUNDLE_HASH: `"${hash}"` }
})
chmodSync("dist/xos-mcp.cjs", 0o755)
writeFileSync(
  "dist/THIRD-PARTY-NOTICES.txt",
  noticesFor(results.flatMap(({ metafile }) => Object.values(metafile.outputs)))
)
await primeCodeCache("dist/xos-mcp.cjs")

if (!process.argv.includes("--no-types")) {
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc")
  execFileSync(
    process.execPath,
    [tsc, "--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--outDir", "dist/types"],
    { stdio: "inherit" }
  )
}
