import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Change, Comparisons } from "../../engine/workspace.ts";
import { SetupError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { COMPARE, listChanges } from "./changes.ts";
import {
  type Entry,
  getEntryId,
  isAbsent,
  isExecutable,
  isFile,
  parseDifferences,
  setEntries,
  storeBlob,
  withId,
} from "./entries.ts";
import { findWords } from "./mentions.ts";
import { fitsCommandLine, listHoldingFolders, withFolders } from "./names.ts";
import { splitAtNul, toLiteralPathspec } from "./run.ts";
import type { Shadow } from "./shadow.ts";
import { listCommittedLargeFiles } from "./size-limit.ts";
import { readBlobTexts } from "./texts.ts";

const READ_LIMIT = 4 << 20;
/** `git grep` fails on a pattern that is very long, so it looks only for the start of one. */
const LONGEST_PATTERN = 500;
const DIFFED_PATHS = 200;
const CACHED_COMPARISONS = 16;
const CACHED_LISTINGS = 4;

export const shortenPattern = (text: string): string => text.slice(0, LONGEST_PATTERN).replace(/[\ud800-\udbff]$/, "");

export type Trees = ReturnType<typeof openTrees>;

/** Keeps the latest answers about snapshots. Those never change, and one step after another asks about the same. */
function cacheAnswers<Ids extends string[], T>(
  size: number,
  ask: (...ids: Ids) => Promise<T>,
): (...ids: Ids) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (...ids) => {
    const answer = answers.get(ids.join()) ?? ask(...ids);
    answers.set(ids.join(), answer);
    answer.catch(() => answers.delete(ids.join()));
    for (const key of [...answers.keys()].slice(0, -size)) answers.delete(key);
    return answer;
  };
}

