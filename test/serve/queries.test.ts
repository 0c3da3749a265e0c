import { mkdirSync, readdirSync, symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { filesUnder } from "../support/connect.ts"
import { company, until } from "./company.ts"
import { send } from "./support.ts"

const PROJECTS = "select project_key from projects order by 1"

describe("an export", () => {
  it("that a killed server left is removed, even beside one that cannot be read", async () => {
    const { home, serve } = await company([{ name: "ana" }])
    const folder = join(home, "exports")
    const [broken, old] = ["xos-mcp-download-a", "xos-mcp-download-b"]
    mkdirSync(join(folder, old), { recursive: true })
    utimesSync(join(folder, old), 0, 0)
    symlinkSync(join(home, "nowhere"), join(folder, broken))
    await serve(["--export-dir", folder])
    await until(() => readdirSync(folder).length === 1)
    expect(readdirSync(folder)).toEqual([broken])
  })

  it("is a link of its own that ends with its owner's access, and never a path", async () => {
    const { home, serve, write } = await company([{ name: "ana" }, { name: "ben", sharesWith: "ana" }])
    const folder = join(home, "exports")
    const server = await serve(["--export-dir", folder])
    const [ana, ben] = [await server.as("ana"), await server.as("ben")]
    const name = "Año 2027 (50%).csv"
    const [hers, his] = [
      await ana.ok("xos_export", { sql: PROJECTS, name }),
      await ben.ok("xos_export", { sql: "select 7 as n", name })
    ]
    expect(hers).toMatchObject({ url: expect.stringMatching(/\/exports\/[\w-]{43}\//) })
    expect(hers.path).toBeUndefined()

    const response = await fetch(hers.url)
    expect(await response.text()).toContain("HARBOR-27")
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-disposition": "attachment; filename*=UTF-8''A%C3%B1o%202027%20%2850%25%29.csv",
      "cache-control": "no-store"
    })
    expect((await fetch(hers.url, { method: "DELETE" })).status).toBe(405)
    expect((await fetch(hers.url.replace(/exports\/./, "exports/~"))).status).toBe(404)
    await until(() => server.events("refused").length > 0)
    expect(server.events("download")).toMatchObject([{ person: "ana" }])
    expect(server.stderr()).not.toContain(hers.url.split("/").at(-2))

    write([{ name: "ben", sharesWith: "ana" }])
    await server.reload()
    expect((await fetch(hers.url)).status).toBe(404)
    expect(await (await fetch(his.url)).text()).toBe("n\r\n7\r\n")
    server.signal("SIGTERM")
    await server.exited
    expect(readdirSync(folder)).toEqual([])
  })

  it("lasts 10 minutes, and one person has 20 at most", async () => {
    const { home, serveHere } = await company([{ name: "ana" }])
    const server = await serveHere()
    const ana = await server.as("ana")
    const args = { sql: "select 1", name: "one.csv" }
    const { url } = await ana.ok("xos_export", args)
    const status = async () => (await send(url, { method: "GET" })).status
    server.jump("9 minutes")
    for (let more = 0; more < 19; more++) await ana.ok("xos_export", args)
    expect(await ana.invalid("xos_export", args)).toContain("20 exports")
    expect(await status()).toBe(200)
    server.jump("61 seconds")
    expect(await status()).toBe(404)
    await ana.ok("xos_export", args)
    expect(filesUnder(join(home, "exports"))).toHaveLength(20)
  })
})

it("one person's runaway queries leave an engine for the others", async () => {
  const server = await (await company([{ name: "ana" }, { name: "ben" }])).serve()
  const [ana, ben] = [await server.as("ana"), await server.as("ben")]
  const sql = "select count(*) from generate_series(1, 50000) a, generate_series(1, 50000) b where a + b > 0"
  const stop = new AbortController()
  const runaways = [1, 2, 3].map(() => ana.call("xos_query", { sql }, { signal: stop.signal }))
  for (let asked = 0; asked < 5; asked++)
    expect((await ben.ok("xos_query", { sql: PROJECTS })).row_count).toBeGreaterThan(0)
  stop.abort()
  await Promise.all(runaways)
  // Had Ben waited for one of them, it would have ended by itself, as too large.
  const hers = () => server.events("call").filter(({ person }) => person === "ana")
  await until(() => hers().length === 3)
  expect(hers().map(({ outcome }) => outcome)).toEqual(["cancelled", "cancelled", "cancelled"])
})
