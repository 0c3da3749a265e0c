// The least that Node can do to answer the same handshake: the floor for start-up.
const results = {
  initialize: {
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "bare", version: "0" }
  },
  "tools/list": { tools: [] }
}
process.stdin.on("data", (chunk) => {
  for (const line of String(chunk).trim().split("\n")) {
    const { id, method } = JSON.parse(line)
    if (id !== undefined) process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: results[method] })}\n`)
  }
})
