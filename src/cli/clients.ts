// How each MCP client is told about a server: one that it starts, or one at a URL.

/** How a client starts the server. */
export interface Launch {
  readonly command: string
  readonly args: ReadonlyArray<string>
  readonly env: Readonly<Record<string, string>>
}

// The server refuses to start with this, so a placeholder that was left in is noticed at once.
export const KEY_PLACEHOLDER = "xos_live_..."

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

export const TOKEN_PLACEHOLDER = "xos_mcp_..."

const BEARER = `Bearer ${TOKEN_PLACEHOLDER}`
const headers = { Authorization: BEARER }

export interface ClientFormat {
  readonly where: string
  readonly render: (launch: Launch) => ReadonlyArray<string>
  readonly renderRemote: (url: string) => ReadonlyArray<string>
  /** Where a remote server goes, if somewhere else. */
  readonly whereRemote?: string
}

export const CLIENTS: Readonly<Record<string, ClientFormat>> = {
  "claude-desktop": {
    where: "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config).",
    render: (launch) => json({ mcpServers: { xos: launch } }),
    renderRemote: (url) => [url],
    whereRemote:
      "Add this URL as a custom connector (Settings, Connectors). It signs in at the provider, so the server needs an issuer and a public address."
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
    },
    renderRemote: (url) => [
      `claude mcp add --scope user --transport http xos ${shellWord(url)} --header ${shellWord(`Authorization: ${BEARER}`)}`
    ]
  },
  cursor: {
    where: "Merge this into ~/.cursor/mcp.json.",
    render: (launch) => json({ mcpServers: { xos: launch } }),
    renderRemote: (url) => json({ mcpServers: { xos: { url, headers } } })
  },
  vscode: {
    where:
      "Merge this into the file that the command MCP: Open User Configuration shows. VS Code asks for the key and stores it.",
    render: (launch) => json(withPromptedKey(launch)),
    renderRemote: (url) => json({ servers: { xos: { type: "http", url, headers } } }),
    whereRemote: "Merge this into the file that the command MCP: Open User Configuration shows."
  },
  "gemini-cli": {
    where: "Merge this into ~/.gemini/settings.json.",
    render: (launch) => json({ mcpServers: { xos: launch } }),
    renderRemote: (url) => json({ mcpServers: { xos: { httpUrl: url, headers } } })
  },
  "copilot-cli": {
    where: "Merge this into ~/.copilot/mcp-config.json.",
    render: (launch) => json({ mcpServers: { xos: { type: "local", ...launch, tools: ["*"] } } }),
    renderRemote: (url) => json({ mcpServers: { xos: { type: "http", url, headers, tools: ["*"] } } })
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
    ],
    renderRemote: (url) => [
      "[mcp_servers.xos]",
      `url = ${toml(url)}`,
      `http_headers = { Authorization = ${toml(BEARER)} }`
    ]
  }
}
