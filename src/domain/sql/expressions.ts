// Reads the expressions in EXPLAIN's output. PostgreSQL prints them in one strict form: every operation has its own
// parentheses and every column its table's alias. What is not recognised here is never pushed down, which is safe.

const NAME = `(?:[a-z_][a-z0-9_]*|"(?:[^"]|"")+")`
const QUOTED = /'(?:[^']|'')*'|"(?:[^"]|"")*"/g
const ONE_COLUMN = new RegExp(`^(${NAME})\\.(${NAME})$`)
const LITERAL_OR_COLUMN = new RegExp(`'(?:[^']|'')*'|(${NAME})\\.(${NAME}|\\*)|${NAME}`, "g")

export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`

export const literal = (text: string): string => `'${text.replaceAll("'", "''")}'`

/** The text of a quoted name or literal. A bare name is its own text. */
export const unquoted = (text: string): string => {
  const mark = text.charAt(0)
  return mark === '"' || mark === "'" ? text.slice(1, -1).replaceAll(mark + mark, mark) : text
}

export interface ColumnName {
  readonly alias: string
  readonly name: string
}

export const asColumn = (expression: string): ColumnName | undefined => {
  const [, alias, name] = ONE_COLUMN.exec(expression) ?? []
  return alias && name ? { alias: unquoted(alias), name: unquoted(name) } : undefined
}

/** A whole row is named `*`. */
export const columnsIn = (expression: string): ReadonlyArray<ColumnName> =>
  [...expression.matchAll(LITERAL_OR_COLUMN)].flatMap(([, alias, name]) =>
    alias && name ? [{ alias: unquoted(alias), name: unquoted(name) }] : []
  )

/** Puts other text in place of each column for which there is some. */
export const withColumns = (expression: string, textFor: (column: ColumnName) => string | undefined): string =>
  expression.replace(LITERAL_OR_COLUMN, (text) => {
    const column = asColumn(text)
    return (column && textFor(column)) ?? text
  })

const withoutQuoted = (expression: string): string => expression.replace(QUOTED, (text) => "_".repeat(text.length))

export const hasSubquery = (expression: string): boolean => /SubPlan|InitPlan|\$\d/.test(withoutQuoted(expression))

export const isConstant = (expression: string): boolean =>
  columnsIn(expression).length === 0 && !hasSubquery(expression)

/** Text of the same length in which all that is quoted or bracketed is blank, so that only the top level shows. */
const outline = (expression: string): string => {
  let depth = 0
  return withoutQuoted(expression).replace(/[\s\S]/g, (character) => {
    if (")]".includes(character)) depth -= 1
    const shown = depth === 0 ? character : "_"
    if ("([".includes(character)) depth += 1
    return shown
  })
}

export const unwrapped = (expression: string): string =>
  /^\(_*\)$/.test(outline(expression)) ? expression.slice(1, -1) : expression

/** Splits at the top level only. */
const splitAt = (expression: string, separator: string): ReadonlyArray<string> => {
  let next = 0
  return outline(expression)
    .split(separator)
    .map(({ length }) => {
      const start = next
      next += length + separator.length
      return expression.slice(start, start + length)
    })
}

const operandsOf = (expression: string, connective: "AND" | "OR"): ReadonlyArray<string> => {
  const operands = splitAt(unwrapped(expression), ` ${connective} `)
  return operands.length > 1 ? operands.flatMap((operand) => operandsOf(operand, connective)) : [expression]
}

export const conjunctsOf = (expression: string | undefined): ReadonlyArray<string> =>
  expression === undefined ? [] : operandsOf(expression, "AND")

export interface Comparison {
  readonly left: string
  /** `= ANY` and `<> ALL` have an array on their right. */
  readonly operator: string
  readonly right: string
}

const OPERATOR = / (= ANY|<> ALL|=|<>|<=|>=|<|>|~~\*?) (?!ANY |ALL )/
const MIRRORED: Readonly<Record<string, string>> = { "=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<=" }

const asWritten = (expression: string): Comparison | undefined => {
  const inner = unwrapped(expression)
  const found = OPERATOR.exec(outline(inner))
  if (!found?.[1] || /^NOT | (?:AND|OR) /.test(outline(inner))) return undefined
  const [left, operator, right] = [inner.slice(0, found.index), found[1], inner.slice(found.index + found[0].length)]
  const mirrored = MIRRORED[operator]
  if (mirrored && isConstant(left)) return { left: right, operator: mirrored, right: left }
  return { left, operator, right: operator.includes(" ") ? unwrapped(right) : right }
}

