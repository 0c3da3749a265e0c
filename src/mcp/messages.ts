import { ErrorCode, isJSONRPCRequest } from "@modelcontextprotocol/sdk/types.js"
import * as Either from "effect/Either"
import { asRow, isRow, parseJson, type Row } from "../domain/json.ts"

export const LARGEST_MESSAGE_MB = 8

export const errorReply = (id: unknown, code: ErrorCode, message: string): Row => ({
  jsonrpc: "2.0",
  id: typeof id === "string" || typeof id === "number" ? id : null,
  error: { code, message }
})

export const cancelledIdOf = ({ method, params }: Row): unknown =>
  method === "notifications/cancelled" ? asRow(params).requestId : undefined

export const isRequest = (message: Row): boolean => "method" in message && "id" in message

/** The message for the SDK or, for a line that the SDK would drop without a word, the error to answer with. */
export const fromLine = (line: string): Either.Either<Row, Row> => {
  const message = parseJson(line)
  const refuse = (code: ErrorCode, why: string): Either.Either<never, Row> =>
    Either.left(errorReply(asRow(message).id, code, why))
  if (message === undefined)
    return refuse(ErrorCode.ParseError, "The line is not JSON. Send one JSON-RPC message a line.")
  if (!isRow(message))
    return refuse(ErrorCode.InvalidRequest, "Send one JSON-RPC object a line; batches are not supported.")
  const needsNoAnswer = "method" in message ? !("id" in message) : "result" in message || "error" in message
  if (needsNoAnswer || isJSONRPCRequest(message)) return Either.right(message)
  return isJSONRPCRequest({ ...message, params: {} })
    ? refuse(ErrorCode.InvalidParams, "`params` must be a JSON object, with a well-formed `_meta` if any.")
    : refuse(ErrorCode.InvalidRequest, 'A request has "jsonrpc": "2.0", an id, a method, params, and nothing else.')
}

const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`
const TEXT_MEMBER = String.raw`"\w+"\s*:\s*"[^"\\]*"`
const ID_AT_START = new RegExp(String.raw`^\s*\{\s*(?:${TEXT_MEMBER}\s*,\s*)*${ID}`)
const ID_AT_END = new RegExp(String.raw`${ID}(?:\s*,\s*${TEXT_MEMBER})*\s*\}\s*$`)

/** The answer to a line too large to parse. It carries the id, if either end shows it, so that the client stops waiting. */
export const oversizeReply = (head: string, tail: string): Row =>
  errorReply(
    parseJson((ID_AT_START.exec(head) ?? ID_AT_END.exec(tail))?.[1] ?? ""),
    ErrorCode.InvalidRequest,
    `The request is too large: the limit is ${LARGEST_MESSAGE_MB} MB. Split it into smaller calls.`
  )
