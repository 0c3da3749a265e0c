/**
 * Fields by name, each in the notation `<type>[[]][?] [flags] [>target | ^owner] [maskable] [=default]`.
 *
 * - type: a name from `fieldSchema.ts`, a component (`MoneyTotal`), `enum(A|B)`, or `state(A|B)` and
 *   `token(a|b)`, whose values the document keeps to itself. `[]` makes it an array and `?` nullable.
 * - flags: `R` required on create, `c` optional on create, `u` updatable. None means read-only.
 * - `>vendors` is a foreign key; `^budgets` is one whose row follows its owner into the Trash.
 * - `=default` is JSON. A choice that is not nullable defaults to its first value.
 */
export type FieldNotation = Readonly<Record<string, string>>

export interface Field {
  readonly name: string
  readonly type: string
  readonly choices: ReadonlyArray<string>
  readonly array: boolean
  readonly nullable: boolean
  readonly required: boolean
  readonly creatable: boolean
  readonly updatable: boolean
  readonly maskable: boolean
  readonly target: string | undefined
  readonly ownedByTarget: boolean
  readonly initial: unknown
}

const NOTATION = /^(\w+)(?:\((.+)\))?(\[\])?(\?)?(?: ([Rcu]+))?(?: ([>^])(\w+))?( maskable)?(?: =(.+))?$/

export const parseField = (name: string, notation: string): Field => {
  const [, type = notation, choices, array, nullable, flags = "", link, target, maskable, initial] =
    NOTATION.exec(notation) ?? []
  return {
    name,
    type,
    choices: choices?.split("|") ?? [],
    array: array !== undefined,
    nullable: nullable !== undefined,
    required: flags.includes("R"),
    creatable: flags.includes("R") || flags.includes("c"),
    updatable: flags.includes("u"),
    maskable: maskable !== undefined,
    target,
    ownedByTarget: link === "^",
    initial: initial === undefined ? undefined : JSON.parse(initial)
  }
}

export const parseFields = (notation: FieldNotation): Array<Field> =>
  Object.entries(notation).map(([name, text]) => parseField(name, text))
