import { copyFileSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { packWasm } from "../../scripts/pack-wasm.mjs";
import { scratch } from "../support/files.ts";
import { repository } from "../support/programs.ts";

/** An edit to a module's source, or another module from gates-off/ in its place. */
type Damage = { file: RegExp; find: RegExp; put: string } | { file: RegExp; standIn: string };

/** Ways to break the product, which show that the campaign's checks can fail. */
export const SABOTAGE = {
  "checks-always-pass": [
    { file: /checks.verdict\.ts$/, find: /export function decideVerdict\(.*\{/, put: '$& return { kind: "shown" };' },
  ],
  // The next three put back faults that a release had.
  "ignored-code-passes": [
    { file: /engine.unseen\.ts$/, find: /export async function examineUnseen\([^{]*\{/, put: "$& return {};" },
  ],
  "modes-are-lost": [{ file: /git.modes\.ts$/, find: /\bchmodSync\(/g, put: "Array(" }],
  "line-ends-are-converted": [{ file: /git.shadow\.ts$/, find: /, EXACT_BYTES,/, put: ', "",' }],
  "no-sweep": [{ file: /process.sweep\.ts$/, find: /export function sweep\(.*\{/, put: "$& return;" }],
  "all-may-leave": [{ file: /engine.outgoing\.ts$/, standIn: "outgoing.ts" }],
  "nothing-is-kept": [
    { file: /keep.keeper\.ts$/, standIn: "keeper.ts" },
    { file: /keep.users-files\.ts$/, standIn: "users-files.ts" },
  ],
} satisfies Record<string, Damage[]>;
export type Sabotage = keyof typeof SABOTAGE;

function saboteur(damage: Damage): Plugin {
  return {
    name: "saboteur",
    setup: (bundler) =>
      bundler.onLoad({ filter: damage.file }, ({ path }) => {
        if ("standIn" in damage)
          return { contents: readFileSync(join(repository, "test/faults/gates-off", damage.standIn)), loader: "ts" };
        const { find, put } = damage;
        const source = readFileSync(path, "utf8");
        if (!find.test(source)) throw new Error(`${path} no longer holds ${find}`);
        return { contents: source.replace(find, put), loader: "ts" };
      }),
  };
}

/** A package whose executable is the stand-in, beside the product's own watchdog. Returns its root. */
export async function bundleStandIn(...sabotage: Sabotage[]): Promise<string> {
  const root = scratch();
  copyFileSync(join(repository, "package.json"), join(root, "package.json"));
  for (const name of ["node_modules", "runner-hooks"]) symlinkSync(join(repository, name), join(root, name));
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  await build({
    absWorkingDir: repository,
    entryPoints: { cli: "test/faults/stand-in/cli.ts", watchdog: "src/watchdog.ts" },
    outdir: join(root, "dist"),
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    external: Object.keys(dependencies),
    plugins: sabotage.flatMap((name): Damage[] => SABOTAGE[name]).map(saboteur),
    logLevel: "error",
  });
  await packWasm(join(root, "dist/wasm"));
  writeFileSync(join(root, "dist/bin.cjs"), 'import("./cli.js");\n');
  return root;
}
