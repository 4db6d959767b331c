// The changed tests that syntax trees say nothing about, or too little.
import { listSome } from "../../lib/text.ts";
import { isUnreadableTest } from "../paths.ts";
import { gather, holdsTests, type Sources } from "./sources.ts";

export async function findGaps({ change, before, after }: Sources): Promise<string[]> {
  const broken = await gather([...before, ...after].filter(holdsTests), async (source) =>
    (await source.readTree()).hasError ? [source.changedPath] : [],
  );
  const edited = change.files.filter((file) => file.before !== undefined && file.after !== undefined);
  const unreadable = edited.map(({ path }) => path).filter(isUnreadableTest);
  const gaps: string[] = [];
  if (unreadable.length > 0) gaps.push(`tests in a language that has no grammar (${listSome(unreadable)})`);
  if (broken.length > 0) gaps.push(`tests that do not parse (${listSome([...new Set(broken)])})`);
  return gaps;
}
