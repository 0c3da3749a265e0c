// Preloaded into the server, with --expose-gc: on SIGUSR2 it collects garbage and reports the heap on stderr.
// Machine code is left out: V8 goes on compiling for thousands of calls, and that is no leak.
const { getHeapCodeStatistics } = require("node:v8")

process.on("SIGUSR2", () => {
  globalThis.gc()
  setImmediate(() => {
    globalThis.gc()
    process.stderr.write(`heap ${process.memoryUsage().heapUsed - getHeapCodeStatistics().code_and_metadata_size}\n`)
  })
})
