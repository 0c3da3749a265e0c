// What passes between the server and the engine's process. One request is open at a time.

export interface Statement {
  readonly sql: string
  /** What `COPY … FROM '/dev/blob'` reads. */
  readonly input?: string
  /** Several statements of our own, which give no rows. Without it, text that holds a second statement is refused. */
  readonly isScript?: boolean
}

export interface Request extends Statement {
  /** What `now()` is. A query spans several transactions, and all of them must agree. */
  readonly now: number
}

/** PostgreSQL's own text for a value; an array holds the texts of its items. */
export type RawCell = string | null | ReadonlyArray<RawCell>

export interface RawResult {
  /** `type` is PostgreSQL's number for it. */
  readonly columns: ReadonlyArray<{ readonly name: string; readonly type: number }>
  readonly rows: ReadonlyArray<ReadonlyArray<RawCell>>
  /** The rows that the statement returned, copied or moved over. */
  readonly count: number
}

export interface SqlFault {
  /** The SQLSTATE. */
  readonly code: string
  readonly message: string
  readonly hint: string | undefined
}

export type Reply =
  | { readonly kind: "result"; readonly result: RawResult; readonly residentBytes: number }
  | { readonly kind: "fault"; readonly fault: SqlFault }
  | { readonly kind: "oversized" }

export const MOST_RESULT_CHARACTERS = 50_000_000
