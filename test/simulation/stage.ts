// The real tools, Writer and journal, in simulated processes that share the sandbox's logic and one journal store.
import { HttpClient, HttpClientError } from "@effect/platform"
import { Channel, Chunk, Clock, Context, Effect, Either, Fiber, Layer, Redacted, Scope, Stream } from "effect"
import { Contract } from "../../src/domain/contract/Contract.ts"
import { digest } from "../../src/domain/contract/digest.ts"
import { Catalog } from "../../src/layers/Catalog.ts"
import { XosConfig } from "../../src/layers/Config.ts"
import { NO_CLIENT } from "../../src/layers/CurrentCall.ts"
import { JournalStore } from "../../src/layers/JournalStore.ts"
import { SqlEngine } from "../../src/layers/SqlEngine.ts"
import { callerLayer } from "../../src/layers/services.ts"
import { Timeouts } from "../../src/layers/Timeouts.ts"
import { createWorld } from "../../src/sandbox/world.ts"
import { tools } from "../../src/tools/all.ts"
import { callTool } from "../../src/tools/callTool.ts"
import { FAULTS, ROWS } from "./story.ts"

const EPOCH = Date.parse("2027-06-01T12:00:00Z")
const HOUR = 3_600_000
const STALE_LOCK_MILLIS = 3000
const SUSPENDED_MILLIS = 20_000
const WATCHED = ["records", "calendars"]

const document = JSON.parse(Buffer.from(createWorld({ now: () => EPOCH, festival: false }).documentBytes).toString())
const contract = new Contract(Either.getOrThrow(digest(document)))
const shared = Effect.runSync(
  Effect.scoped(
    Layer.build(XosConfig.layerWithoutKey({ baseUrl: "https://xos.test/v1", folders: undefined, timeZone: "UTC" }))
  )
).pipe(Context.add(Catalog, { contract: Effect.succeed(contract), refresh: () => Effect.succeed(false) }))

/** The real engine is a process of its own, so it takes real time. The test clock waits while it is `busy`. */
export const engine = { busy: 0, scope: Effect.runSync(Scope.make()) }
const realEngine = Context.get(Effect.runSync(Layer.buildWithScope(SqlEngine.layer, engine.scope)), SqlEngine)
const watchedEngine = {
  transaction: (now, use) =>
    Effect.acquireUseRelease(
      Effect.sync(() => engine.busy++),
      () => realEngine.transaction(now, use),
      () => Effect.sync(() => engine.busy--)
    )
}

/** As `Stream.fromIterableEffect`, in a fraction of the steps. A history reads hundreds of files. */
const inOneChunk = (reading) =>
  Stream.fromChannel(Channel.flatMap(Channel.fromEffect(reading), (all) => Channel.write(Chunk.unsafeFromArray(all))))

/** The tool call on whose behalf a request is made. */
class Asking extends Context.Reference()("Asking", { defaultValue: () => undefined }) {}

