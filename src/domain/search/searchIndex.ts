import { groupBy } from "../json.ts"
import { type Glossary, isCompoundVerb, operationGlossary, resourceGlossary, verbGlossary } from "./glossary.ts"
import { makeNameIndex, type NameIndex } from "./names.ts"
import { makeProseIndex, type ProseIndex } from "./prose.ts"
import { isRead, type Searchable, standardVerbs } from "./searchable.ts"
import { splitCamelCase } from "./text.ts"
import type { Vocabulary } from "./vocabulary.ts"

export interface IndexedResource<A> {
  readonly operations: ReadonlyArray<A>
  /** What to offer when the phrase has no verb. */
  readonly naturalRead: A
}

/** The contract, indexed by resource and by verb. An operation is indexed only for what is peculiar to it. */
export interface SearchIndex<A> {
  readonly resources: ReadonlyMap<string, IndexedResource<A>>
  readonly operationsByVerb: ReadonlyMap<string, ReadonlyArray<A>>
  readonly resourceNames: NameIndex<string>
  readonly verbNames: NameIndex<string>
  readonly operationNames: NameIndex<A>
  readonly resourceProse: ProseIndex<string>
  readonly operationProse: ProseIndex<A>
}

const PATH_WEIGHT = 0.95

const literalSegments = (path: string): string => path.replace(/\{[^}]*\}/g, " ")

const naturalReadOf = <A extends Searchable>(operations: ReadonlyArray<A>): A | undefined =>
  operations.find(({ verb }) => verb === "list") ?? operations.find(isRead) ?? operations[0]

export const makeSearchIndex = <A extends Searchable>(
  operations: ReadonlyArray<A>,
  vocabulary: Vocabulary
): SearchIndex<A> => {
  const operationsByResource = groupBy(operations, ({ resource }) => resource)
  const operationsByVerb = groupBy(operations, ({ verb }) => verb)
  const resources = new Map<string, IndexedResource<A>>()
  const resourceNames = makeNameIndex<string>()
  const verbNames = makeNameIndex<string>()
  const operationNames = makeNameIndex<A>()
  const resourceProse = makeProseIndex<string>()
  const operationProse = makeProseIndex<A>()

  const addOfficialName = <Owner>(index: NameIndex<Owner>, owner: Owner, text: string, weight: number) => {
    const terms = vocabulary.learn(splitCamelCase(text))
    index.add(owner, { terms, weight, official: true })
    return terms
  }
  const addTradeTerms = <Owner>(index: NameIndex<Owner>, owner: Owner, glossary: Glossary, key: string): void => {
    for (const { text, weight } of glossary.wordingsOf(key)) {
      index.add(owner, { terms: vocabulary.learn(text), weight, official: false })
    }
  }

  const termsByVerb = new Map<string, ReadonlyArray<string>>()
  for (const verb of operationsByVerb.keys()) {
    termsByVerb.set(verb, addOfficialName(verbNames, verb, verb, 1))
    if (isCompoundVerb(verb)) addTradeTerms(verbNames, verb, verbGlossary, verb)
  }

  for (const [resource, members] of operationsByResource) {
    const naturalRead = naturalReadOf(members)
    if (naturalRead === undefined) continue
    resources.set(resource, { operations: members, naturalRead })
    const named = new Set(addOfficialName(resourceNames, resource, resource, 1))
    const path = literalSegments(naturalRead.path)
    if (standardVerbs.has(naturalRead.verb) && vocabulary.learn(path).join() !== [...named].join()) {
      for (const term of addOfficialName(resourceNames, resource, path, PATH_WEIGHT)) named.add(term)
    }
    addTradeTerms(resourceNames, resource, resourceGlossary, resource)
    const described = vocabulary.learn(`${naturalRead.module} ${naturalRead.about}`)
    resourceProse.add(
      resource,
      described.filter((term) => !named.has(term))
    )

    for (const operation of members) {
      addTradeTerms(operationNames, operation, operationGlossary, operation.id)
      const ownPath = standardVerbs.has(operation.verb) ? "" : literalSegments(operation.path)
      const verbTerms = termsByVerb.get(operation.verb) ?? []
      operationProse.add(
        operation,
        vocabulary
          .learn(`${operation.summary} ${ownPath}`)
          .filter((term) => !named.has(term) && !verbTerms.includes(term))
      )
    }
  }

  return { resources, operationsByVerb, resourceNames, verbNames, operationNames, resourceProse, operationProse }
}
