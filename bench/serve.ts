// `xos-mcp serve` on loopback: a whole company at once, the price of HTTP, and one person's flood.
import { fork } from "node:child_process"
import { once } from "node:events"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { connectTo, send, spawnServer, tokenOf, writeAccess } from "../test/serve/support.ts"
import { CALENDAR } from "../test/support/jobs.ts"
import { seeded } from "../test/support/seeded.ts"
import { inFlight, measure, median, medianMs, show, timed } from "./report.ts"
import { FAULTS } from "./soak.ts"
import { heapMb, onStage, PROBED, residentMb } from "./stage.ts"

const here = (path) => fileURLToPath(new URL(path, import.meta.url))

const ROLES = { planner: { write: ["calendars"], max_writes: 1000 }, reader: { deny: ["purchaseOrders"] } }
const SMALL_CALL = ["xos_list", { resource: "projects", limit: 1 }]
const ROUNDS = 7
/** A call that has not begun by then counts as unanswered. */
const LONGEST_CROWD_MILLIS = 900_000

const withCompany = (size, work) =>
  onStage({}, async (stage) => {
    const people = Array.from({ length: size }, (_, at) => {
      const name = `person-${at}`
      return { name, role: at % 4 === 3 ? "reader" : "planner", ...stage.sandbox.addKey({ name }) }
    })
    const entries = people.map(({ apiKey, name, role }) => ({ name, role, key: apiKey }))
    const command = PROBED.command.toSpliced(1, 0, "--require", here("idleProbe.cjs"))
    const server = await spawnServer(
      ["--access", writeAccess(stage.home, { roles: ROLES, people: entries })],
      stage.env,
      command
    )
    try {
      return await work({ ...stage, people, server, as: ({ name }) => connectTo(server.url, tokenOf(name)) })
    } finally {
      await server.close()
    }
  })

/** Each kind gives a call, and either what must be true of its result or the refusal that it must meet. */
const callKinds = (sandbox, among) => {
  const [tasks, orders] = [sandbox.rows("records"), sandbox.rows("purchaseOrders")]
  return [
    ({ personId }) => ["xos_whoami", {}, ({ person_id }) => person_id === personId],
    (_, __, { id, title } = among(tasks)) => [
      "xos_get",
      { resource: "records", id },
      ({ data }) => data.title === title
    ],
    ({ role }, _, { id, po_number } = among(orders)) => [
      "xos_list",
      { resource: "purchaseOrders", filter: { po_number } },
      role === "reader" ? /denied/ : ({ data }) => data.length === 1 && data[0].id === id
    ],
    ({ role }) => [
      "xos_aggregate",
      { resource: "purchaseOrders" },
      role === "reader" ? /denied/ : ({ groups }) => groups[0].count === orders.length
    ],
    () => [
      "xos_list_resources",
      { query: "create a calendar" },
      ({ matches }) => matches[0].operation_id === "calendars.create"
    ],
    ({ role }, name) => [
      "xos_create",
      { resource: "calendars", body: { ...CALENDAR, name } },
      role === "reader" ? /switched off/ : ({ data }) => data.name === name
    ]
  ]
}

