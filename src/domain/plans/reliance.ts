// What a step's writes rest on, judging by the tables and columns that its query uses.
import type { Operation } from "../contract/Contract.ts"
import { keyOf, rowShape } from "../contract/shapes.ts"
import { nameFields } from "../query/references.ts"
import type { Source } from "../sql/sources.ts"
import { wordsIn } from "../sql/text.ts"
import { isSensitive } from "../xos/privacy.ts"
import { kindOf } from "./rows.ts"
import { isSecretField } from "./withhold.ts"

export interface Reliance {
  /** The stored fields of each write's own row that the query used, to choose it or to compute with. */
  readonly uses: ReadonlyArray<string>
  /** The written fields whose new values may follow from their old ones. */
  readonly relative: ReadonlyArray<string>
  /** The resources that it reads. Undefined if XOS works some of what it reads out from others. */
  readonly reads: ReadonlyArray<string> | undefined
  /** Writing one of the step's rows cannot change what the query gives for another. */
  readonly isRowByRow: boolean
  /** Its values may come from some that the journal does not keep. */
  readonly isConfidential: boolean
}

/** With any of these, what a row gets can depend on the other rows of its table. */
const COMPARING = ["limit", "offset", "fetch", "over", "distinct", "with"]

const isDerived = ({ list }: Source, name: string): boolean => rowShape(list).fields.get(name)?.derived === true

const usesDerived = (source: Source): boolean => source.fields.some((name) => isDerived(source, name))

/** A person's name, or the id that leads to it, is no more than a caller could have typed. */
const isPrivate = ({ fields, list }: Source): boolean =>
  fields.some(
    (name) =>
      isSecretField(list, name) ||
      (isSensitive(list.resource) &&
        rowShape(list).fields.get(name)?.kind !== "uuid" &&
        !(list.resource === "people" && nameFields(list).includes(name)))
  )

/** `written` are the fields that the query's columns set, and `shared` those that the step sets besides. */
export const relianceOf = (
  operation: Operation,
  { shared, sql, written }: { sql: string; written: ReadonlyArray<string>; shared: ReadonlyArray<string> },
  sources: ReadonlyArray<Source>
): Reliance => {
  const own = sources.filter(({ list }) => list.resource === operation.resource)
  const others = sources.filter((source) => !own.includes(source))
  const kind = kindOf(operation)
  const stored = own.flatMap((source) => source.fields.filter((name) => !isDerived(source, name)))
  const uses = [...new Set(stored)].filter((name) => name !== keyOf(operation))
  // A line's total is worked out from its price, so a price computed from the total follows from the old price.
  const isUsed = (name: string): boolean => uses.includes(name) || own.some(usesDerived)

  const leavesItsSourcesAlone = own.length === 0 || (kind === "update" && ![...written, ...shared].some(isUsed))
  const takesRowsApart =
    kind !== "create" &&
    own.reduce((sum, { scans }) => sum + scans, 0) === 1 &&
    !COMPARING.some((word) => wordsIn(sql).has(word))
  return {
    uses: kind === "update" ? uses : [],
    relative: kind === "update" ? written.filter(isUsed) : [],
    reads: sources.some(usesDerived) ? undefined : sources.map(({ list }) => list.resource),
    isRowByRow: (leavesItsSourcesAlone || takesRowsApart) && !others.some(usesDerived),
    isConfidential: written.length > 0 && sources.some(isPrivate)
  }
}
