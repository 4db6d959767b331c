import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { program, repository } from "./programs.ts";

const manifest = JSON.parse(readFileSync(join(repository, "package.json"), "utf8"));
const { files, bundleDependencies } = manifest;
const SHIPPED: string[] = files.filter((entry) => !entry.startsWith("!"));
const PACKED: string[] = [...SHIPPED, ...bundleDependencies.map((name) => `node_modules/${name}`)];

export const npm = (cwd: string, ...args: string[]) =>
  execFileSync("npm", [...args, "--no-audit", "--no-fund", "--prefer-offline"], {
    cwd,
    encoding: "utf8",
    stdio: "pipe",
  });

/** Builds and packs the working tree in `folder`, so that the checkout's own dist/ stays as it is. */
function pack(folder: string): string {
  const source = join(folder, "source");
  for (const name of ["README.md", "LICENSE", ...PACKED.filter((entry) => entry !== "dist")]) {
    cpSync(join(repository, name), join(source, name), { recursive: true });
  }
  // npm 10 runs `prepare` even under --ignore-scripts, and the build is done here.
  writeFileSync(join(source, "package.json"), JSON.stringify({ ...manifest, scripts: {} }, null, 2));
  execFileSync(process.execPath, [join(repository, "scripts/build.mjs"), join(source, "dist")]);
  return join(source, npm(source, "pack").trim().split("\n").at(-1)!);
}

/** Installs the package outside the checkout. `.ci/run` packs it once, and names the tarball in RALPH_TEST_TARBALL. */
export function installPacked(folder: string) {
  const tarball = process.env.RALPH_TEST_TARBALL ?? pack(folder);
  const app = join(folder, "installed here");
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), "{}");
  npm(app, "install", tarball);
  return { tarball, root: join(app, "node_modules/ralphproof") };
}

/** Vitest calls this for each project that needs the package. The first call installs it for all of them. */
export default function setup({ vitest }: TestProject) {
  if ("package" in vitest.getProvidedContext()) return;
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ralph-package-")));
  program("opencode-1");
  vitest.provide("package", installPacked(folder));
  return () => rmSync(folder, { recursive: true, force: true });
}
