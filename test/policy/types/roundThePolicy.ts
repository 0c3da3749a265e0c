// Compiled, never run. tsc fails on an expect-error directive whose next line compiles.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as ContractModule from "../../../src/domain/contract/Contract.ts"
import { type Credential, defineTool, read, write } from "../../../src/index.ts"
import * as PolicyModule from "../../../src/layers/WritePolicy.ts"
import type { XosApi } from "../../../src/layers/XosApi.ts"

declare const api: XosApi["Type"]
declare const policy: PolicyModule.WritePolicy["Type"]
declare const credential: Credential["Type"]
declare const contract: ContractModule.Contract
declare const operation: ContractModule.Operation
declare const authorised: PolicyModule.Authorised
/** Every public member of an operation, so that only its origin is wrong. */
declare const handMade: Pick<ContractModule.Operation, keyof ContractModule.Operation>

const call = { path: {} }

Effect.flatMap(policy.authorise(operation), (granted) => api.send(granted, call))

// @ts-expect-error: an operation is not an authorisation
api.send(operation, call)

// @ts-expect-error: nor is an object of the same shape
api.send({ operation }, call)

// @ts-expect-error: an authorisation cannot be copied onto another operation
api.send({ ...authorised, operation }, call)

// @ts-expect-error: or pointed at one
authorised.operation = operation

// @ts-expect-error: only the policy can construct one
api.send(new PolicyModule.Authorised(operation, credential), call)

// @ts-expect-error: a call cannot choose its method
api.send(authorised, { ...call, method: "DELETE" })

// @ts-expect-error: an operation's route cannot be changed
operation.path = "/api-keys"

// @ts-expect-error: the policy judges only the catalog's operations
policy.authorise(handMade)

// @ts-expect-error: only a contract can construct one
policy.authorise(new ContractModule.Operation(contract, "records.list", "GET", "/api-keys", "Work", 0))

// @ts-expect-error: the API itself takes no write
api.send(authorised, { ...call, body: { name: "Site" }, idempotencyKey: "the-key-1" })

const tool = { name: "tool", description: "", input: Schema.Struct({}) }
const writing = () => write(operation, {})

defineTool({ ...tool, annotations: { readOnlyHint: true }, run: () => Effect.as(read(operation, {}), {}) })
defineTool({ ...tool, annotations: { readOnlyHint: false }, run: writing })

// @ts-expect-error: a tool marked read-only cannot write
defineTool({ ...tool, annotations: { readOnlyHint: true }, run: writing })
