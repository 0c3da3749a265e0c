import * as Effect from "effect/Effect"
import {
  ApiProblem,
  Denied,
  InvalidParams,
  OutsideWriteScope,
  type ToolError,
  UnknownName
} from "../../errors/ToolError.ts"

const prefixed = (prefix: string, error: ToolError): ToolError => {
  switch (error._tag) {
    case "InvalidParams":
    case "ZoneNeeded":
      return new InvalidParams({ message: prefix + error.message })
    case "UnknownName":
      return new UnknownName({ message: prefix + error.message })
    case "OutsideWriteScope":
      return new OutsideWriteScope({ ...error, detail: prefix + error.detail })
    case "Denied":
      return new Denied({ ...error, detail: prefix + error.detail })
    case "ApiProblem":
      return new ApiProblem({ ...error, cause: error.cause, detail: prefix + error.detail })
    default:
      return error
  }
}

/** Makes a failure name the step that it is about. */
export const inStep = <A, R>(
  number: number,
  planning: Effect.Effect<A, ToolError, R>
): Effect.Effect<A, ToolError, R> => Effect.mapError(planning, (error) => prefixed(`Step ${number}: `, error))
