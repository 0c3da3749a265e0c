// An agent that does anything that the server's messages permit.
import { Effect, Fiber } from "effect"

const ZONE = { time_zone: "UTC" }

/** Each job's shift is of its own length, and each of its texts bears its number. */
const stepsOf = ({ count, kind, number, rows = [] }, ids) => {
  const filter = { id: rows.map((row) => ids[row]) }
  const shift = { operation_id: "records.update", filter, shift: { fields: "due_at", by: `PT${2 ** number}M` } }
  const start = {
    operation_id: "records.transition",
    filter: { ...filter, record_state: "Scheduled" },
    body: { to_state: "Active" }
  }
  const create = (at) => ({
    operation_id: "calendars.create",
    body: { name: `Job ${number} row ${at}`, ...ZONE },
    as: `row${at}`
  })
  const set = { due_at: `2030-01-0${number + 1}T00:00:00Z` }
  const sheet = (header, lines) => [header, ...lines].map((cells) => cells.join("\t")).join("\n")
  const sql = `select id, due_at + interval '${2 ** number} minutes' as due_at from records where id in ('${filter.id.join("', '")}')`
  return {
    shift: [shift],
    "shift by a query": [{ operation_id: "records.update", sql }],
    "describe from a sheet": [
      {
        operation_id: "records.update",
        table: sheet(
          ["Id", "Description"],
          filter.id.map((id) => [id, `Job ${number}`])
        )
      }
    ],
    "create from a sheet": [
      {
        operation_id: "calendars.create",
        body: ZONE,
        table: sheet(
          ["Name"],
          Array.from({ length: count }, (_, at) => [create(at).body.name])
        )
      }
    ],
    describe: [{ operation_id: "records.update", filter, body: { description: `Job ${number}` } }],
    "create several": Array.from({ length: count }, (_, at) => create(at)),
    "create and rename": [
      create(0),
      { operation_id: "calendars.update", bind: { id: "row0.id" }, body: { name: `Job ${number} renamed` } }
    ],
    delete: [{ operation_id: "records.delete", filter }],
    duplicate: [{ operation_id: "records.duplicate", filter }],
    start: [start],
    "start and shift": [start, shift],
    bulk: [{ operation_id: "records.bulkUpdate", body: { rows: filter.id.map((id) => ({ id, set })) } }]
  }[kind]
}

const singleOf = ({ kind, number, row }, ids, etag) => {
  const id = ids[row]
  return {
    "create one": ["xos_create", { resource: "calendars", body: { name: `Job ${number} row 0`, ...ZONE } }],
    "update one": ["xos_update", { resource: "records", id, body: { description: `Job ${number}` }, if_match: etag }],
    "delete one": ["xos_delete", { resource: "records", id }],
    "duplicate one": ["xos_action", { operation_id: "records.duplicate", id }],
    "start one": [
      "xos_action",
      { operation_id: "records.transition", id, body: { expected_state: "Scheduled", to_state: "Active" } }
    ]
  }[kind]
}

const succeeded = ({ heard }) => heard?.kind === "result" && !heard.isError

/** A plan that was refused as a repeat never began, and the agent drops it. */
const hasBegun = ({ heard, plan }) => plan !== undefined && heard?.body?.error !== "possible_repeat"

