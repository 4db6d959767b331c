// On a folder that ignores case, `a.js` can be renamed to `A.js` and git sees nothing: the old name still opens the
// file.
import { posix } from "node:path";
import { listNames } from "./disk.ts";
import { withFolders } from "./names.ts";

/** Gives a test of whether the disk spells a path exactly so. It reads each folder once. */
function openSpellings(top: string): (path: string) => boolean {
  const folders = new Map<string, Set<string>>();
  function isListed(path: string): boolean {
    const folder = posix.dirname(path);
    const names = folders.get(folder) ?? new Set(listNames(top, folder).map((name) => name.normalize()));
    folders.set(folder, names);
    return names.has(posix.basename(path).normalize());
  }
  return (path) => withFolders(path).every(isListed);
}

/** Each of the `known` paths that the disk spells in another case, with that spelling from among the `candidates`. */
export function findRespelled(
  top: string,
  known: readonly string[],
  candidates: readonly string[],
): Map<string, string> {
  const isSpelled = openSpellings(top);
  const spellings = new Map<string, string[]>();
  for (const path of candidates)
    spellings.set(path.toLowerCase(), [...(spellings.get(path.toLowerCase()) ?? []), path]);
  const respelled = new Map<string, string>();
  for (const path of known) {
    const other = spellings.get(path.toLowerCase())?.find((each) => each !== path && isSpelled(each));
    if (other && !isSpelled(path)) respelled.set(path, other);
  }
  return respelled;
}
