import type { Plugin } from "esbuild"
export const trimSdk: Plugin = { name: "trim-sdk", setup: () => {} }
