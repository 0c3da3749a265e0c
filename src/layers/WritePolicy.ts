import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Contract, memoise, type Operation } from "../domain/contract/Contract.ts"
import type { PolicySubject } from "../domain/policy/classify.ts"
import { type Decision, decide } from "../domain/policy/decide.ts"
import { resolveScope, type Scope } from "../domain/policy/scope.ts"
import { Denied, InvalidConfiguration, OutsideWriteScope } from "../errors/ToolError.ts"
import { XosConfig } from "./Config.ts"

/** Exported as a type only, so nothing but the policy can make one. `XosApi.send` takes nothing else. */
class Authorised {
  declare private readonly mintedByPolicy: never
  constructor(readonly operation: Operation) {}
}

export type { Authorised }

export type PolicyError = OutsideWriteScope | Denied | InvalidConfiguration

/** A further rule: the reason to refuse an operation, or undefined. It can take rights away and cannot give any. */
export type Restriction = (operation: PolicySubject) => string | undefined

export class WritePolicy extends Context.Tag("xos-mcp/WritePolicy")<
  WritePolicy,
  {
    readonly scope: (contract: Contract) => Scope
    readonly decide: (operation: Operation) => Decision
    readonly authorise: (operation: Operation) => Effect.Effect<Authorised, PolicyError>
  }
>() {
  static readonly restricted = (restriction: Restriction): Layer.Layer<WritePolicy, never, XosConfig> =>
    Layer.effect(
      this,
      Effect.map(XosConfig, (settings) => {
        const scope = memoise((contract: Contract) => resolveScope(settings, [...contract.operations.values()]))

        const decideOn = (operation: Operation): Decision => {
          const decision = decide(scope(operation.contract), operation)
          const reason = decision.verdict === "allowed" ? restriction(operation) : undefined
          return reason === undefined ? decision : { verdict: "denied", detail: reason }
        }

        const authorise = (operation: Operation): Effect.Effect<Authorised, PolicyError> => {
          const decision = decideOn(operation)
          switch (decision.verdict) {
            case "allowed":
              return Effect.succeed(new Authorised(operation))
            case "denied":
              return new Denied({ operation: operation.id, detail: decision.detail })
            case "outside":
              return new OutsideWriteScope({ operation: operation.id, detail: `Nothing was sent. ${decision.detail}` })
            case "misconfigured":
              return new InvalidConfiguration({ detail: decision.detail })
          }
        }
        return { scope, decide: decideOn, authorise }
      })
    )

  static readonly layer: Layer.Layer<WritePolicy, never, XosConfig> = this.restricted(() => undefined)
}
