import * as Either from "effect/Either"
import { badRequest, refused } from "../api/problems.ts"
import type { LateFailure } from "../departures/departures.ts"
import type { Handler } from "./call.ts"

/** Where a resource fails after its write, lets the handler write and then answers with the failure. */
export const withLateFailure =
  (handler: Handler, verb: string): Handler =>
  (call) => {
    const { failsAfterWrite } = call.departures
    if (failsAfterWrite === undefined) return handler(call)
    const failure: LateFailure = failsAfterWrite === true ? {} : failsAfterWrite
    const { detail = "The request could not be completed.", rule, unsaved = [], verbs = ["create"], when } = failure
    if (!verbs.includes(verb) || when?.(call.body) === false) return handler(call)
    const body = Object.fromEntries(Object.entries(call.body).filter(([name]) => !unsaved.includes(name)))
    const why = rule === undefined ? badRequest(detail) : refused(rule, detail)
    return Either.flatMap(handler({ ...call, body }), () => Either.left(why))
  }
