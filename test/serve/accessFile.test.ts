import { Either } from "effect"
import { describe, expect, it } from "vitest"
import { parseAccessFile } from "../../src/domain/access/file.ts"
import { nextTurn } from "../../src/domain/access/limits.ts"
import { sha256 } from "./support.ts"

const BUYER = { name: "José Núñez", subject: "00123", key_env: "XOS_KEY_1", role: "buyer" }
const NIGHTLY = { name: "nightly", token_sha256: sha256("t"), key_file: "keys/nightly" }
const ROLE = { write: ["poLines", "Schedule"], allow_delete: true, deny: ["payRates"], confirm: true, max_writes: 200 }

const fileWith = ({ top = {}, role = {}, person = {} } = {}) =>
  JSON.stringify(
    {
      issuer: "https://login.example.com",
      roles: { buyer: { ...ROLE, ...role } },
      people: [{ ...BUYER, ...person }, NIGHTLY],
      ...top
    },
    null,
    2
  )
const parse = (text) => parseAccessFile(Buffer.from(text))
const meaningOf = (text) => Either.getOrThrow(parse(text)).people.map(({ place: _, ...person }) => person)

describe("the access file", () => {
  it("gives each person their role, and read-only to one without", () => {
    expect(meaningOf(fileWith())).toEqual([
      {
        name: "José Núñez",
        subject: "00123",
        key: { from: "key_env", at: "XOS_KEY_1" },
        permissions: {
          write: ["poLines", "Schedule"],
          allowDelete: true,
          deny: ["payRates"],
          confirm: true,
          maxWrites: 200
        }
      },
      {
        name: "nightly",
        tokenSha256: sha256("t"),
        key: { from: "key_file", at: "keys/nightly" },
        permissions: { write: [], allowDelete: false, deny: [], confirm: false }
      }
    ])
  })

  it.each(
    Object.entries({
      "a byte order mark and CRLF": `\uFEFF${fileWith().replaceAll("\n", "\r\n")}`,
      "quoted numbers and switches": fileWith({ role: { max_writes: "200", confirm: "yes" } }),
      "a list as one text": fileWith({ role: { write: "poLines, Schedule", deny: "payRates" } }),
      "fields in another spelling": fileWith()
        .replace("allow_delete", "allowDelete")
        .replace("max_writes", "Max-Writes"),
      "null for a field left out": fileWith({ top: { audience: null }, person: { key_file: null } }),
      "a role in another case": fileWith({ person: { role: "Buyer" } }),
      "a name from a web page": fileWith({ person: { name: " José\u00a0Núñez ".normalize("NFD") } }),
      "a variable with its dollar": fileWith({ person: { key_env: "$XOS_KEY_1" } }),
      "a hash in capitals": fileWith().replace(sha256("t"), sha256("t").toUpperCase())
    })
  )("means the same with %s", (_, text) => expect(meaningOf(text)).toEqual(meaningOf(fileWith())))

  it.each([
    [Buffer.from(`\uFEFF${fileWith()}`, "utf16le"), "Save it as UTF-8"],
    [fileWith().replace('"nightly",', '"nightly"'), /not JSON .* on line \d+/],
    [fileWith().replace('"confirm"', '"deny": [], "confirm"'), /line 13 gives "deny" a second time/],
    [fileWith({ role: { allowDelete: false } }), 'role "buyer": allow_delete is given twice'],
    [fileWith({ role: { confrim: true } }), 'role "buyer": Unknown field "confrim". Nearest: confirm'],
    [fileWith({ role: { confirm: "" } }), 'role "buyer": confirm must be true or false'],
    [fileWith({ role: { max_writes: -1 } }), 'role "buyer": max_writes must be a whole number'],
    [fileWith({ role: { deny: [{}] } }), 'role "buyer": deny must be a list of names'],
    [fileWith({ top: { issuer: "http://login.example.com" } }), "issuer must be a URL that starts with https://"],
    [fileWith({ top: { issuer: undefined } }), 'person 1 ("José Núñez"): a subject needs the provider'],
    [fileWith({ top: { people: undefined } }), "people must be a list"],
    [fileWith({ top: { people: {} } }), "the top level: people must be a list"],
    [fileWith({ top: { people: [null] } }), "person 1: it must be a JSON object, with fields from name, subject"],
    [fileWith({ top: { roles: [] } }), "the top level: roles must be an object"],
    [fileWith({ top: { issuer: null, audience: "a" } }), "the top level: an audience needs an issuer"],
    [fileWith({ person: { name: undefined } }), "person 1: add a name"],
    [fileWith({ person: { name: "Ana\u0000" } }), "name holds an invisible character"],
    [fileWith({ person: { name: "Nightly" } }), 'person 2 ("nightly"): person 1 ("Nightly") has the same name'],
    [fileWith({ person: { token_sha256: sha256("t") } }), "has the same token_sha256"],
    [fileWith({ top: { people: [BUYER, { ...BUYER, name: "other" }] } }), "has the same subject"],
    [fileWith({ person: { subject: 123 } }), "subject must be text in double quotes"],
    [fileWith({ person: { subject: undefined } }), "add a subject"],
    [fileWith({ person: { key_file: "k" } }), "give one of key_env and key_file"],
    [fileWith({ person: { role: "byer" } }), 'Unknown role "byer". Nearest: buyer'],
    [fileWith({ person: { role: "constructor" } }), 'Unknown role "constructor"']
  ])("names the entry and the fix (%#)", (text, message) => expect(parse(text).left).toMatch(message))

  it.each(["api_key", "key_env", "key_file", "token", "token_sha256"])(
    "refuses a secret in %s, and does not repeat it",
    (field) => {
      const { left } = parse(fileWith({ person: { [field]: "xos_pat_secret" } }))
      expect(left).toMatch(/^person 1/)
      expect(left).not.toContain("xos_pat_secret")
    }
  )
})

it("overlapping requests go at once for a burst of 100, then 20 a second unless their person is alone", () => {
  let last = Number.NEGATIVE_INFINITY
  const waitsAt = (now, count, isAlone = false) =>
    Array.from({ length: count }, () => {
      last = nextTurn(last, now, isAlone)
      return Math.max(0, last - now)
    })
  expect(waitsAt(5000, 103)).toEqual([...Array(100).fill(0), 50, 100, 150])
  expect(waitsAt(60_000, 101)).toEqual([...Array(100).fill(0), 50])
  expect(waitsAt(120_000, 500, true)).toEqual(Array(500).fill(0))
  expect(waitsAt(120_000, 2)).toEqual([50, 100])
})
