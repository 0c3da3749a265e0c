// The commands of a shared server: `serve`, and the others under `--access`. A stdio server never loads them.
import type { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import * as Redacted from "effect/Redacted"
import type { AccessFile, PersonEntry } from "../domain/access/file.ts"
import { matchName, unknownName } from "../domain/names.ts"
import { listed } from "../domain/text.ts"
import { InvalidConfiguration } from "../errors/ToolError.ts"
import type { Credential } from "../layers/Credential.ts"
import { makePerson, type SharedServices } from "../layers/People.ts"
import { type AccessSource, readAccessFile, withKey } from "../programs/access/load.ts"
import type { Command, CommandLine } from "./commandLine.ts"
import { runCommand, show } from "./commands.ts"
import { doctorAccess } from "./doctorAccess.ts"
import { serve } from "./serve.ts"

type Needs = SharedServices | Credential | FileSystem

const findPerson = (
  { people }: AccessFile,
  given: string | undefined
): Effect.Effect<PersonEntry, InvalidConfiguration> => {
  const names = people.map(({ name }) => name)
  const wanted = given === undefined ? undefined : matchName(given.normalize(), names)
  const person = people.find(({ name }) => name === wanted)
  if (person) return Effect.succeed(person)
  const detail =
    given === undefined ? `Say whose with --person: ${listed(names)}.` : unknownName("person", given, names)
  return new InvalidConfiguration({ detail })
}

/** An ordinary command, over one person's key, policy, journal and count of writes. */
const runAsPerson = Effect.fnUntraced(function* (
  command: Exclude<Command, "serve">,
  line: CommandLine,
  source: AccessSource
) {
  const entry = yield* findPerson(yield* readAccessFile(source), line.flags.get("person"))
  // `policy` never sends the key, so an admin can run it without being able to read any.
  const member = command === "policy" ? { ...entry, apiKey: Redacted.make("unused") } : yield* withKey(source, entry)
  const { services } = yield* makePerson(member)
  return yield* Effect.provide(runCommand(command, line), services)
})

/** Gives the exit status. */
export const runShared = (command: Command, line: CommandLine): Effect.Effect<number, InvalidConfiguration, Needs> => {
  const path = line.flags.get("access")
  const source = path === undefined ? undefined : { path, environment: process.env }
  if (command === "serve" || !source) return Effect.as(serve(line, source), 0)
  if (command !== "doctor" || line.flags.has("person")) return runAsPerson(command, line, source)
  return Effect.flatMap(doctorAccess(source), (report) => show(report, line))
}
