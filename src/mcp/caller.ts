import type { Server } from "@modelcontextprotocol/sdk/server/index.js"
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js"
import { ElicitResultSchema, type Notification, type Request } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import type { Answer, Caller } from "../layers/CurrentCall.ts"

const YES_OR_NO = {
  type: "object",
  properties: { confirm: { type: "boolean", title: "Allow this change", default: true } }
}

/** Progress and questions for the client that made one request. */
export const callerOf = (server: Server, extra: RequestHandlerExtra<Request, Notification>): Caller => ({
  progress: (progress, total, message) => {
    const progressToken = extra._meta?.progressToken
    if (progressToken === undefined) return Effect.void
    const params = { progressToken, progress, total, message }
    return Effect.ignore(Effect.tryPromise(() => extra.sendNotification({ method: "notifications/progress", params })))
  },
  ask: (message) => {
    if (!server.getClientCapabilities()?.elicitation?.form) return Effect.succeed("cannot ask")
    const request = { method: "elicitation/create", params: { message, requestedSchema: YES_OR_NO } }
    return Effect.tryPromise((signal) => extra.sendRequest(request, ElicitResultSchema, { signal })).pipe(
      Effect.match({
        onSuccess: ({ action, content }): Answer =>
          action === "accept" && (content?.confirm ?? true) === true ? "yes" : "no",
        onFailure: (): Answer => "cannot ask"
      })
    )
  }
})
