import { realpathSync } from "node:fs"
import * as Either from "effect/Either"
import { serverUrl } from "../domain/access/address.ts"
import { type Checked, refuse } from "../domain/checked.ts"
import { findName } from "../domain/names.ts"
import { type Options, SETTINGS } from "../domain/settings/options.ts"
import { CLIENTS, type ClientFormat, KEY_PLACEHOLDER, type Launch, TOKEN_PLACEHOLDER } from "./clients.ts"
import type { Report } from "./print.ts"

type Configuration = Checked<Report & { readonly where: string }>

const findClient = (given: string | undefined): Checked<ClientFormat & { readonly client: string }> => {
  const names = Object.keys(CLIENTS)
  if (given === undefined) return refuse(`config needs a client: ${names.join(", ")}.`)
  return Either.map(findName("client", given, names), (client) => ({ client, ...(CLIENTS[client] as ClientFormat) }))
}

const flagsFor = (options: Options): ReadonlyArray<string> =>
  (Object.keys(SETTINGS) as Array<keyof Options>)
    .filter((name) => String(options[name]) !== String(SETTINGS[name].byDefault))
    .flatMap((name) => [`--${SETTINGS[name].flag}`, ...(SETTINGS[name].takes ? [String(options[name])] : [])])

/**
 * `baseUrl` is undefined for the demo. Desktop clients start servers without the shell's PATH, so the command is this
 * Node and this script, by their full paths.
 */
export const config = (given: string | undefined, options: Options, baseUrl: string | undefined): Configuration =>
  Either.gen(function* () {
    const { client, render, where } = yield* findClient(given)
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

/** A client's side of `xos-mcp serve`. */
export const remoteConfig = (given: string | undefined, options: Options, address: string): Configuration =>
  Either.gen(function* () {
    const { client, renderRemote, where: whereLocal, whereRemote: where = whereLocal } = yield* findClient(given)
    const [flag] = flagsFor(options)
    if (flag)
      return yield* refuse(
        `With --url the server's admin decides ${flag}, and a client cannot. Remove it, or its variable.`
      )
    const { href: url } = new URL("/mcp", yield* Either.orElse(serverUrl("--url", address), refuse))
    const lines = renderRemote(url)
    const tokenNote = lines.some((line) => line.includes(TOKEN_PLACEHOLDER))
      ? ` Put your token in place of ${TOKEN_PLACEHOLDER} or, to sign in at your company's provider, leave the header out.`
      : ""
    return { json: { client, where, url, text: lines.join("\n") }, lines, where: where + tokenNote }
  })
