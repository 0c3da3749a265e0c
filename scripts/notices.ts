import { readdirSync, readFileSync } from "node:fs"
import { join, resolve, sep } from "node:path"
import type { Metafile } from "esbuild"

const noticeOf = (folder: string): string => {
  const { license, name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file))
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim())
  return [`${name} ${version} (${license})`, ...texts].join("\n\n")
}

/** The source files that have code in what esbuild wrote. */
export const sourcesIn = ({ outputs }: Metafile): ReadonlyArray<string> =>
  Object.values(outputs).flatMap(({ inputs }) => Object.keys(inputs).filter((path) => inputs[path].bytesInOutput > 0))

/** The licence of every package that these files belong to, and of what PGlite compiles into the SQL engine. */
export const noticesFor = (sources: ReadonlyArray<string>): string => {
  const folders = sources.flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(resolve(path).replaceAll(sep, "/")) ?? []
  )
  const notices = [...new Set(folders)].sort().map(noticeOf)
  return `${["xos-mcp bundles these packages.", ...notices, readFileSync("packaging/engine-notices.txt", "utf8").trim()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`
}
