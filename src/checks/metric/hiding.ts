// Two ways to hide code from a measuring tool without touching the tool's settings.
import { posix } from "node:path";
import { languageFor } from "../../proof/languages/registry.ts";
import { isTestFile } from "../../proof/paths.ts";
import type { Snapshots } from "../../proof/project.ts";

const LIMITS = { each: 1 << 20, all: 64 << 20 };
/** Where a comment or an annotation may begin. */
const OPENING = /\/[/*]|[#@[]/g;

function countSuppressions(path: string, text: string): number {
  const pattern = languageFor(path)?.suppression;
  if (!pattern) return 0;
  const holdsOne = (line: string): boolean =>
    [...line.matchAll(OPENING)].some(({ index }) => pattern.test(line.slice(index, index + 200)));
  return text.split("\n").filter(holdsOne).length;
}

/**
 * The files that have gained a directive such as `noqa`, if the change as a whole has. The proof allows a narrow one on
 * new code, but here any may be where the gain comes from.
 */
export async function findNewSuppressions(snapshots: Snapshots, before: string, after: string): Promise<string[]> {
  // A new test was not measured before, so nothing is gained by hiding it.
  const changes = (await snapshots.changes(before, after)).filter(
    ({ path, status }) => languageFor(path) && !(status === "added" && isTestFile(path)),
  );
  const listBut = (absent: string): string[] => changes.flatMap(({ path, status }) => (status === absent ? [] : path));
  const old = await snapshots.readTexts(before, listBut("added"), LIMITS);
  const now = await snapshots.readTexts(after, listBut("deleted"), LIMITS);
  const growth = changes.map(({ path }) => ({
    path,
    by: countSuppressions(path, now.get(path) ?? "") - countSuppressions(path, old.get(path) ?? ""),
  }));
  const total = growth.reduce((sum, { by }) => sum + by, 0);
  return total > 0 ? growth.filter(({ by }) => by > 0).map(({ path }) => path) : [];
}

/**
 * `before`, with the files that the change moves to other folders moved, and nothing else changed. If that alone makes
 * the number better, they have gone where the tool does not look.
 */
export async function isolateMoves(
  snapshots: Snapshots,
  before: string,
  after: string,
): Promise<{ tree: string; paths: string[] } | undefined> {
  const renames = [...(await snapshots.renames(before, after))];
  const moves = renames.filter(([to, from]) => posix.dirname(to) !== posix.dirname(from));
  if (moves.length === 0) return undefined;
  const paths = moves.map(([, from]) => from);
  const texts = await snapshots.readTexts(before, paths, LIMITS);
  const moved = await snapshots.take(before, after, moves.flat());
  const unedited = new Map(moves.flatMap(([to, from]) => (texts.has(from) ? [[to, texts.get(from) ?? ""]] : [])));
  return { tree: await snapshots.rewrite(moved, unedited), paths };
}
