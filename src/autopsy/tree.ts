import { posix } from "node:path";
import picomatch from "picomatch";
import { pluralize } from "../lib/text.ts";
import { Page } from "./page.ts";
import { listFiles, locate, type Repository } from "./repository.ts";
import type { FindArguments } from "./tools.ts";

const ENTRY_LIMIT = 500;

/** "a/", "a/b/" and "a/b/c.ts" for "a/b/c.ts". */
function entriesTo(path: string): string[] {
  const steps = path.split(/(?<=\/)/);
  return steps.map((_, index) => steps.slice(0, index + 1).join(""));
}

/** As in .gitignore, a glob without a slash is matched against the last name, and a leading "!" negates. */
export function globMatcher(glob: string, nocase = false): (path: string) => boolean {
  const matches = picomatch(glob, { dot: true, nocase });
  return (path) => matches(glob.includes("/") ? path : posix.basename(path));
}

export async function structure(repository: Repository, args: { path?: string; depth: number }): Promise<object> {
  const base = locate(repository, args.path ?? ".");
  const start = base === "" ? 0 : base.split("/").length;
  const files = await listFiles(repository, args.path);
  const outline = (depth: number): string[] => {
    const counts = new Map<string, number>();
    for (const { path } of files) {
      for (const entry of path === base ? [path] : entriesTo(path).slice(start, start + depth)) {
        counts.set(entry, (counts.get(entry) ?? 0) + 1);
      }
    }
    return [...counts].map(([entry, count]) =>
      entry.endsWith("/") ? `${entry} (${pluralize(count, "file")})` : entry,
    );
  };
  // If the tree does not fit, its depth is reduced: a whole shallow tree is more useful than part of a deep one.
  let depth = args.depth;
  let page = new Page(ENTRY_LIMIT, outline(depth));
  while (page.cut && depth > 1) page = new Page(ENTRY_LIMIT, outline(--depth));
  const remedy = "Give a folder as path, or use autopsy_find.";
  const shallower = depth < args.depth ? { truncated: `Cut to depth ${depth}. ${remedy}` } : {};
  return { files: files.length, depth, entries: page.items, ...shallower, ...page.note(remedy) };
}

export async function find(repository: Repository, { pattern, type, extension }: FindArguments): Promise<object> {
  const hasText = (path: string): boolean =>
    (pattern.includes("/") ? path : posix.basename(path)).toLowerCase().includes(pattern.toLowerCase());
  const matchesGlob = globMatcher(pattern, true);
  const ending = extension && `.${extension.replace(/^\*?\./, "").toLowerCase()}`;
  const entries = new Set((await listFiles(repository)).flatMap(({ path }) => entriesTo(path)));
  const found = [...entries].filter((entry) => {
    if (type && entry.endsWith("/") !== (type === "directory")) return false;
    if (ending && !entry.toLowerCase().endsWith(ending)) return false;
    return hasText(entry) || matchesGlob(entry.replace(/\/$/, ""));
  });
  const page = new Page(200, found);
  return { total: found.length, paths: page.items, ...page.note("Narrow the pattern.") };
}
