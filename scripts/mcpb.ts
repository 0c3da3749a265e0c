// Packs the built command as xos-mcp.mcpb, for Claude Desktop. Packing validates the manifest.
import { execSync } from "node:child_process"
import { cpSync, mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

const stage = mkdtempSync(join(tmpdir(), "xos-mcpb-"))
cpSync("packaging/manifest.json", join(stage, "manifest.json"))
for (const file of [
  "LICENSE",
  "dist/xos-mcp.cjs",
  "dist/command",
  "dist/sql",
  "dist/review.html",
  "dist/THIRD-PARTY-NOTICES.txt"
])
  cpSync(file, join(stage, file), { recursive: true })
execSync(`mcpb pack "${stage}" xos-mcp.mcpb`, { stdio: "inherit" })
rmSync(stage, { recursive: true })
