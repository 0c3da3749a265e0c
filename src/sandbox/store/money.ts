import type { Row } from "../types.ts"

export interface MoneyTotal {
  readonly total_minor: number | null
  readonly currency: unknown
  readonly unpriced_count: number
}

const QUANTITY_SCALE = 1_000_000

/** Quantity times price, rounded half away from zero. In integers, since 1.005 * 100 is not 100.5 as a float. */
export const lineTotal = ({ quantity, unit_price_minor: price }: Row): number | null => {
  if (typeof price !== "number" || typeof quantity !== "number") return null
  const scaled = BigInt(Math.round(quantity * QUANTITY_SCALE)) * BigInt(Math.round(price))
  const half = BigInt(QUANTITY_SCALE / 2)
  return Number((scaled < 0n ? scaled - half : scaled + half) / BigInt(QUANTITY_SCALE))
}

/** Null is unpriced, never zero: it is counted apart, and a total of nothing priced is null. */
export const moneyTotal = (amounts: ReadonlyArray<unknown>, currency: unknown): MoneyTotal => {
  const priced = amounts.filter((amount) => typeof amount === "number")
  return {
    total_minor: priced.length === 0 ? null : priced.reduce((sum, amount) => sum + amount, 0),
    currency,
    unpriced_count: amounts.length - priced.length
  }
}
