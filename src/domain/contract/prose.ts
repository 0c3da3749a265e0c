const MOST_RESOURCES_SHARING_A_SENTENCE = 5

/**
 * Each description's sentences, less the boilerplate: what is said of many resources says nothing about this one.
 * The first sentence, which is about the resource, always stays.
 */
export const ownSentences = (
  operations: ReadonlyArray<{ readonly id: string; readonly description: string }>
): ReadonlyArray<ReadonlyArray<string>> => {
  const resourcesSaying = new Map<string, Set<string>>()
  const split = operations.map(({ description, id }) => {
    const sentences = description.split(/(?<=[.!?])\s+(?=[A-Z`])|\n+/).filter((sentence) => sentence !== "")
    for (const sentence of sentences) {
      const resources = resourcesSaying.get(sentence) ?? new Set()
      resourcesSaying.set(sentence, resources.add(id.slice(0, id.indexOf("."))))
    }
    return sentences
  })
  const isOwn = (sentence: string, position: number): boolean =>
    position === 0 || (resourcesSaying.get(sentence)?.size ?? 0) <= MOST_RESOURCES_SHARING_A_SENTENCE
  return split.map((sentences) => sentences.filter(isOwn))
}
