import * as HttpClient from "@effect/platform/HttpClient"
import * as HttpClientRequest from "@effect/platform/HttpClientRequest"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { sha256 } from "../../files.ts"

const HEADER = "idempotency-key"

/**
 * XOS keeps one set of Idempotency-Keys for a whole organization, and models choose the same ones, such as "create-task-1".
 * The second person would be refused or, on a shared key, be given the first one's row in place of their own.
 */
export const ownIdempotency = (name: string): Layer.Layer<HttpClient.HttpClient, never, HttpClient.HttpClient> =>
  Layer.effect(
    HttpClient.HttpClient,
    Effect.map(
      HttpClient.HttpClient,
      HttpClient.mapRequest((request) => {
        const given = request.headers[HEADER]
        return given === undefined ? request : HttpClientRequest.setHeader(request, HEADER, sha256(`${name}\n${given}`))
      })
    )
  )
