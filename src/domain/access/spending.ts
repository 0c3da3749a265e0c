// What a person's daily count of writes stores. Admins keep these files across releases; docs/serve.md has the format.
import * as Schema from "effect/Schema"

const Digits = Schema.String.pipe(Schema.pattern(/^\d+$/), Schema.parseNumber)

const NO_KEY = "-"

/** Rows that were written or set aside. `key` is that of their payment, if another try at the write is free. */
const Spending = Schema.Struct({ at: Schema.Number, rows: Schema.Number, key: Schema.UndefinedOr(Schema.String) })
export type Spending = typeof Spending.Type

/** `<milliseconds since 1970> <rows> <key or ->` */
export const SpendingLine: Schema.Schema<Spending, string> = Schema.transform(
  Schema.compose(Schema.split(" "), Schema.Tuple(Digits, Digits, Schema.NonEmptyString)),
  Spending,
  {
    decode: ([at, rows, key]) => ({ at, rows, key: key === NO_KEY ? undefined : key }),
    encode: ({ at, key = NO_KEY, rows }) => [at, rows, key] as const
  }
)
