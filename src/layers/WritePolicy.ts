import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Contract, memoise, type Operation } from "../domain/contract/Contract.ts"
import type { PolicySubject } from "../domain/policy/classify.ts"
import { type Decision, decide } from "../domain/policy/decide.ts"
import { type ResolvedPolicy, resolveScope } from "../domain/policy/scope.ts"
import type { Permissions } from "../domain/settings/options.ts"
import { Denied, InvalidConfiguration, OutsideWriteScope } from "../errors/ToolError.ts"
import { XosConfig } from "./Config.ts"
import { Credential } from "./Credential.ts"

/** Exported as a type only, so nothing but the policy can make one. No request is sent without one. */
class Authorised {
  readonly #caller: Credential["Type"]

  constructor(
    readonly operation: Operation,
    caller: Credential["Type"]
  ) {
    this.#caller = caller
  }

  /** By identity, not by key: two callers may share a key and still have different policies. */
  isFor(caller: Credential["Type"]): boolean {
    return this.#caller === caller
  }
}

export type { Authorised }

export type PolicyError = OutsideWriteScope | Denied | InvalidConfiguration

/** A further rule: the reason to refuse an operation, or undefined. It can take rights away and cannot give any. */
export type Restriction = (operation: PolicySubject) => string | undefined

const NO_RESTRICTION: Restriction = () => undefined

const toPolicyError = (
  decision: Exclude<Decision, { readonly verdict: "allowed" }>,
  { id: operation }: Operation,
  caller: Credential["Type"]
): PolicyError => {
  switch (decision.verdict) {
    case "denied":
      return new Denied({ operation, detail: decision.detail })
    case "outside": {
      const { detail, flags } = decision
      const where = caller.name ? ", given in your role in the access file." : ""
      return new OutsideWriteScope({ operation, detail: `Nothing was sent. ${detail}${where}`, flags })
    }
    case "misconfigured":
      return new InvalidConfiguration({ detail: decision.detail })
  }
}

/** What one caller may read and write. */
export class WritePolicy extends Context.Tag("xos-mcp/WritePolicy")<
  WritePolicy,
  {
    readonly permissions: Permissions
    /** The permissions, with each entry resolved against a contract. */
    readonly scope: (contract: Contract) => ResolvedPolicy
    readonly decide: (operation: Operation) => Decision
    readonly authorise: (operation: Operation) => Effect.Effect<Authorised, PolicyError>
  }
>() {
  static readonly layerFor = (
    permissions: Permissions,
    restriction: Restriction = NO_RESTRICTION
  ): Layer.Layer<WritePolicy, never, Credential> =>
    Layer.effect(
      this,
      Effect.map(Credential, (caller) => {
        const scope = memoise((contract: Contract) => resolveScope(permissions, [...contract.operations.values()]))

        const decideOn = (operation: Operation): Decision => {
          const decision = decide(scope(operation.contract), operation)
          const reason = decision.verdict === "allowed" ? restriction(operation) : undefined
          return reason === undefined ? decision : { verdict: "denied", detail: reason }
        }

        // A pure decision, made several times a call, so it has no span.
        const authorise = (operation: Operation): Effect.Effect<Authorised, PolicyError> => {
          const decision = decideOn(operation)
          return decision.verdict === "allowed"
            ? Effect.succeed(new Authorised(operation, caller))
            : toPolicyError(decision, operation, caller)
        }
        return WritePolicy.of({ permissions, scope, decide: decideOn, authorise })
      })
    )

  /** The server's own permissions, less what the rule refuses. */
  static readonly restricted = (restriction: Restriction): Layer.Layer<WritePolicy, never, XosConfig | Credential> =>
    Layer.unwrapEffect(Effect.map(XosConfig, (settings) => this.layerFor(settings, restriction)))

  static readonly layer: Layer.Layer<WritePolicy, never, XosConfig | Credential> = this.restricted(NO_RESTRICTION)
}
