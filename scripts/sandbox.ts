// A sandbox with the full-size contract, to point the command or a client at. It runs until it is stopped.
import { startSandbox } from "../src/sandbox/index.ts"
import { inventory } from "../test/support/connect.ts"

const { apiKey, baseUrl } = await startSandbox({ inventory, recordRequests: false })
console.log(`export XOS_BASE_URL=${baseUrl} XOS_API_KEY=${apiKey}`)
