import { isUtf8 } from "node:buffer"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as NodeHttpServerRequest from "@effect/platform-node/NodeHttpServerRequest"
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { LIMITS } from "../../domain/access/limits.ts"
import { isRow, parseJson, type Row } from "../../domain/json.ts"
import { Refused } from "../../errors/Refused.ts"
import { errorReply, fromLine } from "../messages.ts"

const MOST_BYTES = LIMITS.bodyMb * 2 ** 20

const tooLarge = (): Refused =>
  new Refused({
    reason: "too_large",
    detail: `The request is too large: the limit is ${LIMITS.bodyMb} MB. Split it into smaller calls.`
  })

/** The platform's own reader destroys the socket at its limit, and the client would never hear the 413. */
const readBytes: Effect.Effect<Buffer, Refused, HttpServerRequest> = Effect.flatMap(HttpServerRequest, (request) =>
  Effect.async((resume) => {
    if (Number(request.headers["content-length"]) > MOST_BYTES) return resume(tooLarge())
    const incoming = NodeHttpServerRequest.toIncomingMessage(request)
    const chunks: Array<Buffer> = []
    let size = 0
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk)
      size += chunk.length
      if (size <= MOST_BYTES) return
      incoming.off("data", onData)
      chunks.length = 0
      resume(tooLarge())
    }
    incoming.on("data", onData).once("end", () => resume(Effect.succeed(Buffer.concat(chunks.splice(0)))))
  })
)

const ONE_MESSAGE = "The body must be one JSON-RPC message: a JSON object, in UTF-8. Batches are not supported."

/** The request's message or, as on stdio, the JSON-RPC error to answer with. */
export const readMessage: Effect.Effect<Either.Either<Row, Row>, Refused, HttpServerRequest> = Effect.map(
  readBytes,
  (bytes) => {
    const text = isUtf8(bytes) ? bytes.toString().trim() : ""
    return Either.mapLeft(fromLine(text), (reply) => {
      const value = parseJson(text)
      if (isRow(value)) return reply
      return errorReply(null, value === undefined ? ErrorCode.ParseError : ErrorCode.InvalidRequest, ONE_MESSAGE)
    })
  }
)
