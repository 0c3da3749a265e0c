import * as Either from "effect/Either"
import { InvalidParams, UnknownName, type ZoneNeeded } from "../errors/ToolError.ts"

export type BadArguments = InvalidParams | UnknownName | ZoneNeeded

/** A value made from a caller's arguments, or the reason that it cannot be. */
export type Checked<A> = Either.Either<A, BadArguments>

export const refuse = (message: string): Checked<never> => Either.left(new InvalidParams({ message }))

/** A refusal that a newer contract could overturn. */
export const refuseName = (message: string): Checked<never> => Either.left(new UnknownName({ message }))

export const needsZone = (checked: Checked<unknown>): boolean =>
  Either.isLeft(checked) && checked.left._tag === "ZoneNeeded"
