import { fileURLToPath } from "node:url"

/** The built engine, as seen from the source. Each bundle is given its own path in place of this file. */
export const enginePath = (): string => fileURLToPath(new URL("../../../../dist/sql/engine.cjs", import.meta.url))
