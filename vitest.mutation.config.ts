import { defineConfig } from "vitest/config"

// The policy's pure tests only: Stryker runs them once for each mutant.
export default defineConfig({
  test: { include: ["test/policy/{precedence,classes,messages,guarantees,secrets}.test.ts"], testTimeout: 60_000 }
})
