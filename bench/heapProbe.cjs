// Preloaded into the server, with --expose-gc: on SIGUSR2 it collects garbage and reports the heap on stderr.
process.on("SIGUSR2", () => {
  globalThis.gc()
  setImmediate(() => {
    globalThis.gc()
    process.stderr.write(`heap ${process.memoryUsage().heapUsed}\n`)
  })
})
