/** The writes that `xos-mcp log` lists, newest first. */
export const logged = async (run, env?) =>
  JSON.parse((await run(["log", "--json", "--limit", "1000"], env)).stdout).writes
