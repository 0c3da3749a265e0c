import { execFile } from "node:child_process"
import { rmSync } from "node:fs"
import { onTestFinished } from "vitest"
import { startSandbox } from "../../src/sandbox/index.ts"
import { BIN, connect, environmentOf, makeHome } from "./connect.ts"

/** A sandbox and a home folder that last as long as the test, and ways to run the built command against them. */
export const world = async (sandboxOptions = {}) => {
  const sandbox = await startSandbox(sandboxOptions)
  const home = makeHome()
  onTestFinished(async () => {
    await sandbox.close()
    rmSync(home, { recursive: true, force: true })
  })
  const environment = (env = {}) => ({ ...environmentOf(sandbox, home), ...env })
  return {
    sandbox,
    home,
    environment,
    start: async (args = [], { env = {}, answer = undefined, capabilities = {} } = {}) => {
      const server = await connect({ args, env: environment(env), answer, capabilities })
      onTestFinished(server.close)
      return server
    },
    run: (args, env = {}) => runCommand(args, environment(env)),
    row: (resource, index = 0) => sandbox.rows(resource).at(index),
    /** The API requests so far, without those for the contract. */
    sent: () => sandbox.requests.filter(({ url }) => !url.endsWith("/openapi.json")),
    writes: () => sandbox.requests.filter(({ method }) => method !== "GET"),
    /** Gives the next requests that match these faults in turn, and later ones none. */
    inject: (matches, ...faults) => sandbox.setFaults((request) => (matches(request) ? faults.shift() : undefined))
  }
}

/** A world with one server running in it. */
export const served = async (args = [], sandboxOptions = {}, serverOptions = {}) => {
  const made = await world(sandboxOptions)
  return { ...made, ...(await made.start(args, serverOptions)) }
}

export const runCommand = (args, env) =>
  new Promise((resolve) => {
    const child = execFile(process.execPath, [BIN, ...args], { env, maxBuffer: 2 ** 28 }, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr })
    )
    child.stdin.end()
  })

export const isWrite = ({ method }) => method !== "GET"
export const isApi = ({ operationId }) => operationId !== undefined
export const isContract = ({ url }) => url.endsWith("/openapi.json")

export * from "./jobs.ts"
