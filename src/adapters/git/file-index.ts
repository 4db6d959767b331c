// Decides which files are the work. Every snapshot, and so every check, review and commit, goes by this.
import type { Stats } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { SetupError } from "../../lib/errors.ts";
import { findRespelled } from "./case-renames.ts";
import { isReadable, isSpecial, readStats } from "./disk.ts";
import { isAbsent, parseDifferences, removeEntries, setEntries, updateIndex } from "./entries.ts";
import { withFolders } from "./names.ts";
import { isLinkedWorktree, isNoise, NOISE } from "./noise.ts";
import type { Shadow } from "./shadow.ts";
import { openSizeLimit } from "./size-limit.ts";
import { readStored, writeStored } from "./stored.ts";
import { type Tracked, watchTracked } from "./tracked.ts";

const paths = z.array(z.string()).default([]);
const NOTES = {
  /** The first snapshot, and the inner repositories that were there then. */
  first: z.object({ tree: z.string(), inner: paths }).optional(),
  inner: paths,
  byProducts: paths,
  outputs: paths,
  /** Tracked files that the disk already spelled in another case at the start. They keep the spelling that git has. */
  misspelled: paths,
  /** Left out for their size. A file of the user's stays listed if it shrinks or goes, so that this is reported. */
  large: paths,
};

/** How often a snapshot is tried when a file is unreadable, or changes too fast to be read. */
const TRIES = 3;
/** Git looks into an inner repository as into any folder once the index has an entry below it. */
const PLACEHOLDER = ".ralph-placeholder";

export interface FileIndexOptions {
  shadow: Shadow;
  top: string;
  /** The index's name, and the folder for this working copy's notes. */
  name: string;
  folder: string;
  inRepository: boolean;
  /** Files and folders that the run itself writes. */
  ownFiles: ReadonlySet<string>;
  /** Whether our standard output or error goes to this file. */
  isOutput(file: Stats): boolean;
  /** Whether the file was ignored when the work began. It then stays out, whatever becomes of the ignore rules. */
  isUsers(path: string): boolean;
}

export type FileIndex = ReturnType<typeof openFileIndex>;

/**
 * A working copy's files as a git index of the run's own. It holds what the repository and its inner ones track and
 * what they do not ignore. Paths are from the top.
 */
