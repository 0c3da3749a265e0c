// XOS counts minor units by ISO 4217, in the table of currencies that its migration 0300 fills. Intl does not: it gives
// COP, HUF, IDR and others no decimals, and so would be a hundred times off.
import { names } from "../xos/fact.ts"

const NOT_TWO = new Map(
  Object.entries({
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW"
  }).flatMap(([decimals, codes]) => names(codes).map((code) => [code, Number(decimals)] as const))
)

/** How many digits a currency's minor unit has: 2 for USD and COP, 0 for JPY, 3 for KWD. */
export const decimalsOf = (currency: string): number => NOT_TWO.get(currency) ?? 2
