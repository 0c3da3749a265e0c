export const append = <K, V>(groups: Map<K, Array<V>>, key: K, value: V): void => {
  const group = groups.get(key)
  if (group === undefined) groups.set(key, [value])
  else group.push(value)
}

export const keepHighest = <K>(scores: Map<K, number>, key: K, score: number): void => {
  if (score > (scores.get(key) ?? 0)) scores.set(key, score)
}