export function openFileIndex(options: FileIndexOptions) {
  const { shadow, top, ownFiles } = options;
  const git = shadow.git(options.name, top);
  const notesFile = join(options.folder, "index.json");
  const notes = readStored(NOTES, notesFile) ?? z.object(NOTES).parse({});
  const readTracked = watchTracked(top, shadow.scope, options.inRepository);
  const isTooLarge = openSizeLimit(shadow, git);
  let saved = JSON.stringify(notes);
  /** The index's tree and its paths, while they are known. */
  let tree: string | undefined;
  let indexed: Set<string> | undefined;

  function save(): void {
    const text = JSON.stringify(notes);
    if (text !== saved) writeStored(notesFile, notes);
    saved = text;
  }

  const listTracked = (): Promise<Tracked> => readTracked(notes.inner);
  /** Whether the run itself writes the file. */
  const isOwn = (path: string): boolean =>
    notes.outputs.includes(path) || withFolders(path).some((each) => ownFiles.has(each));

  async function listFiles(): Promise<ReadonlySet<string>> {
    indexed ??= new Set(await git.list(["ls-files", "-z"]));
    return indexed;
  }

  async function drop(paths: string[]): Promise<void> {
    if (paths.length > 0) tree = undefined;
    await removeEntries(git, paths);
    for (const path of paths) indexed?.delete(path);
  }

  /** Each of the paths that was renamed only in its case, with its new name. */
  async function findCaseRenames(known: readonly string[], excludes: string[]): Promise<Map<string, string>> {
    if (!shadow.ignoresCase) return new Map();
    const exactGit = shadow.git(options.name, top, ["core.ignorecase=false"]);
    const others = await exactGit.list(["ls-files", "-z", "--others", ...excludes, "--", shadow.scope]);
    const renames = findRespelled(top, known, [...others, ...(await listFiles())]);
    if (!notes.first) notes.misspelled = [...renames.keys()].filter((path) => readStats(top, path));
    for (const path of notes.misspelled) renames.delete(path);
    return renames;
  }

  /** The paths that differ from the index or belong in it, and those of the index that are gone. */
  async function survey(): Promise<{ present: string[]; gone: string[] }> {
    const excludes = ["--exclude-standard", ...NOISE.map((pattern) => `--exclude=${pattern}`)];
    const [fields, untracked, inGit, held] = await Promise.all([
      git.list(["diff-files", "-z", "--raw", "--ignore-submodules=dirty"]),
      git.list(["ls-files", "-z", "--others", ...excludes, "--", shadow.scope]),
      listTracked(),
      listFiles(),
    ]);
    const changed: string[] = [];
    const deleted: string[] = [];
    for (const [path, { after }] of parseDifferences(fields)) {
      if (isAbsent(after)) deleted.push(path);
      else changed.push(path);
    }
    const byProducts = new Set(notes.byProducts);
    // A tracked file is work even where an ignore rule matches it, as after `git add -f`.
    const forced = [...inGit.files].filter((path) => !held.has(path) && !(notes.first && isNoise(path)));
    const fresh = [...untracked.filter((path) => !byProducts.has(path)), ...(shadow.exact ? forced : [])];
    const renames = await findCaseRenames([...held, ...forced], excludes);
    const present = [...changed, ...fresh.filter((path) => !options.isUsers(path)), ...renames.values()];
    const oldNames = [...renames.keys()].filter((path) => held.has(path));
    return {
      present: [...new Set(present)].filter((path) => !renames.has(path)),
      gone: [...new Set([...deleted, ...oldNames])],
    };
  }

  /** A file that the agent made, and later added to .gitignore, is no longer part of the work. */
  async function dropNewlyIgnored(firstTree: string): Promise<void> {
    const ignored = await git.list(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    const { files: inGit } = await listTracked();
    const loose = ignored.filter((path) => !inGit.has(path));
    if (loose.length === 0) return;
    const atStart = new Set(await git.list(["ls-tree", "-r", "-z", "--name-only", firstTree]));
    await drop(loose.filter((path) => !atStart.has(path)));
  }

  /** Updates the index once. True if it found inner repositories or new folders, whose files need another pass. */
  async function updateOnce(opened: Set<string>, onlyReadable: boolean): Promise<boolean> {
    const { present, gone } = await survey();
    const added: string[] = [];
    const replaced: string[] = [];
    const inner: string[] = [];
    const large: string[] = [];
    // A file that has become a named pipe or a socket counts as deleted.
    const special: string[] = [];
    for (const listed of present.filter((path) => !isOwn(path))) {
      const path = listed.replace(/\/$/, "");
      const stats = readStats(top, path);
      if (!stats) continue;
      if (stats.isDirectory() && shadow.exact) {
        if (indexed?.has(path)) replaced.push(path);
        else if (path !== listed && !opened.has(path) && !isLinkedWorktree(`${top}/${path}`)) inner.push(path);
      } else if (isSpecial(stats)) special.push(path);
      else if (options.isOutput(stats)) notes.outputs.push(path);
      // A server may be writing to the user's untracked log, so that is taken for ignored.
      else if (!notes.first && path.endsWith(".log") && !(await listTracked()).files.has(path)) continue;
      else if (onlyReadable && stats.isFile() && !indexed?.has(path) && !isReadable(top, path)) continue;
      else if (path !== listed) continue;
      else if (await isTooLarge(path, stats.size)) large.push(path);
      else added.push(path);
    }
    notes.large = [...new Set([...notes.large.filter(options.isUsers), ...large])];
    await drop([...gone, ...replaced, ...special, ...large.filter((path) => indexed?.has(path))]);
    if (added.length + inner.length > 0) tree = undefined;
    await updateIndex(git, ["--add", "--remove", "--replace", "--stdin"], added);
    for (const path of added) indexed?.add(path);
    if (notes.first && shadow.exact && added.some((path) => /(^|\/)\.gitignore$/.test(path)))
      await dropNewlyIgnored(notes.first.tree);

    const empty = inner.length > 0 ? await git.text(["hash-object", "--stdin"]) : "";
    const placeholders = inner.map((path) => [`${path}/${PLACEHOLDER}`, `100644 ${empty}`] as const);
    await setEntries(git, placeholders);
    for (const path of inner) opened.add(path);
    notes.inner = [...new Set([...notes.inner, ...inner])];
    return inner.length + replaced.length > 0;
  }

  /** Brings the index up to date with the disk, and gives its tree. */
  async function snapshot(): Promise<string> {
    notes.byProducts = notes.byProducts.filter((path) => readStats(top, path));
    const opened = new Set<string>();
    let again = true;
    let failures = 0;
    while (again) {
      try {
        again = await updateOnce(opened, failures > 0);
      } catch (error) {
        indexed = undefined;
        if (!(error instanceof SetupError)) throw error;
        if (++failures === TRIES) throw new SetupError(`the files cannot be snapshotted: ${error.message}`);
      }
    }
    tree ??= await git.text(["write-tree"]);
    notes.first ??= { tree, inner: (await listTracked()).inner };
    save();
    return tree;
  }

  return {
    git,
    snapshot,
    listFiles,
    listTracked,
    isOwn,
    /** The tree of the last snapshot or checkout, or a new snapshot if that is not known. */
    getCurrentTree: async () => tree ?? snapshot(),
    listInnerAtStart: () => notes.first?.inner ?? [],
    listByProducts: () => notes.byProducts,
    listLarge: () => notes.large,
    addLarge(path: string): void {
      notes.large.push(path);
    },

    /** Makes the index and the files those of `target`. With `from`, it changes nothing if a file was edited since. */
    async checkOut(
      target: string,
      { from, signal }: { from?: string; signal?: AbortSignal | undefined },
    ): Promise<void> {
      tree = undefined;
      indexed = undefined;
      await git.text(["read-tree", "-u", ...(from ? ["-m", from] : ["--reset"]), target], { signal });
      tree = target;
    },

    /** Leaves exactly these files out of later snapshots, as by-products of a check, unless git tracks them. */
    async setByProducts(paths: readonly string[]): Promise<void> {
      notes.byProducts = [...paths];
      save();
      const held = await listFiles();
      await drop(paths.filter((path) => held.has(path)));
    },
  };
}
