// What a check or a commit hook has done to the files. A new file is part of the work, or a by-product that no gate sees.
import type { Snapshots } from "../proof/project.ts";
import { isByProduct } from "./by-products.ts";
import type { Checker } from "./checker.ts";
import type { CheckedCopy } from "./ports.ts";

export interface Writes {
  /** The snapshot afterwards. */
  tree: string;
  /** The paths in which it differs from the one before. */
  changed: string[];
  /** The new by-products. */
  byProducts: string[];
}

/** Gives those of the new files that belong in the snapshots. */
type PickWork = (paths: string[]) => Promise<string[]>;

/** Takes the snapshot after a program ran on the files of `before`. Without `pickWork`, no new file joins it. */
export async function takeInWrites(
  { copy, snapshots }: { copy: CheckedCopy; snapshots: Snapshots },
  before: string,
  pickWork?: PickWork,
): Promise<Writes> {
  const { tree: found } = await copy.snapshot();
  const added = (await snapshots.changes(before, found)).flatMap(({ path, status }) =>
    status === "added" ? path : [],
  );
  // Earlier by-products are judged again, as the work may have come to need one.
  const earlier = copy.byProducts();
  const candidates = [...new Set([...earlier, ...added])];
  const work = new Set(candidates.length > 0 ? await pickWork?.(candidates) : []);
  const leftOut = candidates.filter((path) => !work.has(path));
  const byProducts = added.filter((path) => !work.has(path));
  const isSame = byProducts.length === 0 && leftOut.length === earlier.length;
  if (!isSame) await copy.setByProducts(leftOut);
  const tree = isSame ? found : (await copy.snapshot()).tree;
  return { tree, byProducts, changed: (await snapshots.changes(before, tree)).map(({ path }) => path) };
}

export interface TakenBack {
  /** The snapshots before and after the writes were taken back. */
  found: string;
  restored: string;
  /** The changed paths that somebody else wrote, and that stay. */
  byOthers: string[];
  /** The paths that the commands wrote, but for plain by-products such as caches. */
  rewritten: string[];
}

/**
 * Takes back what the commands wrote over the files of `tree`. A person may have saved a file meanwhile. To tell the
 * commands' writes from the person's, they are run again in a copy.
 */
export async function takeBackWrites(checker: Checker, tree: string, commands: readonly string[]): Promise<TakenBack> {
  const { copy, snapshots } = checker.ports;
  const changes = await snapshots.changes(tree, (await copy.snapshot()).tree);
  if (changes.length === 0) return { found: tree, restored: tree, byOthers: [], rewritten: [] };
  const own = new Set(changes.flatMap(({ path, status }) => (status === "added" && isByProduct(path) ? path : [])));
  const doubtful = changes.map(({ path }) => path).filter((path) => !own.has(path));
  if (doubtful.length > 0 && commands.length > 0) {
    const scratch = await checker.ports.copyToScratch(tree, []);
    for (const command of commands) await checker.runIn(scratch, { tree, command });
    for (const path of await scratch.findWritten(doubtful)) own.add(path);
  }
  const { tree: found } = await copy.snapshot();
  const restored = await snapshots.take(found, tree, [...own]);
  await copy.restore(restored);
  const byOthers = doubtful.filter((path) => !own.has(path));
  return { found, restored, byOthers, rewritten: doubtful.filter((path) => own.has(path)) };
}