/** A constant is put on the right, and `a = 1 OR a = 2` is read as `a = ANY (ARRAY[1, 2])`. */
export const asComparison = (expression: string): Comparison | undefined => {
  const cases = operandsOf(expression, "OR").map(asWritten)
  const [first] = cases
  if (!first || cases.length === 1) return first
  return cases.every((other) => other?.operator === "=" && other.left === first.left)
    ? { left: first.left, operator: "= ANY", right: `ARRAY[${cases.map((other) => other?.right).join(", ")}]` }
    : undefined
}

export interface Operation extends Comparison {
  readonly text: string
}

/** Each use of these operators, however deep, the innermost first. */
export const operationsIn = (expression: string, operators: ReadonlyArray<string>): ReadonlyArray<Operation> => {
  const found: Array<Operation> = []
  const open: Array<{ start: number; at?: number; operator?: string }> = []
  for (const { 0: token, index } of withoutQuoted(expression).matchAll(
    new RegExp(`[()]| (?:${operators.join("|")}) `, "g")
  )) {
    if (token === "(") open.push({ start: index })
    else if (token !== ")") Object.assign(open.at(-1) ?? {}, { at: index, operator: token })
    else {
      const { at, operator = "", start = 0 } = open.pop() ?? {}
      if (at === undefined) continue
      const [left, right] = [expression.slice(start + 1, at), expression.slice(at + operator.length, index)]
      found.push({ text: expression.slice(start, index + 1), left, operator: operator.trim(), right })
    }
  }
  return found
}

/** The expressions of which this one's value is always one, as in `COALESCE(a, b)`. */
export const alternativesIn = (expression: string): ReadonlyArray<string> => {
  const inner = unwrapped(expression)
  const opening = /^(?:COALESCE\(_*\)|ARRAY\[_*\])$/.test(outline(inner)) ? inner.search(/[([]/) : -1
  return opening < 0 ? [expression] : splitAt(inner.slice(opening + 1, -1), ", ")
}

/** What is inside the parentheses of each call of these aggregates. */
export const summedIn = (expression: string, aggregates: ReadonlyArray<string>): ReadonlyArray<string> =>
  [...withoutQuoted(expression).matchAll(new RegExp(`\\b(?:${aggregates.join("|")})(?=\\((?!DISTINCT))`, "g"))].map(
    ({ 0: name, index }) => {
      const rest = expression.slice(index + name.length)
      return rest.slice(1, outline(rest).indexOf(")"))
    }
  )

const COLUMN = `${NAME}\\.${NAME}`
const TEXT = `('(?:[^']|'')*')::text`
const TEXT_TEST = new RegExp(
  `\\((?:(lower|upper)\\()?(${COLUMN})\\)? (=|<>|= ANY|<> ALL|!?~~\\*?|IS DISTINCT FROM) \\(?${TEXT}`,
  "g"
)
const CASE_OF_COLUMN = new RegExp(`CASE (${COLUMN}) (WHEN .*?) (?:ELSE|CASE) `, "gs")

/** `CASE a WHEN 'x'` compares as `a = 'x'` does. */
const casesIn = (expression: string): ReadonlyArray<string> =>
  [...expression.matchAll(CASE_OF_COLUMN)].flatMap(([, column, cases = ""]) =>
    [...cases.matchAll(new RegExp(`WHEN ${TEXT}`, "g"))].map(([, text]) => `(${column} = ${text}::text)`)
  )

export interface TextTest extends ColumnName {
  readonly operator: string
  readonly text: string
  /** The function that changes the column's case before it is compared. */
  readonly folding: string | undefined
}

/** Each text that a column is compared with, by equality or by LIKE (`~~`), wherever in the expression. */
export const textsComparedIn = (expression: string): ReadonlyArray<TextTest> =>
  [...[expression, ...casesIn(expression)].join(" ").matchAll(TEXT_TEST)].flatMap(
    ([, folding, left = "", operator = "", right = ""]) => {
      const column = asColumn(left)
      const texts = /ANY|ALL/.test(operator)
        ? [...unquoted(right).matchAll(/"((?:[^"\\]|\\.)*)"|[^{},]+/g)].flatMap(
            ([bare, inQuotes]) => inQuotes?.replace(/\\(.)/g, "$1") ?? (bare === "NULL" ? [] : bare)
          )
        : [unquoted(right)]
      return column ? texts.map((text) => ({ ...column, operator, text, folding })) : []
    }
  )
