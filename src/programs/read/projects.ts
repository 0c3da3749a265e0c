// Finds the project of each write, so that its names are looked for there.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../../domain/checked.ts"
import type { Operation } from "../../domain/contract/Contract.ts"
import { bodyShape, keyOf } from "../../domain/contract/shapes.ts"
import { asText, groupBy, omit, type Row } from "../../domain/json.ts"
import type { Referent } from "../../domain/query/references.ts"
import { quote } from "../../domain/text.ts"
import type { Found, Sought } from "../../domain/values/candidates.ts"
import {
  anchorsOf,
  namesProjectRows,
  PROJECT,
  projectPathOf,
  unsentProjectField
} from "../../domain/values/projects.ts"
import { isScalar } from "../../domain/values/read.ts"
import { canonicalKey, isUuid } from "../../domain/values.ts"
import type { ReadError } from "../../layers/Reader.ts"
import { Rows } from "../../layers/Rows.ts"
import { ifProjectShows, projectsOfRows, resolveWithin } from "./names.ts"

/** A write as its caller gave it. */
export interface GivenBody {
  readonly body?: Row | undefined
  /** The row that the write is aimed at, if it has been read; or else its id or name. */
  readonly row?: Row | undefined
  readonly id?: unknown
  /** The earlier steps whose rows fill some of its fields. */
  readonly sources?: Readonly<Record<string, GivenBody & { readonly operation: Operation }>>
  /** The id of the project that it is said to be in, outside its body. */
  readonly project?: string | undefined
  /** Names outside its body will be looked for in its project. */
  readonly hasOtherNames?: boolean
}

export type PlacedBody = Pick<GivenBody, "body" | "row" | "project">

type ProjectLookup<A> = Effect.Effect<A, ReadError, Rows>

/** Stands for a project that the plan itself creates. No row that exists is in it. */
const NEW_PROJECT = "a new project"

const said = (value: unknown): string => (isScalar(value) ? String(value).trim() : "")

/** The rows that some ids or names mean, each with its project. */
const rowsMeant = Effect.fnUntraced(function* (
  referent: Referent,
  sought: ReadonlyArray<Sought>
): Effect.fn.Return<(sought: Sought) => Checked<Found>, ReadError, Rows> {
  const { list } = referent
  const names = sought.filter(({ name }) => name !== "" && !isUuid(name))
  const named = yield* resolveWithin(referent, names, { withProjects: true })
  const ids = projectPathOf(list) ? sought.map(({ name }) => name).filter(isUuid) : []
  const rows = ids.length > 0 ? yield* ifProjectShows(list, (yield* Rows).lookUp(referent, ids)) : undefined
  const projectOf = yield* projectsOfRows(list, [...(rows?.values() ?? [])])
  return (one) => {
    const key = canonicalKey(one.name)
    const found = isUuid(key) ? Either.right({ key, project: projectOf(rows?.get(key) ?? {}) }) : named(one)
    return list.resource === "projects" ? Either.map(found, ({ key }) => ({ key, project: asText(key) })) : found
  }
})

/** The project of the row that each write is aimed at. */
const projectsOfTargets = Effect.fnUntraced(function* (operation: Operation, writes: ReadonlyArray<GivenBody>) {
  const [list, key] = [operation.sibling("list", "GET"), keyOf(operation)]
  const isProject = operation.resource === "projects"
  if (!list || !key || !(isProject || projectPathOf(list))) return []
  const rows = writes.flatMap(({ row }) => (row ? [row] : []))
  const projectOf = isProject ? (row: Row) => asText(row[key]) : yield* projectsOfRows(list, rows)
  const unread = writes.map(({ id, row }) => ({ name: row || list.pathNames.length > 0 ? "" : said(id) }))
  const find = yield* rowsMeant({ list, key }, unread)
  return writes.map(
    ({ row }, at) =>
      (row ? projectOf(row) : Either.getOrUndefined(find(unread[at] ?? { name: "" }))?.project) || undefined
  )
})

/** The project that each write has from an earlier step, which fills this field. */
const projectsOfSources = Effect.fnUntraced(function* (writes: ReadonlyArray<GivenBody>, field: string) {
  const found = new Map<GivenBody | undefined, string | undefined>()
  const sources = new Set(writes.flatMap(({ sources }) => sources?.[field] ?? []))
  for (const [operation, alike] of groupBy(sources, (source) => source.operation)) {
    const placed = operation.id === "projects.create" ? undefined : yield* place(operation, alike)
    const projects = placed?.map((one) => Either.getOrUndefined(one)?.project)
    for (const [at, source] of alike.entries()) found.set(source, projects ? projects[at] : NEW_PROJECT)
  }
  return writes.map(({ sources }) => found.get(sources?.[field]))
})

