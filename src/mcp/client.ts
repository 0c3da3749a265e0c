import type { Server } from "@modelcontextprotocol/sdk/server/index.js"
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js"
import type { ElicitResult, Notification, Request } from "@modelcontextprotocol/sdk/types.js"
import { ElicitResultSchema } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import type { Consent } from "../layers/CurrentCall.ts"
import type { Host } from "../tools/callTool.ts"

// Required and unticked: some clients accept a form by themselves, with its defaults or with nothing.
const YES_OR_NO = {
  type: "object",
  properties: { confirm: { type: "boolean", title: "Allow this change", default: false } },
  required: ["confirm"]
}

/** Whoever asks decides how long to wait. The SDK would stop at a minute. */
const NO_TIMEOUT = 2 ** 31 - 1

const answerOf = ({ action, content }: ElicitResult): Consent => {
  if (action === "accept") return content?.confirm === true ? "yes" : "unticked"
  return action === "decline" ? "declined" : "dismissed"
}

/** Progress and questions for the client that made one request. Every text passes through `scrub`. */
export const clientOf = (
  server: Server,
  extra: RequestHandlerExtra<Request, Notification>,
  scrub: (text: string) => string,
  hasPage: boolean
): Omit<Host, "onDelivery"> => ({
  hasPage,
  clientName: server.getClientVersion()?.name,
  progress: (progress, total, message) => {
    const progressToken = extra._meta?.progressToken
    if (progressToken === undefined) return Effect.void
    const params = { progressToken, progress, total, message: scrub(message) }
    return Effect.ignore(Effect.tryPromise(() => extra.sendNotification({ method: "notifications/progress", params })))
  },
  ask: (question) => {
    const unasked: Consent = hasPage ? "needs the page" : "cannot ask"
    if (!server.getClientCapabilities()?.elicitation?.form) return Effect.succeed(unasked)
    const request = { method: "elicitation/create", params: { message: scrub(question), requestedSchema: YES_OR_NO } }
    return Effect.matchEffect(
      Effect.tryPromise((signal) => extra.sendRequest(request, ElicitResultSchema, { signal, timeout: NO_TIMEOUT })),
      {
        onSuccess: (result) => Effect.succeed(answerOf(result)),
        onFailure: ({ cause }) => Effect.as(Effect.logDebug("The client could not ask:", String(cause)), unasked)
      }
    )
  }
})
