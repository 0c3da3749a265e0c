// Reads the journal's lines, of any format version, as the current one.
import * as Schema from "effect/Schema"
import { asRow, parseJson, type Row } from "../json.ts"
import { FORMAT_VERSION } from "./constants.ts"
import { Entry, PlanHeader, Write } from "./format.ts"

const isEntry = Schema.is(Entry)
const isHeader = Schema.is(PlanHeader)
const isWrite = Schema.is(Write)

/** Version 1 kept a plan and its writes on one line. */
const isPlanOfVersion1 = Schema.is(
  Schema.Struct({ ...PlanHeader.omit("write_count").fields, v: Schema.Literal(1), writes: Schema.Array(Write) })
)

/** Version 1 called a write failed even if XOS may have done it first. */
const mayHaveWritten = ({ outcome, status }: Row): boolean =>
  outcome !== "applied" && typeof status === "number" && (status >= 500 || status === 400)

const upgraded = (entry: Row): Row => ({
  ...entry,
  v: FORMAT_VERSION,
  ...(mayHaveWritten(entry) && { in_doubt: true })
})

/** Undefined for a blank line, and for one torn by a crash or a full disk. */
export const parseEntry = (line: string): Entry | undefined => {
  if (line === "") return undefined
  const stored = asRow(parseJson(line))
  const entry = stored.v === 1 ? upgraded(stored) : stored
  return isEntry(entry) ? entry : undefined
}

export type PlanLine = { readonly header: PlanHeader } | { readonly write: Write }

export const parsePlanLine = (line: string): ReadonlyArray<PlanLine> => {
  const stored = parseJson(line)
  if (isWrite(stored)) return [{ write: stored }]
  if (isHeader(stored)) return [{ header: stored }]
  if (!isPlanOfVersion1(stored)) return []
  const { writes, ...header } = stored
  return [
    { header: { ...header, v: FORMAT_VERSION, write_count: writes.length } },
    ...writes.map((write) => ({ write }))
  ]
}
