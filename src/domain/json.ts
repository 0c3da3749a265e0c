export type Row = Readonly<Record<string, unknown>>

export const isRow = (value: unknown): value is Row =>
  typeof value === "object" && value !== null && !Array.isArray(value)

export const asRow = (value: unknown): Row => (isRow(value) ? value : {})

export const asArray = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : [])

export const asText = (value: unknown): string => (typeof value === "string" ? value : "")

/** `undefined` when the text is not JSON, which no JSON text can produce. */
export const parseJson = (text: string): unknown => {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

export const pick = <A>(row: Readonly<Record<string, A>>, names: Iterable<string>): Readonly<Record<string, A>> =>
  Object.fromEntries([...names].filter((name) => Object.hasOwn(row, name)).map((name) => [name, row[name] as A]))

export const omit = (row: Row, names: ReadonlyArray<string>): Row =>
  Object.fromEntries(Object.entries(row).filter(([name]) => !names.includes(name)))

export const mapValues = <A, B>(
  row: Readonly<Record<string, A>>,
  f: (value: A, name: string) => B
): Readonly<Record<string, B>> => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, f(value, name)]))

export const sizeOf = (value: unknown): number => JSON.stringify(value)?.length ?? 0

/** What XOS puts in place of a value that the key may not see. */
export const isMasked = (value: unknown): boolean => isRow(value) && value.masked === true

export const groupBy = <A, K>(items: Iterable<A>, keyOf: (item: A) => K): Map<K, Array<A>> => {
  const groups = new Map<K, Array<A>>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}
