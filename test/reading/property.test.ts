import { expect, test } from "vitest"
import { UNLIMITED } from "../support/connect.ts"
import { world } from "../support/harness.ts"
import { runTrial } from "./trials.ts"

test("whatever XOS ignores or loses, a list, a stream, a total and a plan equal the oracle's, or are refused with the cause", async () => {
  const { sandbox } = await world({ rateLimit: UNLIMITED, recordRequests: false })
  const tally = { equal: 0, refused: 0 }
  for (let seed = 0; seed < 40; seed++) await runTrial(sandbox, seed, tally)
  // Refusing everything would pass too.
  expect(tally.refused).toBeLessThan(tally.equal / 50)
}, 180_000)
