import { words } from "../text.ts"

// Each pattern reads a name as lower-case words with one space between them.
const SECRET = /\b(?:token|secret|password|passcode|passphrase|otp|jwt|apikey)s?\b/
// `currency_code` and `record_key` are labels. The word before says which codes, keys and addresses let someone in.
const WAY_IN =
  /\b(?:access|activation|api|auth|authorization|backup|claim|device|download|enrollment|feed|invitation|invite|join|link|login|magic|one time|pairing|private|recovery|reset|security|share|sign in|signed|signing|unlock|upload|verification) (?:code|key|uri|url)s?\b/
const ABOUT_A_SECRET = /\b(?:id|ids|at|on|by|count|state|kind|type|prefix|last4)$/
const LINK_OR_CODE = /\b(?:link|url|pin)s?$|^codes?$/
const HANDS_OUT = /\b(?:links?|reveal|rotate|regenerate)\b/

const spaced = (name: string): string => words(name).join(" ")

/** A field of this name holds something that lets its holder in: `token`, `access_code`, but not `token_expires_at`. */
export const namesASecret = (field: string): boolean => {
  const name = spaced(field)
  return (SECRET.test(name) || WAY_IN.test(name)) && !ABOUT_A_SECRET.test(name)
}

/** A field of this name is a secret if XOS made its value, and plain data if the caller gave it: `url`, `code`. */
export const mayNameASecret = (field: string): boolean => LINK_OR_CODE.test(spaced(field))

/** An operation's id speaks of a secret or a link: `showcallerLinks.create`, `kiosks.resetCode`. */
export const speaksOfASecret = (operationId: string): boolean => {
  const name = spaced(operationId)
  return SECRET.test(name) || WAY_IN.test(name) || HANDS_OUT.test(name)
}
