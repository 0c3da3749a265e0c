import { standInGlossary } from "./glossary.ts"
import { termOf } from "./text.ts"
import type { Mentions } from "./thesaurus.ts"

const STAND_IN_WEIGHT = 0.65

const standIns = standInGlossary.keys.map((verb) => ({
  verb: termOf(verb),
  covers: standInGlossary.wordingsOf(verb).map(({ text }) => termOf(text.trim()))
}))

/**
 * Adds, for each verb that was said, the verbs that can do its job. For matching verbs only: `request` stands in for
 * "create", yet "create" does not hint at the resources whose names end in "requests".
 */
export const withStandIns = (mentions: Mentions): Mentions => {
  const widened = new Map(mentions)
  for (const { verb, covers } of standIns) {
    const borrowed = covers
      .flatMap((asked) => mentions.get(asked) ?? [])
      .map(({ tokens, weight }) => ({ tokens, weight: weight * STAND_IN_WEIGHT }))
    if (borrowed.length === 0) continue
    widened.set(
      verb,
      [...(mentions.get(verb) ?? []), ...borrowed].sort((a, b) => b.weight - a.weight)
    )
  }
  return widened
}
