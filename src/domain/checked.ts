import * as Either from "effect/Either"
import type { YieldWrap } from "effect/Utils"
import { InvalidParams } from "../errors/ToolError.ts"

/** A value made from a caller's arguments, or the reason that it cannot be. */
export type Checked<A> = Either.Either<A, InvalidParams>

export const refuse = (message: string): Checked<never> => Either.left(new InvalidParams({ message }))

export const refuseName = (message: string): Checked<never> =>
  Either.left(new InvalidParams({ message, unknownName: true }))

export type Checking<A> = Generator<YieldWrap<Checked<unknown>>, A, never>

/** `Effect.fn` for checks. V8 is slow to make a generator function, so the body is made once and not at each call. */
export const checking =
  <Args extends ReadonlyArray<unknown>, A>(body: (...args: Args) => Checking<A>) =>
  (...args: Args): Checked<A> =>
    Either.gen(() => body(...args))
