import grammar from "./glossary/grammar.json" with { type: "json" }
import { termOf, wordsOf } from "./text.ts"

const setOf = (list: string): ReadonlySet<string> => new Set(list.split(",").map((entry) => wordsOf(entry).join(" ")))

export const articles: ReadonlySet<string> = setOf(grammar.articles)
export const prepositions: ReadonlySet<string> = setOf(grammar.prepositions)

const fillers = setOf(`${grammar.articles}, ${grammar.fillers}`)
const minorTerms = new Set([...setOf(grammar.minor)].map(termOf))
const questions = setOf(grammar.questions)

/** Carries no meaning, and is left out of phrases and of the index alike. */
export const isFiller = (word: string): boolean => fillers.has(word)

/** Tells names apart ("clock in", "clock out") but finds nothing alone. */
export const isMinor = (term: string): boolean => term.length === 1 || minorTerms.has(term)

/** Asks for facts. "How do I" is not among these, as it usually asks for a change. */
export const isQuestion = (words: ReadonlyArray<string>): boolean =>
  questions.has(words[0] ?? "") || questions.has(words.slice(0, 2).join(" "))
