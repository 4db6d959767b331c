// Checks the package as it would be published: its manifest, its files, and that it runs once installed.
// It takes the path of a tarball, or else packs one.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim();
const { version, exports, files } = JSON.parse(readFileSync("package.json", "utf8"));
if (process.env.GITHUB_REF_TYPE === "tag")
  assert.equal(process.env.GITHUB_REF_NAME, `v${version}`, "the tag must be the package's version");

function pack(folder) {
  const printed = run(".", "npm", "pack", "--silent", "--pack-destination", folder);
  return join(folder, printed.split("\n").at(-1));
}

const folder = mkdtempSync(join(tmpdir(), "ralphproof-release-"));
try {
  const tarball = process.argv[2] ? resolve(process.argv[2]) : pack(folder);
  console.log(run(".", "npx", "--no-install", "publint", "--strict", tarball));
  writeFileSync(join(folder, "package.json"), "{}");
  run(folder, "npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", tarball);
  for (const path of [...files, ...Object.values(exports), "README.md", "LICENSE"]) {
    const isPacked = existsSync(join(folder, "node_modules/ralphproof", path.replace(/^!/, "")));
    if (path.startsWith("!")) assert.ok(!isPacked, `${path.slice(1)} must not be in the package`);
    else assert.ok(isPacked, `${path} is missing from the package`);
  }
  const megabytes = readdirSync(join(folder, "node_modules"), { recursive: true })
    .map((path) => lstatSync(join(folder, "node_modules", path)))
    .reduce((sum, { blocks }) => sum + (blocks * 512) / 1e6, 0);
  assert.ok(megabytes < 60, `the package takes ${megabytes.toFixed(0)} MB on disk`);
  assert.equal(run(folder, "npx", "--no-install", "ralph-loop", "--version"), version);
  const shape =
    'const plugin = await import("ralphproof"); console.log(Object.keys(plugin), Object.keys(plugin.default).join())';
  assert.equal(run(folder, process.execPath, "--input-type=module", "-e", shape), "[ 'default' ] id,server,setup");
  console.log(`ralphproof ${version} is fit to publish. Installed, it takes ${megabytes.toFixed(0)} MB.`);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
