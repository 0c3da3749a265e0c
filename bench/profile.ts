// Where the server's time goes during 640 small calls at 32 in flight, from V8's sampling profiler.
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { build } from "esbuild"
import { inFlight, measure } from "./report.ts"
import { onStage } from "./stage.ts"

const [ROUNDS, WARM_UP, CALLS] = [5, 300, 640]

const ENTRY = `
  import { writeFileSync } from "node:fs"
  import { Session } from "node:inspector"
  import { main } from "./src/main.ts"
  const session = new Session()
  session.connect()
  process.on("SIGUSR2", () => { session.post("Profiler.enable"); session.post("Profiler.start") })
  process.on("exit", () => session.post("Profiler.stop", (_, { profile }) => writeFileSync(__filename + ".json", JSON.stringify(profile))))
  main(() => {})`

const OWNERS = [
  [/^src\//, "xos-mcp's own code"],
  [/node_modules\/(effect|@effect)\//, "Effect: fibers, Schema, platform"],
  [/node_modules\//, "The MCP SDK and its validation"],
  [/^node:/, "Node: HTTP, streams, system calls"],
  [/garbage/, "Garbage collection"]
]

export const profile = () =>
  onStage({}, async ({ home, start }) => {
    const outfile = join(home, "profiled.cjs")
    await build({
      stdin: { contents: ENTRY, resolveDir: "." },
      outfile,
      bundle: true,
      platform: "node",
      mainFields: ["module", "main"]
    })
    let source = ""
    const sourceOfLine = readFileSync(outfile, "utf8")
      .split("\n")
      .map((line) => {
        source = /^\/\/ (\S+\.[jt]s)$/.exec(line)?.[1] ?? source
        return source
      })
    const micros = new Map(OWNERS.map(([, owner]) => [owner, 0]))
    for (let round = 0; round < ROUNDS; round++) {
      const { close, ok, pid } = await start([], { command: [process.execPath, outfile] })
      const once = () => ok("xos_list", { resource: "projects", limit: 1 })
      await inFlight(1, WARM_UP, once)
      process.kill(pid, "SIGUSR2")
      await inFlight(1, 2, once)
      await inFlight(32, CALLS, once)
      await close()
      const { nodes, samples, timeDeltas } = JSON.parse(readFileSync(`${outfile}.json`, "utf8"))
      const ownerOf = new Map()
      // Parents come first. A built-in function counts for its caller.
      for (const {
        callFrame: { functionName, lineNumber, url },
        children = [],
        id
      } of nodes) {
        const place = url.endsWith("profiled.cjs") ? sourceOfLine[lineNumber] : url || functionName
        ownerOf.set(id, OWNERS.find(([pattern]) => pattern.test(place))?.[1] ?? ownerOf.get(id))
        for (const child of children) ownerOf.set(child, ownerOf.get(id))
      }
      // The first samples hold the profiler's own start.
      for (const [at, id] of samples.entries()) {
        if (at > 1 && ownerOf.get(id)) micros.set(ownerOf.get(id), micros.get(ownerOf.get(id)) + timeDeltas[at])
      }
    }
    for (const [owner, total] of micros) measure(owner, total / ROUNDS / CALLS, { unit: " µs/call" })
  })
