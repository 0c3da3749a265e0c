import operations from "./glossary/operations.json" with { type: "json" }
import resources from "./glossary/resources.json" with { type: "json" }
import standIns from "./glossary/stand-ins.json" with { type: "json" }
import verbs from "./glossary/verbs.json" with { type: "json" }
import words from "./glossary/words.json" with { type: "json" }

/** Another way to say something. In the data files, commas part the wordings and `~` marks a loose one. */
export interface Wording {
  readonly text: string
  readonly weight: number
}

export interface Glossary {
  readonly keys: ReadonlyArray<string>
  readonly wordingsOf: (key: string) => ReadonlyArray<Wording>
}

// Both are below 1, so that what the contract itself calls a thing always wins over the glossary.
const CLOSE = 0.94
const LOOSE = 0.68

const glossaryOf = (data: Readonly<Record<string, string>>): Glossary => {
  const lists = new Map(Object.entries(data))
  return {
    keys: [...lists.keys()],
    wordingsOf: (key) =>
      (lists.get(key)?.split(",") ?? []).map((text) => ({ text, weight: text.includes("~") ? LOOSE : CLOSE }))
  }
}

/** Synonyms and translations of single words. They apply wherever the word occurs, in other glossaries too. */
export const wordGlossary: Glossary = glossaryOf(words)
/** By the verb of an operation id. A verb of one word is translated like any word; a compound has whole names. */
export const verbGlossary: Glossary = glossaryOf(verbs)
/** For a verb, the verbs whose job it can do, though less surely than they: one cancels an order by `transition`. */
export const standInGlossary: Glossary = glossaryOf(standIns)
/** Trade terms by resource. */
export const resourceGlossary: Glossary = glossaryOf(resources)
/** Trade terms by operation id. */
export const operationGlossary: Glossary = glossaryOf(operations)

export const isCompoundVerb = (verb: string): boolean => /[A-Z]/.test(verb)
