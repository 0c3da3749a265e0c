import type { NameMatch } from "./names.ts"
import type { Phrase } from "./phrase.ts"
import { isRead, type Searchable, standardVerbs } from "./searchable.ts"
import type { IndexedResource, SearchIndex } from "./searchIndex.ts"
import { withStandIns } from "./stand-ins.ts"
import { isPlural } from "./text.ts"
import type { Mentions } from "./thesaurus.ts"

export interface Scored<A> {
  readonly operation: A
  readonly score: number
  /** The tokens that it does little to account for, one bit each. */
  readonly missed: number
}

/** How likely each verb is meant when the phrase names none, against 1 for the resource's natural read. */
const UNASKED = new Map([
  ["create", 0.88],
  ["get", 0.86],
  ["update", 0.8],
  ["delete", 0.72]
])
const UNASKED_READ = 0.84
const UNASKED_ACTION = 0.76
const ASKED = 1.15
const WRITE_FOR_A_QUESTION = 0.82
/** A verb that fits on a resource that the phrase never mentions. */
const VERB_ALONE = 0.55
/** A credit above this comes from the word itself or a close synonym. */
const SURE = 0.8
/** A credit below this is a passing mention. */
const TOUCHED = 0.25
const MINOR_TOKEN = 0.25
/** "Add" or "show" says much about the verb and nothing about the resource, so it must not outweigh a noun. */
const STANDARD_VERB_CREDIT = 0.5

/** A token counts for less the more resources it could mean. */
const weighTokens = (phrase: Phrase, matches: ReadonlyArray<NameMatch>): ReadonlyArray<number> =>
  phrase.tokens.map((token, at) => {
    if (token.minor) return MINOR_TOKEN
    const rivals = matches.reduce((sum, { credits }) => sum + (credits[at] ?? 0) ** 2, 0)
    // In a run of nouns the last is the subject: "project budget" is a budget.
    const next = phrase.tokens[at + 1]
    const modifies = next !== undefined && !next.minor && next.focus === token.focus && !token.beforeArticle
    return (token.focus * (modifies ? 0.92 : 1)) / (1 + Math.log1p(rivals) / 5)
  })

const priorOf = <A extends Searchable>(operation: A, resource: IndexedResource<A>, phrase: Phrase): number => {
  if (operation.verb === "get" && phrase.keyed) return 1.05
  if (operation === resource.naturalRead) return 1
  return UNASKED.get(operation.verb) ?? (isRead(operation) ? UNASKED_READ : UNASKED_ACTION)
}

/** Everything in the index that the phrase touches. */
interface Evidence<A> {
  readonly resourceNames: ReadonlyMap<string, NameMatch>
  readonly verbNames: ReadonlyMap<string, NameMatch>
  readonly operationNames: ReadonlyMap<A, NameMatch>
  readonly resourceProse: ReadonlyMap<string, ReadonlyArray<number>>
  readonly operationProse: ReadonlyMap<A, ReadonlyArray<number>>
}

const isSurelyOneOf = <A>(verbs: Iterable<string>, at: number, evidence: Evidence<A>): boolean =>
  [...verbs].some((verb) => (evidence.verbNames.get(verb)?.credits[at] ?? 0) > SURE)

const candidatesOf = <A>(index: SearchIndex<A>, phrase: Phrase, evidence: Evidence<A>): ReadonlySet<A> => {
  const telling = phrase.tokens.map((_, at) => !isSurelyOneOf(standardVerbs, at, evidence))
  const resources = [...evidence.resourceNames.keys(), ...evidence.resourceProse.keys()]
  const verbs = [...evidence.verbNames].filter(
    ([verb, { credits }]) => !standardVerbs.has(verb) && credits.some((credit, at) => credit > 0 && telling[at])
  )
  return new Set([
    ...resources.flatMap((name) => index.resources.get(name)?.operations ?? []),
    ...verbs.flatMap(([verb]) => index.operationsByVerb.get(verb) ?? []),
    ...evidence.operationNames.keys(),
    ...evidence.operationProse.keys()
  ])
}

/** How far a match of the verb is believed, given the number of the noun: "open incidents", "open an incident". */
const agreementOf = (verb: string, credit: number, phrase: Phrase): number => {
  if (verb === "get" && phrase.plural) return 0.5
  return verb === "list" && credit < SURE && !phrase.plural && phrase.tokens[phrase.lead]?.beforeArticle ? 0.4 : 1
}