export const makeAgent = (story, stage) => {
  const jobs = story.jobs.map((job, number) => ({ ...job, number, plans: [], undos: [], changes: [], calls: [] }))
  const calls = []

  const call = (job, slot, name, args, more = {}) =>
    stage.call(slot, name, args, {
      job,
      ...more,
      onStart: (own) => {
        calls.push(own)
        job.calls.push(own)
        if (own.plan && own.isUndo) job.isGivenUp = true
      },
      onHeard: (own) => {
        const { change_id, complete, idempotency_key } = own.heard.body ?? {}
        if (change_id && !own.isUndo) job.changes.push(change_id)
        job.key = idempotency_key ?? /idempotency_key "(.*?)"/.exec(own.heard.body?.detail)?.[1] ?? job.key
        if (!succeeded(own) || !change_id || complete === false || own.isUndo) return
        job.isDone = true
        // Told that the job is done, the agent stops asking for it in other ways.
        for (const other of job.calls) if (other !== own && !other.heard && !other.isUndo) other.cancel()
      }
    })

  const plan = Effect.fnUntraced(function* (job, slot, args, isUndo) {
    const planning = yield* call(job, slot, "xos_plan", args, { isUndo })
    if (!succeeded(planning)) return undefined
    const made = { id: planning.heard.body.plan_id, planning, isUndo, undoes: args.undo }
    job[isUndo ? "undos" : "plans"].push(made)
    return made
  })
  const apply = (job, slot, made) =>
    call(job, slot, "xos_apply", { plan_id: made.id }, { plan: made, isUndo: made.isUndo })
  const isWanted = (job) => !job.isDone && !job.isGivenUp
  const planUndo = (job, slot) => {
    const undo = job.plans.findLast((made) => job.calls.some((own) => own.plan === made))?.id ?? job.changes.at(-1)
    return undo ? plan(job, slot, { undo }, true) : Effect.succeed(undefined)
  }

  const single = Effect.fnUntraced(function* (job, slot, withKey) {
    const reading =
      job.kind === "update one"
        ? yield* call(job, slot, "xos_get", { resource: "records", id: stage.ids[job.row] })
        : undefined
    if (!isWanted(job) || (reading && !succeeded(reading))) return
    const [name, args] = singleOf(job, stage.ids, reading?.heard.body.etag)
    const key = withKey ? (job.key ?? (job.keyed ? `key-of-job-${job.number}` : undefined)) : undefined
    yield* call(
      job,
      slot,
      name,
      name === "xos_create" || name === "xos_action" ? { ...args, idempotency_key: key } : args,
      { reading }
    )
  })

  const make = Effect.fnUntraced(function* ({ does, job: number, process: slot }) {
    const job = jobs[number % jobs.length]
    const steps = stepsOf(job, stage.ids)
    if (does.includes("undo")) {
      const undo = does === "applies the undo" ? job.undos.at(-1) : yield* planUndo(job, slot)
      if (undo && does !== "only plans an undo") yield* apply(job, slot, undo)
    } else if (!steps) {
      if (isWanted(job)) yield* single(job, slot, does !== "asks afresh" || job.calls.length === 0)
    } else if (does === "applies again" && job.plans.length > 0) {
      // Applying a plan that has begun is always permitted, even one that is complete or undone.
      const begun = job.plans.filter((made) => job.calls.some((own) => own.plan === made && hasBegun(own)))
      const made = isWanted(job) ? job.plans.at(slot - 1) : begun[0]
      if (made) yield* apply(job, slot, made)
    } else if (isWanted(job)) {
      const made = yield* plan(job, slot, { steps }, false)
      if (does === "plans twice") yield* plan(job, slot, { steps }, false)
      if (made && does !== "only plans" && isWanted(job)) yield* apply(job, slot, made)
    }
  })

  const play = Effect.gen(function* () {
    const background = []
    for (const move of story.moves) {
      const fiber = yield* Effect.fork(make(move))
      background.push(fiber)
      // An agent does not wait for ever on a suspended process.
      yield* move.waits ? Effect.timeoutOption(Fiber.await(fiber), "10 seconds") : Effect.sleep(15)
    }
    yield* Fiber.joinAll(background)
  })

  const isComplete = (own) => succeeded(own) && own.heard.body.complete
  /** Once faults stop. Gives what stays stuck. */
  const tidyUp = Effect.gen(function* () {
    const stuck = []
    const finishOrUndo = Effect.fnUntraced(function* (job, made) {
      const applying = yield* apply(job, 0, made)
      if (isComplete(applying)) return
      const undo = yield* plan(job, 0, { undo: made.id }, true)
      const ending = undo ? yield* apply(job, 0, undo) : job.calls.at(-1)
      if (!isComplete(ending) && !ending.heard.message?.includes("has no write"))
        stuck.push(`${made.id} can be neither finished nor undone: ${ending.heard.text ?? ending.heard.message}`)
    })
    const begun = calls.filter(hasBegun).map(({ job, plan: made }) => [made, job])
    for (const [made, job] of [...new Map(begun)].reverse()) yield* finishOrUndo(job, made)

    const last = {
      kind: "shift",
      number: 3,
      rows: stage.ids.map((_, at) => at),
      plans: [],
      undos: [],
      changes: [],
      calls: []
    }
    const made = yield* plan(last, 0, { steps: stepsOf(last, stage.ids) }, false)
    if (!made || !isComplete(yield* apply(last, 0, made)))
      stuck.push(`the tasks cannot be shifted: ${last.calls.at(-1).heard.text}`)
    return stuck
  })
  return { play, tidyUp, calls }
}
