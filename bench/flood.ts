// One person who calls as fast as the server lets them, from a process of their own, until told to stop or for a minute.
import { Agent } from "node:http"
import { rawSession } from "../test/serve/support.ts"

const [url, token, width] = process.argv.slice(2)
const { call } = await rawSession(url, token, { agent: new Agent({ keepAlive: true }) })
const statuses = {}
setTimeout(process.exit, 60_000)
process.on("message", () => process.send(statuses, () => process.exit()))
process.send("flooding")
for (let lane = 0; lane < Number(width); lane++) {
  void (async () => {
    while (true) {
      const { status } = await call("xos_list", { resource: "records", limit: 20 })
      statuses[status] = (statuses[status] ?? 0) + 1
    }
  })()
}
