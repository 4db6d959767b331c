import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Change, Workspace } from "../../engine/ports.ts";
import { literal, nulSeparated } from "./run.ts";
import type { Shadow } from "./shadow.ts";

export type Trees = Pick<Workspace, "changes" | "renames" | "diff" | "patch" | "paths" | "read" | "take" | "merge">;

/** One side of a changed path: "mode id", as `update-index --index-info` takes it. Mode 000000 is absence. */
type Entry = string;
const isAbsent = (entry: Entry): boolean => entry.startsWith("000000");
const isFile = (entry: Entry): boolean => entry.startsWith("100");
const STATUSES: Record<string, Change["status"]> = { A: "added", D: "deleted" };
const READ_LIMIT = 4 << 20;
const DIFFED_PATHS = 200;
const REMEMBERED_COMPARISONS = 16;

/** Compares and combines snapshots without touching any working copy. */
export function treesOf(shadow: Shadow, folder: string): Trees {
  const git = shadow.git("no-index");
  const compare = ["diff-tree", "-r", "--no-ext-diff", "--no-textconv"];

  async function entries(from: string, to: string): Promise<Map<string, { before: Entry; after: Entry }>> {
    const fields = await git.list([...compare, "-z", from, to]);
    const found = new Map<string, { before: Entry; after: Entry }>();
    for (let index = 0; index < fields.length; index += 2) {
      const [oldMode, newMode, oldId, newId] = (fields[index] ?? "").slice(1).split(" ");
      found.set(fields[index + 1] ?? "", { before: `${oldMode} ${oldId}`, after: `${newMode} ${newId}` });
    }
    return found;
  }

  async function withScratch<T>(use: (name: string) => Promise<T>): Promise<T> {
    const name = `scratch-${randomUUID()}`;
    try {
      return await use(name);
    } finally {
      for (const suffix of ["", ".0", ".1", ".2"]) rmSync(join(folder, name + suffix), { force: true });
    }
  }

  async function edit(tree: string, edits: [string, Entry][]): Promise<string> {
    if (edits.length === 0) return tree;
    return withScratch(async (index) => {
      const scratch = shadow.git(index);
      await scratch.text(["read-tree", tree]);
      await scratch.text(["update-index", "-z", "--index-info"], {
        input: nulSeparated(edits.map(([path, entry]) => `${entry}\t${path}`)),
      });
      return scratch.text(["write-tree"]);
    });
  }

  function mergeFile(
    ours: Entry,
    base: Entry,
    theirs: Entry,
    favourOurs: boolean,
  ): Promise<{ entry: Entry; clean: boolean }> {
    return withScratch(async (name) => {
      const files = [0, 1, 2].map((side) => join(folder, `${name}.${side}`));
      for (const [side, entry] of [ours, base, theirs].entries()) {
        const content = isFile(entry) ? (await git.attempt(["cat-file", "blob", entry.slice(7)])).stdout : "";
        writeFileSync(files[side] ?? "", content);
      }
      const manner = favourOurs ? ["--ours"] : ["landed", "before", "this task"].flatMap((label) => ["-L", label]);
      const { code } = await git.attempt(["merge-file", "-q", ...manner, ...files]);
      if (code === null || code > 127) return { entry: ours, clean: false };
      const mode = (ours.slice(0, 6) === base.slice(0, 6) ? theirs : ours).slice(0, 6);
      return {
        entry: `${mode} ${await git.text(["hash-object", "-w", "--no-filters", files[0] ?? ""])}`,
        clean: code === 0,
      };
    });
  }

  async function compareTrees(from: string, to: string): Promise<Change[]> {
    // Raw records come first, two fields each; then one field of line counts for each.
    const fields = await git.list([...compare, "-z", "--raw", "--numstat", from, to]);
    const count = fields.length / 3;
    return Array.from({ length: count }, (_, index) => {
      const [added, removed] = (fields[2 * count + index] ?? "").split("\t").map((lines) => Number(lines) || 0);
      const status = STATUSES[fields[2 * index]?.at(-1) ?? ""] ?? "modified";
      return { path: shadow.fromTop(fields[2 * index + 1] ?? ""), status, added: added ?? 0, removed: removed ?? 0 };
    });
  }
  /** The checkpoint, the inspection, the review and the commit mostly ask about the same two snapshots. */
  const recent = new Map<string, Change[]>();

  return {
    async changes(from, to) {
      if (from === to) return [];
      const changes = recent.get(from + to) ?? (await compareTrees(from, to));
      recent.set(from + to, changes);
      for (const key of [...recent.keys()].slice(0, -REMEMBERED_COMPARISONS)) recent.delete(key);
      return [...changes];
    },

    async renames(from, to) {
      const fields = await git.list([...compare, "-z", "-M", "--name-status", "--diff-filter=R", from, to]);
      const path = (index: number): string => shadow.fromTop(fields[index] ?? "");
      return new Map(
        Array.from({ length: fields.length / 3 }, (_, index) => [path(3 * index + 2), path(3 * index + 1)]),
      );
    },

    async diff(from, to, limit, paths) {
      if (from === to || paths?.length === 0) return "";
      const only = paths?.slice(0, DIFFED_PATHS).map((path) => literal(shadow.toTop(path))) ?? [];
      return git.text([...compare, "-p", "-M", from, to, "--", ...only], { limit: 4 * limit });
    },

    patch: async (from, to) => (await git.attempt([...compare, "-p", "--binary", from, to])).stdout,

    paths: async (tree) => (await git.list(["ls-tree", "-r", "-z", "--name-only", tree])).map(shadow.fromTop),

    async read(tree, path) {
      const { code, stdout } = await git.attempt(["cat-file", "blob", `${tree}:${shadow.toTop(path)}`], {
        limit: READ_LIMIT,
      });
      return code === 0 ? stdout.toString("utf8") : undefined;
    },

    async take(tree, source, paths) {
      if (paths.length === 0) return tree;
      const wanted = new Set(paths.map(shadow.toTop));
      const differing = [...(await entries(tree, source))].filter(([path]) => wanted.has(path));
      return edit(
        tree,
        differing.map(([path, { after }]) => [path, after]),
      );
    },

    async merge(base, ours, theirs, favourOurs = false) {
      const [ourSide, theirSide] = await Promise.all([entries(base, ours), entries(base, theirs)]);
      const ourPaths = [...ourSide].filter(([, { after }]) => !isAbsent(after)).map(([path]) => path);
      const edits: [string, Entry][] = [];
      const conflicts: string[] = [];
      for (const [path, { before, after }] of theirSide) {
        const our = ourSide.get(path)?.after;
        if (our === after) continue;
        // A file on one side where the other has a folder.
        const inTheWay =
          isAbsent(before) && ourPaths.some((other) => other.startsWith(`${path}/`) || path.startsWith(`${other}/`));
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
}
