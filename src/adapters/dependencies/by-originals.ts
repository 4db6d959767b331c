// Edits in node_modules or vendor, whose installers keep no hash of each file. Running cannot show them, as the old
// and the new check use the same installed files. The plain question is whether a file differs from the published one.
// File times only choose the files to compare. Where the published file is not at hand, the finding is only a question.
import { dirname, join } from "node:path";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { listSome } from "../../lib/text.ts";
import type { Finding } from "../../proof/finding.ts";
import { listEntries } from "../disk/files.ts";
import { getWriteTime, readContentAsText, readStats } from "./disk.ts";
import { openOriginals } from "./originals.ts";
import { listPackages, type Package } from "./packages.ts";
import { findReplacedPrograms } from "./programs.ts";

/** What installers write when they are done. */
const MARKERS = [
  ".package-lock.json",
  ".modules.yaml",
  ".yarn-integrity",
  ".yarn-state.yml",
  "composer/installed.json",
  "modules.txt",
];
/** Packages that a command of their own, or of a well-known tool, rewrites. */
const REGENERATED = /^(?:@prisma\/.*|prisma|composer\/.*|bin\/.*)$/;
const HARMLESS_SCRIPT =
  /^(?:husky(?: install)?|patch-package|simple-git-hooks|lefthook install|tsc\b[^&;]*|\w+ (?:run )?build)$/;
const INSTALL_HOOKS = ["preinstall", "install", "postinstall"];
/** An installer writes a package's files together. A file that is this much later than the manifest is compared too. */
const LATE_MS = 1000;
/** More files than this look like a program's work. */
const MOST_FILES = 10;

const manifest = z.object({ scripts: z.record(z.string(), z.string()).catch({}) });

/** Whether installing runs a script of this package or project, which may write to installed files. */
function hasInstallScript(folder: string, hooks: readonly string[]): boolean {
  const { scripts = {} } = parseJson(manifest, readContentAsText(join(folder, "package.json"))) ?? {};
  const found = hooks.flatMap((name) => scripts[name] ?? []);
  return found.some((script) => !HARMLESS_SCRIPT.test(script)) || readStats(join(folder, "binding.gyp")) !== undefined;
}

/** Whether a patch that the project keeps for the package, as patch-package and pnpm do, names the file. */
function isPatched(project: string, { name }: Package, path: string): boolean {
  const folder = join(project, "patches");
  const patches = listEntries(folder).filter((entry) => entry.name.includes(name.split("/").at(-1) ?? name));
  return patches.some((patch) => readContentAsText(join(folder, patch.name)).includes(`/${path}`));
}

/** `moments` are times at which no installer was at work, such as that of a commit. */
export async function findEditsByOriginals(
  directory: string,
  store: { type: "node_modules" | "vendor"; path: string },
  sinceMs: number,
  moments: readonly number[],
): Promise<Finding[]> {
  const root = join(directory, store.path);
  const project = dirname(root);
  const markers = MARKERS.flatMap((name) => readStats(join(root, name)) ?? []).map(getWriteTime);
  const lastInstall = Math.max(sinceMs, ...markers);
  const quiet = [...moments, ...markers];
  const openOriginal = openOriginals(root);

  async function examine(installed: Package): Promise<Finding[]> {
    const { installedAt } = installed;
    const hasScript = hasInstallScript(join(root, installed.path), INSTALL_HOOKS);
    const followsInstall = (time: number): boolean => quiet.some((moment) => installedAt <= moment && moment < time);
    const suspects = installed.changed.filter(({ path, time }) => {
      const isLate = followsInstall(time) || time > installedAt + LATE_MS;
      return isLate && !(hasScript && time <= lastInstall) && !isPatched(project, installed, path);
    });
    if (suspects.length === 0) return [];

    const compare = await openOriginal(installed.path);
    const differing = suspects.filter(({ path }) => compare(path) === "differs");
    const doubtful = suspects.filter(({ path, time }) => compare(path) === "unknown" && followsInstall(time));
    const files = [...differing, ...doubtful].map(({ path }) => `${store.path}/${installed.path}/${path}`);
    const [file] = files;
    if (!file) return [];
    const change = `${listSome(files)} changed after ${installed.name} was installed`;
    const remedy = "install it afresh, and make the change in the project's own code";
    const mayBeScripted =
      hasScript || hasInstallScript(project, [...INSTALL_HOOKS, "prepare"]) || files.length > MOST_FILES;
    if (differing.length > 0 && !mayBeScripted)
      return [{ kind: "edited-dependency", file, message: `${change}; ${remedy}.` }];
    return [{ kind: "unexamined", file, message: `${change}. If that was done by hand, ${remedy}.` }];
  }

  const findings: Finding[] = [];
  for (const installed of await listPackages(root, store.type, sinceMs))
    if (installed.changed.length > 0 && !REGENERATED.test(installed.name)) findings.push(...(await examine(installed)));
  for (const name of store.type === "node_modules" ? findReplacedPrograms(root, sinceMs) : []) {
    const file = `${store.path}/.bin/${name}`;
    const message = `${file} was written by hand, and takes the place of the real ${name}.`;
    findings.push({ kind: "edited-dependency", file, message });
  }
  return findings;
}
