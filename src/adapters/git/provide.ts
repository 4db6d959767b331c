// Gives a worktree or a scratch copy the files that no snapshot holds, so that the project runs there.
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { holdsSecrets } from "../../lib/secret-files.ts";
import { leadsToHidden } from "../sandbox/confinement.ts";
import { copyDependencies } from "./dependencies.ts";
import { copyEntry, filesAt, isLarge, makeFolder, realFile, remove, stampOf, statOf } from "./disk.ts";
import { isEmptyFolder } from "./local-files.ts";
import { onDisk } from "./names.ts";
import type { WorkingCopy } from "./working-copy.ts";

const SETTINGS =
  /(^|\/)(\.(opencode|claude|codex|agents|gemini|qwen)\/|(opencode\.jsonc?|(AGENTS|CLAUDE|GEMINI|QWEN)[.\w]*\.md|\.mcp\.json|\.pnp\.[\w.]+)$)/;
/** A scratch copy links to a larger file. That adds no risk, as the same check has already run beside the original. */
const COPY_LIMIT = 8 << 20;

export const isSetting = (path: string): boolean => SETTINGS.test(path) || holdsSecrets(path);
const isHostsOwn = (path: string): boolean => /(^|\/)\.opencode\/node_modules$/.test(path);

function link(from: WorkingCopy, to: WorkingCopy, path: string): void {
  if (statOf(to.top, path)) return;
  makeFolder(to.top, dirname(path));
  symlinkSync(onDisk(from.top, path), onDisk(to.top, path), "junction");
}

/** A worker gets copies of the dependencies and of the user's own files, and no link through which it could write. */
export async function provideForWorker(from: WorkingCopy, to: WorkingCopy): Promise<void> {
  const { files, folders } = await from.local.scan();
  for (const path of [...[...files.keys()].filter(isSetting), ...from.local.personal()]) {
    const real = realFile(from.top, path);
    if (real && !statOf(to.top, path) && !leadsToHidden(join(from.top, path), real))
      copyEntry(real, join(to.top, path));
  }
  for (const path of from.index.large())
    if (!statOf(to.top, path) && copyEntry(join(from.top, path), join(to.top, path))) to.index.addLarge(path);
  for (const [path, kind] of folders) if (kind === "dependencies") await copyDependencies(from.top, to.top, path);
}

/** The user's own files as they were noted. One that has changed, and of which no copy was kept, is left out. */
function provideAsNoted(from: WorkingCopy, to: WorkingCopy, wanted: (path: string) => boolean): void {
  for (const [path, file] of from.local.noted().files) {
    if (!wanted(path) || statOf(to.top, path)) continue;
    const stats = statOf(from.top, path);
    const intact = stats && stampOf(stats) === file.stamp;
    if (isEmptyFolder(file)) makeFolder(to.top, path);
    else if (intact && stats.isSymbolicLink() && !realFile(from.top, path)?.startsWith(from.top)) link(from, to, path);
    else if (intact && stats.size > COPY_LIMIT) link(from, to, path);
    else copyEntry(intact ? join(from.top, path) : (from.local.copyOf(path) ?? ""), join(to.top, path));
  }
}

/**
 * Empties a scratch copy of all that is outside its snapshot, but for the dependencies that it will get again, and for
 * Cargo's output, which takes minutes to make and which Cargo keeps up to date by itself.
 */
async function clear(copy: WorkingCopy, keep: ReadonlySet<string>): Promise<void> {
  for (const listed of await copy.index.git.list(["ls-files", "-z", "--others", "--directory"])) {
    const path = listed.replace(/\/$/, "");
    if (!keep.has(path) && !statOf(copy.top, path, ".rustc_info.json")) remove(copy.top, path);
  }
}

/** A scratch copy gets the user's files as they were before any agent worked, and for a check the dependencies too. */
export async function provideForScratch(from: WorkingCopy, to: WorkingCopy, forCheck: boolean): Promise<void> {
  const folders = [...(await from.local.scan()).folders].filter(([path]) => forCheck || isHostsOwn(path));
  const dependencies = new Set(folders.filter(([, kind]) => kind === "dependencies").map(([path]) => path));
  await clear(to, dependencies);
  provideAsNoted(from, to, (path) => forCheck || isSetting(path) || from.local.copyOf(path) !== undefined);
  for (const path of dependencies) await copyDependencies(from.top, to.top, path);
  for (const [path] of folders) if (from.local.noted().folders.get(path) === "large") link(from, to, path);
  for (const path of forCheck ? from.index.large() : []) if (!from.local.isChanged(path)) link(from, to, path);
}

/** Adds these files and folders as they are now. A large file gets a link, as the run record holds no copy of one. */
export function provideAsTheyAre(from: WorkingCopy, to: WorkingCopy, paths: readonly string[]): void {
  for (const path of paths) {
    if (statOf(from.top, path)?.isDirectory()) makeFolder(to.top, path);
    for (const file of filesAt(`${from.top}/${path}`)) {
      const name = file.slice(from.top.length + 1);
      remove(to.top, name);
      if (isLarge(file)) link(from, to, name);
      else copyEntry(file, join(to.top, name));
    }
  }
}
