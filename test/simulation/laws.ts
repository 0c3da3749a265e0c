// The four laws, judged from the API's own history and from what the agent was told. Nothing here reads the journal.

/** A write goes out within this of the read that vouches for it. */
const WINDOW_MILLIS = 2000
const EDITABLE = ["due_at", "description", "title", "name"]

const differs =
  (field) =>
  ({ after, before }) =>
    before && after && before[field] !== after[field]
const isDelete = ({ after, before }) => before && !after
const changeOf = (call) => call.plan?.id ?? call.args.idempotency_key ?? call

/** Each change to a row, with the request or the colleague's act that made it. */
const commitsIn = (log) => log.flatMap((entry) => entry.changes.map((change) => ({ ...entry, ...change })))

/** An update that sets the values which its row already has moves only the version. */
const isEmpty = (commit) => commit.operation === "records.update" && !EDITABLE.some((field) => differs(field)(commit))

const aimOf = ({ id, url }) => /[\da-f-]{36}/.exec(url)?.[0] ?? id

/** Laws 1 and 2: nothing happens twice, within one change or by a second one. */
const atMostOnce = (commits, departures) => {
  const seen = new Map()
  const faults = []
  let excused = 0
  for (const commit of commits) {
    const { by, id, operation } = commit
    // Once someone else has set the field, a new shift starts from their value.
    if (differs("due_at")(commit) || !commit.before)
      for (const [what, first] of seen)
        if (what.endsWith(`shift ${id}`) && (first.by.job !== by.job || by.isUndo) && commit.before) seen.delete(what)
    // A row that an undo has deleted may be made anew.
    if (by.isUndo && isDelete(commit))
      for (const [what, first] of seen) if (first.id === id && !first.before) seen.delete(what)
    if (by === "colleague" || by.isUndo) continue
    const what = {
      "calendars.create": () => `create ${JSON.parse(Buffer.from(commit.sent)).name}`,
      "records.duplicate": () => !commit.before && `duplicate ${aimOf(commit)}`,
      "records.update": () => by.job.kind.includes("shift") && `shift ${id}`,
      "records.delete": () => !departures.versionStandsStill && by.plan && `delete ${id} in ${by.plan.id}`
    }[operation]?.()
    const key = what && `job ${by.job.number}: ${what}`
    const first = key && seen.get(key)
    if (key) seen.set(key, commit)
    if (!first) continue
    // XOS wrote, failed and freed the key, and the process stopped before it could record that. No client can know.
    // Nor can it know that a result which it sent was not wanted, if it stopped before it could record the cancellation.
    if (first.wasUnheard || by.job.cancellationWasLost) excused++
    else faults.push({ law: changeOf(first.by) === changeOf(by) ? 1 : 2, what: `${key} happened twice` })
  }
  return { faults, excused }
}

