// The simulation of test/simulation, on many more seeds, with one process for each core.
import { execFile } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { availableParallelism, tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { bundleSimulation } from "../test/simulation/bundle.ts"
import { inFlight, measure, show, timed } from "./report.ts"

const HISTORIES = Number(process.env.HISTORIES ?? 50_000)
const BATCH = 2500

export const simulation = async () => {
  const folder = mkdtempSync(join(tmpdir(), "xos-mcp-simulation-"))
  const [explorer, batches] = [await bundleSimulation(folder), []]
  const { ms } = await timed(() =>
    inFlight(availableParallelism(), Math.ceil(HISTORIES / BATCH), async (at) => {
      const seeds = [at * BATCH, Math.min(BATCH, HISTORIES - at * BATCH)].map(String)
      const args = ["--max-semi-space-size=64", explorer, ...seeds]
      batches.push(JSON.parse((await promisify(execFile)(process.execPath, args)).stdout))
    })
  )
  rmSync(folder, { recursive: true })
  const total = (name) => batches.reduce((sum, batch) => sum + batch[name], 0)
  const failing = batches.flatMap((batch) => batch.failing)
  for (const { seed, what } of failing) console.log(`  Seed ${seed}: ${what}`)
  measure("Histories", HISTORIES, { atLeast: 50_000, from: `${show(total("calls"))} calls in ${show(ms / 1000)} s` })
  measure("  that break a law", failing.length, { atMost: 0 })
  measure("  writes doubled because XOS's failure or a late cancellation was never recorded", total("excused"))
}
