import type { Permissions } from "../domain/settings/options.ts"

/** The settings that limit writes besides the scope, in words. */
export const guardsOf = ({ confirm, deny, maxWrites }: Permissions): string =>
  `Denied: ${deny.join(", ") || "nothing"}. Confirmation is ${confirm ? "on" : "off"}. Rows a run: ${maxWrites ?? "no limit"}.`
