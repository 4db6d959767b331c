import { existsSync } from "node:fs";
import { copyFile, cp, link, mkdir, readdir, readlink, realpath, symlink } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

/** Files whose change means that a working copy must be set up again. */
export const MANIFEST =
  /(^|\/)(package(-lock)?\.json|(pnpm-lock\.yaml)|(yarn|bun|uv|poetry|Gemfile)\.lock|requirements[^/]*\.txt|pyproject\.toml|go\.(mod|sum)|Cargo\.toml)$/;
const LINKED = /^(\.venv|venv|vendor)$/;
const COPIED = /^(\.env(\..*)?|\.npmrc|opencode\.jsonc?|settings\.local\.json)$/;

/** Hard links are quick, and, unlike one symlink, let a monorepo's packages resolve to the copy's own code. */
async function linkTree(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  await Promise.all(
    (await readdir(from, { withFileTypes: true })).map(async (entry) => {
      const [source, target] = [join(from, entry.name), join(to, entry.name)];
      if (entry.isDirectory()) await linkTree(source, target);
      else if (entry.isSymbolicLink()) await symlink(await readlink(source), target);
      else if (entry.isFile()) await link(source, target).catch(() => copyFile(source, target));
    }),
  );
}

/** Gives a new working copy the ignored files that common projects need in order to run. */
export async function lendDependencies(top: string, copy: string, ignored: readonly string[]): Promise<void> {
  for (const path of ignored) {
    const [source, target, name] = [join(top, path), join(copy, path.replace(/\/$/, "")), basename(path)];
    if (existsSync(target) || !existsSync(source)) continue;
    if (name === "node_modules") await linkTree(await realpath(source), target);
    else if (COPIED.test(name) || name === ".opencode" || basename(dirname(path)) === ".opencode") {
      await cp(source, target, { recursive: true, verbatimSymlinks: true });
    } else if (LINKED.test(name)) {
      await mkdir(dirname(target), { recursive: true });
      await symlink(source, target, "junction");
    }
  }
}
