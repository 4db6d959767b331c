// A check that names the checkout's path may examine the checkout, from whichever folder it is run. To find out, it is
// run on a copy whose source is garbage. A check that passes there does not read the copy.
import { isAbsolute, relative } from "node:path";
import { listPossiblePaths } from "../lib/shell-line.ts";
import { isTestSide } from "../proof/paths.ts";
import { isSource } from "./by-products.ts";
import type { Checker } from "./checker.ts";

const PROSE = /\.(md|mdx|rst|txt|adoc|html|log|patch|diff|jsonl|ipynb)$/i;
const GARBAGE = ")]} not source ([{\n";

/** The ways in which a script would spell the path. */
function spellPath(path: string, home: string): string[] {
  const fromHome = relative(home, path);
  if (fromHome === "" || fromHome.startsWith("..") || isAbsolute(fromHome)) return [path];
  return [path, ...["~", "$HOME", '$HOME"', "{HOME}"].map((prefix) => `${prefix}/${fromHome}`)];
}

/** The files and links of the project, and the scripts outside it that the command names, which hold the checkout's path. */
async function findMentions(checker: Checker, tree: string, command: string, home: string): Promise<string[]> {
  const { copy, snapshots, openSite } = checker.ports;
  const spellings = spellPath(copy.checkoutTop, home);
  const holdsPath = (text: string | undefined): boolean => spellings.some((spelling) => text?.includes(spelling));
  const [holders, links] = await Promise.all([snapshots.filesHolding(tree, spellings), copy.listLinksToCheckout()]);
  const mentions = [...holders, ...links].filter((path) => !PROSE.test(path));
  // The checker itself turns the plain path in a command into the copy's.
  if (spellings.slice(1).some((spelling) => command.includes(spelling))) mentions.push("the command");
  const outside = listPossiblePaths(command).filter((word) => /^(~|\$HOME)?\//.test(word));
  if (outside.length === 0) return mentions;
  const site = await openSite(copy.directory);
  for (const path of outside) {
    const text = await site.read(relative(copy.directory, path.replace(/^(~|\$HOME)/, home)));
    if (holdsPath(text)) mentions.push(path);
  }
  return mentions;
}

/** For a command that passes on `tree`: the files through which it examines the checkout in place of a copy. */
export async function findWaysToCheckout(checker: Checker, tree: string, command: string, home: string) {
  const { snapshots } = checker.ports;
  const mentions = await findMentions(checker, tree, command, home);
  if (mentions.length === 0) return [];
  const isProduct = (path: string): boolean =>
    isSource(path) && !mentions.includes(path) && !isTestSide(path, [command]) && !command.includes(path);
  const product = (await snapshots.paths(tree)).filter(isProduct);
  if (product.length === 0) return [];
  const garbled = await snapshots.rewrite(tree, new Map(product.map((path) => [path, GARBAGE])));
  const { verdict } = await checker.run({ tree: garbled, command, where: "copy" });
  return verdict === "passed" ? mentions : [];
}
