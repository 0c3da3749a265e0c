// Builds dist/sql/: the engine's child process, and PostgreSQL itself as three compressed files.
import { createHash } from "node:crypto"
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import { brotliCompressSync, constants } from "node:zlib"
import type { Plugin } from "esbuild"
import manifest from "../package.json" with { type: "json" }

// A quarter smaller than gzip. Quality 10 saves 0.4 MB more, and takes nine times as long.
const BROTLI = { params: { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 } }

const INTEGERS = ["int2", "int4", "int8"]

// `xos` comes before `pg_catalog` in the search path, so that 7/2 is 3.5 and a share of two counts is not 0.
const SETUP = [
  "create schema xos",
  ...INTEGERS.flatMap((left) =>
    INTEGERS.flatMap((right) => [
      `create function xos.divide(${left}, ${right}) returns numeric immutable strict return $1::numeric / $2::numeric`,
      `create operator xos./ (leftarg = ${left}, rightarg = ${right}, function = xos.divide)`
    ])
  ),
  "create function xos.round(float8, int4) returns numeric immutable strict return round($1::numeric, $2)",
  // PostgreSQL's own would make an instant of the date, and so need a time zone.
  "create function xos.date_trunc(text, date) returns date immutable strict return date_trunc($1, $2::timestamp)::date",
  // ILIKE finds `Café` by `cafe`, unless the pattern has accents. The subquery keeps the operator in the plan as it is.
  String.raw`create function xos.without_marks(text, letters text) returns text immutable strict return case
    when octet_length($1) = length($1) then $1 else normalize(regexp_replace(replace(replace(replace(translate(
      normalize($1, nfd), 'øØ‘’“”', $$oO''""$$), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe'), '(' || $2 || ')[\u0300-\u036f]+', '\1', 'gi')) end`,
  "create function xos.unaccent(text) returns text immutable strict return translate(xos.without_marks($1, '.'), 'łŁđĐı', 'lLdDi')",
  String.raw`create function xos.is_like(text, text) returns bool immutable strict return (select case
    when texticlike($1, $2) then true when octet_length($1 || $2) = length($1 || $2) then false
    when normalize($2, nfd) ~ '[\u0300-\u036f]' then texticlike(normalize($1), normalize($2))
    else texticlike(xos.without_marks($1, '[aeiouycn]'), xos.without_marks($2, '[aeiouycn]')) end)`,
  "create function xos.is_unlike(text, text) returns bool immutable strict return (select not xos.is_like($1, $2))",
  "create operator xos.~~* (leftarg = text, rightarg = text, function = xos.is_like)",
  "create operator xos.!~~* (leftarg = text, rightarg = text, function = xos.is_unlike, negator = operator(xos.~~*))",
  "create role reader",
  "grant usage on schema xos to reader",
  "update pg_database set datistemplate = false",
  "drop database template0",
  "drop database template1",
  "vacuum full",
  "vacuum freeze analyze",
  "checkpoint"
]

/** Running initdb here saves every user two seconds and 500 MB at the first query. */
const emptyDatabase = async (): Promise<Uint8Array> => {
  const { PGlite } = await import("@electric-sql/pglite")
  const postgres = await PGlite.create({
    initDbStartParams: ["--wal-segsize=1", "--locale-provider=icu", "--icu-locale=und"],
    startParams: [...PGlite.defaultStartParams, "-c", "min_wal_size=2MB", "-c", "max_wal_size=2MB"]
  })
  for (const statement of SETUP) await postgres.exec(statement)
  const image = await postgres.dumpDataDir("none")
  await postgres.close()
  return new Uint8Array(await image.arrayBuffer())
}

/** Making the files takes seconds, so they are kept for as long as PGlite's version and this recipe stay the same. */
export const copyEngineFiles = async (folder: string): Promise<void> => {
  const recipe = createHash("sha256")
    .update(readFileSync(new URL(import.meta.url)))
    .digest("hex")
    .slice(0, 12)
  const cache = `node_modules/.cache/xos-mcp/sql-${manifest.devDependencies["@electric-sql/pglite"]}-${recipe}`
  if (!existsSync(cache)) {
    const pglite = dirname(createRequire(import.meta.url).resolve("@electric-sql/pglite"))
    const draft = `${cache}.${process.pid}`
    const files = {
      "pglite.wasm": readFileSync(join(pglite, "pglite.wasm")),
      "pglite.data": readFileSync(join(pglite, "pglite.data")),
      "database.tar": await emptyDatabase()
    }
    mkdirSync(draft, { recursive: true })
    for (const [name, content] of Object.entries(files))
      writeFileSync(join(draft, `${name}.br`), brotliCompressSync(content, BROTLI))
    renameSync(draft, cache)
  }
  cpSync(cache, folder, { recursive: true })
}

/** Tells a bundle where the engine is, from its own folder. */
export const engineAt = (path: string): Plugin => ({
  name: "engine-at",
  setup: (bundler) => {
    bundler.onLoad({ filter: /sql[\\/]location\.ts$/ }, () => ({
      contents: `export const enginePath = () => require.resolve(${JSON.stringify(path)})`
    }))
    bundler.onResolve({ filter: /sql\/engine\.cjs$/ }, () => ({ path, external: true }))
  }
})
