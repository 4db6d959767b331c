import { posix } from "node:path";
import { findManifestReader } from "../formats/manifests.ts";
import { takeHead } from "../lib/text.ts";
import { eachText, skippedNote } from "./contents.ts";
import { LINE_CHARACTERS, Page } from "./page.ts";
import { listFiles, type Repository } from "./repository.ts";
import { withoutCredentials } from "./source.ts";

const readerOf = (path: string): ReturnType<typeof findManifestReader> => findManifestReader(posix.basename(path));
const depthOf = (path: string): number => path.split("/").length;

export async function dependencies(repository: Repository, args: { path?: string }): Promise<object> {
  const files = (await listFiles(repository, args.path))
    .filter(({ path }) => readerOf(path) && !path.split("/").includes("node_modules"))
    .sort((a, b) => depthOf(a.path) - depthOf(b.path));
  const manifests: Record<string, Record<string, string[]>> = {};
  const malformed: string[] = [];
  // The page only counts the size of the reply. The reply itself is `manifests`, grouped by file.
  const page = new Page<string[]>(1000);
  const unread = await eachText(repository, files, ({ path }, text) => {
    let found: [string, string][];
    try {
      found = readerOf(path)?.(text) ?? [];
    } catch {
      malformed.push(path);
      return;
    }
    for (const [group, requirement] of found) {
      const shown = takeHead(withoutCredentials(takeHead(requirement, 2000)), LINE_CHARACTERS);
      const groups = manifests[path] ?? {};
      if (!page.add(groups[group] ? [shown] : [path, group, shown])) return;
      manifests[path] = { ...groups, [group]: [...(groups[group] ?? []), shown] };
    }
  });
  const skipped = skippedNote([...malformed, ...unread], "malformed, over 2 MB or unreadable");
  return { files: files.length, manifests, ...page.note("Give a folder or manifest as path."), ...skipped };
}
