// Control, format (bidirectional overrides, zero-width) and line-separator characters.
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu

export const escapeUnits = (character: string): string =>
  character
    .split("")
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
    .join("")

/** Text that cannot start a line, move a cursor or reorder what is round it. JSON stays valid JSON. */
export const printable = (text: string): string => text.replace(INVISIBLE, escapeUnits)

/** Someone else's value, as JSON on one line, for a message, a prompt or a terminal. */
export const quote = (value: unknown, limit = 80): string => {
  const json = JSON.stringify(value) ?? "nothing"
  if (json.length <= limit) return printable(json)
  const closing = typeof value === "string" ? '"' : ""
  const head = json.slice(0, limit).replace(/\\+$/, "").toWellFormed()
  return `${printable(head)}…${closing} (${json.length - limit} more characters)`
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

export const listed = (names: Iterable<string>, limit = 40): string => {
  const all = [...names]
  return all.length > limit ? `${all.slice(0, limit).join(", ")} and ${all.length - limit} more` : all.join(", ")
}

/** Splits at commas outside parentheses, so that `hours(from,to)` stays whole. */
export const splitList = (text: string): ReadonlyArray<string> =>
  (text.match(/(?:[^,(]+|\([^()]*\)|\()+/g) ?? []).map((item) => item.trim()).filter((item) => item !== "")

export const words = (name: string): ReadonlyArray<string> =>
  name
    .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z0-9]+/)
    .filter((word) => word !== "")
