import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import type { Metafile } from "esbuild"

const noticeOf = (folder: string): string => {
  const { license, name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"))
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file))
  const texts = files.map((file) => readFileSync(join(folder, file), "utf8").trim())
  return [`${name} ${version} (${license})`, ...texts].join("\n\n")
}

/** The licence of every package that has code in these outputs, and of what PGlite compiles into the SQL engine. */
export const noticesFor = (outputs: ReadonlyArray<Metafile["outputs"][string]>): string => {
  const folders = outputs
    .flatMap(({ inputs }) => Object.entries(inputs).filter(([, { bytesInOutput }]) => bytesInOutput > 0))
    .flatMap(([path]) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [])
  const notices = [...new Set(folders)].sort().map(noticeOf)
  return `${["xos-mcp bundles these packages.", ...notices, readFileSync("packaging/engine-notices.txt", "utf8").trim()].join(`\n\n${"-".repeat(80)}\n\n`)}\n`
}
