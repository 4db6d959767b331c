// For rules that look for a piece of code, such as an exit or a suppression: which of its occurrences are new.
import { pairUp } from "../bag.ts";
import { gather, type SourceFile, type Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import type { Tree } from "../trees/tree.ts";

/** Something that a rule looks for. Sites with the same key are the same thing, wherever they are. */
export interface CodeSite extends Omit<Finding, "file"> {
  key: string;
  /** The code that it acts on, which tells apart sites that read the same. */
  target?: string;
}

/**
 * The sites that the change adds. One that moved, or that replaces another of its kind in the file, is not new.
 * A file of the product is parsed only if `hint` matches one of its new lines.
 */
export async function findNewSites<S extends CodeSite>(
  sources: Sources,
  hint: (source: SourceFile) => RegExp | undefined,
  find: (tree: Tree, source: SourceFile) => S[] | Promise<S[]>,
): Promise<(S & { source: SourceFile })[]> {
  const listSites = async (source: SourceFile) =>
    (await find(await source.readTree(), source)).map((site) => ({ ...site, source }));
  const hasHint = (source: SourceFile): boolean => hint(source)?.test(source.text) ?? false;
  const hasNewHint = (source: SourceFile): boolean =>
    [...sources.getAddedLines(source).values()].some((line) => hint(source)?.test(line));
  const hinted = sources.after.filter(hasHint);
  const candidates = hinted.filter((source) => source.side !== "product" || hasNewHint(source));
  const found = await gather(candidates, listSites);
  if (found.length === 0) return [];
  const now = await gather(hinted, listSites);
  const old = await gather(sources.before.filter(hasHint), listSites);
  return pairUp(old, now, [
    ({ source, message, target }) => `${source.changedPath}\n${message}\n${target}`,
    ({ source, key, message }) => `${source.changedPath}\n${key}\n${message}`,
    ({ source, key }) => `${source.changedPath}\n${key}`,
    ({ key }) => key,
  ]).gained;
}

export function toFinding({
  source,
  kind,
  line,
  titles,
  message,
  answeredBy,
}: CodeSite & { source: SourceFile }): Finding {
  return {
    kind,
    file: source.path,
    line,
    message,
    ...(titles?.length && { titles }),
    ...(answeredBy && { answeredBy }),
  };
}
