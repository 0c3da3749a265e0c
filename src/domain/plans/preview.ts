import type { Operation } from "../contract/Contract.ts"
import { mapValues, omit, type Row, sizeOf } from "../json.ts"
import type { Write } from "./format.ts"
import { targetIdOf } from "./rows.ts"

/** A write with its operation at hand. */
export interface Proposed {
  /** Its position in its change. */
  readonly index: number
  readonly operation: Operation
  readonly write: Write
  /** The row as it was read, which saves the review from reading it again. It is never stored. */
  readonly row?: Row | undefined
  /** For an action on an order, its lines as they were read. The total that is shown is then the one that is held to. */
  readonly orderLines?: ReadonlyArray<Row> | undefined
}

/** A write in XOS's own values, for the agent. */
export interface Preview {
  readonly operation_id: string
  readonly id: string | null
  readonly label: string | null
  readonly before: Row | null
  readonly after: Row | null
  /** For each list in `after` that was cut short, how many of its items are not shown. */
  readonly not_shown?: Readonly<Record<string, number>>
}

export const WRITES_SHOWN = 10
const ITEMS_SHOWN = 10
const MOST_CHARACTERS = 3000

const previewOf = ({ operation, write }: Proposed): Preview => {
  const bound = mapValues(write.bind ?? {}, (binding) => `<${binding}>`)
  const body =
    write.body && mapValues(write.body, (value) => (Array.isArray(value) ? value.slice(0, ITEMS_SHOWN) : value))
  const cut = Object.entries(write.body ?? {}).flatMap(([name, value]) =>
    Array.isArray(value) && value.length > ITEMS_SHOWN ? [[name, value.length - ITEMS_SHOWN] as const] : []
  )
  return {
    operation_id: operation.id,
    id: targetIdOf(operation, { ...write.path, ...bound }),
    label: write.label,
    before: operation.method === "PATCH" ? (write.before ?? null) : null,
    after: body ? { ...body, ...omit(bound, operation.pathNames) } : null,
    ...(cut.length > 0 && { not_shown: Object.fromEntries(cut) })
  }
}

/** The first ten writes, or fewer if they are large. */
export const previewsOf = (writes: ReadonlyArray<Proposed>): ReadonlyArray<Preview> => {
  const first = writes.slice(0, WRITES_SHOWN).map(previewOf)
  return first.filter((_, at) => at === 0 || sizeOf(first.slice(0, at + 1)) <= MOST_CHARACTERS)
}
