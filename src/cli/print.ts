import * as Effect from "effect/Effect"
import { lazily } from "../domain/lazy.ts"
import { printable } from "../domain/text.ts"

const readline = lazily(() => import("node:readline"))

/** What a subcommand has to say, in both its forms. */
export interface Report {
  readonly json: unknown
  readonly lines: ReadonlyArray<string>
  readonly status?: number
}

const writeLines = (stream: NodeJS.WriteStream, lines: ReadonlyArray<string>): Effect.Effect<void> =>
  Effect.async((resume) => {
    // A reader that has seen enough, such as `head`, closes the pipe. That is no failure.
    const done = (): void => resume(Effect.void)
    stream.once("error", done).write(`${lines.map(printable).join("\n")}\n`, (error) => {
      // The event comes after this callback, so a failed write still needs its listener.
      if (!error) stream.off("error", done)
      done()
    })
  })

/** Every line is escaped here, so no text from a row or from XOS can drive the terminal. */
export const print = (lines: ReadonlyArray<string>): Effect.Effect<void> => writeLines(process.stdout, lines)

export const tell = (line: string): Effect.Effect<void> => writeLines(process.stderr, [`xos-mcp: ${line}`])

/** A person can both read what is printed and answer. */
export const isAtTerminal = (): boolean => process.stdin.isTTY && process.stdout.isTTY

/** Anything but `y` or `yes` is a no, and so are Ctrl-C and Ctrl-D. */
export const saysYes = (question: string): Effect.Effect<boolean> =>
  Effect.flatMap(readline, ({ createInterface }) =>
    Effect.async<boolean>((resume) => {
      const terminal = createInterface({ input: process.stdin, output: process.stdout })
      let answer = ""
      terminal.once("close", () => resume(Effect.succeed(/^y(es)?$/i.test(answer.trim()))))
      terminal.question(`\n${question} [y/N] `, (given) => {
        answer = given
        terminal.close()
      })
      return Effect.sync(() => terminal.close())
    })
  )

export const columns = (rows: ReadonlyArray<ReadonlyArray<string>>, indent = ""): ReadonlyArray<string> => {
  const widths = (rows[0] ?? []).map((_, at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)))
  return rows.map((row) => (indent + row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join("  ")).trimEnd())
}
