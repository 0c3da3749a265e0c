import { STATUS_CODES } from "node:http"
import { type Answer, type Origin, problemAnswer, withHeaders } from "../api/answer.ts"
import type { Admission } from "../api/api.ts"
import { internal, isApiStatus, problem, rateLimited, stillRunning } from "../api/problems.ts"
import type { Fault } from "../types.ts"

/** One request, and the things that a fault can do with it. */
export interface Exchange extends Origin {
  readonly admit: () => Admission
  /** Runs the admitted request and notes whether it committed. */
  readonly run: (admission: Admission) => Answer
  readonly send: (answer: Answer) => void
  /** Sends with nothing added and nothing encoded, as something in front of the API would. */
  readonly sendRaw: (answer: Answer, stallBody?: boolean) => void
  readonly drop: () => void
  readonly after: (ms: number, proceed: () => void) => void
}

type StatusFault = Extract<Fault, { kind: "status" }>

const failure = ({ retryAfter, status }: StatusFault, origin: Origin): Answer => {
  const wait: Record<string, string> = retryAfter === undefined ? {} : { "Retry-After": String(retryAfter) }
  if (!isApiStatus(status)) {
    const title = `${status} ${STATUS_CODES[status] ?? "Error"}`
    const body = `<html><head><title>${title}</title></head><body><h1>${title}</h1></body></html>`
    return { status, headers: { "Content-Type": "text/html", ...wait }, body }
  }
  const why = status === 429 ? rateLimited(1) : status === 500 ? internal : problem(status, "The request failed.")
  return withHeaders(problemAnswer(why, origin), wait)
}

const complete = (exchange: Exchange, admission: Admission = exchange.admit()): Answer => {
  const answer = exchange.run(admission)
  admission.settle(answer)
  return answer
}

const failWithStatus = (exchange: Exchange, fault: StatusFault): void => {
  const answer = failure(fault, exchange)
  const fromApi = isApiStatus(fault.status)
  if (fault.when === "after") {
    const admission = exchange.admit()
    const real = exchange.run(admission)
    // The API never learns of a gateway's failure, so it keeps the reply that it sent.
    admission.settle(fromApi ? answer : real)
  }
  if (fromApi) exchange.send(answer)
  else exchange.sendRaw(answer)
}

const stall = (exchange: Exchange, { ms, when }: Extract<Fault, { kind: "stall" }>): void => {
  const admission = exchange.admit()
  const early = when === "after" ? complete(exchange, admission) : undefined
  exchange.after(ms, () => exchange.send(early ?? complete(exchange, admission)))
}

export const respond = (exchange: Exchange, fault: Fault | undefined): void => {
  switch (fault?.kind) {
    case undefined:
      exchange.send(complete(exchange))
      break
    case "dropBefore":
      exchange.drop()
      break
    case "dropAfter":
      complete(exchange)
      exchange.drop()
      break
    case "stall":
      stall(exchange, fault)
      break
    case "status":
      failWithStatus(exchange, fault)
      break
    case "stillRunning":
      exchange.send(problemAnswer(stillRunning, exchange))
      break
    case "raw":
      exchange.sendRaw({ status: fault.status, headers: fault.headers ?? {}, body: fault.body }, fault.stallBody)
      break
  }
}
