import { exampleOf } from "../contract/fieldSchema.ts"
import type { Field } from "../contract/fields.ts"
import type { Resource } from "../contract/model.ts"
import { covers } from "../departures/departures.ts"
import type { Switchboard } from "../departures/switchboard.ts"
import type { Row } from "../types.ts"
import { DERIVED_ON_INSERT, DERIVED_ON_UPDATE } from "./derived.ts"
import type { Random } from "./random.ts"
import { Table } from "./table.ts"
import { Clock, storedInstant } from "./time.ts"
import { afterWrite, type Write } from "./triggers.ts"

export interface StoredRow {
  readonly resource: Resource
  readonly row: Row
}

const ZERO_TYPES = new Set(["int", "number", "quantity", "money"])

/** The default of a column, or undefined if each row needs its own. */
const constantDefault = (field: Field): unknown => {
  if (field.initial !== undefined) return field.initial
  if (field.array) return []
  if (field.nullable) return null
  if (field.type === "uuid" || field.type === "ts") return undefined
  if (field.type === "bool") return false
  return ZERO_TYPES.has(field.type) ? 0 : exampleOf(field)
}

interface Layout {
  readonly defaults: Row
  readonly withoutDefault: ReadonlyArray<Field>
  readonly instants: ReadonlyArray<string>
}

const layouts = new WeakMap<Resource, Layout>()

const layoutOf = (resource: Resource): Layout => {
  const known = layouts.get(resource)
  if (known !== undefined) return known
  const fields = [...resource.fields.values()]
  const layout = {
    defaults: Object.fromEntries(fields.map((field) => [field.name, constantDefault(field)])),
    withoutDefault: fields.filter((field) => constantDefault(field) === undefined),
    instants: fields.filter((field) => field.type === "ts").map((field) => field.name)
  }
  layouts.set(resource, layout)
  return layout
}

/** One organization's rows. It checks nothing: constraints and rules belong to the handlers. */
export class Database {
  readonly clock = new Clock()
  readonly orgId: string
  /** The person whom the first API key acts as. */
  readonly firstPersonId: string
  /** Who changes rows outside a request. */
  readonly colleagueId: string
  /** The person in whose name rows are being written. */
  actorId: string
  /** What each Trash item took with it, by URN. */
  readonly trashed = new Map<string, ReadonlyArray<StoredRow>>()
  /** Who gave the first approval, by the purchase order that waits for a second. */
  readonly firstApprovers = new Map<unknown, string>()
  /** Grows with every change, which is how a request is known to have committed. */
  writeCount = 0

  private readonly tables = new Map<string, Table>()
  private readonly sequences = new Map<string, number>()
  private readonly previousVersions = new WeakMap<Row, Row>()

  constructor(
    readonly resources: ReadonlyMap<string, Resource>,
    readonly switchboard: Switchboard,
    readonly random: Random
  ) {
    this.orgId = this.newId()
    this.firstPersonId = this.newId()
    this.colleagueId = this.newId()
    this.actorId = this.colleagueId
  }

  newId(): string {
    return this.random.uuidAt(this.clock.tick())
  }

  as<A>(personId: string, work: () => A): A {
    const outer = this.actorId
    this.actorId = personId
    try {
      return work()
    } finally {
      this.actorId = outer
    }
  }

  /** An unknown name is a mistake in the calling code or test, never something that a request can cause. */
  resource(name: string): Resource {
    const resource = this.resources.get(name)
    if (resource === undefined) throw new Error(`The sandbox has no resource named ${name}.`)
    return resource
  }

  table(name: string): Table {
    const table = this.tables.get(name) ?? new Table(this.resource(name).key)
    this.tables.set(name, table)
    return table
  }

  nextNumber(sequence: string): number {
    const next = (this.sequences.get(sequence) ?? 0) + 1
    this.sequences.set(sequence, next)
    return next
  }

  insert(name: string, values: Row): Row {
    const { defaults, withoutDefault } = layoutOf(this.resource(name))
    const now = this.clock.stamp()
    const row = { ...defaults }
    if ("created_by" in row) Object.assign(row, { created_by: this.actorId, updated_by: this.actorId })
    const given = this.stored(name, values)
    Object.assign(row, given)
    for (const field of withoutDefault) row[field.name] ??= field.type === "ts" ? now : this.someId(field)
    const derived = DERIVED_ON_INSERT[name]?.(this, row) ?? {}
    for (const column in derived) if (!(column in given)) row[column] = derived[column]
    this.table(name).put(row)
    return this.written({ kind: "created", resource: this.resource(name), row })
  }

  update(name: string, before: Row, values: Row): Row {
    const given = this.stored(name, values)
    const follower = DERIVED_ON_UPDATE[name]
    const moves = !covers(this.switchboard.of(this.resource(name)).versionStandsStill, Object.keys(given))
    const row = {
      ...before,
      ...(moves && "updated_at" in before ? { updated_at: this.clock.stamp(before.updated_at) } : {}),
      ...(moves && "updated_by" in before ? { updated_by: this.actorId } : {}),
      ...(follower?.from.some((column) => column in given && given[column] !== before[column])
        ? follower.derive(this, { ...before, ...given })
        : {}),
      ...given
    }
    this.previousVersions.set(row, before)
    this.table(name).put(row)
    return this.written({ kind: "updated", resource: this.resource(name), row, before })
  }

  /** Corrects worked-out columns of the stored row, which is no new version of it. */
  amend(name: string, { id }: Row, values: Row): Row {
    const stored = this.table(name).get(id) ?? {}
    const row = { ...stored, ...values }
    const previous = this.previousVersions.get(stored)
    if (previous !== undefined) this.previousVersions.set(row, previous)
    this.table(name).put(row)
    return row
  }

  remove(name: string, row: Row): void {
    this.table(name).remove(row)
    this.written({ kind: "deleted", resource: this.resource(name), row })
  }

  /** The row and every earlier version of it, newest first. */
  versions(row: Row): Array<Row> {
    const versions: Array<Row> = []
    for (let version: Row | undefined = row; version; version = this.previousVersions.get(version)) {
      versions.push(version)
    }
    return versions
  }

  /** Values as they would be stored: instants respelt, and undefined left out. */
  stored(name: string, values: Row): Row {
    const { instants } = layoutOf(this.resource(name))
    const stored: Row = {}
    for (const column in values) {
      const value = values[column]
      if (value !== undefined) stored[column] = instants.includes(column) ? storedInstant(value) : value
    }
    return stored
  }

  private written(write: Write): Row {
    this.writeCount++
    afterWrite(this, write)
    return write.row
  }

  /** A required reference that was left out points at a real row where there is one, so that it can be followed. */
  private someId({ name, target }: Field): unknown {
    if (name === "org_id") return this.orgId
    return (target === undefined ? undefined : this.table(target).first()?.id) ?? this.newId()
  }
}
