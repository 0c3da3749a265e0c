// Installs the package in each way that the README gives, outside the checkout and under a path with a space, and runs
// what was installed. The git URL installs the last commit, not the working tree.
// Arguments are the paths of other Nodes to run each install with too.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb"
import manifest from "../package.json" with { type: "json" }
import registry from "../server.json" with { type: "json" }
import { startSandbox } from "../src/sandbox/index.ts"
import { WITH_PAGES } from "../test/page/support.ts"
import { connect, environmentOf, filesUnder, makeHome } from "../test/support/connect.ts"

const MOST_BYTES = 15_000_000
const OTHER_NODES = process.argv.slice(2).map((path) => resolve(path))
const home = makeHome()
const sandbox = await startSandbox()
const env = environmentOf(sandbox, home)

const folder = (name: string): string =>
  mkdirSync(join(home, "with space", name), { recursive: true }) && join(home, "with space", name)
const npm = (cwd: string, ...args: Array<string>): string =>
  execFileSync("npm", ["--loglevel", "error", ...args], { cwd, encoding: "utf8" })

const serves = async (launch: object): Promise<void> => {
  const { client, close, ok } = await connect(launch)
  assert.equal((await client.listTools()).tools.length, 10, "only the read tools are listed")
  assert.equal((await ok("xos_whoami")).person_name, "Demo Producer")
  assert.deepEqual((await ok("xos_query", { sql: "select count(*) from projects" })).rows, [[3]], "the engine runs")
  await close()
}

const servesThePage = async (launch: { readonly env: object }): Promise<void> => {
  const { client, close } = await connect({
    ...launch,
    env: { ...launch.env, XOS_MCP_WRITE: "records" },
    capabilities: WITH_PAGES
  })
  const [{ uri }] = (await client.listResources()).resources
  const [{ text }] = (await client.readResource({ uri })).contents
  assert.match(text, /^<!doctype html>.*xos_page_apply/s, "it serves the review page")
  await close()
}

const servesOnOtherNodes = async (launch: { readonly args: Array<string>; readonly env: object }): Promise<void> => {
  for (const node of OTHER_NODES) {
    const onNode = { ...launch, command: [node] }
    await serves(onNode)
    await servesThePage(onNode)
  }
}

const check = async (name: string, modules: string, command: string): Promise<void> => {
  const packages = readdirSync(modules).filter((entry) => !entry.startsWith("."))
  assert.deepEqual(
    [packages, existsSync(join(modules, "@xos/mcp/node_modules"))],
    [["@xos"], false],
    "it installs no other package"
  )
  assert.match(readFileSync(join(modules, "@xos/mcp/dist/THIRD-PARTY-NOTICES.txt"), "utf8"), /^effect \d/m)
  const before = sandbox.stats.requests
  await serves({ command: [command], env })
  assert.ok(sandbox.stats.requests > before, "it talks to the base URL")
  await serves({ command: [command], args: ["--demo"] })
  await servesThePage({ command: [command], env })
  // Measured after those runs, so the code cache that the first one leaves is counted.
  const bytes = filesUnder(modules).reduce((sum, file) => sum + statSync(file).size, 0)
  assert.ok(bytes < MOST_BYTES, `${bytes} bytes`)
  await servesOnOtherNodes({ args: [command], env })
  console.log(`ok  ${name}: ${(bytes / 1e6).toFixed(1)} MB`)
}

try {
  const filename = npm(".", "pack", "--pack-destination", home).trim().split("\n").at(-1)
  const global = folder("global")
  npm(home, "install", "--global", "--prefix", global, join(home, filename))
  await check("tarball", join(global, "lib/node_modules"), join(global, "bin/xos-mcp"))

  const project = folder("project")
  writeFileSync(join(project, "package.json"), "{}")
  npm(project, "install", `git+${pathToFileURL(resolve("."))}`)
  await check("git URL", join(project, "node_modules"), join(project, "node_modules/.bin/xos-mcp"))

  npm(".", "run", "mcpb")
  const extensionPath = folder("extension")
  npm(".", "exec", "--", "mcpb", "unpack", "xos-mcp.mcpb", extensionPath)
  const bundled = JSON.parse(readFileSync(join(extensionPath, "manifest.json"), "utf8"))
  const userConfig = { api_key: sandbox.apiKey, base_url: sandbox.baseUrl }
  const launch = await getMcpConfigForManifest({
    manifest: bundled,
    extensionPath,
    userConfig,
    systemDirs: {},
    pathSeparator: "/"
  })
  const bundle = { command: [process.execPath], args: launch.args, env: { HOME: home, ...launch.env } }
  await serves(bundle)
  await servesThePage(bundle)
  await servesOnOtherNodes(bundle)
  assert.deepEqual(
    [bundled.version, registry.version, registry.packages[0].version, registry.name],
    [...Array(3).fill(manifest.version), manifest.mcpName]
  )
  console.log("ok  .mcpb bundle: read-only by default")
} finally {
  await sandbox.close()
  rmSync(home, { recursive: true })
}
