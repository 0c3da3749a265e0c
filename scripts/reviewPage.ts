// Builds the review page from view/, as one HTML file.
import { createHash } from "node:crypto"
import { mkdirSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild"

export const forBrowsers = {
  bundle: true,
  minify: true,
  format: "iife",
  target: "es2023",
  legalComments: "none",
  write: false
} as const satisfies BuildOptions

export const buildPage = async (file: string): Promise<{ readonly metafile: Metafile }> => {
  const entryPoints = ["view/main.tsx", "view/page.css"]
  const { metafile, outputFiles } = await build({ ...forBrowsers, entryPoints, outdir: "view", metafile: true })
  const [script, style] = [".js", ".css"].map((ending) => outputFiles.find(({ path }) => path.endsWith(ending)).text)
  // Whatever a host allows, the page runs only its own script, and loads nothing.
  const hash = createHash("sha256").update(script).digest("base64")
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`
  const html = [
    '<!doctype html><html lang="en"><head><meta charset="utf-8">',
    `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1"><title>XOS</title>',
    `<style>${style}</style><script type="module">${script}</script></head><body></body></html>`
  ]
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, html.join("\n"))
  return { metafile }
}

/** Tells a bundle where the page is, from its own folder. */
export const pageAt = (path: string): Plugin => ({
  name: "page-at",
  setup: (bundler) => {
    bundler.onLoad({ filter: /page[\\/]location\.ts$/ }, () => ({
      contents: `export const pagePath = () => require.resolve(${JSON.stringify(path)})`
    }))
    bundler.onResolve({ filter: /review\.html$/ }, () => ({ path, external: true }))
  }
})
