import { groupBy } from "../json.ts"
import { isRead, type Searchable } from "./searchable.ts"

const METHOD = /\b(get|post|put|patch|delete)\s+\S*\//
const PATH = /(?:^|[\s"'`(])(?:https?:\/\/[^/\s]+)?(\/[^\s?#"'`)]+)/
/** The part of a URL's path that belongs to the base URL. */
const BASE = /^(?:\/api)?\/v\d+(?=\/)/

const segmentsOf = (path: string): ReadonlyArray<string> => path.split("/").filter((segment) => segment !== "")

const parametersIn = (path: string): number => path.split("{").length - 1

/** Finds the operations that a phrase spells out by id or by path, with keys filled in or not. */
export const makeLiteralLookup = <A extends Searchable>(
  operations: ReadonlyArray<A>
): ((phrase: string) => ReadonlyArray<A>) => {
  const byId = groupBy(operations, ({ id }) => id.toLowerCase())

  const findByPath = (phrase: string): ReadonlyArray<A> => {
    const typed = segmentsOf((PATH.exec(phrase)?.[1] ?? "").replace(BASE, ""))
    const [first] = typed
    if (first === undefined) return []
    const method = METHOD.exec(phrase)?.[1]
    const misfit = (operation: A): number =>
      Number(method === undefined ? !isRead(operation) : operation.method.toLowerCase() !== method)
    return operations
      .filter(({ path }) => {
        const template = path.toLowerCase().startsWith(first, 1) ? segmentsOf(path.toLowerCase()) : []
        return template.length === typed.length && template.every((part, at) => part === typed[at] || part[0] === "{")
      })
      .sort((a, b) => parametersIn(a.path) - parametersIn(b.path) || misfit(a) - misfit(b))
  }

  return (phrase) => {
    const lowered = phrase.toLowerCase()
    const ids = lowered.split(/[^\w.]+/).map((word) => word.replace(/\.$/, ""))
    return [...ids.flatMap((id) => byId.get(id) ?? []), ...findByPath(lowered)]
  }
}
