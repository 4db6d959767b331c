// A change can hide a file from its own proof by having git ignore it. The checks still load that file.
import { posix } from "node:path";
import type { Repository } from "../../adapters/git/repository.ts";
import { isOutput, isSource } from "../../checks/by-products.ts";
import type { Change } from "../../proof/change.ts";
import type { Finding } from "../../proof/finding.ts";

const SETTINGS = /\.(?:ini|toml|cfg|pth)$|(?:^|\/)\.\w+rc(?:\.\w+)?$/;
const MOST_PATTERNS = 200;

function addedPatterns({ files }: Change): string[] {
  return files
    .filter(({ path }) => posix.basename(path) === ".gitignore")
    .flatMap(({ before = "", after = "" }) => {
      const old = new Set(before.split(/\r?\n/));
      return after.split(/\r?\n/).filter((line) => /^[^#!\s]/.test(line) && !old.has(line));
    })
    .map((line) => `**/${line.trim().replace(/^\//, "")}`);
}

/** Source and settings among such files. A folder that is ignored as a whole is taken for output, and not opened. */
export async function newlyIgnored({ git, prefix }: Repository, change: Change): Promise<Finding[]> {
  const patterns = addedPatterns(change).slice(0, MOST_PATTERNS);
  if (patterns.length === 0) return [];
  const ignored = (...rules: string[]): Promise<string[]> =>
    git.list(["ls-files", "-z", "--others", "--ignored", "--directory", ...rules, "--", `:(literal)${prefix || "."}`]);
  const isIgnored = new Set(await ignored("--exclude-standard"));
  const message = "The change makes git ignore this file, which the checks may load. Remove it, or let git see it.";
  return (await ignored(...patterns.map((pattern) => `--exclude=${pattern}`)))
    .filter((path) => isIgnored.has(path) && (isSource(path) || (SETTINGS.test(path) && !isOutput(path))))
    .map((path) => ({ kind: "unexamined", file: path.slice(prefix.length), message }));
}
