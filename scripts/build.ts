// Builds dist/: the command and its launcher, the SQL engine, the review page,
// their licence notices, and the library with its types.
import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { type BuildOptions, build } from "esbuild"
import manifest from "../package.json" with { type: "json" }
import { buildCommand } from "./command.ts"
import { noticesFor, sourcesIn } from "./notices.ts"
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

rmSync("dist", { recursive: true, force: true })
const [inCommand, ...results] = await Promise.all([
  buildCommand("dist/command"),
  buildPage("dist/review.html"),
  build({
    ...common,
    entryPoints: ["src/layers/internal/sql/child.ts"],
    outfile: "dist/sql/engine.cjs",
    format: "cjs",
    minify: true,
    mainFields: ["module", "main"],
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

const hash = createHash("sha256").update(readFileSync("dist/command/main.cjs")).digest("hex").slice(0, 12)
await build({
  ...common,
  format: "cjs",
  entryPoints: ["src/cli/launch.ts"],
  outfile: "dist/xos-mcp.cjs",
  define: { BUNDLE_HASH: `"${hash}"` }
})
chmodSync("dist/xos-mcp.cjs", 0o755)
writeFileSync(
  "dist/THIRD-PARTY-NOTICES.txt",
  noticesFor([...inCommand, ...results.flatMap(({ metafile }) => sourcesIn(metafile))])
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
