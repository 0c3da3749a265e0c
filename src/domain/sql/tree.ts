// What PostgreSQL stored about a query when it was made a view: its parse tree, and its text in standard form.
import { groupBy } from "../json.ts"

export interface Tree {
  /** PostgreSQL's numbers for every function that is called, by name or through an operator. */
  readonly functions: ReadonlyArray<string>
  readonly relations: ReadonlyArray<string>
  readonly subqueries: ReadonlyMap<string, ReadonlyArray<string>>
  /** The column names of subqueries and CTEs alike, by alias. Good for a guard, but not sure enough to fetch by. */
  readonly derived: ReadonlyMap<string, ReadonlyArray<string>>
  readonly usesWholeRows: boolean
  readonly hasTotals: boolean
  readonly locksOrSamples: boolean
  readonly hasInstants: boolean
  readonly hasTimeLiterals: boolean
  /** It has `current_date` or the like, or a cast by way of text. Either may read the zone, and neither is a function. */
  readonly readsSettings: boolean
}

const numbersAfter = (tree: string, labels: string): ReadonlyArray<string> => [
  ...new Set([...tree.matchAll(new RegExp(` :(?:${labels}) ([1-9]\\d*)`, "g"))].map(([, number = ""]) => number))
]

const ENTRY = /:eref \{ALIAS :aliasname (\w+) :colnames \(((?:"[\w?]+" ?)*)\)\} :rtekind (\d+)/g
const [SUBQUERY, CTE] = ["1", "6"]

const namesIn = (list = ""): ReadonlyArray<string> => list.replaceAll('"', "").split(" ")

const derivedIn = (tree: string): Tree["derived"] => {
  const entries = [...tree.matchAll(ENTRY)].filter(([, , , kind]) => kind === SUBQUERY || kind === CTE)
  return new Map(
    [...groupBy(entries, ([, alias = ""]) => alias)].flatMap(([alias, [first, ...others]]) =>
      others.every((other) => other[2] === first?.[2]) ? [[alias, namesIn(first?.[2])] as const] : []
    )
  )
}

/** EXPLAIN tells namesakes apart by adding a number, so only a name that is used once can be trusted. */
const subqueriesIn = (tree: string): Tree["subqueries"] => {
  const entries = tree.matchAll(ENTRY)
  return new Map(
    [...groupBy(entries, ([, alias = ""]) => alias)].flatMap(([alias, [only, ...others]]) => {
      const names = namesIn(only?.[2])
      const isClear = others.length === 0 && !/_\d+$/.test(alias) && new Set(names).size === names.length
      return isClear && only?.[3] === SUBQUERY ? [[alias, names] as const] : []
    })
  )
}

/** A user's text cannot pass for a label here: spaces in names are escaped, and literals are printed as bytes. */
export const readTree = (tree: string): Tree => ({
  functions: numbersAfter(tree, "funcid|opfuncid|aggfnoid|winfnoid"),
  relations: numbersAfter(tree, "relid"),
  subqueries: subqueriesIn(tree),
  derived: derivedIn(tree),
  usesWholeRows: tree.includes(" :varattno 0 "),
  hasTotals: / :has(?:Aggs|WindowFuncs) true/.test(tree),
  locksOrSamples: / :hasForUpdate true| :tablesample \{/.test(tree),
  hasInstants: /type (?:1184|1185|3910) |\{SQLVALUEFUNCTION /.test(tree),
  hasTimeLiterals: /:consttype (?:1082|1114|1115|1182|1184|1185|1266|3910) /.test(tree),
  readsSettings: /\{(?:SQLVALUEFUNCTION|COERCEVIAIO|JSON\w+) /.test(tree)
})

/** The rows up to the end of the outermost LIMIT, given the text of a view over `(query) q`. */
export const limitIn = (definition: string): number | undefined => {
  const [, offset = "0", limit] = /(?:\sOFFSET (\S+))?\s+LIMIT (\d+)\) q;$/.exec(definition) ?? []
  const count = Number(offset) + Number(limit)
  const hasOtherOffset = offset === "0" && /\sOFFSET /.test(definition)
  return Number.isSafeInteger(count) && !hasOtherOffset ? count : undefined
}

/** The column names under one of EXPLAIN's aliases, to which it may have added a number. */
export const namesUnder = (derived: Tree["derived"], alias: string): ReadonlyArray<string> | undefined =>
  derived.get(alias) ?? derived.get(alias.replace(/_\d+$/, ""))
