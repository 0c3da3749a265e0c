// The engine's process: PostgreSQL, as PGlite, behind a message channel. It is given no key, no address and no variables.
// This file is an entry point of its own, and is kept free of Effect so that it starts quickly.
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { promisify } from "node:util"
import { Worker } from "node:worker_threads"
import { brotliDecompress } from "node:zlib"
import { messages, PGlite, types } from "@electric-sql/pglite"
import {
  MOST_RESULT_CHARACTERS,
  type RawCell,
  type RawResult,
  type Reply,
  type Request
} from "../../../domain/sql/protocol.ts"

// Node's types leave WebAssembly out.
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => object
  compile: (bytes: Uint8Array) => Promise<object>
}

const MEGABYTE = 2 ** 20
const WASM_PAGE = 2 ** 16
const MOST_WASM_BYTES = 256 * MEGABYTE
const MOST_RESIDENT_BYTES = 440 * MEGABYTE

const SETTINGS = [
  "search_path=xos,pg_catalog",
  "shared_buffers=4MB",
  "work_mem=16MB",
  "temp_file_limit=96MB",
  "min_wal_size=2MB",
  "max_wal_size=4MB",
  "default_statistics_target=10",
  "cursor_tuple_fraction=1",
  // A date such as 03/04/2027 is then refused, and not read as March.
  "datestyle=ISO,YMD"
]

// A running query blocks this thread, so another one ends the process when the server is gone or memory runs out.
const WATCHDOG = `setInterval(() => {
  if (process.ppid !== ${Number(process.argv[2])} || process.memoryUsage.rss() > ${MOST_RESIDENT_BYTES})
    process.kill(process.pid, "SIGKILL")
}, 10)`

const unpack = async (name: string): Promise<Buffer> =>
  promisify(brotliDecompress)(await readFile(join(__dirname, `${name}.br`)))

const start = async (): Promise<PGlite> => {
  // PGlite asks for 2 GB and has no option for less.
  WebAssembly.Memory = class extends WebAssembly.Memory {
    constructor({ initial }: { initial: number }) {
      super({ initial, maximum: MOST_WASM_BYTES / WASM_PAGE })
    }
  }
  const [wasm, files, database] = await Promise.all([
    unpack("pglite.wasm").then(WebAssembly.compile),
    unpack("pglite.data"),
    unpack("database.tar")
  ])
  const postgres = await PGlite.create({
    pgliteWasmModule: wasm,
    // Never run, as the database exists. Without one PGlite would look for a file.
    initdbWasmModule: wasm,
    fsBundle: new Blob([files]),
    loadDataDir: new Blob([database]),
    startParams: [...PGlite.defaultStartParams, ...SETTINGS.flatMap((setting) => ["-c", setting])],
    // PGlite's own parsers would drop microseconds and digits.
    parsers: Object.fromEntries(Object.keys(types.parsers).map((type) => [type, (text: string) => text]))
  })
  // The schema for temporary tables would otherwise be made, and rolled back, in every transaction.
  await postgres.exec("create temp table first (); drop table first")
  return postgres
}

const execute = async (postgres: PGlite, { input, isScript, sql }: Request): Promise<RawResult> => {
  const options = { rowMode: "array", ...(input !== undefined && { blob: new Blob([input]) }) } as const
  const result = isScript ? (await postgres.exec(sql, options)).at(-1) : await postgres.query(sql, [], options)
  // When its stack overflows, PGlite gives no rows and no error.
  if (!result?.command) throw new Error("The statement did not finish.")
  return {
    columns: result.fields.map(({ dataTypeID, name }) => ({ name, type: dataTypeID })),
    rows: result.rows as Array<Array<RawCell>>,
    count: result.rowCount ?? 0
  }
}

const charactersIn = (cell: RawCell): number =>
  typeof cell === "string" ? cell.length : (cell ?? []).reduce((sum: number, item) => sum + 1 + charactersIn(item), 0)

/** Any error that is not SQL's own is left to end the process, whose state can no longer be trusted. */
const answer = async (postgres: PGlite, request: Request): Promise<Reply> => {
  Date.now = () => request.now
  try {
    const result = await execute(postgres, request)
    return charactersIn(result.rows) > MOST_RESULT_CHARACTERS
      ? { kind: "oversized" }
      : { kind: "result", result, residentBytes: process.memoryUsage.rss() }
  } catch (error) {
    if (!(error instanceof messages.DatabaseError)) throw error
    return { kind: "fault", fault: { code: error.code ?? "", message: error.message, hint: error.hint } }
  }
}

new Worker(WATCHDOG, { eval: true }).unref()
const starting = start()
process.on("message", async (request: Request) => process.send?.(await answer(await starting, request)))
