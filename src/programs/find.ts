// Looks for a text in several resources side by side. XOS has no search of its own across them.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Checked, refuse } from "../domain/checked.ts"
import type { Contract, Operation } from "../domain/contract/Contract.ts"
import { standardOperation } from "../domain/contract/routes.ts"
import { keyOf } from "../domain/contract/shapes.ts"
import {
  bestFirst,
  exactProbes,
  type Hit,
  hasText,
  looseProbes,
  type Probe,
  toHit,
  USUAL_RESOURCES
} from "../domain/find.ts"
import type { Row } from "../domain/json.ts"
import { mayMissAccents, unaccentedPiece } from "../domain/query/accents.ts"
import { queryOf } from "../domain/query/query.ts"
import { listed } from "../domain/text.ts"
import { loosely, withoutWildcards } from "../domain/values/spelling.ts"
import { cautionFor } from "../domain/xos/cautions.ts"
import type { ToolError } from "../errors/ToolError.ts"
import { toErrorBody } from "../errors/toFailure.ts"
import { Catalog } from "../layers/Catalog.ts"
import { note } from "../layers/CurrentCall.ts"
import type { ReadError } from "../layers/Reader.ts"
import { LARGEST_PAGE, type Rows } from "../layers/Rows.ts"
import { lookThrough } from "./read/lookThrough.ts"

const LONGEST_TEXT = 200
const MOST_RESOURCES = 30
const MATCHES_SHOWN = 10
/** XOS filters for the exact text itself. For another spelling it can only narrow the rows down. */
const MOST_ROWS_READ = { exact: 25 * LARGEST_PAGE, loose: 2 * LARGEST_PAGE - 1 }

interface ListMatches {
  readonly list: Operation
  readonly matches: ReadonlyArray<Hit>
  readonly sawAll: boolean
}

const distinct = (matches: ReadonlyArray<Hit>): ReadonlyArray<Hit> =>
  Arr.dedupeWith(matches, (a, b) => a.match.id === b.match.id)

const search = Effect.fnUntraced(function* (
  list: Operation,
  probes: ReadonlyArray<Probe>,
  most: number
): Effect.fn.Return<ListMatches, ReadError, Rows> {
  const each = yield* Effect.forEach(
    probes,
    Effect.fnUntraced(function* (probe) {
      const matches: Array<Hit> = []
      const visit = (rows: ReadonlyArray<Row>): boolean =>
        matches.push(...rows.filter(probe.fits).map((row) => toHit(list, row, probe))) <= MATCHES_SHOWN
      return { matches, sawAll: yield* lookThrough(queryOf(list, { conditions: [probe.condition] }), { most, visit }) }
    }),
    { concurrency: "unbounded" }
  )
  const matches = distinct(each.flatMap((one) => one.matches))
  return { list, matches, sawAll: each.every(({ sawAll }) => sawAll) }
})

interface Searches {
  readonly exact: ListMatches
  readonly loose: ListMatches
}

/** `Šimić` and `Łódź` have accents on the very letters that XOS was asked for. So with no match, it is asked for any rows. */
const widenedIfEmpty = (
  searches: ReadonlyArray<Searches>,
  text: string
): Effect.Effect<ReadonlyArray<Searches>, never, Rows> =>
  searches.some(({ exact, loose }) => exact.matches.length + loose.matches.length > 0) ||
  !mayMissAccents(unaccentedPiece(text))
    ? Effect.succeed(searches)
    : Effect.forEach(
        searches,
        ({ exact, loose }) =>
          search(exact.list, looseProbes(exact.list, text, ""), MOST_ROWS_READ.loose).pipe(
            Effect.orElseSucceed(() => ({ ...loose, sawAll: false })),
            Effect.map((wider) => ({ exact, loose: wider }))
          ),
        { concurrency: "unbounded" }
      )

const isSearchable = (list: Operation): boolean =>
  list.pathNames.length === 0 && keyOf(list) !== undefined && hasText(list)

