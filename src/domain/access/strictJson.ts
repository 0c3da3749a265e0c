import * as Either from "effect/Either"
import { printable, quote } from "../text.ts"

const TOKENS = /("(?:[^"\\]|\\.)*")(\s*:)?|[{}]/g

const lineAt = (text: string, position: number): number => text.slice(0, position).split("\n").length

/** `JSON.parse` keeps the last of two members with one name, so a second `deny` would undo the first unseen. */
const repeatedName = (text: string): string | undefined => {
  const open: Array<Set<string>> = []
  for (const { 0: token, 1: quoted = "", 2: colon, index } of text.matchAll(TOKENS)) {
    if (token === "{") open.push(new Set())
    if (token === "}") open.pop()
    if (colon === undefined) continue
    const name: string = JSON.parse(quoted)
    if (open.at(-1)?.has(name)) return `line ${lineAt(text, index)} gives ${quote(name)} a second time. Keep one.`
    open.at(-1)?.add(name)
  }
  return undefined
}

const syntaxFault = (text: string, { message }: Error): string => {
  const where = message.replace(/in JSON at position (\d+).*/, (_, at) => `on line ${lineAt(text, Number(at))}`)
  return `it is not JSON (${printable(where)}). JSON has straight double quotes, no comments, and no comma before ] or }.`
}

/** The value in a file that a person edits by hand, or what is wrong with the file. */
export const strictJson = (bytes: Uint8Array): Either.Either<unknown, string> =>
  Either.gen(function* () {
    const text = yield* Either.try({
      try: () => new TextDecoder("utf-8", { fatal: true }).decode(bytes),
      catch: () => "it is not UTF-8 text. Save it as UTF-8."
    })
    const value: unknown = yield* Either.try({
      try: () => JSON.parse(text),
      catch: (error) => syntaxFault(text, error as Error)
    })
    const fault = repeatedName(text)
    return fault === undefined ? value : yield* Either.left(fault)
  })
