import * as Schema from "effect/Schema"

/** Whose journal a key writes to. It is stored, so every later release must read it. */
export const Owner = Schema.Struct({ person_id: Schema.String, organization_id: Schema.NullOr(Schema.String) })
export type Owner = typeof Owner.Type
