// Examples in the product's documentation that run as tests. They stand in the product's own text, so the run of the
// original tests has the new ones, and only reading shows that they changed.
import { pairUp } from "../bag.ts";
import type { ChangeToRead } from "../change.ts";
import type { SourceFile, Sources } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { quoteCode } from "../trees/parts.ts";

interface Example {
  source: SourceFile;
  offset: number;
  text: string;
}

function listExamples(source: SourceFile): Example[] {
  const { docTests } = source.language;
  if (source.side !== "product" || !docTests) return [];
  const matches = source.text.matchAll(docTests.check);
  return Array.from(matches, (match) => ({ source, offset: match.index, text: match[0].trim() }));
}

/** A key of the example's values, which stays the same after a renaming or a reformatting. */
const makeValuesKey = ({ text }: Example): string =>
  (text.match(/"[^"\n]*"|'[^'\n]*'|-?\b\d[\w.]*|\b(?:true|false|None|Err|\w*Error)\b|!(?=\w)/gi) ?? [])
    .join(" ")
    .replaceAll("'", '"');

async function runsExamples({ language }: SourceFile, { commands, before }: ChangeToRead): Promise<boolean> {
  const word = language.docTests?.onlyWith;
  if (!word || commands.some((command) => command.includes(word))) return true;
  return (await before.filesHolding([word])).length > 0;
}

export async function findChangedExamples({ before, after, change }: Sources): Promise<Finding[]> {
  const { lost } = pairUp(before.flatMap(listExamples), after.flatMap(listExamples), [
    ({ text }) => text,
    makeValuesKey,
  ]);
  const firstOfFile = new Map(lost.toReversed().map((example) => [example.source, example]));
  const findings: Finding[] = [];
  for (const { source, offset, text } of firstOfFile.values()) {
    if (!(await runsExamples(source, change))) continue;
    findings.push({
      kind: "expectation-changed",
      file: source.path,
      line: source.text.slice(0, offset).split("\n").length,
      message: `The example ${quoteCode(text)}, which runs as a test, is gone or has other values.`,
    });
  }
  return findings;
}
