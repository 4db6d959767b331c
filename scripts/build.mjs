import { chmodSync, copyFileSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { dependencies, optionalDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const outdir = process.argv[2] ?? "dist";

// zod is the one library that is bundled: loading its hundred files would take longer than all of `ralph-loop status`.
const installed = Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => name !== "zod");

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: ["index", "cli", "tui", "openclaw", "watchdog"].map((name) => `src/${name}.ts`),
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  chunkNames: "chunks/[name]-[hash]",
  external: [...installed, "@opentui/solid", "solid-js"],
  logLevel: "warning",
});
copyFileSync("node_modules/zod/LICENSE", `${outdir}/zod.LICENSE`);
chmodSync(`${outdir}/cli.js`, 0o755);
