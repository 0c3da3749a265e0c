// Many people call at once while their roles change. The oracle is the table below, and knows nothing of the policy's code.
import { expect, it } from "vitest"
import { isApi } from "../support/harness.ts"
import { seeded } from "../support/seeded.ts"
import { company } from "./company.ts"

const ROLES = {
  reader: {},
  planner: { write: ["calendars"] },
  buyer: { write: ["projects"], deny: ["calendars"] },
  careful: { write: ["calendars", "projects"], confirm: true }
}
const NAMES = ["a", "b", "c", "d", "e", "f", "g", "h"]
const BODIES = {
  calendars: (name) => ({ name, time_zone: "UTC" }),
  projects: (name) => ({ name, project_key: name.toUpperCase(), time_zone: "UTC" })
}

const mayRead = (role, resource) => !ROLES[role].deny?.includes(resource)
const mayWrite = (role, resource) => mayRead(role, resource) && !!ROLES[role].write?.includes(resource)

it.each([1, 2, 3])("every request reaches XOS under its own person's key and policy (seed %i)", async (seed) => {
  const random = seeded(seed)
  const among = (items) => items[Math.floor(random() * items.length)]
  const roles = Object.fromEntries(NAMES.map((name) => [name, among(Object.keys(ROLES))]))
  const people = () =>
    NAMES.map((name, at) => ({ name, role: roles[name], sharesWith: at > 4 ? NAMES[at - 5] : undefined }))
  const { keys, sandbox, serveHere, write } = await company(people(), { roles: ROLES })
  const server = await serveHere()
  sandbox.setFaults(() =>
    random() < 0.4 ? { kind: "stall", ms: random() * 8, when: among(["before", "after"]) } : undefined
  )

  // Every call carries a mark of its own to XOS, in a filter or a body.
  const marks = new Map()
  const plans = []
  const act = async (name, { call }) => {
    const [mark, resource, role] = [`mark${marks.size}x`, among(Object.keys(BODIES)), roles[name]]
    const [kind, says] = [among(["list", "create", "plan", "apply"]), among(["accept", "decline"])]
    const expected = { name, says, reads: mayRead(role, resource), writes: 0 }
    marks.set(mark, expected)
    const isWritten = (may, answer) => may && (!ROLES[role].confirm || answer === "accept")
    const endsWell = async (tool, args, should) => {
      const outcome = await call(tool, args)
      expect(outcome.kind === "ok", `${name} (${role}) ${tool} ${resource}: ${outcome.text}`).toBe(should)
      return outcome.body
    }
    const body = BODIES[resource](mark)
    if (kind === "list") await endsWell("xos_list", { resource, filter: { name: { contains: mark } } }, expected.reads)
    if (kind === "create") {
      expected.writes = Number(isWritten(mayWrite(role, resource), says))
      await endsWell("xos_create", { resource, body }, expected.writes === 1)
    }
    if (kind === "plan") {
      const made = await endsWell(
        "xos_plan",
        { steps: [{ operation_id: `${resource}.create`, body }] },
        mayWrite(role, resource)
      )
      if (made?.plan_id) plans.push({ plan_id: made.plan_id, expected, resource })
    }
    if (kind === "apply" && plans.length > 0) {
      const own = plans.findIndex((plan) => plan.expected.name === name)
      const [plan] = plans.splice(own >= 0 && random() < 0.7 ? own : 0, 1)
      const goesAhead = plan.expected.name === name && isWritten(mayWrite(role, plan.resource), plan.expected.says)
      plan.expected.writes = Number(goesAhead)
      await endsWell("xos_apply", { plan_id: plan.plan_id }, goesAhead)
    }
  }

  const askedWrongly = []
  const answerAs =
    (name) =>
    ({ message }) => {
      const expected = marks.get(/mark\d+x/.exec(message)?.[0])
      if (expected?.name !== name) askedWrongly.push(message)
      return { action: expected.says, content: { confirm: true } }
    }
  for (let round = 0; round < 3; round++) {
    await Promise.all(
      [...NAMES, ...NAMES].map(async (name) => {
        const client = await server.as(name, { answer: answerAs(name) })
        await Promise.all(
          [0, 1].map(async () => {
            for (let calls = 0; calls < 3; calls++) await act(name, client)
          })
        )
      })
    )
    for (const name of [among(NAMES), among(NAMES), among(NAMES)]) roles[name] = among(Object.keys(ROLES))
    write(people())
    await server.reload()
  }

  expect(askedWrongly).toEqual([])
  const requests = sandbox.requests.filter(isApi)
  for (const [mark, { name, reads, writes }] of marks) {
    const own = requests.filter(({ body, url }) => JSON.stringify([url, body]).includes(mark))
    expect(
      own.filter(({ apiKey }) => apiKey !== keys[name] || !reads),
      mark
    ).toEqual([])
    expect(
      own.filter(({ committed }) => committed),
      mark
    ).toHaveLength(writes)
  }
  const written = [...marks.values()].filter(({ writes }) => writes).length
  expect(requests.filter(({ method }) => method !== "GET")).toHaveLength(written)
  expect(written).toBeGreaterThan(10)
})