/** Compares and combines snapshots without touching any working copy. Outside `comparisons`, paths are from the top. */
export function openTrees(shadow: Shadow) {
  const { folder } = shadow;
  const git = shadow.git("no-index");

  const listDifferences = cacheAnswers(CACHED_COMPARISONS, async (from: string, to: string) =>
    parseDifferences(from === to ? [] : await git.list([...COMPARE, "-z", from, to])),
  );

  const readEntry = (entry: Entry): Promise<Buffer> => git.bytes(["cat-file", "blob", getEntryId(entry)]);

  /** Each file's id. Files are looked up here before they are read, so a failed read is never taken for absence. */
  const listBlobs = cacheAnswers(CACHED_LISTINGS, async (tree: string) => {
    const rows = (await git.list(["ls-tree", "-r", "-z", tree])).map((row) => /^\d+ blob (\w+)\t(.*)/s.exec(row) ?? []);
    return new Map(rows.flatMap(([, id, path]) => (id && path ? [[path, id]] : [])));
  });

  async function withScratch<T>(use: (name: string) => Promise<T>): Promise<T> {
    const name = `scratch-${randomUUID()}`;
    try {
      return await use(name);
    } finally {
      for (const suffix of ["", ".0", ".1", ".2"]) rmSync(join(folder, name + suffix), { force: true });
    }
  }

  async function edit(tree: string, edits: [path: string, entry: Entry][]): Promise<string> {
    if (edits.length === 0) return tree;
    return withScratch(async (index) => {
      const scratch = shadow.git(index);
      await scratch.text(["read-tree", tree]);
      await setEntries(scratch, edits);
      return scratch.text(["write-tree"]);
    });
  }

  function mergeFile(ours: Entry, base: Entry, theirs: Entry, favourOurs = false) {
    return withScratch(async (name) => {
      const files = [0, 1, 2].map((side) => join(folder, `${name}.${side}`));
      for (const [side, entry] of [ours, base, theirs].entries()) {
        writeFileSync(files[side] ?? "", isFile(entry) ? await readEntry(entry) : "");
      }
      const manner = favourOurs ? ["--ours"] : ["landed", "before", "this task"].flatMap((label) => ["-L", label]);
      const { code, stderr } = await git.attempt(["merge-file", "-q", ...manner, ...files]);
      // The code is the number of conflicts, up to 127, or 255 for files that are not text.
      if (code === 255) return { entry: ours, clean: false };
      if (code === null || code > 127) throw new SetupError(`git merge-file failed: ${toOneLine(stderr, 300)}`);
      const id = await git.text(["hash-object", "-w", "--no-filters", files[0] ?? ""]);
      return { entry: withId(ours.slice(0, 6) === base.slice(0, 6) ? theirs : ours, id), clean: code === 0 };
    });
  }

  const listCachedChanges = cacheAnswers(CACHED_COMPARISONS, (from: string, to: string) =>
    listChanges(shadow, from, to),
  );

  const comparisons: Comparisons = {
    changes: async (from, to) => (from === to ? [] : [...(await listCachedChanges(from, to))]),

    async changesWithRenames(from, to) {
      const plain = await comparisons.changes(from, to);
      const has = (wanted: Change["status"]): boolean => plain.some(({ status }) => status === wanted);
      return has("added") && has("deleted") ? listChanges(shadow, from, to, ["-M"]) : plain;
    },

    async renames(from, to) {
      const all = await comparisons.changesWithRenames(from, to);
      return new Map(all.flatMap((change) => (change.from === undefined ? [] : [[change.path, change.from]])));
    },

    async diff(from, to, limit, paths) {
      if (from === to || paths?.length === 0) return "";
      const fits = !paths || (paths.length <= DIFFED_PATHS && paths.every(fitsCommandLine));
      const only = fits ? (paths?.map((path) => toLiteralPathspec(shadow.toTop(path))) ?? []) : [];
      const target = fits ? to : await comparisons.take(from, to, paths);
      return git.text([...COMPARE, "-p", "-M", from, target, "--", ...only], { limit: 4 * limit });
    },

    async patch(from, to) {
      const large = await listCommittedLargeFiles(shadow);
      const omitted = [...(await listDifferences(from, to))].flatMap(([path, { before, after }]) =>
        large.has(getEntryId(before)) || large.has(getEntryId(after)) ? shadow.fromTop(path) : [],
      );
      const target = await comparisons.take(to, from, omitted);
      return git.bytes([...COMPARE, "-p", "--binary", from, target]);
    },

    paths: async (tree) => [...(await listBlobs(tree)).keys()].map(shadow.fromTop),

    async read(tree, path) {
      const id = (await listBlobs(tree)).get(shadow.toTop(path));
      return id && (await git.bytes(["cat-file", "blob", id], { limit: READ_LIMIT })).toString("utf8");
    },

    async readTexts(tree, paths, limits) {
      const blobs = await listBlobs(tree);
      const files = paths.map((path) => [path, blobs.get(shadow.toTop(path)) ?? ""] as const).filter(([, id]) => id);
      const ids = files.map(([, id]) => id);
      const texts = await readBlobTexts(git, ids, limits);
      return new Map(files.flatMap(([path, id]) => (texts.has(id) ? [[path, texts.get(id) ?? ""]] : [])));
    },

    async rewrite(tree, texts) {
      const edits: [string, Entry][] = [];
      for (const [path, text] of texts) {
        const row = await git.text(["ls-tree", tree, "--", toLiteralPathspec(shadow.toTop(path))]);
        const isScript = row ? isExecutable(row) : text.startsWith("#!");
        edits.push([shadow.toTop(path), `100${isScript ? 755 : 644} ${await storeBlob(git, Buffer.from(text))}`]);
      }
      return edit(tree, edits);
    },

    mentioned: (tree, words) => findWords(git, tree, words),

    async filesHolding(tree, texts) {
      if (texts.length === 0) return [];
      const search = ["grep", "--no-color", "-a", "-l", "-z", "-F", "-f", "-", tree];
      const found = splitAtNul(await git.probe(search, { input: texts.map(shortenPattern).join("\n") }));
      return found.map((name) => shadow.fromTop(name.slice(tree.length + 1)));
    },

    async take(tree, source, paths) {
      if (paths.length === 0) return tree;
      const wanted = new Set(paths.map(shadow.toTop));
      const edits = [...(await listDifferences(tree, source))].map(([path, { after }]): [string, Entry] => [
        path,
        after,
      ]);
      const taken = edits.filter(([path]) => wanted.has(path));
      return edit(tree, taken);
    },

    async remove(tree, paths) {
      const absent = `000000 ${"0".repeat(tree.length)}`;
      return edit(
        tree,
        paths.map((path) => [shadow.toTop(path), absent]),
      );
    },

    async merge(base, ours, theirs, favourOurs = false) {
      const [ourSide, theirSide] = await Promise.all([listDifferences(base, ours), listDifferences(base, theirs)]);
      const ourFiles = new Set([...ourSide].flatMap(([path, { after }]) => (isAbsent(after) ? [] : path)));
      const ourFolders = listHoldingFolders(ourFiles);
      const edits: [string, Entry][] = [];
      const conflicts: string[] = [];
      for (const [path, { before, after }] of theirSide) {
        const our = ourSide.get(path)?.after;
        if (our === after) continue;
        // A file on one side where the other has a folder.
        const inTheWay =
          isAbsent(before) && (ourFolders.has(path) || withFolders(path).some((each) => ourFiles.has(each)));
        if (our === undefined && !inTheWay) edits.push([path, after]);
        else if (our !== undefined && isFile(our) && isFile(after)) {
          const { entry, clean } = await mergeFile(our, before, after, favourOurs);
          edits.push([path, entry]);
          if (!clean) conflicts.push(path);
        } else conflicts.push(path);
      }
      return { tree: await edit(ours, edits), conflicts: conflicts.map(shadow.fromTop) };
    },
  };
  return { comparisons, listDifferences, edit, readEntry, mergeFile };
}
