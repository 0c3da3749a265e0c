// main.ts as a bundle, which starts sooner than the sources do, and stays the same while they are edited.
import { fileURLToPath } from "node:url"
import { build } from "esbuild"
import { engineAt } from "../../scripts/sqlEngine.ts"
import { enginePath } from "../../src/layers/internal/sql/location.ts"

export const bundleSimulation = async (folder, engine = enginePath()) => {
  await build({
    entryPoints: { simulation: fileURLToPath(new URL("main.ts", import.meta.url)) },
    outdir: folder,
    outExtension: { ".js": ".mjs" },
    splitting: true,
    bundle: true,
    platform: "node",
    format: "esm",
    plugins: [engineAt(engine)],
    banner: {
      js: 'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);'
    }
  })
  return `${folder}/simulation.mjs`
}