/** Law 3: a colleague's edit is overwritten only by a change that was made in sight of it, or in the one round trip that XOS does not guard. */
const noEditLost = (log, commits, departures) =>
  commits.flatMap((commit) => {
    const { by, operation, seq } = commit
    if (by === "colleague" || operation === "calendars.create" || (operation === "records.duplicate" && commit.before))
      return []
    const id = aimOf(commit)
    const earlier = commits.filter((other) => other.id === id && other.seq < seq)
    const lastRead = (call) =>
      log.findLast((entry) => entry.seq < seq && entry.by === call && entry.shown?.includes(id))
    const look = lastRead(by)
    const isWhole = !operation.endsWith("pdate")
    const isGuarded = operation.endsWith(".update") && !departures.ignoresIfMatch && !departures.versionStandsStill
    // A request that has passed its last check cannot be called back. And two slow readings in a row look like a slow XOS.
    const isFresh =
      look &&
      (commit.wasHeldUp || by.stops > 1 || commit.time - look.time <= WINDOW_MILLIS) &&
      !log.some(
        (entry) =>
          entry.by === by &&
          entry.isWrite &&
          entry.url === commit.url &&
          entry.seq > look.seq &&
          entry.seq < seq &&
          entry.sent?.toString() === commit.sent?.toString()
      )
    const inWindow = (edit) => !isGuarded && isFresh && edit.seq > look.seq

    if (operation === "trashItems.restore") {
      const deletion = earlier.findLast(isDelete)
      return deletion.by === "colleague" && !inWindow(deletion)
        ? [{ law: 3, what: "a row that a colleague deleted was revived" }]
        : []
    }
    const basis = by.isUndo
      ? earlier.findLast((other) => other.by.job === by.job && other.by !== by && other.by.plan !== by.plan)
      : (lastRead(by.plan?.planning ?? by.reading ?? by) ?? earlier.find((other) => other.by.job === by.job))
    if (!basis) return []
    return EDITABLE.filter((field) => isWhole || differs(field)(commit)).flatMap((field) => {
      const edit = earlier.findLast(differs(field))
      const isLost = edit?.by === "colleague" && edit.seq > basis.seq && !inWindow(edit)
      return isLost ? [{ law: 3, what: `${operation} went over a colleague's edit of ${field}` }] : []
    })
  })

const isUncertain = ({ error, in_doubt }) => in_doubt || error === "outcome_unknown"

/** What a planned write asked for has been so at some time since the plan was made. */
const cameTrue = ({ plan }, { after, id, operation_id }, commits, rowsAt, until) => {
  const own = commits.filter(
    ({ by, operation, seq }) => by.job === plan.planning.job && operation === operation_id && seq < until
  )
  const states = id && !id.startsWith("<") ? rowsAt(id, plan.planning.startedAt, until) : undefined
  if (operation_id.endsWith(".delete")) return states.includes(undefined)
  if (operation_id.endsWith(".update") && states) {
    const same = (a, b) => a === b || Date.parse(a) === Date.parse(b)
    return states.some((row) => row && Object.entries(after).every(([field, value]) => same(row[field], value)))
  }
  if (operation_id === "records.bulkUpdate")
    return after.rows.every((row) =>
      rowsAt(row.id, 0, until).some((state) => state?.due_at?.startsWith(row.set.due_at.slice(0, 19)))
    )
  return own.some((commit) => (states ? aimOf(commit) === id : !after.name || commit.after?.name === after.name))
}

/** A request that a suspended process had let go can land after its successor's. For an update, that is still one write. */
const writeOf = ({ by, operation, seq, url }) => (operation.endsWith(".update") ? `${url} ${by.plan?.id}` : seq)

