import MiniSearch from "minisearch"
import { isMinor } from "./grammar.ts"
import type { Phrase } from "./phrase.ts"
import type { Mentions } from "./thesaurus.ts"

export interface ProseIndex<Owner> {
  readonly add: (owner: Owner, terms: ReadonlyArray<string>) => void
  /** For each owner, how well its prose accounts for each token of the phrase. */
  readonly match: (phrase: Phrase, mentions: Mentions) => ReadonlyMap<Owner, ReadonlyArray<number>>
}

/** The credit for a word that only one text has. A passing mention must not outweigh a name. */
const RAREST_WORD = 0.55

export const makeProseIndex = <Owner>(): ProseIndex<Owner> => {
  const owners: Array<Owner> = []
  const indexed = new Set<string>()
  const index = new MiniSearch<{ readonly id: number; readonly text: string }>({
    fields: ["text"],
    tokenize: (text) => text.split(" "),
    processTerm: (term) => term
  })

  return {
    add: (owner, terms) => {
      const telling = terms.filter((term) => !isMinor(term))
      if (telling.length === 0) return
      for (const term of telling) indexed.add(term)
      index.add({ id: owners.push(owner) - 1, text: telling.join(" ") })
    },
    match: (phrase, mentions) => {
      const matches = new Map<Owner, Array<number>>()
      for (const [term, [mention]] of mentions) {
        if (mention === undefined || !indexed.has(term)) continue
        const hits = index.search(term)
        const best = hits[0]?.score ?? 1
        const credit = (RAREST_WORD * mention.weight) / (1 + Math.log(hits.length) / 4)
        for (const hit of hits) {
          const owner = owners[hit.id]
          if (owner === undefined) continue
          const credits = matches.get(owner) ?? phrase.tokens.map(() => 0)
          matches.set(owner, credits)
          for (const [at, before] of credits.entries()) {
            if (mention.tokens & (1 << at)) credits[at] = Math.max(before, credit * Math.sqrt(hit.score / best))
          }
        }
      }
      return matches
    }
  }
}
