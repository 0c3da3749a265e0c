const NEWLINE = 10
const GLIMPSE_BYTES = 512

export interface LineHandlers {
  readonly onLine: (line: string) => void
  /** A line over the limit is not kept. Its two ends are, since a request's id is at one of them. */
  readonly onOversize: (head: string, tail: string) => void
}

/** Splits a byte stream into lines without ever holding more than `limit` bytes of one. */
export const lineSplitter = (
  limit: number,
  { onLine, onOversize }: LineHandlers
): { push: (chunk: Buffer) => void; end: () => void } => {
  let parts: Array<Buffer> = []
  let size = 0
  let head: string | undefined

  const add = (part: Buffer): void => {
    parts.push(part)
    size += part.length
    if (size <= limit) return
    const all = Buffer.concat(parts)
    head ??= all.toString("utf8", 0, GLIMPSE_BYTES)
    parts = [Buffer.from(all.subarray(-GLIMPSE_BYTES))]
  }

  const end = (): void => {
    const [line, start] = [Buffer.concat(parts).toString(), head]
    parts = []
    size = 0
    head = undefined
    if (start !== undefined) onOversize(start, line)
    else if (line.trim() !== "") onLine(line.trim())
  }

  const push = (chunk: Buffer): void => {
    let from = 0
    for (let at = chunk.indexOf(NEWLINE); at !== -1; at = chunk.indexOf(NEWLINE, from)) {
      add(chunk.subarray(from, at))
      end()
      from = at + 1
    }
    if (from < chunk.length) add(chunk.subarray(from))
  }
  return { push, end }
}
