// Opens the review page on the demo, with no chat host and no account.

import { WITH_PAGES } from "../test/page/support.ts"
import { ALL_WRITES, connect } from "../test/support/connect.ts"
import { startHost } from "./reviewHost.ts"
import { samplePlans } from "./reviewPlans.ts"

const server = await connect({ args: ["--demo", "--confirm", ...ALL_WRITES], capabilities: WITH_PAGES })
const { close, url } = await startHost(server.client, await samplePlans(server.ok))
console.log(`Open ${url} in a browser. Ctrl-C stops it.`)
await server.exited
close()
