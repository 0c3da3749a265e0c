// Preloaded into the server: on SIGWINCH its steady clock moves on an hour, so that its sessions expire by themselves.
const { bigint } = process.hrtime
let skipped = 0n
process.hrtime.bigint = () => bigint() + skipped
process.on("SIGWINCH", () => {
  skipped += 3_600_000_000_000n
})
