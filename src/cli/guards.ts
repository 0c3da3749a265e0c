import type { Permissions } from "../domain/settings/options.ts"

const limitOf = (rows: number | undefined): string =>
  rows === undefined ? "none" : `${rows} in one run or, under --access, in any 24 hours`

/** The settings that limit writes besides the scope, in words. */
export const guardsOf = ({ confirm, deny, maxWrites }: Permissions): string =>
  `Denied: ${deny.join(", ") || "nothing"}. Confirmation is ${confirm ? "on" : "off"}. Limit on rows: ${limitOf(maxWrites)}.`
