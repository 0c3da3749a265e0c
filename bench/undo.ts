// Undo at the plan's limit, and what the server holds when memory is short.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { setTimeout } from "node:timers/promises"
import { ALL_WRITES, BIN } from "../test/support/connect.ts"
import { measure, show, timed } from "./report.ts"
import { onStage, residentMb } from "./stage.ts"
import { job } from "./writes.ts"

const ROWS = 1000
const SMALL_HEAP = [process.execPath, "--max-old-space-size=256", BIN]

const describing = (description) => [
  { operation_id: "records.update", filter: { wbs_code: "BENCH" }, body: { description } }
]

const withTasks = (description, work) =>
  onStage({}, (stage) => {
    const [{ project_id, scope_node_id }] = stage.sandbox.rows("records")
    const shared = { project_id, scope_node_id, record_kind: "Task", wbs_code: "BENCH", description }
    const ids = Array.from(
      { length: ROWS },
      (_, at) => stage.sandbox.insert("records", { ...shared, title: `Task ${at}`, record_key: `BENCH-${at}` }).id
    )
    const stillAsBefore = () => ids.filter((id) => stage.sandbox.row("records", id)?.description === description).length
    return work({ ...stage, ids, stillAsBefore })
  })

export const undo = async () => {
  await withTasks("Before", async ({ ids, sandbox, start }) => {
    const server = await start(ALL_WRITES)
    const { id } = await job(server, describing("After"))
    for (const gone of [0, 500, ROWS]) {
      for (const row of ids.slice(0, gone)) if (sandbox.row("records", row)) sandbox.remove("records", row)
      const before = sandbox.stats.requests
      const { writes } = await server.ok("xos_plan", { undo: id })
      if (writes !== ROWS - gone) throw new Error(`The undo has ${writes} writes, with ${gone} rows gone.`)
      measure(`Planning the undo of 1,000 writes, ${show(gone)} rows gone`, sandbox.stats.requests - before, {
        unit: " requests",
        atMost: 20
      })
    }
  })
}

const longTexts = () =>
  withTasks("a".repeat(20_000), async ({ start, stillAsBefore }) => {
    const server = await start(ALL_WRITES, { command: SMALL_HEAP })
    const { id } = await job(server, describing("b".repeat(20_000)))
    if (stillAsBefore() !== 0) throw new Error("The change was not applied.")
    const { ms } = await timed(() => job(server, { undo: id }))
    measure("Undo of 1,000 texts of 20,000 characters: rows put back", stillAsBefore(), {
      atLeast: ROWS,
      from: `in ${show(ms)} ms, ${show(residentMb(server.pid))} MB resident`
    })
  })

const unreadReplies = () =>
  onStage({}, async ({ env, sandbox }) => {
    const CALLS = 5700
    const child = spawn(SMALL_HEAP[0], SMALL_HEAP.slice(1), { env, stdio: ["pipe", "pipe", "ignore"] })
    const send = (id, method, params) =>
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`)
    send(0, "initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "slow", version: "0" }
    })
    for (let id = 1; id <= CALLS; id++) send(id, "tools/call", { name: "xos_list", arguments: { resource: "records" } })
    // Nothing is read until the server has done all that it is going to.
    for (let seen = 0; seen === 0 || seen !== sandbox.stats.requests; await setTimeout(2000))
      seen = sandbox.stats.requests
    const resident = residentMb(child.pid)
    let [replies, answered] = [0, 0]
    for await (const line of createInterface({ input: child.stdout })) {
      if (JSON.parse(line).result?.structuredContent?.data?.length > 0) answered++
      if (++replies > CALLS) child.stdin.end()
    }
    if (child.exitCode === null) await once(child, "exit")
    measure("5,700 replies that wait unread: answered in the end", answered, {
      atLeast: CALLS,
      from: `${show(resident)} MB resident while waiting`
    })
  })

/** Each under a heap of 256 MB. */
export const memory = async () => {
  await longTexts()
  await unreadReplies()
}
