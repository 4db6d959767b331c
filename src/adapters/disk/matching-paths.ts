import { join } from "node:path";
import { createPathMatcher } from "../../lib/globs.ts";
import { listEntries } from "./files.ts";
import { toPathFrom } from "./paths.ts";

/**
 * The patterns that match no file or folder under `top`, ignored ones included. They are relative to `directory`.
 * The search goes level by level and ends once all have matched. It enters node_modules only if a pattern names it.
 */
export function findUnmatchedPatterns(patterns: readonly string[], directory: string, top: string): string[] {
  const skipped = [".git", ...(patterns.some((pattern) => pattern.includes("node_modules")) ? [] : ["node_modules"])];
  let open = patterns.map((pattern) => ({ pattern, matches: createPathMatcher([pattern]) }));
  const folders = [patterns.some((pattern) => pattern.startsWith("..")) ? top : directory];
  for (const folder of folders) {
    if (open.length === 0) break;
    for (const entry of listEntries(folder)) {
      const path = join(folder, entry.name);
      const name = toPathFrom(directory, path);
      if (name) open = open.filter(({ matches }) => !matches(name));
      if (entry.isDirectory() && !skipped.includes(entry.name)) folders.push(path);
    }
  }
  return open.map(({ pattern }) => pattern);
}
