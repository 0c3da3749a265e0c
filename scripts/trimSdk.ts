import { readFileSync } from "node:fs"
import type { Plugin } from "esbuild"

const SCHEMA_CONSTANT = /^((?:export )?const \w+Schema = )([\s\S]*?);\n(?=\/\*|\/\/|export |const )/gm

/** Keeps the SDK from doing, at every start, work that this server never uses. Its behaviour stays the same. */
export const trimSdk: Plugin = {
  name: "trim-sdk",
  setup: (bundler) => {
    // The SDK ships two validators. The light one is in the bundle already; Ajv would be loaded and never called.
    bundler.onLoad({ filter: /sdk.dist.esm.validation.ajv-provider\.js$/ }, () => ({
      contents: 'export { CfWorkerJsonSchemaValidator as AjvJsonSchemaValidator } from "./cfworker-provider.js"'
    }))
    // It builds a schema for every message of the protocol. Marked pure, those that nothing refers to are dropped.
    bundler.onLoad({ filter: /sdk.dist.esm.types\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace(SCHEMA_CONSTANT, "$1/* @__PURE__ */ (() => $2)();\n")
    }))
  }
}
