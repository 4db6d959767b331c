// Installed dependencies for another working copy. They are copied, never linked, so that nothing which is done there
// reaches the user's own.
import { constants, realpathSync } from "node:fs";
import { copyFile, readFile, readlink, symlink, utimes, writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve } from "node:path";
import { ifExists } from "../disk/files.ts";
import { isWithin } from "../disk/paths.ts";
import { leadsToHidden } from "../sandbox/confinement.ts";
import { makeFolder, namesIn, remove, statOf } from "./disk.ts";
import { onDisk } from "./names.ts";

/** Files whose change means that a working copy must be set up again. */
export const MANIFEST =
  /(^|\/)((package(-lock)?|npm-shrinkwrap|composer)\.json|pnpm-lock\.yaml|(yarn|bun|uv|poetry|pdm|Cargo|composer)\.lock|bun\.lockb|(Gem|Pip)file(\.lock)?|requirements[^/]*\.txt|(pyproject|Cargo)\.toml|setup\.(py|cfg)|go\.(mod|sum)|pom\.xml|build\.gradle(\.kts)?)$/;
/** Where installers write the project's absolute path: launchers, and the hooks of Python's editable installs. */
const HOLDS_PATHS = /[\\/](\.?bin|Scripts)[\\/][^\\/]+$|\.(pth|egg-link)$|[\\/]_+editable[^\\/]*\.py$/;
const SCRIPT_LIMIT = 1 << 18;

/** Folders of the original, each with its counterpart in the copy. The first that holds a path applies. */
type Moves = readonly (readonly [from: string, to: string])[];

function moved(path: string, moves: Moves): string {
  const move = moves.find(([from]) => isWithin(from, path));
  return move ? join(move[1], relative(move[0], path)) : path;
}

/** The text with each whole mention of the folder `from` turned into `to`. */
export function withFolderMoved(text: string, from: string, to: string): string {
  const pattern = new RegExp(`${from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?=$|[\\\\/:;'"\\r\\n])`, "g");
  return text.replace(pattern, () => to);
}

async function repoint(file: string, [from, to]: Moves[number]): Promise<void> {
  const bytes = await readFile(onDisk(file));
  if (bytes.includes(from) && !bytes.includes(0))
    await writeFile(onDisk(file), withFolderMoved(bytes.toString("utf8"), from, to));
}

/** Makes `to` a copy of `from`. Files with the same size and time are skipped. */
async function mirror(from: string, to: string, moves: Moves): Promise<void> {
  const [source, target] = [statOf(from), statOf(to)];
  if (source?.isDirectory()) {
    if (!target?.isDirectory()) remove(to);
    makeFolder(to);
    const names = new Set([...namesIn(from), ...namesIn(to)]);
    await Promise.all([...names].map((name) => mirror(join(from, name), join(to, name), moves)));
    return;
  }
  if (source?.isFile() && source.size === target?.size && Math.abs(source.mtimeMs - target.mtimeMs) < 1) return;
  if (target) remove(to);
  if (source?.isSymbolicLink()) {
    const leadsTo = resolve(dirname(from), await readlink(onDisk(from)));
    await symlink(moved(leadsTo, moves), onDisk(to), statOf(leadsTo)?.isDirectory() ? "junction" : "file");
  } else if (source?.isFile()) {
    await copyFile(onDisk(from), onDisk(to), constants.COPYFILE_FICLONE);
    await utimes(onDisk(to), source.atimeMs / 1000, source.mtimeMs / 1000);
    const tops = moves.at(-1);
    if (tops && source.size < SCRIPT_LIMIT && HOLDS_PATHS.test(to)) await repoint(to, tops);
  }
}

/** Copies a folder from the working copy at `top` to the one at `copy`. Paths and links into the first follow it. */
export async function copyDependencies(top: string, copy: string, path: string): Promise<void> {
  const real = ifExists(() => realpathSync(join(top, path)));
  if (!real || leadsToHidden(join(top, path), real)) return;
  const target = join(copy, path);
  const itself = [real, target] as const;
  await mirror(real, target, [itself, [top, copy]]);
}
