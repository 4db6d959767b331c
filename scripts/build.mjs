import { chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { licensesOf } from "./licenses.mjs";
import { packWasm } from "./pack-wasm.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const outdir = process.argv[2] ?? "dist";

// A library that the source imports from the development dependencies is bundled, into the file of the feature that loads it:
// - zod, whose hundred files would take longer to load than all of `ralph-loop status`;
// - string-width, which only a bundle can load on demand and at once on every Node 20;
// - immer, so that the plugin of it which we turn on reaches no other package in the host;
// - the protocols' SDKs, the page's libraries and the parsers, of whose files and dependencies we need a small part.
const installed = Object.keys(dependencies);

const common = { bundle: true, platform: "node", target: "node20", logLevel: "warning" };

rmSync(outdir, { recursive: true, force: true });
const { metafile } = await build({
  ...common,
  metafile: true,
  entryPoints: [
    "index",
    "cli",
    "tui",
    "openclaw",
    "watchdog",
    "lifecycle/recover",
    "report/look-back",
    "autopsy/matcher/matcher",
  ].map((name) => `src/${name}.ts`),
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
writeFileSync(`${outdir}/LICENSES.txt`, licensesOf(metafile));
await packWasm(`${outdir}/wasm`);
chmodSync(`${outdir}/bin.cjs`, 0o755);
