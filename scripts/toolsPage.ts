// Writes docs/tools.md from the tools' definitions. With --check it fails instead, if the page has drifted.
import { readFileSync, writeFileSync } from "node:fs"
import { tools } from "../src/tools/all.ts"

const PAGE = "docs/tools.md"

const rowsOf = ({ properties = {}, required = [] }, prefix = ""): Array<string> =>
  Object.entries(properties).flatMap(([name, schema]) => {
    const range = schema.maximum === undefined ? "" : `, ${schema.minimum} to ${schema.maximum}`
    const type = schema.enum?.map((value) => `\`${value}\``).join(" or ") ?? `${schema.type}${range}`
    const row = `| \`${prefix}${name}\`${required.includes(name) ? " (required)" : ""} | ${type} | ${schema.description?.replaceAll("*", "\\*") ?? ""} |`
    return [row, ...rowsOf(schema.items ?? schema, `${prefix}${name}${schema.items ? "[]" : ""}.`)]
  })

const sectionOf = ({ annotations, description, inputSchema, name, needs }): string => {
  const nature = annotations.readOnlyHint
    ? "Changes nothing"
    : annotations.destructiveHint
      ? "Can overwrite or remove"
      : "Only adds"
  const rows = rowsOf(inputSchema)
  return [
    `## \`${name}\``,
    description,
    `${nature}. ${needs ? `Listed with ${needs.replace(/--[\w-]+/g, "`$&`")}.` : "Always listed."}`,
    rows.length > 0 ? ["| Argument | Type | |", "|---|---|---|", ...rows].join("\n") : "No arguments."
  ].join("\n\n")
}

const page = `${[
  "# Tools",
  "This page is what the agent is told. `npm run docs` writes it from the definitions in `src/tools`.\n[Reading](reading.md) and [Applying, resuming and undoing](writing.md) describe the results.",
  ...tools.map(sectionOf)
].join("\n\n")}\n`

if (!process.argv.includes("--check")) writeFileSync(PAGE, page)
else if (readFileSync(PAGE, "utf8") !== page)
  throw new Error(`${PAGE} differs from the tools' definitions. Run npm run docs.`)