const makeScorer = <A extends Searchable>(
  phrase: Phrase,
  evidence: Evidence<A>
): ((operation: A, resource: IndexedResource<A>) => Scored<A>) => {
  const weights = weighTokens(phrase, [...evidence.resourceNames.values()])
  const lead = phrase.tokens[phrase.lead]
  const leadHasObject = lead?.beforeArticle === true && !phrase.question
  // A noun used as a verb asks for a new one: "invoice the client".
  const nounAsVerb =
    leadHasObject && lead.mood === 1 && !isSurelyOneOf(evidence.verbNames.keys(), phrase.lead, evidence)

  return (operation, resource) => {
    const named = evidence.resourceNames.get(operation.resource)
    const verb = evidence.verbNames.get(operation.verb)
    const traded = evidence.operationNames.get(operation)
    const about = evidence.resourceProse.get(operation.resource)
    const summary = evidence.operationProse.get(operation)
    const reads = isRead(operation)
    const standard = standardVerbs.has(operation.verb)
    const verbShare = standard || operation.verb === "transition" ? STANDARD_VERB_CREDIT : 1
    const leadMayCommand = phrase.tokens.length > 1 && (named?.opensPhrase !== true || leadHasObject)
    const tradeMood = reads || lead === undefined || !isPlural(lead.word) ? 1 : 0.55

    let explained = 0
    let subject = 0
    let asked = 0
    let missed = 0
    for (const [at, token] of phrase.tokens.entries()) {
      const asNoun = named?.credits[at] ?? 0
      const verbCredit = verb?.credits[at] ?? 0
      // "Show" and "get" command at the head of a phrase, and mean anything further on.
      const mood = !reads ? token.mood : standard && at > phrase.lead ? 0.5 : 1
      const asVerb = verbCredit * mood * agreementOf(operation.verb, verbCredit, phrase)
      const asTrade = (traded?.credits[at] ?? 0) * tradeMood
      // Before an article the first word is a verb, which suits no read: "sign the timesheet off".
      const nounFit = reads && at === phrase.lead && leadHasObject && token.mood === 1 ? 0.7 : 1
      const asSubject = Math.max(asNoun * nounFit, asTrade, about?.[at] ?? 0, summary?.[at] ?? 0)
      explained += (weights[at] ?? 0) * Math.max(asSubject, asVerb * verbShare)
      subject = Math.max(subject, asSubject)
      if (Math.max(asSubject, verbCredit) < TOUCHED) missed |= 1 << at
      // A token that names the resource is its verb as well only at the head of a command: "report damage".
      if (asNoun < 0.6 || (at === phrase.lead && leadMayCommand)) {
        asked = Math.max(asked, asVerb, asTrade > 0 ? (traded?.whole ?? 0) * tradeMood : 0)
      }
      if (at === phrase.lead && nounAsVerb && operation.verb === "create") asked = Math.max(asked, asNoun)
      if (asNoun === 0) asked = Math.max(asked, summary?.[at] ?? 0)
    }

    const prior = priorOf(operation, resource, phrase)
    const fit = prior + (ASKED - prior) * Math.min(1, asked)
    // Among equals, the resource with more operations is the more central one.
    const centrality = 1 + Math.log(resource.operations.length) / 100
    const intent = phrase.question && !reads ? WRITE_FOR_A_QUESTION : 1
    return { operation, missed, score: explained * fit * centrality * intent * (subject > 0 ? 1 : VERB_ALONE) }
  }
}

/**
 * Scores each operation that the phrase touches by how much of the phrase its resource, its verb, its trade terms
 * and its prose account for, and by whether its verb was asked for.
 */
export const scoreOperations = <A extends Searchable>(
  index: SearchIndex<A>,
  phrase: Phrase,
  mentions: Mentions
): ReadonlyArray<Scored<A>> => {
  const evidence: Evidence<A> = {
    resourceNames: index.resourceNames.match(phrase, mentions),
    verbNames: index.verbNames.match(phrase, withStandIns(mentions)),
    operationNames: index.operationNames.match(phrase, mentions),
    resourceProse: index.resourceProse.match(phrase, mentions),
    operationProse: index.operationProse.match(phrase, mentions)
  }
  const scoreOf = makeScorer(phrase, evidence)
  return [...candidatesOf(index, phrase, evidence)].flatMap((operation) => {
    const resource = index.resources.get(operation.resource)
    return resource === undefined ? [] : scoreOf(operation, resource)
  })
}
