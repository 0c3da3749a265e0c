import { execFileSync } from "node:child_process"
import { rmSync } from "node:fs"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { startSandbox } from "../src/sandbox/index.ts"
import { BIN, connect, environmentOf, inventory, makeHome, UNLIMITED } from "../test/support/connect.ts"

/** Runs `work` with a sandbox on the full-size contract and a home folder, and clears both away. */
export const onStage = async (options, work) => {
  const sandbox = await startSandbox({ inventory, rateLimit: UNLIMITED, recordRequests: false, ...options })
  const home = makeHome()
  const env = environmentOf(sandbox, home)
  const servers = []
  const start = async (args = [], more = {}) => {
    const server = await connect({ args, env, ...more })
    servers.push(server)
    return server
  }
  /** What a pass-through server would hand the model for this request. */
  const passThrough = async (path) =>
    (await fetch(sandbox.baseUrl + path, { headers: { authorization: `Bearer ${sandbox.apiKey}` } })).json()
  try {
    return await work({ sandbox, home, env, start, passThrough })
  } finally {
    await Promise.all(servers.map((server) => server.close()))
    await sandbox.close()
    rmSync(home, { recursive: true, force: true })
  }
}

export const residentMb = (pid) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024

/** The command for a server whose heap `heapMb` can read. */
export const PROBED = {
  command: [process.execPath, "--expose-gc", "--require", fileURLToPath(new URL("heapProbe.cjs", import.meta.url)), BIN]
}

/** The heap after a full collection, without machine code. */
export const heapMb = async ({ pid, stderr }) => {
  const readings = () => [...stderr().matchAll(/^heap (\d+)$/gm)]
  const seen = readings().length
  process.kill(pid, "SIGUSR2")
  while (readings().length === seen) await setTimeout(5)
  return Number(readings()[seen][1]) / 2 ** 20
}
