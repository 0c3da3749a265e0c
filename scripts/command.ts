// Builds dist/command/: main.cjs with all that start-up needs, and a file for each part that loads on first use.
// Rolldown does this one, since esbuild cannot split CommonJS, and V8's code cache takes no ES modules on Node 20.
import { build, type Plugin } from "rolldown"

const FROM_HERE = [
  { module: /sql[\\/]location\.ts$/, name: "enginePath", path: "../sql/engine.cjs" },
  { module: /page[\\/]location\.ts$/, name: "pagePath", path: "../review.html" }
]

const locations: Plugin = {
  name: "locations",
  load: (id) => {
    const found = FROM_HERE.find(({ module }) => module.test(id))
    return found && `export const ${found.name} = () => require.resolve(${JSON.stringify(found.path)})`
  }
}

// The launcher reads main.cjs as Latin-1, which needs no decoding.
const onlyAscii: Plugin = {
  name: "only-ascii",
  generateBundle: (_, { "main.cjs": main }) => {
    if (main.type === "chunk")
      main.code = main.code.replace(
        /[\u0080-\uffff]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`
      )
  }
}

/** Gives the paths of the source files that have code in it. */
export const buildCommand = async (folder: string): Promise<ReadonlyArray<string>> => {
  const { output } = await build({
    input: "src/main.ts",
    platform: "node",
    transform: { target: "node20" },
    resolve: { mainFields: ["module", "main"] },
    // The parts take what they share from main.cjs itself, so that one code cache covers all of start-up.
    preserveEntrySignatures: "allow-extension",
    plugins: [locations, onlyAscii],
    output: {
      dir: folder,
      format: "cjs",
      strict: true,
      minify: true,
      comments: false,
      // The launcher runs main.cjs as a script, where `import()` does not work.
      dynamicImportInCjs: false,
      entryFileNames: "main.cjs",
      // A server that outlives an upgrade must not load a part of the new release.
      chunkFileNames: "[name]-[hash].cjs"
    }
  })
  return output.flatMap((file) =>
    file.type === "chunk" ? file.moduleIds.filter((id) => file.modules[id].renderedLength > 0) : []
  )
}
