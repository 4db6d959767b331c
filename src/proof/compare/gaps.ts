// The changed tests that syntax trees say nothing about, or too little.
import { listSome } from "../../lib/text.ts";
import { isUnreadableTest } from "../paths.ts";
import { gather, holdsTests, type Sources } from "./sources.ts";

export async function findGaps({ change, before, after }: Sources): Promise<string[]> {
  const broken = await gather([...before, ...after].filter(holdsTests), async (source) =>
    (await source.tree()).hasError ? [source.changedPath] : [],
  );
  const edited = change.files.filter((file) => file.before !== undefined && file.after !== undefined);
  const gaps: [string, readonly string[]][] = [
    ["tests in a language that has no grammar", edited.map(({ path }) => path).filter(isUnreadableTest)],
    ["tests that do not parse", [...new Set(broken)]],
  ];
  return gaps.filter(([, paths]) => paths.length > 0).map(([what, paths]) => `${what} (${listSome(paths)})`);
}
