// Start-up, memory and call speed beside @ivotoby/openapi-mcp-server, in turns, against one sandbox.
import { rmSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { connect } from "../test/support/connect.ts"
import { measure, median, medianMs, show } from "./report.ts"
import { onStage, residentMb } from "./stage.ts"

const ROUNDS = 15
const CALL_ROUNDS = 7
const here = (path) => fileURLToPath(new URL(path, import.meta.url))

export const peer = () =>
  onStage({}, async ({ env, sandbox }) => {
    const peerArgs = [
      "--api-base-url",
      sandbox.baseUrl,
      "--openapi-spec",
      `${sandbox.baseUrl}/openapi.json`,
      "--headers",
      `Authorization:Bearer ${sandbox.apiKey}`,
      "--tools",
      "dynamic",
      "--verbose",
      "false"
    ]
    const ours = { launch: { env }, call: ["xos_list", { resource: "projects", limit: 1 }] }
    const contenders = {
      bare: { launch: { command: [process.execPath, here("bareServer.cjs")] } },
      cold: { ...ours, before: () => rmSync(env.XDG_CACHE_HOME, { recursive: true, force: true }) },
      ours,
      peer: {
        launch: {
          command: [process.execPath, here("node_modules/@ivotoby/openapi-mcp-server/bin/mcp-server.js")],
          args: peerArgs
        },
        call: ["invoke-api-endpoint", { endpoint: "/projects", method: "GET", params: { limit: 1 } }]
      }
    }
    const samples = {}
    const record = (name, value) => {
      samples[name] = [...(samples[name] ?? []), value]
    }
    for (let round = 0; round < ROUNDS; round++) {
      for (const [name, { before, call, launch }] of Object.entries(contenders)) {
        before?.()
        const start = performance.now()
        const server = await connect(launch)
        await server.client.listTools()
        record(`${name} list`, performance.now() - start)
        const once = async () => {
          const { text } = await server.call(...call)
          if (!text.includes("HARBOR-27")) throw new Error(`${name} answered wrongly: ${text}`)
        }
        if (call) {
          await once()
          record(`${name} rows`, performance.now() - start)
          record(`${name} memory`, residentMb(server.pid))
        }
        if (call && !before && round < CALL_ROUNDS) {
          record(`${name} call`, await medianMs(300, once))
        }
        process.kill(server.pid)
        await server.exited
      }
    }
    const of = (name) => median(samples[name])
    const compare = (label, own, theirs, unit, atLeast) =>
      measure(label, of(theirs) / of(own), {
        unit: "x",
        atLeast,
        from: `${show(of(own))} against ${show(of(theirs))} ${unit}`
      })
    compare("Spawn to tools/list, peer / ours", "ours list", "peer list", "ms", 2.5)
    compare("Spawn to first rows, warm cache, peer / ours", "ours rows", "peer rows", "ms", 2)
    compare("Spawn to first rows, cold cache, peer / ours", "cold rows", "peer rows", "ms", 1)
    compare("Memory after the first call, peer / ours", "ours memory", "peer memory", "MB", 1.3)
    measure("One small call, median of the first 300, ours / peer", of("ours call") / of("peer call"), {
      unit: "x",
      atMost: 1.6,
      from: `${show(of("ours call"))} against ${show(of("peer call"))} ms`
    })
    measure("Spawn to tools/list, ours / bare Node", of("ours list") / of("bare list"), {
      unit: "x",
      atMost: 5,
      from: `bare ${show(of("bare list"))} ms`
    })
    measure("Memory after the first call, warm cache", of("ours memory"), { unit: " MB", atMost: 90 })
  })
