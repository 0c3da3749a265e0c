import { isRow, omit, type Row, sizeOf } from "./json.ts"

/** The largest count up to `most` for which `fits` holds, or 0. More never fits better than fewer. */
export const mostThatFit = (most: number, fits: (count: number) => boolean): number => {
  let [low, high] = [0, most]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (fits(middle)) low = middle
    else high = middle - 1
  }
  return low
}

/**
 * Leaves out a row's largest fields, whole, until what `render` makes of it fits. A value is never shortened: it
 * could be written back.
 */
export const fitRow = (row: Row, budget: number, render: (row: Row) => Row): Row => {
  const weight = (name: string): number => (name === "id" ? 0 : sizeOf(row[name]))
  const smallestFirst = Object.keys(row).sort((a, b) => weight(a) - weight(b))
  const keeping = (count: number): Row => {
    const omitted = smallestFirst.slice(count).reverse()
    return { ...render(omit(row, omitted)), ...(omitted.length > 0 && { omitted }) }
  }
  return keeping(mostThatFit(smallestFirst.length, (count) => sizeOf(keeping(count)) <= budget))
}

/** Keeps the leading members of a list or an object, each one whole. */
const leading = (value: unknown, count: number): unknown =>
  Array.isArray(value) ? value.slice(0, count) : Object.fromEntries(Object.entries(value as Row).slice(0, count))

const truncate = (result: Row, budget: number, hint: string): Row => {
  const largestFirst = Object.entries(result)
    .filter((entry): entry is [string, object] => typeof entry[1] === "object" && entry[1] !== null)
    .sort(([, a], [, b]) => sizeOf(b) - sizeOf(a))
  let cut = result
  const notes: Array<string> = []
  for (const [name, value] of largestFirst) {
    const total = Object.keys(value).length
    const note = (count: number): string => `${name} shows ${count} of ${total}`
    const keeping = (count: number): Row => ({
      ...cut,
      [name]: leading(value, count),
      truncated: `${[...notes, note(count)].join("; ")}. ${hint}`
    })
    const count = mostThatFit(total - 1, (fewer) => sizeOf(keeping(fewer)) <= budget)
    cut = keeping(count)
    notes.push(note(count))
    if (sizeOf(cut) <= budget) break
  }
  return cut
}

/** Brings a result that is too large within the budget, and says what was left out. */
export const fitResult = (result: Row, budget: number, hint: string): Row => {
  const { data } = result
  const rowFitted = isRow(data) ? fitRow(data, budget, (row) => ({ ...result, data: row })) : result
  return sizeOf(rowFitted) <= budget ? rowFitted : truncate(result, budget, hint)
}