/** What is known of a write so far. Each name that has been looked up is replaced by its key. */
interface Placing {
  body: Row
  project: string | undefined
  /** Its project is named and is not sent, so nothing but this checks it. */
  isClaim: boolean
  fault?: Checked<never>
}

const learn = (placing: Placing, project: string | undefined, what: string): void => {
  if (project === undefined) return
  if (placing.isClaim && placing.project !== project)
    placing.fault = refuse(`${what} is in the project ${quote(project)}, not in ${quote(placing.project)}.`)
  placing.project ??= project
  placing.isClaim = false
}

/** A write's project is the one that it names; else its row's; else that of the parent that it is given. */
const place = (
  operation: Operation,
  writes: ReadonlyArray<GivenBody>
): ProjectLookup<ReadonlyArray<Checked<PlacedBody>>> =>
  Effect.gen(function* () {
    const isSent = bodyShape(operation).fields.has(PROJECT)
    const all = writes.map(({ body = {}, project }): Placing => ({ body, project, isClaim: !isSent && !!project }))
    const readField = Effect.fnUntraced(function* (name: string, referent: Referent) {
      const open = all.map((one) => (!one.fault && (one.project === undefined || one.isClaim) ? one : undefined))
      const soughtBy = ({ body, project }: Placing): Sought => ({ name: said(body[name]), project })
      const given = open.filter((one) => one !== undefined).filter((one) => soughtBy(one).name !== "")
      const find = yield* rowsMeant(referent, given.map(soughtBy))
      const bound = yield* projectsOfSources(
        writes.map((write, at) => (open[at] ? write : {})),
        name
      )
      for (const [at, one] of open.entries()) if (one) learn(one, bound[at], name)
      return given.map((one) => [one, find(soughtBy(one))] as const)
    })

    const projects = operation.contract.operations.get("projects.list")
    if (projects && (isSent || operation.verb === "create")) {
      for (const [one, found] of yield* readField(PROJECT, { list: projects, key: "id" })) {
        if (Either.isLeft(found)) one.fault = refuse(`${PROJECT}: ${found.left.message}`)
        else if (one.project === undefined) {
          one.body = { ...one.body, [PROJECT]: found.right.key }
          one.project = found.right.project
          one.isClaim = !isSent
        }
      }
    }
    const ofTargets = yield* projectsOfTargets(operation, writes)
    for (const [at, one] of all.entries()) learn(one, ofTargets[at], "The row")
    for (const anchor of anchorsOf(operation)) {
      // A name that fails here is told when the whole body is read. By then a later parent may have settled it.
      for (const [one, found] of yield* readField(anchor.field.name, anchor)) {
        if (Either.isLeft(found)) continue
        one.body = { ...one.body, [anchor.field.name]: found.right.key }
        learn(one, found.right.project, anchor.field.name)
      }
    }
    return all.map(({ body, fault, project }, at) => fault ?? Either.right({ body, project, row: writes[at]?.row }))
  })

/** Gives a project to each write that needs one. It costs no request where ids say everything. */
export const withProjects = Effect.fnUntraced(function* (
  operation: Operation,
  writes: ReadonlyArray<GivenBody>
): Effect.fn.Return<ReadonlyArray<Checked<PlacedBody>>, ReadError, Rows> {
  const isUnsent = unsentProjectField(operation) !== undefined
  const claimsInBody = ({ body = {} }: GivenBody): boolean => isUnsent && operation.verb === "create" && PROJECT in body
  const needing = writes.filter(
    (write) =>
      write.hasOtherNames ||
      claimsInBody(write) ||
      (isUnsent && write.project) ||
      namesProjectRows(operation, write.body ?? {})
  )
  const placed = needing.length > 0 ? yield* place(operation, needing) : []
  const byWrite = new Map(needing.map((write, at) => [write, placed[at]]))
  return writes.map((write) =>
    Either.map(byWrite.get(write) ?? Either.right(write), (one) =>
      claimsInBody(write) ? { ...one, body: omit(one.body ?? {}, [PROJECT]) } : one
    )
  )
})