/** Law 4: what the agent is told is so. */
const reportsAreTrue = (commits, calls, rowsAt) =>
  calls.flatMap((call) => {
    const { heard, plan } = call
    const fault = (what) => [{ law: 4, what }]
    if (heard?.code === -32603) return fault(`${call.name} failed on a bug`)
    if (heard?.kind !== "result" || call.name === "xos_plan" || call.name === "xos_get") return []
    const { body } = heard
    const requestsBy = (matches) =>
      new Set(commits.filter(({ by, seq }) => by !== "colleague" && matches(by) && seq < heard.at).map(writeOf)).size
    if (!plan) {
      const [own, anyOfJob] = [requestsBy((by) => by === call), requestsBy((by) => by.job === call.job)]
      const states = call.args.id ? rowsAt(call.args.id, call.startedAt, heard.at) : []
      if (body.deleted && !states.includes(undefined)) return fault("deleted: true, and the row is there")
      if (
        !heard.isError &&
        body.data &&
        call.name === "xos_update" &&
        !states.some((row) => row?.description === call.args.body.description)
      )
        return fault("an update succeeded, and its value is not there")
      if (!heard.isError && (call.name === "xos_create" || call.name === "xos_action") && anyOfJob === 0)
        return fault(`${call.name} succeeded, and nothing happened`)
      return heard.isError && !isUncertain(body) && own > 0 && !wasTakenBack(call, commits)
        ? fault(`${call.name} failed with ${body.error}, and it happened`)
        : []
    }
    if (body.applied === undefined || body.detail?.includes("Another")) return []
    const { changes, conflicts, irreversible } = plan.planning.heard.body
    const happened = requestsBy((by) => by.plan === plan)
    const takenBack = calls.filter((other) => other.plan === plan && wasTakenBack(other, commits)).length
    if (
      happened - takenBack >
      body.applied + body.unknown + commits.filter(({ by, wasUnheard }) => by.plan === plan && wasUnheard).length
    )
      return fault(
        `${happened} writes happened, and ${body.applied} are said to be applied and ${body.unknown} unknown`
      )
    const isTrue = changes.filter((change) => cameTrue(call, change, commits, rowsAt, heard.at)).length
    if (body.applied > isTrue) return fault(`${body.applied} writes are said to be applied, and ${isTrue} are`)
    if (!plan.isUndo || !body.complete) return []

    const original = commits.filter(
      ({ by }) => by !== "colleague" && (by.plan?.id ?? by.heard?.body?.change_id) === plan.undoes
    )
    const stands = original.find((commit) => {
      const isMentioned = [...conflicts, ...irreversible].some(
        ({ id, operation_id }) =>
          id === commit.id || (operation_id === commit.operation && !commit.operation.endsWith(".update"))
      )
      return (
        !isMentioned &&
        !commits.some((later) => later.id === commit.id && later.seq > commit.seq && !original.includes(later))
      )
    })
    return stands ? fault(`an undo is complete, and ${stands.operation} still stands without a word`) : []
  })

/** A colleague restored the row before it was read again, and XOS shows no trace of either. */
const wasTakenBack = (call, commits) =>
  commits.some(
    (commit) =>
      commit.by === call &&
      isDelete(commit) &&
      commits.some((later) => later.id === commit.id && later.seq > commit.seq && later.by === "colleague")
  )

/** Law 4: a plan's creates happen in order, and nothing of a plan happens once its undo has written. */
const stopsWhereItSays = (log, commits) =>
  commits.flatMap(({ after, by, operation, seq, wasHeldUp }) => {
    // A request that had passed its last check when its process was suspended cannot be called back.
    if (!by.plan || wasHeldUp) return []
    const earlier = commits.filter((other) => other.seq < seq && other.by.plan)
    if (earlier.some((other) => other.by.plan.undoes === by.plan.id))
      return [{ law: 4, what: "a plan wrote after its undo" }]
    // Applying again takes the rows that have not failed first.
    if (log.some((entry) => entry.seq < seq && entry.by !== by && entry.by?.plan === by.plan)) return []
    const position = operation === "calendars.create" ? Number(after.name.at(-1)) : 0
    const before = earlier.filter((other) => other.by.plan === by.plan && other.operation === operation).length
    return position > before ? [{ law: 4, what: "a create happened after an earlier one had failed" }] : []
  })

export const judge = ({ calls, departures, firstRows, log }) => {
  const commits = commitsIn(log).filter((commit) => !isEmpty(commit))
  /** Every state of a row between two points of the log. */
  const rowsAt = (id, from, until) => {
    const own = commits.filter((commit) => commit.id === id)
    const last = own.findLast(({ seq }) => seq < from)
    return [
      last ? last.after : firstRows.get(id),
      ...own.filter(({ seq }) => seq >= from && seq < until).map(({ after }) => after)
    ]
  }
  const { excused, faults } = atMostOnce(commits, departures)
  return {
    excused,
    faults: [
      ...faults,
      ...noEditLost(log, commits, departures),
      ...reportsAreTrue(commits, calls, rowsAt),
      ...stopsWhereItSays(log, commits)
    ]
  }
}
