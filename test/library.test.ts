import { execSync } from "node:child_process"
import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { expect, onTestFinished, test } from "vitest"
import manifest from "../package.json" with { type: "json" }
import { connect, makeHome } from "./support/connect.ts"
import { until } from "./support/raw.ts"

test("the example compiles and runs against the packed package and its peers alone", async () => {
  const project = makeHome()
  onTestFinished(() => rmSync(project, { recursive: true }))
  const inProject = (command) => execSync(command, { cwd: project, encoding: "utf8" })
  // Packed from a copy without scripts: some npm versions rebuild on pack, under the feet of the other tests.
  cpSync("dist", join(project, "source/dist"), { recursive: true })
  writeFileSync(join(project, "source/package.json"), JSON.stringify({ ...manifest, scripts: {} }))
  const [{ filename }] = JSON.parse(inProject("npm pack --json ./source"))
  mkdirSync(join(project, "node_modules/@xos/mcp"), { recursive: true })
  inProject(`tar -xzf ${filename} -C node_modules/@xos/mcp --strip-components 1`)
  for (const peer of ["effect", "@effect", "@modelcontextprotocol", "@types"])
    symlinkSync(resolve("node_modules", peer), join(project, "node_modules", peer))
  writeFileSync(join(project, "package.json"), '{"type":"module"}')
  cpSync("examples/stricter-server.ts", join(project, "server.ts"))
  // Were the types lost on the way, this line would be an error that nothing expects.
  writeFileSync(
    join(project, "typed.ts"),
    'import { read } from "@xos/mcp"\n// @ts-expect-error\nread("projects.list", {})\n'
  )
  expect(
    inProject(
      `"${resolve("node_modules/.bin/tsc")}" --strict --module nodenext --skipLibCheck --types node server.ts typed.ts || true`
    )
  ).toBe("")

  const { close, error, invalid, ok, stderr } = await connect({
    command: [process.execPath, join(project, "server.js")]
  })
  onTestFinished(close)
  const [{ id }] = (await ok("xos_list", { resource: "projects" })).data
  expect(await ok("gate_blockers", { project_id: id })).toEqual({ blockers: ["G1.BUDGET_ENVELOPE"] })
  expect((await ok("xos_query", { sql: "select count(*) from projects" })).rows).toEqual([[3]])
  expect(await invalid("gate_blockers", {})).toContain("project_id is required")
  expect(await error("xos_action", { operation_id: "purchaseOrders.approve", id })).toMatchObject({
    error: "denied",
    detail: "People approve; agents do not."
  })
  expect(
    (
      await ok("xos_plan", {
        steps: [{ operation_id: "poLines.update", filter: { line_number: 1 }, body: { quantity: 1 } }]
      })
    ).writes
  ).toBeGreaterThan(0)
  await until(() => stderr().includes("span gate_blockers\nspan gateBlockers\nspan Reader.read\nspan XosApi.send\n"))
})
