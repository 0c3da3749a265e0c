import { realpathSync } from "node:fs"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../domain/checked.ts"
import { findName } from "../domain/names.ts"
import { type Options, SETTINGS } from "../domain/settings/options.ts"
import type { Report } from "./print.ts"

/** How a client starts the server. */
export interface Launch {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly env: Readonly<Record<string, string>>
}

// The server refuses to start with this, so a placeholder that was left in is noticed at once.
const KEY_PLACEHOLDER = "xos_live_..."

const json = (value: unknown): ReadonlyArray<string> => JSON.stringify(value, null, 2).split("\n")

const shellWord = (word: string): string => {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`
}

// A JSON string is a TOML basic string.
const toml = (text: string): string => JSON.stringify(text)

const withPromptedKey = (launch: Launch): unknown =>
  launch.env.XOS_API_KEY === undefined
    ? { servers: { xos: { type: "stdio", ...launch } } }
    : {
        inputs: [
          { type: "promptString", id: "xos-api-key", description: `XOS API key (${KEY_PLACEHOLDER})`, password: true }
        ],
        servers: { xos: { type: "stdio", ...launch, env: { ...launch.env, XOS_API_KEY: `\${input:xos-api-key}` } } }
      }

const CLIENTS: Readonly<
  Record<string, { readonly where: string; readonly render: (launch: Launch) => ReadonlyArray<string> }>
> = {
  "claude-desktop": {
    where: "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config).",
    render: (launch) => json({ mcpServers: { xos: launch } })
  },
  "claude-code": {
    where: "Run this in a terminal.",
    render: ({ args, command, env }) => {
      const variables = Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`])
      return [
        ["claude", "mcp", "add", "--scope", "user", "xos", ...variables, "--", command, ...args]
          .map(shellWord)
          .join(" ")
      ]
    }
  },
  cursor: { where: "Merge this into ~/.cursor/mcp.json.", render: (launch) => json({ mcpServers: { xos: launch } }) },
  vscode: {
    where:
      "Merge this into the file that the command MCP: Open User Configuration shows. VS Code asks for the key and stores it.",
    render: (launch) => json(withPromptedKey(launch))
  },
  "gemini-cli": {
    where: "Merge this into ~/.gemini/settings.json.",
    render: (launch) => json({ mcpServers: { xos: launch } })
  },
  "copilot-cli": {
    where: "Merge this into ~/.copilot/mcp-config.json.",
    render: (launch) => json({ mcpServers: { xos: { type: "local", ...launch, tools: ["*"] } } })
  },
  codex: {
    where: "Add this to ~/.codex/config.toml.",
    render: ({ args, command, env }) => [
      "[mcp_servers.xos]",
      `command = ${toml(command)}`,
      `args = [${args.map(toml).join(", ")}]`,
      "",
      "[mcp_servers.xos.env]",
      ...Object.entries(env).map(([name, value]) => `${name} = ${toml(value)}`)
    ]
  }
}

const flagsFor = (options: Options): ReadonlyArray<string> =>
  (Object.keys(SETTINGS) as Array<keyof Options>)
    .filter((name) => String(options[name]) !== String(SETTINGS[name].byDefault))
    .flatMap((name) => [`--${SETTINGS[name].flag}`, ...(SETTINGS[name].takes ? [String(options[name])] : [])])

/**
 * `baseUrl` is undefined for the demo. Desktop clients start servers without the shell's PATH, so the command is this
 * Node and this script, by their full paths.
 */
export const config = (
  given: string | undefined,
  options: Options,
  baseUrl: string | undefined
): Checked<Report & { readonly where: string }> =>
  Either.gen(function* () {
    const names = Object.keys(CLIENTS)
    if (given === undefined) return yield* refuse(`config needs a client: ${names.join(", ")}.`)
    const client = yield* findName("client", given, names)
    const { render, where } = CLIENTS[client] as (typeof CLIENTS)[string]
    const launch: Launch = {
      command: process.execPath,
      args: [realpathSync(process.argv[1] ?? ""), ...(baseUrl === undefined ? ["--demo"] : []), ...flagsFor(options)],
      env: baseUrl === undefined ? {} : { XOS_BASE_URL: baseUrl, XOS_API_KEY: KEY_PLACEHOLDER }
    }
    const lines = render(launch)
    const keyNote = lines.some((line) => /XOS_API_KEY.*\.\.\./.test(line))
      ? ` Put your key in place of ${KEY_PLACEHOLDER}`
      : ""
    return { json: { client, where, ...launch, text: lines.join("\n") }, lines, where: where + keyNote }
  })