export const crowd = (size, calls) =>
  withCompany(size, async ({ as, people, sandbox, server }) => {
    const random = seeded(8)
    const among = (items) => items[Math.floor(random() * items.length)]
    const kinds = callKinds(sandbox, among)
    const tally = { unanswered: 0, wrong: 0, crossed: 0, errors: 0, peakMb: 0, kept: 0 }
    const [writers, expectedRows] = [new Map(), new Map()]
    sandbox.setFaults(({ apiKey, body, method }) => {
      if (method === "POST" && writers.get(body.name) !== apiKey) tally.crossed++
      return random() < 0.05 ? among(FAULTS) : undefined
    })

    const deadline = performance.now() + LONGEST_CROWD_MILLIS
    const callAs = async (person, client) => {
      if (performance.now() > deadline) return tally.unanswered++
      const name = `calendar ${writers.size}`
      writers.set(name, person.role === "planner" ? person.apiKey : undefined)
      const [tool, args, expected] = among(kinds)(person, name)
      const { body, kind, text } = await client.call(tool, args)
      if (kind === "broken") tally.unanswered++
      else if (expected instanceof RegExp) tally.wrong += Number(kind === "ok" || !expected.test(text))
      else if (kind === "ok") tally.wrong += Number(!expected(body))
      else if (body?.status >= 429 || ["network_error", "outcome_unknown"].includes(body?.error)) tally.errors++
      else tally.wrong++
      const isUncertain = body?.error === "outcome_unknown" || body?.in_doubt
      if (args.body) expectedRows.set(name, kind === "ok" ? [1] : isUncertain ? [0, 1] : [0])
    }
    /** Everyone connects, calls, and leaves without a word. Gives the heap once their sessions have expired. */
    const day = async () => {
      const clients = await Promise.all(people.map(as))
      await Promise.all(people.map((person, at) => inFlight(1, calls / size / 2, () => callAs(person, clients[at]))))
      const session = clients[0].transport.sessionId
      await Promise.all(clients.map(({ close }) => close()))
      server.signal("SIGWINCH")
      await setTimeout(7000)
      const { status } = await send(server.url, {
        token: tokenOf(people[0].name),
        session,
        body: { id: 1, method: "ping" }
      })
      tally.kept += Number(status !== 404)
      return heapMb(server)
    }
    const watching = setInterval(
      () => Object.assign(tally, { peakMb: Math.max(tally.peakMb, residentMb(server.pid)) }),
      250
    )
    const [early, late] = [await day(), await day()]
    clearInterval(watching)

    const counts = new Map()
    for (const { name } of sandbox.rows("calendars")) counts.set(name, (counts.get(name) ?? 0) + 1)
    const misreported = [...expectedRows].filter(([name, allowed]) => !allowed.includes(counts.get(name) ?? 0)).length
    measure(`${size} people at once, ${show(calls)} calls, 5% faults: unanswered`, tally.unanswered, {
      atMost: 0,
      from: `${tally.errors} reported the fault`
    })
    measure("  wrong answers", tally.wrong + misreported, { atMost: 0, from: `${misreported} of them about writes` })
    measure("  writes under another person's key or policy", tally.crossed, { atMost: 0 })
    measure("  calls without a line in the log", calls - server.events("call").length, { atLeast: 0, atMost: 0 })
    measure("  memory at its highest", tally.peakMb, { unit: " MB", atMost: 300 })
    measure("  probed sessions that outlived their time", tally.kept, { atMost: 0 })
    measure("  heap once sessions expire, second half / first", late / early, {
      unit: "x",
      atMost: 1.1,
      from: `${show(late)} against ${show(early)} MB`
    })
  })

const compare = (label, samples, over, under, atMost, more = "") => {
  const [above, below] = [median(samples.map((sample) => sample[over])), median(samples.map((sample) => sample[under]))]
  measure(label, above / below, { unit: "x", atMost, from: `${show(above)} against ${show(below)} ms${more}` })
}

const smallCalls = ({ ok }) => medianMs(300, () => ok(...SMALL_CALL))

export const speed = () =>
  withCompany(2, async ({ as, people: [steady, flooder], server, start }) => {
    const local = await start()
    // A client for each round: fetch leaves a listener behind for every request that one makes.
    const remoteCalls = async () => {
      const remote = await as(steady)
      return smallCalls(remote).finally(remote.close)
    }
    const samples = []
    for (let round = 0; round < ROUNDS; round++)
      samples.push({ http: await remoteCalls(), stdio: await smallCalls(local) })
    compare("One small call, HTTP / stdio", samples, "http", "stdio", 4)

    const [floods, seen] = [[], { 200: 0, 429: 0 }]
    for (const width of [48, 256, 48, 256, 48, 256]) {
      const quiet = await remoteCalls()
      const flood = fork(here("flood.ts"), [server.url, tokenOf(flooder.name), String(width)])
      await once(flood, "message")
      await setTimeout(1000)
      floods.push({ width, quiet, flooded: await remoteCalls() })
      flood.send("stop")
      const [statuses] = await once(flood, "message")
      for (const status of Object.keys(seen)) seen[status] += statuses[status] ?? 0
    }
    for (const width of [48, 256])
      compare(
        `  while another person floods ${width} wide / quiet`,
        floods.filter((flood) => flood.width === width),
        "flooded",
        "quiet",
        2
      )
    measure("  the floods' calls that were refused with 429", seen[429], {
      atLeast: 1,
      from: `${show(seen[200])} were answered`
    })

    const { ms } = await timed(() => server.signal("SIGTERM") && server.exited)
    measure("SIGTERM to exit, when idle", ms, { unit: " ms", atMost: 5000 })
  })

export const serve = async () => {
  await speed()
  await crowd(500, 20_000)
}
