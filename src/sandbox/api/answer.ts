import { capitalised } from "../contract/names.ts"
import type { Problem } from "./problems.ts"

/** A response, ready for the wire. */
export interface Answer {
  readonly status: number
  readonly headers: Readonly<Record<string, string>>
  readonly body: string | Uint8Array
}

/** What a problem says about the request that caused it. */
export interface Origin {
  readonly path: string
  readonly requestId: string
}

export const withHeaders = (answer: Answer, headers: Readonly<Record<string, string>>): Answer => ({
  ...answer,
  headers: { ...answer.headers, ...headers }
})

export const problemAnswer = ({ detail, headers, kind, members, status }: Problem, origin: Origin): Answer => ({
  status,
  headers: { "Content-Type": "application/problem+json", ...headers },
  body: JSON.stringify({
    type: `/problems/${kind}`,
    title: capitalised(kind.replaceAll("-", " ")),
    status,
    detail: status === 500 ? `${detail} Quote request ${origin.requestId}.` : detail,
    instance: origin.path,
    ...members
  })
})
