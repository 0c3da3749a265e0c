import type { Row } from "../types.ts"

export interface MoneyTotal {
  readonly total_minor: number | null
  readonly currency: unknown
  readonly unpriced_count: number
}

const QUANTITY_SCALE = 1_000_000

/**
 * Quantity times price, rounded half away from zero. In integers, since 1.005 * 100 is not 100.5 as a float.
 * XOS counts a missing quantity as 1.
 */
export const lineTotal = ({ quantity, unit_price_minor: price }: Row): number | null => {
  if (typeof price !== "number") return null
  const scaled = BigInt(Math.round(Number(quantity ?? 1) * QUANTITY_SCALE)) * BigInt(Math.round(price))
  const half = BigInt(QUANTITY_SCALE / 2)
  return Number((scaled < 0n ? scaled - half : scaled + half) / BigInt(QUANTITY_SCALE))
}

/** Skips nulls. */
export const sum = (amounts: ReadonlyArray<unknown>): number =>
  amounts.reduce<number>((total, amount) => total + Number(amount ?? 0), 0)

/** Null is unpriced, never zero: it is counted apart. The total is null if all are unpriced, and 0 if there are none. */
export const moneyTotal = (amounts: ReadonlyArray<unknown>, currency: unknown): MoneyTotal => {
  const priced = amounts.filter((amount) => typeof amount === "number")
  return {
    total_minor: priced.length === 0 && amounts.length > 0 ? null : sum(priced),
    currency,
    unpriced_count: amounts.length - priced.length
  }
}
