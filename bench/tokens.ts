// Tokens of our results against the same API replies, pretty-printed and unfiltered, as a pass-through server gives them.
import { readFileSync } from "node:fs"
import { ALL_WRITES } from "../test/support/connect.ts"
import { measure, medianMs, show, tokens } from "./report.ts"
import { onStage } from "./stage.ts"

const pretty = (value) => tokens(JSON.stringify(value, null, 2))

const fewer = (name, baseline, ours, atLeast) =>
  measure(name, baseline / ours, { unit: "x", atLeast, from: `${show(ours)} against ${show(baseline)} tokens` })

const phrasesIn = (file) =>
  readFileSync(new URL(`../test/fixtures/${file}`, import.meta.url), "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split("\t"))

export const answers = () =>
  onStage({ rows: { purchaseOrders: 3000, poLines: 15_000 } }, async ({ passThrough, sandbox, start }) => {
    const { call, client, ok } = await start()
    const cost = async (...args) => tokens(JSON.stringify(await ok(...args)))
    const { components, paths } = sandbox.document
    const operations = Object.entries(paths).flatMap(([path, item]) =>
      Object.entries(item).map(([method, operation]) => ({ path, method, operation }))
    )
    const index = pretty(
      operations.map(({ method, operation: { operationId, summary }, path }) => ({
        operationId,
        method,
        path,
        summary
      }))
    )
    fewer("Overview of all resources", index, await cost("xos_list_resources"), 8)

    // The baseline for a description: the operation, and the schemas of its body and its success.
    const rawDescription = (id) => {
      const { operation } = operations.find((entry) => entry.operation.operationId === id)
      const schemas = {}
      const collect = (value) => {
        for (const [, name] of JSON.stringify(value ?? null).matchAll(/"#\/components\/schemas\/(\w+)"/g)) {
          if (name in schemas) continue
          schemas[name] = components.schemas[name]
          collect(schemas[name])
        }
      }
      collect([operation.requestBody, Object.values(operation.responses)[0]])
      return pretty({ operation, schemas })
    }
    const worst = { both: [], alone: [] }
    for (const [query, operation_id] of [
      ["create a purchase order", "purchaseOrders.create"],
      ["approve an expense", "expenses.approve"],
      ["list tasks", "records.list"],
      ["edit a project", "projects.update"]
    ]) {
      const [found, described, raw] = [
        await cost("xos_list_resources", { query }),
        await cost("xos_describe_operation", { operation_id }),
        rawDescription(operation_id)
      ]
      worst.both.push([index + raw, found + described])
      worst.alone.push([raw, described])
    }
    const least = (pairs) => pairs.sort(([a, b], [c, d]) => a / b - c / d)[0]
    fewer("Find and describe an operation, worst of 4", ...least(worst.both), 40)
    fewer("The description alone, worst of 4", ...least(worst.alone), 2)
    fewer(
      "25 tasks as a table",
      pretty(await passThrough("/records?limit=25")),
      await cost("xos_list", { resource: "records", format: "table" }),
      2
    )

    let [pages, pageTokens] = [0, 0]
    for (const table of ["/purchase-orders", "/po-lines"]) {
      for (let cursor = ""; cursor !== null; pages++) {
        const page = await passThrough(`${table}?limit=200${cursor && `&cursor=${cursor}`}`)
        pageTokens += pretty(page)
        cursor = page.next_cursor
      }
    }
    const before = sandbox.stats.requests
    const spend = await call("xos_aggregate", {
      resource: "poLines",
      filter: { "purchase_order_id.po_state": ["Approved", "Sent", "Closed"] },
      group_by: "purchase_order_id.vendor_id",
      metrics: ["sum(quantity*unit_price_minor)"]
    })
    if (!spend.body.complete || spend.body.truncated || spend.body.scanned !== 15_000) throw new Error(spend.text)
    const requests = sandbox.stats.requests - before
    fewer("Committed spend by vendor, in one call", pageTokens, tokens(spend.text), 100)
    measure("  its requests / those that page both tables", requests / pages, {
      unit: "x",
      atMost: 1.5,
      from: `${requests} against ${pages}`
    })

    const everything = await start(ALL_WRITES)
    measure("tools/list, read-only", tokens(JSON.stringify(await client.listTools())), {
      unit: " tokens",
      atMost: 1600
    })
    measure("tools/list, everything on", tokens(JSON.stringify(await everything.client.listTools())), {
      unit: " tokens",
      atMost: 3000
    })

    for (const [name, file, atLeast] of [
      ["sample", "search-phrases.tsv", 95],
      ["fresh phrases", "search-phrases-fresh.tsv", 85]
    ]) {
      const phrases = phrasesIn(file)
      const ranks = []
      const ms = await medianMs(phrases.length, async (at) => {
        const [query, right] = phrases[at]
        ranks.push(
          (await ok("xos_list_resources", { query })).matches.findIndex(({ operation_id }) =>
            right.split("|").includes(operation_id)
          )
        )
      })
      const within = (places) => ranks.filter((rank) => rank >= 0 && rank < places).length
      measure(`Search, ${name}: right in the first five`, (100 * within(5)) / ranks.length, {
        unit: "%",
        atLeast,
        from: `${within(5)} of ${ranks.length}; first ${within(1)}`
      })
      measure("  median time of a search", ms, { unit: " ms", atMost: 5 })
    }
  })
