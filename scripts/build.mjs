import { chmodSync, copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { packWasm } from "./pack-wasm.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const outdir = process.argv[2] ?? "dist";

// zod is bundled: loading its hundred files would take longer than all of `ralph-loop status`. So is string-width,
// a development dependency, which only a bundle can load on demand and at once on every Node 20.
// immer is bundled so that the plugin of it which we turn on reaches no other package in the host.
// The libraries of the report's page and the SDK of the Agent Client Protocol are development dependencies too. Each
// goes into the file of the one feature that loads it.
// So are web-tree-sitter and @ast-grep/wasm, development dependencies of whose files we need only a small part.
const bundled = ["zod", "immer"];
const installed = Object.keys(dependencies).filter((name) => !bundled.includes(name));

const D3 = ["array", "color", "format", "interpolate", "scale", "shape"];

const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };

rmSync(outdir, { recursive: true, force: true });
await build({
  ...common,
  entryPoints: ["index", "cli", "tui", "openclaw", "watchdog", "runner/recover", "autopsy/matcher/matcher"].map(
    (name) => `src/${name}.ts`,
  ),
  outdir,
  entryNames: "[name]",
  chunkNames: "chunks/[name]-[hash]",
  splitting: true,
  format: "esm",
  external: [...installed, "@opentui/solid", "solid-js"],
});

// Of what is loaded on demand, the executable's own file holds only `status`. The rest is left to the bundle above.
const onlyStatus = ({ kind, path }) =>
  kind === "dynamic-import" && !/\/(main|history)\.ts$/.test(path)
    ? { path: `./${basename(path, ".ts")}.js`, external: true }
    : undefined;
await build({
  ...common,
  entryPoints: ["src/bin.ts"],
  outfile: `${outdir}/bin.cjs`,
  format: "cjs",
  minify: true,
  external: installed,
  define: { "import.meta.url": "ownUrl" },
  banner: { js: 'const ownUrl = require("node:url").pathToFileURL(__filename).href;' },
  plugins: [{ name: "only-status", setup: (bundler) => bundler.onResolve({ filter: /\.ts$/ }, onlyStatus) }],
});
for (const name of bundled) copyFileSync(`node_modules/${name}/LICENSE`, `${outdir}/${name}.LICENSE`);
for (const name of ["string-width", "get-east-asian-width", "strip-ansi", "ansi-regex"])
  copyFileSync(`node_modules/${name}/license`, `${outdir}/${name}.LICENSE`);
for (const name of [
  "@agentclientprotocol/sdk",
  "diff2html",
  "diff",
  "@profoundlogic/hogan",
  "internmap",
  ...D3.map((part) => `d3-${part}`),
]) {
  const license = readdirSync(`node_modules/${name}`).find((file) => /^licen[cs]e/i.test(file));
  copyFileSync(`node_modules/${name}/${license}`, `${outdir}/${basename(name)}.LICENSE`);
}
await packWasm(`${outdir}/wasm`);
chmodSync(`${outdir}/bin.cjs`, 0o755);
