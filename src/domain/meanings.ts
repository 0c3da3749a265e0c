// What people and other APIs call the things that have another name here. A suggestion goes by this before spelling.
import pluralize from "pluralize"
import { resourceGlossary, verbGlossary, wordGlossary } from "./search/glossary.ts"
import { termOf, unaccent } from "./search/text.ts"
import { words } from "./text.ts"

/** Arguments, operators and fields. A leading `*` stands for any beginning. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  cursor: "offset skip page start after next next_cursor page_token",
  limit: "page_size per_page count top take first size max max_results",
  if_match: "etag version",
  filter: "where filters conditions query q search",
  sort: "order order_by sort_by",
  fields: "select columns properties",
  expand: "include join embed populate with",
  body: "data values payload changes set fields",
  resource: "table entity collection type model",
  operation_id: "operation action endpoint",
  archived: "include_archived",
  time_zone: "tz zone",
  metrics: "aggregate aggregates aggregations measures sum",
  contains: "like ilike match matches search regex starts_with ends_with",
  between: "range within",
  is_null: "null not_null is_not_null exists empty is_empty missing is",
  in: "any one_of any_of",
  not_in: "none_of exclude",
  ne: "not is_not",
  "*_state": "status state",
  "*title": "name subject",
  "*name": "title",
  "*description": "name notes details",
  due_at: "deadline due_date due",
  starts_at: "start start_time start_date",
  ends_at: "end end_time end_date"
}

const plainly = (name: string): string => termOf(pluralize.singular(words(unaccent(name)).join(" ")))

const isCalled = (name: string, pattern: string): boolean =>
  pattern.startsWith("*") ? name.endsWith(pattern.slice(1)) : name === pattern

/** The names among these that mean what was given. */
export const namesMeaning = (given: string, names: ReadonlyArray<string>): ReadonlyArray<string> => {
  const said = words(given).join("")
  return Object.entries(OTHER_NAMES)
    .filter(([, others]) => others.replaceAll("_", "").split(" ").includes(said))
    .flatMap(([pattern]) => names.filter((name) => isCalled(name, pattern)))
}

/** The resources that the glossary knows by this name, the surest first: `records` for `tasks`. */
export const resourcesMeaning = (given: string, resources: ReadonlyArray<string>): ReadonlyArray<string> => {
  const said = plainly(given)
  const fitOf = (resource: string): number => {
    const own = plainly(resource)
    const wordings = [
      { text: own, weight: 1 },
      ...resourceGlossary.wordingsOf(resource),
      ...wordGlossary.wordingsOf(own)
    ]
    return Math.max(0, ...wordings.filter(({ text }) => plainly(text) === said).map(({ weight }) => weight))
  }
  return resources
    .map((resource) => ({ resource, fit: fitOf(resource) }))
    .filter(({ fit }) => fit > 0)
    .sort((a, b) => b.fit - a.fit)
    .map(({ resource }) => resource)
}

/** The operations that mean what was given: `records.update` for `tasks.edit`. */
export const operationsMeaning = (given: string, ids: ReadonlyArray<string>): ReadonlyArray<string> => {
  const [noun = "", verb = ""] = given.split(".")
  const parts = ids.map((id) => id.split("."))
  const isVerb = (own: string): boolean =>
    [{ text: own }, ...verbGlossary.wordingsOf(own)].some(({ text }) => plainly(text) === plainly(verb))
  return resourcesMeaning(noun, [...new Set(parts.map(([resource = ""]) => resource))]).flatMap((resource) =>
    parts.filter(([own, ownVerb = ""]) => own === resource && isVerb(ownVerb)).map((id) => id.join("."))
  )
}