const listsNamed = (contract: Contract, resources: ReadonlyArray<string>): Checked<ReadonlyArray<Operation>> =>
  Either.gen(function* () {
    if (resources.length > MOST_RESOURCES) return yield* refuse(`\`resources\` takes at most ${MOST_RESOURCES} names.`)
    const lists = yield* Either.all(
      resources.map((name) => Either.flatMap(contract.findResource(name), (found) => standardOperation(found, "list")))
    )
    const other = lists.find((list) => !isSearchable(list))
    if (!other) return [...new Set(lists)]
    return yield* refuse(
      `${other.resource} has no name, title, number or description to search by. ${cautionFor(other.id) ?? "Use xos_list or xos_query."}`
    )
  })

const noteOn = (searches: ReadonlyArray<ListMatches>, say: (resources: string) => string): Effect.Effect<void> =>
  searches.length > 0 ? note(say(listed(searches.map(({ list }) => list.resource)))) : Effect.void

export const find = Effect.fn("find")(function* (
  given: string,
  resources: ReadonlyArray<string>
): Effect.fn.Return<Row, ToolError, Catalog | Rows> {
  const text = withoutWildcards(given.normalize("NFC"))
  if (text === "" || text.length > LONGEST_TEXT)
    return yield* refuse(`\`text\` must be 1 to ${LONGEST_TEXT} characters to look for.`)
  const contract = yield* (yield* Catalog).contract
  const usual = USUAL_RESOURCES.flatMap((name) => contract.operations.get(`${name}.list`) ?? []).filter(
    (list) => isSearchable(list) && exactProbes(list, text).length > 0
  )
  const lists = resources.length > 0 ? yield* listsNamed(contract, resources) : usual

  const [failures, narrowly] = yield* Effect.partition(
    lists,
    (list) =>
      Effect.all(
        {
          exact: search(list, exactProbes(list, text), MOST_ROWS_READ.exact),
          loose: search(list, looseProbes(list, text), MOST_ROWS_READ.loose)
        },
        { concurrency: 2 }
      ).pipe(Effect.mapError((error) => ({ list, error }))),
    { concurrency: "unbounded" }
  )
  const searched = yield* widenedIfEmpty(narrowly, text)
  if (failures[0] && searched.length === 0) return yield* Effect.fail(failures[0].error)
  const reasons = failures.map(
    ({ error, list }) =>
      `${list.resource} (${error._tag === "ApiProblem" ? `XOS answered ${error.status}` : toErrorBody(error).error})`
  )
  if (reasons.length > 0) yield* note(`Not searched: ${listed(reasons)}.`)

  // The words in another order count for a person's name, and else only if the text itself is nowhere.
  const hasPhrase = ({ stored }: Hit): boolean => loosely(stored).includes(loosely(text))
  const foundAny = searched.some(({ exact, loose }) => exact.matches.length > 0 || loose.matches.some(hasPhrase))
  const searches = searched.map(({ exact, loose }) => {
    const takesAnyOrder = !foundAny || (exact.list.resource === "people" && exact.matches.length === 0)
    const matches = distinct([...exact.matches, ...loose.matches.filter((one) => takesAnyOrder || hasPhrase(one))])
    return { ...exact, matches, sawAllSpellings: loose.sawAll }
  })
  yield* noteOn(
    searches.filter(({ matches }) => matches.length > MATCHES_SHOWN),
    (some) => `More rows of ${some} match than the ${MATCHES_SHOWN} shown. Give more of the text, or use xos_query.`
  )
  yield* noteOn(
    searches.filter(({ sawAll }) => !sawAll),
    (some) => `There are too many rows of ${some} to search them all. Use xos_query.`
  )
  yield* noteOn(
    searches.filter(
      ({ matches, sawAll, sawAllSpellings }) => sawAll && !sawAllSpellings && matches.length <= MATCHES_SHOWN
    ),
    (some) => `All of ${some} were searched for this very text, but only some for other accents.`
  )
  return {
    matches: bestFirst(
      searches.flatMap(({ matches }) =>
        bestFirst(
          matches.map(({ match }) => match),
          text
        ).slice(0, MATCHES_SHOWN)
      ),
      text
    ),
    searched: searches.map(({ list }) => list.resource)
  }
})
