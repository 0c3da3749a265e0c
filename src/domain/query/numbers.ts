import pluralize from "pluralize"
import type { Operation } from "../contract/Contract.ts"
import { fold } from "../names.ts"
import { words } from "../text.ts"

/** 1001 from `1001`, `#1001`, `PO-1001` or `purchase order 1001`. Another prefix, such as `INV-1001`, means another row. */
export const numberIn = (list: Operation, fieldName: string, name: string): number | undefined => {
  const [, prefix = "", digits] = /^(\D{0,40})(\d{1,15})$/.exec(name) ?? []
  const nouns = words(pluralize.singular(list.resource))
  const prefixes = [
    "",
    fieldName.replace(/_?number$/, ""),
    nouns.join(""),
    nouns.at(-1),
    nouns.map((noun) => noun[0]).join("")
  ]
  const bare = fold(prefix)
    .replace(/[#.:]/g, "")
    .replace(/(number|no)$/, "")
  return digits !== undefined && prefixes.some((known) => fold(known ?? "") === bare) ? Number(digits) : undefined
}
