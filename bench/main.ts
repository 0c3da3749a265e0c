// `npm run bench` runs every section; `npm run bench -- peer wide` runs those.
import { cpus } from "node:os"
import { changes } from "./changes.ts"
import { clients } from "./clients.ts"
import { latency } from "./latency.ts"
import { peer } from "./peer.ts"
import { reading } from "./reading.ts"
import { missed } from "./report.ts"
import { serve } from "./serve.ts"
import { simulation } from "./simulation.ts"
import { soak } from "./soak.ts"
import { sql } from "./sql.ts"
import { answers } from "./tokens.ts"
import { memory, undo } from "./undo.ts"
import { wide } from "./wide.ts"
import { crashes, plans, policy } from "./writes.ts"

const SECTIONS = {
  peer,
  answers,
  reading,
  sql,
  policy,
  plans,
  changes,
  undo,
  memory,
  wide,
  latency,
  serve,
  soak,
  crashes,
  clients,
  simulation
}

const wanted = process.argv.slice(2)
const unknown = wanted.find((name) => !Object.hasOwn(SECTIONS, name))
if (unknown) throw new Error(`There is no section "${unknown}". There are: ${Object.keys(SECTIONS).join(", ")}.`)

console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} x ${cpus()[0].model}`)
for (const [name, section] of Object.entries(SECTIONS)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue
  console.log(`\n${name}`)
  await section()
}
console.log(
  missed.length === 0 ? "\nEvery target is met." : `\nMissed: ${missed.map((name) => name.trim()).join("; ")}.`
)
process.exitCode = missed.length === 0 ? 0 : 1
