import { SETTINGS, type Setting, variableOf } from "../domain/settings/options.ts"
import { VERSION } from "../domain/version.ts"
import { COMMAND_FLAGS, COMMANDS, COMMON_FLAGS } from "./commandLine.ts"
import { columns } from "./print.ts"

const flagRows = (flags: ReadonlyArray<Pick<Setting, "flag" | "takes" | "help">>): ReadonlyArray<string> =>
  columns(
    flags.map(({ flag, help, takes }) => [`--${flag}${takes ? ` <${takes}>` : ""}`, help]),
    "  "
  )

export const help = (): ReadonlyArray<string> => [
  `xos-mcp ${VERSION}: an MCP server for XOS, on stdio. Read-only unless --write says otherwise.`,
  "",
  "Usage:",
  ...columns(
    [
      ["xos-mcp [flags]", "Serve an MCP client"],
      ...Object.entries(COMMANDS).map(([name, { help, takes }]) => [`xos-mcp ${name} ${takes}`, help])
    ],
    "  "
  ),
  "",
  "Required variables:",
  ...columns(
    [
      ["XOS_BASE_URL", "Such as https://api.ghxstship.tech/v1"],
      ["XOS_API_KEY", "A key from Settings in XOS"]
    ],
    "  "
  ),
  "",
  `Flags (each setting is also a variable: --allow-delete is ${variableOf(SETTINGS.allowDelete)}, --write is ${variableOf(SETTINGS.write)}):`,
  ...flagRows(COMMON_FLAGS),
  "",
  "Flags of the commands:",
  ...flagRows(COMMAND_FLAGS)
]
