import { fileURLToPath } from "node:url"

/** The built page, as seen from the source. Each bundle is given its own path in place of this file. */
export const pagePath = (): string => fileURLToPath(new URL("../../../dist/review.html", import.meta.url))