export const makeStage = Effect.fnUntraced(function* (story, latency) {
  const testClock = yield* Effect.clock
  const now = () => testClock.unsafeCurrentTimeMillis()
  const world = createWorld({ now: () => EPOCH + now(), festival: false, rateLimit: { limit: 1e9, windowSeconds: 60 } })
  const disk = new Map()
  const [scope] = world.rows("scopeNodes")
  const ids = Array.from({ length: ROWS }, (_, at) => {
    const values = {
      title: `Task ${at}`,
      record_key: `T-${at}`,
      record_kind: "Task",
      record_state: "Scheduled",
      xyz: "X",
      phase_code: "SCP"
    }
    return world.insert("records", {
      ...values,
      scope_node_id: scope.id,
      project_id: scope.project_id,
      due_at: "2027-07-01T00:00:00Z"
    }).id
  })
  for (const resource of WATCHED) world.setDepartures(resource, story.departures)

  /** The API's own history: what it was asked and what changed, in order. It is all that the checker knows of XOS. */
  const log = []
  const told = []
  const counts = { moments: 0, writes: 0, reads: 0 }
  const state = { isCalm: false, isOver: false, clockOffset: 0, apiKey: world.apiKey }
  const locks = new Map()
  const running = []
  const fibers = []

  const snapshot = () => new Map(WATCHED.flatMap((resource) => world.rows(resource)).map((row) => [row.id, row]))
  let rows = snapshot()
  const changesSince = () => {
    const [before, after] = [rows, snapshot()]
    rows = after
    return [...new Set([...before.keys(), ...after.keys()])]
      .map((id) => ({ id, before: before.get(id), after: after.get(id) }))
      .filter((change) => JSON.stringify(change.before) !== JSON.stringify(change.after))
  }

  const asColleague = (act) => {
    act()
    log.push({ seq: log.length, time: now(), by: "colleague", changes: changesSince() })
  }
  const colleagueActs = ({ colleague, field, row }) => {
    const id = ids[row]
    const mark =
      field === "due_at" ? new Date(EPOCH + (1000 + log.length) * 24 * HOUR).toISOString() : `Theirs ${log.length}`
    if (colleague.startsWith("restores") && !rows.has(id)) asColleague(() => world.restore("records", id))
    if (colleague.endsWith("deletes") && rows.has(id)) asColleague(() => world.remove("records", id))
    if (colleague === "edits" && rows.has(id)) asColleague(() => world.update("records", id, { [field]: mark }))
    const calendar = colleague.startsWith("renames") && world.rows("calendars").at(-1)
    if (calendar) asColleague(() => world.update("calendars", calendar.id, { name: mark }))
  }

  const stop = (process, until) => {
    process.stoppedAt = now()
    process.stoppedUntil = until
    // What XOS said to a process that stops before recording it is as good as lost.
    for (const request of process.unrecorded) request.wasUnheard = true
    for (const call of process.calls) {
      call.stops++
      // So is a cancellation that crossed a result.
      if (call.isTakingBack) call.job.cancellationWasLost = true
    }
  }
  const accidentHappens = (accident, process, call) => {
    if (accident === "the call is cancelled") call?.cancel()
    if (accident === "the call is cancelled as its result leaves" && call) call.isCancelledLate = true
    if (accident === "the process is suspended") stop(process, now() + SUSPENDED_MILLIS)
    if (accident === "the clock is set back an hour") state.clockOffset -= HOUR
    if (accident === "the clock jumps an hour ahead") state.clockOffset += HOUR
    if (accident === "the process crashes") {
      stop(process, Number.POSITIVE_INFINITY)
      for (const own of process.calls) own.lose()
    }
    if (accident === "the key is rotated") {
      world.revokeKey(state.apiKey)
      state.apiKey = world.addKey({ personId: world.personId }).apiKey
    }
  }

  /** A stopped process does nothing that the world can see, until it wakes. A crashed one never does. */
  const whileAwake = (process) =>
    Effect.suspend(() => {
      if (state.isOver) return Effect.interrupt
      if (process.stoppedUntil <= now()) return Effect.void
      const waking =
        process.stoppedUntil === Number.POSITIVE_INFINITY ? over.await : Effect.sleep(process.stoppedUntil - now())
      return Effect.zipRight(Effect.uninterruptible(waking), whileAwake(process))
    })
  const over = yield* Effect.makeLatch(false)

  const moment = (process) =>
    Effect.map(Effect.zipRight(whileAwake(process), Asking), (call) => {
      const number = counts.moments++
      for (const { what } of state.isCalm ? [] : story.events.filter(({ at }) => at === number)) {
        told.push(
          what.accident ??
            `a colleague ${what.colleague} ${what.field ?? ""} ${what.row === undefined ? "" : `of task ${what.row}`}`
        )
        if (what.accident) accidentHappens(what.accident, process, call)
        else colleagueActs(what)
      }
      return call
    })

  const answer = (process, call, request, wasHeldUp) => {
    const { method, url } = request
    const isWrite = method !== "GET"
    const number = counts[isWrite ? "writes" : "reads"]++
    const name = state.isCalm
      ? undefined
      : story[isWrite ? "writeFaults" : "readFaults"].find(({ at }) => at === number)?.what
    const kind = FAULTS[name]?.kind
    const fault = kind === "silent" || (kind === "stillRunning" && method !== "POST") ? undefined : FAULTS[name]
    if (kind === "silent")
      for (const resource of WATCHED) world.setDepartures(resource, { ...story.departures, silentDelete: true })
    // A key that is never the same twice is as good as none.
    const unkept = story.hasNoOrganization && method === "POST" && { "idempotency-key": `unkept-${log.length}` }
    const handled = world.handle(
      { method, url, headers: { ...request.headers, ...unkept }, body: request.body.body },
      fault
    )
    if (kind === "silent") for (const resource of WATCHED) world.setDepartures(resource, story.departures)

    const { body = "", headers = {}, status } = handled.answer ?? {}
    const answered = typeof body === "string" ? body : Buffer.from(body).toString()
    const text = story.hasNoOrganization ? answered.replace(/(?<="active_organization_id":)"[^"]*"/, "null") : answered
    const entry = {
      seq: log.length,
      time: now(),
      by: call,
      operation: handled.operationId,
      isWrite,
      url,
      status,
      wasHeldUp,
      sent: request.body.body
    }
    log.push(
      Object.assign(entry, isWrite ? { changes: changesSince() } : { changes: [], shown: status === 200 ? text : "" })
    )
    if (isWrite)
      told.push(
        `  ${handled.operationId} ${name ?? `is answered ${status}`}${entry.changes.length > 0 ? ", and commits" : ""}`
      )
    if (method === "POST" && entry.changes.length > 0 && (status === 400 || status === 500))
      process.unrecorded.push(Object.assign(entry, { wasUnheard: process.stoppedUntil > now() }))
    const lowered = Object.fromEntries(Object.entries(headers).map(([header, value]) => [header.toLowerCase(), value]))
    return status && { status, headers: lowered, text: Effect.succeed(text) }
  }

  const networkOf = (process) =>
    HttpClient.makeWith(
      Effect.flatMap(
        Effect.fnUntraced(function* (request) {
          const leftAt = now()
          const call = yield* moment(process)
          const response = answer(process, call, request, now() > leftAt)
          yield* Effect.zipRight(Effect.sleep(latency), whileAwake(process))
          return response || (yield* new HttpClientError.RequestError({ request, reason: "Transport" }))
        })
      ),
      Effect.succeed
    )

  const tryLock = (process, name) =>
    Effect.acquireRelease(
      Effect.map(whileAwake(process), () => {
        const holder = locks.get(name)?.process
        if (holder && !(holder.stoppedUntil > now() && now() - holder.stoppedAt >= STALE_LOCK_MILLIS)) return undefined
        const lock = { process, isHeld: Effect.map(whileAwake(process), () => locks.get(name) === lock) }
        locks.set(name, lock)
        return lock
      }),
      (lock) => Effect.map(whileAwake(process), () => lock && locks.get(name) === lock && locks.delete(name))
    )

  const filesIn = (folder) => disk.get(folder) ?? disk.set(folder, new Map()).get(folder)
  const storeOf = (process) => ({
    folderNames: Effect.sync(() => [...disk.keys()]),
    prune: Effect.void,
    folder: (own) => {
      const files = filesIn(own)
      const awake = (act) => Effect.map(whileAwake(process), act)
      const append = (name, text) => {
        files.set(name, (files.get(name) ?? "") + text)
        if (text.includes('"in_doubt"')) process.unrecorded.shift()
      }
      const take = (from, name) => {
        if (filesIn(from).has(name)) files.set(name, filesIn(from).get(name))
        filesIn(from).delete(name)
      }
      return {
        names: awake(() => [...files.keys()].sort()),
        lines: (name) => inOneChunk(awake(() => files.get(name)?.split("\n") ?? [])),
        append: (name, text) =>
          Effect.zipRight(
            moment(process),
            awake(() => append(name, text))
          ),
        put: (name, lines) => awake(() => files.set(name, [...lines].join("\n"))),
        remove: (name) => awake(() => files.delete(name)),
        take: (from, name) => awake(() => take(from, name)),
        tryLock: (name) => tryLock(process, `${own}/${name}`)
      }
    }
  })

  const wallClock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => EPOCH + now() + state.clockOffset,
    currentTimeMillis: Effect.sync(() => wallClock.unsafeCurrentTimeMillis()),
    unsafeCurrentTimeNanos: () => testClock.unsafeCurrentTimeNanos(),
    currentTimeNanos: testClock.currentTimeNanos,
    sleep: (duration) => testClock.sleep(duration)
  }

  /** The process in this slot, started anew if it has crashed, is suspended or has the old key. */
  const processAt = Effect.fnUntraced(function* (slot) {
    const known = running[slot]
    if (known && known.stoppedUntil <= now() && known.apiKey === state.apiKey) return known
    const process = { apiKey: state.apiKey, stoppedAt: 0, stoppedUntil: 0, calls: new Set(), unrecorded: [] }
    const machine = shared.pipe(
      Context.merge(yield* Layer.build(Timeouts.layer)),
      Context.add(HttpClient.HttpClient, networkOf(process)),
      Context.add(JournalStore, storeOf(process)),
      Context.add(SqlEngine, watchedEngine)
    )
    const caller = callerLayer({ apiKey: Redacted.make(state.apiKey), write: ["all"], allowDelete: true })
    process.services = Context.merge(machine, yield* Effect.provide(Layer.build(caller), machine))
    running[slot] = process
    return process
  })

  /** Makes a tool call. Gives what the agent hears: undefined if it cancelled, or if the process crashed. */
  const call = Effect.fnUntraced(function* (slot, name, args, about) {
    const process = yield* processAt(slot)
    const ended = yield* Effect.makeLatch(false)
    const own = { ...about, name, args, startedAt: log.length, stops: 0, lose: () => ended.unsafeOpen() }
    told.push(
      `the agent calls ${name} for job ${about.job.number} (${about.job.kind}${about.isUndo ? ", undoing" : ""}) in process ${slot}`
    )
    const receipts = []
    const client = { ...NO_CLIENT, onDelivery: (receipt) => Effect.sync(() => receipts.push(receipt)) }
    const tell = (delivered) => Effect.forEach(receipts, (receipt) => receipt(delivered))
    const working = Effect.gen(function* () {
      const outcome = yield* callTool(tools, name, args, client)
      yield* whileAwake(process)
      if (own.isCancelled) return
      // The reply has left. A client that cancels now has not seen it.
      own.cancel = () => {
        own.isCancelledLate = true
      }
      const isSuccess = outcome.kind === "result" && !outcome.isError
      if (!own.isCancelledLate) own.hear(outcome)
      if (isSuccess)
        yield* Effect.uninterruptible(
          Effect.zipRight(
            tell(true),
            Effect.when(tell(false), () => {
              own.isTakingBack = !own.heard
              return own.isTakingBack
            })
          )
        )
    })
    own.hear = (outcome) => {
      own.heard = { ...outcome, at: log.length }
      told.push(
        `  ${name} gives ${outcome.kind === "rpc" ? outcome.message : (outcome.body.error ?? (outcome.body.complete === false ? "an incomplete result" : "a result"))}`
      )
      about.onHeard?.(own)
    }
    own.cancel = () => {
      own.isCancelled = true
      fiber.unsafeInterruptAsFork(fiber.id())
      ended.unsafeOpen()
    }
    process.calls.add(own)
    const fiber = yield* working.pipe(
      Effect.provideService(Asking, own),
      Effect.provide(process.services),
      Effect.withClock(wallClock),
      Effect.ensuring(ended.open),
      Effect.forkDaemon
    )
    // A cancelled call's fiber ends only once the writes that had left it have been seen through.
    fiber.addObserver(() => process.calls.delete(own))
    fibers.push({ fiber, process })
    about.onStart?.(own)
    yield* ended.await
    return own
  })

  /** No more faults, accidents or colleagues. Ends when every process that is alive has come to rest. */
  const calm = Effect.suspend(() => {
    state.isCalm = true
    told.push("the faults stop")
    const alive = fibers.filter(({ process }) => process.stoppedUntil !== Number.POSITIVE_INFINITY)
    return Effect.zipRight(Fiber.awaitAll(alive.map(({ fiber }) => fiber)), Effect.sleep(STALE_LOCK_MILLIS))
  })
  const end = Effect.suspend(() => {
    state.isOver = true
    return Effect.zipRight(over.open, Fiber.interruptAll(fibers.map(({ fiber }) => fiber)))
  })
  return { ids, log, told, call, calm, end, rowsNow: () => rows }
})
