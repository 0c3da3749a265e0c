// `tsx test/simulation/main.ts 1234` tells the shortest failing story of that seed. With a count too, it explores from there.
import { explore, shrunk, stopEngine } from "./simulate.ts"

// Effect takes a stack trace at each call of a named function, and nothing here reads one.
Object.defineProperty(Error, "stackTraceLimit", { get: () => undefined, set: () => {} })

const [seed, count] = process.argv.slice(2).map(Number)
const { endings, excused, failing } = await explore(seed, count ?? 1)
const calls = [...endings.values()].reduce((sum, times) => sum + times, 0)
if (count) console.log(JSON.stringify({ calls, excused, failing }))
else console.log(failing.length > 0 ? await shrunk(seed) : `Seed ${seed} breaks no law.`)
await stopEngine()
