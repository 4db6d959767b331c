// npm runs this after `npm install` in a checkout, before `npm pack`, and when installing from a git URL.
//
// For `npm install --global <git URL>`, npm clones the repository and runs a second `npm install` there to fetch the
// build's tools. That one inherits --global: it fetches nothing, and replaces the package's final folder with a link
// to the clone, which is about to be deleted. Both are mended here. package.json bundles one small dependency because
// npm then unpacks this package before the others, and not while its folder is that link.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";

const { npm_config_global: global, npm_config_global_prefix: prefix = "", npm_execpath: npm } = process.env;
const inNpmsClone = global === "true" && basename(process.cwd()).startsWith("git-clone");

if (inNpmsClone && !existsSync("node_modules/esbuild")) {
  const flags = [
    "--global=false",
    "--prefix=.",
    "--include=dev",
    "--ignore-scripts",
    "--no-save",
    "--no-audit",
    "--no-fund",
  ];
  const { status } = spawnSync(process.execPath, [npm, "install", ...flags], { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
await import("./build.mjs");

const target = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "ralphproof");
const linkedHere =
  lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink() &&
  existsSync(target) &&
  realpathSync(target) === realpathSync(".");
// The second install sets this variable, and still needs its link.
if (inNpmsClone && linkedHere && !process.env._PACOTE_NO_PREPARE_) {
  unlinkSync(target);
  mkdirSync(target);
}
