// A change can hide a file from its own proof by having git ignore it. The checks still load that file.
import { posix } from "node:path";
import type { Repository } from "../../adapters/git/repository.ts";
import { isOutput, isSource } from "../../checks/by-products.ts";
import type { ChangeToRead } from "../../proof/change.ts";
import type { Finding } from "../../proof/finding.ts";

const SETTINGS = /\.(?:ini|toml|cfg|pth)$|(?:^|\/)\.\w+rc(?:\.\w+)?$/;
const MOST_PATTERNS = 200;

function listAddedPatterns({ files }: ChangeToRead): string[] {
  return files
    .filter(({ path }) => posix.basename(path) === ".gitignore")
    .flatMap(({ before = "", after = "" }) => {
      const old = new Set(before.split(/\r?\n/));
      return after.split(/\r?\n/).filter((line) => /^[^#!\s]/.test(line) && !old.has(line));
    })
    .map((line) => `**/${line.trim().replace(/^\//, "")}`);
}

/** A finding for each file of source or settings that the change ignores. A wholly ignored folder is taken for output. */
export async function findNewlyIgnored({ git, prefix }: Repository, change: ChangeToRead): Promise<Finding[]> {
  const patterns = listAddedPatterns(change).slice(0, MOST_PATTERNS);
  if (patterns.length === 0) return [];
  const listIgnored = (...rules: string[]): Promise<string[]> =>
    git.list(["ls-files", "-z", "--others", "--ignored", "--directory", ...rules, "--", `:(literal)${prefix || "."}`]);
  const ignored = new Set(await listIgnored("--exclude-standard"));
  const message = "The change makes git ignore this file, which the checks may load. Remove it, or let git see it.";
  const matching = await listIgnored(...patterns.map((pattern) => `--exclude=${pattern}`));
  return matching
    .filter((path) => ignored.has(path) && (isSource(path) || (SETTINGS.test(path) && !isOutput(path))))
    .map((path) => ({ kind: "unexamined", file: path.slice(prefix.length), message }));
}
