import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { lazily } from "../domain/lazy.ts"
import type { ReadServices } from "../layers/services.ts"
import { defineTool, type Tool } from "./defineTool.ts"
import { commaList, text } from "./inputs.ts"

const program = lazily(() => import("../programs/find.ts"))

export const find: Tool<ReadServices> = defineTool({
  name: "xos_find",
  title: "Find rows",
  description: "Find rows by name, title, number or description, in the usual resources or those given.",
  annotations: { readOnlyHint: true },
  narrowing: "Give more of the text, or fewer resources.",
  input: Schema.Struct({ text: text(), resources: Schema.optional(commaList()) }),
  run: ({ resources = [], text }) => Effect.flatMap(program, ({ find }) => find(text, resources))
})
