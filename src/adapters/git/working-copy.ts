import { join } from "node:path";
import { TaskNeedsPerson } from "../../lib/errors.ts";
import { createPathMatcher } from "../../lib/globs.ts";
import { listSome } from "../../lib/text.ts";
import { findRealFile, hasContent, isSpecial, listFilesAt, readStats, remove } from "./disk.ts";
import { isAbsent, isExecutable, isSubmodule } from "./entries.ts";
import { type FileIndex, type FileIndexOptions, openFileIndex } from "./file-index.ts";
import { openGuarded } from "./guarded.ts";
import { listUnexamined } from "./inventory.ts";
import { openLocalFiles } from "./local-files.ts";
import { openModes } from "./modes.ts";
import { listHoldingFolders, withFolders } from "./names.ts";
import { isNoise } from "./noise.ts";
import type { Trees } from "./trees.ts";

export type GitWorkingCopy = ReturnType<typeof openWorkingCopy>;

const isLiteral = (glob: string): boolean => !/[*?{]/.test(glob);

/** One folder of files: the project, a slot or a scratch copy. Paths are from its top. */
export function openWorkingCopy(options: Omit<FileIndexOptions, "isUsers">, trees: Trees) {
  const { shadow, top, folder } = options;
  const local = openLocalFiles(top, shadow.scope, folder, () => index);
  const index: FileIndex = openFileIndex({ ...options, isUsers: local.isUsers });
  const modes = openModes(top, folder);
  const guarded = openGuarded(top, folder);

  /** The files outside the snapshots that lie where `tree` has a new file or folder. The `same` ones hold its bytes. */
  async function findObstacles(tree: string): Promise<{ different: string[]; same: string[] }> {
    const different = new Set<string>();
    const same = new Set<string>();
    const changes = [...(await trees.listDifferences(await index.getCurrentTree(), tree))];
    const leaving = new Set(changes.flatMap(([path, { after }]) => (isAbsent(after) ? path.toLowerCase() : [])));
    for (const [path, { before, after }] of changes) {
      if (!isAbsent(before) || isSubmodule(after) || (shadow.ignoresCase && leaving.has(path.toLowerCase()))) continue;
      const held = await index.listFiles();
      const blocking = withFolders(path).findLast((each) => readStats(top, each)?.isDirectory() === false) ?? path;
      for (const file of listFilesAt(`${top}/${blocking}`)) {
        const found = file.slice(top.length + 1);
        if (held.has(found)) continue;
        const isSame = found === path && hasContent(file, await trees.readEntry(after));
        if (isSame) same.add(found);
        else different.add(found);
      }
    }
    return { different: [...different], same: [...same] };
  }

  /** `current` without the files that `tree` spells in another case. Git would take them for files in its way. */
  async function removeRespelled(current: string, tree: string): Promise<string> {
    const changes = shadow.ignoresCase ? [...(await trees.listDifferences(current, tree))] : [];
    const coming = new Set(changes.flatMap(([path, { before }]) => (isAbsent(before) ? path.toLowerCase() : [])));
    const leaving = changes.filter(([path, { after }]) => isAbsent(after) && coming.has(path.toLowerCase()));
    const removals = leaving.map(([path, { after }]): [string, string] => [path, after]);
    return trees.edit(current, removals);
  }

  /**
   * Changes the files from the latest snapshot to `tree`. Changes nothing if a file is in the way, or was edited since.
   */
  async function restore(tree: string): Promise<void> {
    const current = await index.getCurrentTree();
    if (current === tree) return;
    const { different, same } = await findObstacles(tree);
    if (different.length > 0) {
      const names = listSome(different.map(shadow.fromTop));
      const why = different.some((path) => index.listLarge().includes(path)) ? "is in no checkpoint" : "git ignores";
      throw new TaskNeedsPerson(`the work would overwrite ${names}, which ${why}. Move that out of the way`);
    }
    const written = new Map(
      [...(await trees.listDifferences(current, tree))].filter(([, { after }]) => !isAbsent(after)),
    );
    // Git may remove a folder and make it again, which loses its mode. The time of its creation tells.
    const createdAt = new Map(
      [...listHoldingFolders(written.keys())].map((path) => [path, readStats(top, path)?.birthtimeMs]),
    );
    const special = [...written.keys()].filter((path) => isSpecial(readStats(top, path)));
    for (const path of [...same, ...special]) remove(top, path);
    await index.git.attempt(["update-index", "-q", "--refresh"]);
    const between = await removeRespelled(current, tree);
    await local.keepFoldersDuring(async () => {
      if (between !== current) await index.checkOut(between, { from: current });
      await index.checkOut(tree, { from: between });
    });
    for (const [path, { after }] of written) modes.apply(path, isExecutable(after));
    for (const [path, time] of createdAt) if (time !== readStats(top, path)?.birthtimeMs) modes.apply(`${path}/`);
  }

  /** Guards the files that match and that git could not put back, and all of `always`. */
  async function guard(globs: readonly string[], always: readonly string[]): Promise<void> {
    const matches = createPathMatcher(globs);
    const isProtected = (path: string): boolean => matches(shadow.fromTop(path)) && !index.isOwn(path);
    const { files: tracked, marked } = await index.listTracked();
    const isPlain = (path: string): boolean => findRealFile(top, path) === join(findRealFile(top, ".") ?? top, path);
    const noted = local.getNoted();
    const known =
      globs.length > 0 ? [...(await index.listFiles()), ...noted.files.keys(), ...listUnexamined(noted)] : [];
    const unseen = known
      .filter((path) => isProtected(path) && !isNoise(path))
      .filter((path) => !tracked.has(path) || marked.has(path) || readStats(top, path)?.isSymbolicLink());
    // A path that is named outright may lie behind a link, in a folder of dependencies, or not exist yet.
    const named = globs
      .filter(isLiteral)
      .map(shadow.toTop)
      .filter((path) => path && !index.isOwn(path) && (!isPlain(path) || local.isUsers(path)));
    guarded.guard([...unseen, ...named, ...always]);
  }

  return {
    top,
    index,
    local,
    modes,
    guarded,
    restore,
    guard,
    listPresentLarge: () => index.listLarge().filter((path) => readStats(top, path)),
    /** The large files that are not the user's. */
    listNewLarge: () => index.listLarge().filter((path) => !local.isUsers(path)),
    /** The large files that are new, or are the user's and were changed or removed. */
    listChangedLarge: () => index.listLarge().filter(local.isChanged),
    /** The files outside the snapshots that `restore` would have to write over. */
    listInTheWay: async (tree: string) => (await findObstacles(tree)).different,

    async snapshot(): Promise<string> {
      const tree = await index.snapshot();
      if (!local.isNoted()) await local.note(0);
      return tree;
    },
  };
}
