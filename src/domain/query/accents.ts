// XOS's own search ignores case but not accents, so it cannot be asked for `cafe` and `café` at once.

/** The letters that take no accent in the languages of Western Europe and the Americas, and digits. `ss` may be `ß`. */
const NEVER_ACCENTED = /(?:[bdfghjklmpqrtvwxz\d]|(?<!s)s(?!s))+/g

/** A piece of the text that is stored as it is, wherever the accents go. XOS can be asked for that. */
export const unaccentedPiece = (text: string): string =>
  [...(text.normalize("NFC").toLowerCase().match(NEVER_ACCENTED) ?? [])].reduce(
    (best, run) => (run.length > best.length ? run : best),
    ""
  )

/** The text has a letter or a quote that a row could have in another form. */
export const mayBeAccented = (text: string): boolean => /[aeiouycn'"]|ss|[^ -~]/i.test(text)
