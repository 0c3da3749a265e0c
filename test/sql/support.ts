import { UNLIMITED } from "../support/connect.ts"
import { isApi, served } from "../support/harness.ts"

export const IN_NEW_YORK = ["--time-zone", "America/New_York"]

/** A served world, and short ways to put SQL to it. */
export const asking = async (args = [], sandboxOptions = {}) => {
  const server = await served(args, { rateLimit: UNLIMITED, ...sandboxOptions })
  const ask = (sql, more = {}) => server.ok("xos_query", { sql, ...more })
  return {
    ...server,
    ask,
    rows: async (sql, more?) => (await ask(sql, more)).rows,
    notes: async (sql) => (await ask(sql)).notes.join("\n"),
    refused: (sql, more = {}) => server.invalid("xos_query", { sql, ...more }),
    /** The result, with the requests that it took. */
    traced: async (sql) => {
      server.sandbox.requests.length = 0
      const result = await ask(sql)
      return { ...result, urls: server.sandbox.requests.filter(isApi).map(({ url }) => decodeURIComponent(url)) }
    }
  }
}
