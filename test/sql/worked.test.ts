import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { runCommand } from "../support/harness.ts"
import { IN_NEW_YORK } from "./support.ts"

const page = readFileSync(new URL("../../docs/questions.md", import.meta.url), "utf8")
const worked = [...page.matchAll(/^### (.*)\n[^#]*?```sql\n([^`]*)```\s*```text\n([^`]*)```/gm)].map((found) =>
  found.slice(1)
)

test("every query on the page has its answer beside it", () => {
  expect(worked.length).toBeGreaterThan(0)
  expect(worked).toHaveLength(page.split("```sql").length - 1)
})

test.each(worked)("%s", async (_, sql, answer) => {
  expect(await runCommand(["--demo", ...IN_NEW_YORK, "query", sql], {})).toMatchObject({ status: 0, stdout: answer })
})
