// XOS's own search ignores case but not accents, so it cannot be asked for `cafe` and `café` at once.

/** The letters that take no accent in the languages of Western Europe and the Americas, and digits. `ss` may be `ß`. */
const SAFE_LETTER = String.raw`[bdfghjklmpqrtvwxz\d]|(?<!s)s(?!s)`
const NEVER_ACCENTED = new RegExp(`(?:${SAFE_LETTER})+`, "g")
/** SQL's ILIKE takes spaces, stops and hyphens as they are, so there they can be in a piece too. */
const NEVER_ACCENTED_IN_SQL = new RegExp(`(?:${SAFE_LETTER}|[ .-])+`, "g")

/** Roughly, how few rows hold the piece. The commonest letters count for less, and they have accents in more languages. */
const rarityOf = (piece: string): number => piece.length - (piece.match(/[dlrst ]/g)?.length ?? 0) / 3

const rarestRun = (text: string, run: RegExp): string =>
  [...(text.normalize("NFC").toLowerCase().match(run) ?? [])]
    .map((piece) => piece.trim())
    .reduce((best, piece) => (rarityOf(piece) > rarityOf(best) ? piece : best), "")

/** A piece of the text that is stored as it is, wherever the accents go. XOS can be asked for that. */
export const unaccentedPiece = (text: string): string => rarestRun(text, NEVER_ACCENTED)

/** The same for a pattern of ILIKE. */
export const unaccentedPieceOfPattern = (pattern: string): string => rarestRun(pattern, NEVER_ACCENTED_IN_SQL)

/** The piece has a letter that takes accents in Central Europe, Turkey or Vietnam. */
export const mayMissAccents = (piece: string): boolean => /[dglrstz]/.test(piece)

/** An accent that was typed is meant: `año` is not in `piano`. */
export const hasAccents = (text: string): boolean => /\p{M}/u.test(text.normalize("NFD"))

/** The text has a letter or a quote that a row could have in another form. */
export const mayBeAccented = (text: string): boolean => /[aeiouycn'"]|ss|[^ -~]/i.test(text)
