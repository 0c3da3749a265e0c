import { parseArgs } from "node:util"
import * as Either from "effect/Either"
import { nearest } from "../domain/names.ts"
import { SETTINGS, type Setting } from "../domain/settings/options.ts"
import { quote } from "../domain/text.ts"

type Flag = Pick<Setting, "flag" | "takes" | "help">

const JSON_FLAG: Flag = { flag: "json", help: "Print JSON" }
const CSV_FLAG: Flag = { flag: "csv", help: "query: print CSV" }
const YES_FLAG: Flag = { flag: "yes", help: "undo: apply without asking" }

const ACCESS_FLAG: Flag = {
  flag: "access",
  takes: "file",
  help: "Who may use a shared server, with which key and role"
}
const PERSON_FLAGS: ReadonlyArray<Flag> = [
  ACCESS_FLAG,
  { flag: "person", takes: "name", help: "With --access: run the command as this person" }
]

export const COMMANDS = {
  serve: {
    takes: "",
    help: "Serve over HTTP: one key on this machine or, with --access, a whole company",
    flags: [
      { flag: "host", takes: "address", help: "serve: where to listen (127.0.0.1)" },
      { flag: "port", takes: "n", help: "serve: the port; 0 picks a free one (8808)" },
      { flag: "public-url", takes: "url", help: "serve: the https address that clients use, at your proxy" },
      ACCESS_FLAG
    ]
  },
  token: { takes: "", help: "Make a fixed bearer token for serve, and print its hash", flags: [JSON_FLAG] },
  query: {
    takes: "<sql>",
    help: "Print the answer to one SELECT",
    flags: [JSON_FLAG, CSV_FLAG, ...PERSON_FLAGS]
  },
  doctor: {
    takes: "",
    help: "Check the settings, the connection, the key and the folders",
    flags: [JSON_FLAG, ...PERSON_FLAGS]
  },
  policy: {
    takes: "[operation]",
    help: "Show what the flags allow, or explain one decision",
    flags: [JSON_FLAG, ...PERSON_FLAGS]
  },
  log: {
    takes: "[change_id]",
    help: "List the changes that agents made, newest first, or show the writes of one",
    flags: [
      JSON_FLAG,
      ...PERSON_FLAGS,
      {
        flag: "since",
        takes: "time",
        help: "log: from a day or a time (in --time-zone, else this machine's), or an age such as 2h or 7d"
      },
      { flag: "until", takes: "time", help: "log: up to this, in the same forms" },
      { flag: "resource", takes: "names", help: "log: only these resources" },
      { flag: "limit", takes: "n", help: "log: how many changes (50)" }
    ]
  },
  undo: {
    takes: "<change_id>",
    help: "Show the reverse of a change, and apply it after a yes; needs --write, as the server does",
    flags: [YES_FLAG, ...PERSON_FLAGS]
  },
  config: {
    takes: "<client>",
    help: "Print configuration for a client, such as claude-desktop or cursor",
    flags: [JSON_FLAG, { flag: "url", takes: "url", help: "config: for the shared server at this address" }]
  }
} as const satisfies Record<string, { takes: string; help: string; flags: ReadonlyArray<Flag> }>

export type Command = keyof typeof COMMANDS

export const COMMON_FLAGS: ReadonlyArray<Flag> = [
  ...Object.values(SETTINGS),
  { flag: "demo", help: "Use the built-in sandbox instead of XOS; nothing is kept on disk" },
  { flag: "help", help: "Show this" },
  { flag: "version", help: "Show the version" }
]

export const COMMAND_FLAGS: ReadonlyArray<Flag> = [
  ...new Set(Object.values(COMMANDS).flatMap(({ flags }): ReadonlyArray<Flag> => flags))
]

export interface CommandLine {
  /** Undefined for the server itself. */
  readonly command: Command | undefined
  readonly subject: string | undefined
  /** Each flag's text; the repeats of a list are joined by commas. */
  readonly flags: ReadonlyMap<string, string>
}

const SHORT: Readonly<Record<string, string>> = { h: "help", y: "yes", v: "version", V: "version" }
const LISTS = new Set(["write", "deny", "resource"])

const unknownFlag = (rawName: string, known: ReadonlyArray<Flag>): string => {
  if (rawName !== "--public-url" && /key|token|url/i.test(rawName.split(/\s/)[0] ?? ""))
    return "There is no such flag. The key and the URL go in the variables XOS_API_KEY and XOS_BASE_URL."
  if (/\s/.test(rawName))
    return `${quote(rawName)} arrived as one argument. Make it two: ${rawName
      .split(/\s+/)
      .map((part) => quote(part))
      .join(", ")}.`
  if (/^--(read-?only|dry-?run)$/i.test(rawName))
    return `There is no ${rawName}. The server is read-only unless it is given --write.`
  if (COMMAND_FLAGS.some(({ flag }) => rawName === `--${flag}`))
    return `${rawName} belongs to a command. See xos-mcp --help.`
  const [closest] = nearest(
    rawName,
    known.map(({ flag }) => `--${flag}`)
  )
  return `Unknown flag ${quote(rawName)}. Did you mean ${closest}? See xos-mcp --help.`
}

/** SQL that begins with a comment looks like a flag. A leading space makes it an argument, and means nothing to SQL. */
const shieldSql = (argument: string): string =>
  /^--[^=]*\n/.test(argument) || argument.startsWith("-- ") ? ` ${argument}` : argument

export const parseCommandLine = (args: ReadonlyArray<string>): Either.Either<CommandLine, string> => {
  const options = Object.fromEntries(
    [...COMMON_FLAGS, ...COMMAND_FLAGS].map(({ flag, takes }) => [
      flag,
      { type: takes ? "string" : "boolean" } as const
    ])
  )
  const { positionals, tokens } = parseArgs({ args: args.map(shieldSql), options, strict: false, tokens: true })
  const [first, subject, ...extra] = positionals
  const command = (Object.keys(COMMANDS) as Array<Command>).find((name) => name === first)
  const known = [...COMMON_FLAGS, ...(command ? COMMANDS[command].flags : [])]

  const flags = new Map<string, string>(first === "help" ? [["help", ""]] : [])
  for (const token of tokens) {
    if (token.kind !== "option") continue
    const found = known.find(({ flag }) => flag === token.name || flag === SHORT[token.name])
    if (!found) return Either.left(unknownFlag(token.rawName, known))
    const { flag, takes } = found
    // `--deny "$UNSET"` would deny nothing.
    const isBlankDenial = flag === "deny" && token.value?.trim() === ""
    if (takes && (token.value === undefined || token.value.startsWith("--") || isBlankDenial))
      return Either.left(`--${flag} needs a value: --${flag} <${takes}>.`)
    if (token.value !== undefined && ["demo", "json", "csv", "yes"].includes(flag))
      return Either.left(`--${flag} takes no value.`)
    const value = token.value ?? "true"
    flags.set(flag, LISTS.has(flag) && flags.has(flag) ? `${flags.get(flag)},${value}` : value)
  }
  const takesSubject = command === "policy" ? subject?.includes(".") : command && COMMANDS[command].takes !== ""
  const stray = command ? (takesSubject ? extra[0] : subject) : first
  if (stray === undefined || flags.has("help")) return Either.right({ command, subject, flags })
  return Either.left(
    `Unexpected argument ${quote(stray)}. The commands are ${Object.keys(COMMANDS).join(", ")}; query takes its SQL in quotes; policy takes an operation id such as budgets.create; a list takes commas and no spaces: --write a,b.`
  )
}
