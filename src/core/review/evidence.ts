// Holds a reviewer's lines against what Ralph ran, and against the task's own words.
import { judgeProbe, type ProbeRun } from "../../checks/probes.ts";
import { type RequirementLine, spellProbeName } from "./reply.ts";
import type { Requirement } from "./state.ts";

/** How the tests that the lines cite came out on these files, by the lines' evidence. One that did not run is absent. */
export type CitedTests = Record<string, "passed" | "failed">;

export interface Facts {
  probes: readonly ProbeRun[];
  tests: CitedTests;
  criteria: readonly string[];
}

export interface WeighedLine extends Requirement {
  /** The failing probes that it cites. */
  failing: ProbeRun[];
  /** The story's criterion that it is about, if any. */
  criterion: string | undefined;
}

/** Without case, punctuation and markup, and with a space at each end, so that only whole words are found in it. */
export function normalizeWords(text: string): string {
  const words = text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu) ?? [];
  return ` ${words.join(" ")} `;
}

/** The name in `test NAME`. */
export const readCitedTest = ({ evidence }: RequirementLine): string | undefined =>
  /^\W*tests?\b:?\s*(.+)/i.exec(evidence)?.[1];

/** The probes in `probe A, B and C`. Words may follow each name. */
function findCitedProbes({ evidence }: RequirementLine, probes: readonly ProbeRun[]): ProbeRun[] {
  const longestFirst = probes.toSorted((a, b) => b.name.length - a.name.length);
  const find = (words: string) => longestFirst.find(({ name }) => `${spellProbeName(words)}-`.startsWith(`${name}-`));
  if (!/\bprobes?\b/i.test(evidence)) return probes.filter(({ name }) => name === spellProbeName(evidence));
  const pieces = evidence.replace(/\(.*?\)/g, "").split(/[,;+&]|\sand\s/);
  return pieces.flatMap((piece) => find(piece.replace(/^\W*probes?[\s:]+/i, "")) ?? find(piece) ?? []);
}

export const labelCriterion = (index: number): string => `C${index + 1}`;

/** By its label at the start of the line, or by its words. */
function findCriterion({ text }: RequirementLine, criteria: readonly string[]): string | undefined {
  const words = normalizeWords(text);
  const labelled = criteria.find((_, index) => words.startsWith(normalizeWords(labelCriterion(index))));
  const held = criteria.filter((criterion) => words.includes(normalizeWords(criterion)));
  return labelled ?? held.toSorted((a, b) => b.length - a.length)[0];
}

/** An objection keeps the reviewer's words, which say what is wrong. Any other line takes those of its criterion. */
function chooseText({ text }: RequirementLine, status: Requirement["status"], criterion: string | undefined): string {
  if (criterion === undefined) return text;
  const ownWords = text.replace(/^\W*C\d+\b[\s:.)*–—-]*/i, "");
  if (status !== "unmet" || normalizeWords(criterion).includes(normalizeWords(ownWords)) || ownWords === "")
    return criterion;
  return normalizeWords(ownWords).includes(normalizeWords(criterion)) ? ownWords : `${criterion}: ${ownWords}`;
}

/** A line that says `met` against its own evidence is an objection. */
function weighLine(
  line: RequirementLine,
  stated: Requirement["status"],
  { probes, tests, criteria }: Facts,
): WeighedLine {
  const words = line.evidence;
  const cited = stated === "unverified" ? [] : findCitedProbes(line, probes);
  const test = stated !== "unverified" && Object.hasOwn(tests, words) ? tests[words] : undefined;
  const failing = cited.filter((probe) => judgeProbe(probe) === "failed");
  const status = failing.length > 0 || test === "failed" ? "unmet" : stated;

  const showing = status === "met" ? "passed" : "failed";
  const probe = cited.find((each) => judgeProbe(each) === showing);
  let evidence: Requirement["evidence"] = { kind: "read", name: words.replace(/^read\b:?\s*/i, "") };
  if (probe) evidence = { kind: "probe", name: probe.name };
  else if (test === showing) evidence = { kind: "test", name: readCitedTest(line) ?? "" };
  const criterion = findCriterion(line, criteria);
  return { text: chooseText(line, status, criterion), status, evidence, failing, criterion };
}

/** A criterion that has no line gets one. */
export function weighLines(lines: readonly RequirementLine[], facts: Facts): WeighedLine[] {
  const weighed = lines.flatMap((line) => (line.status === "remark" ? [] : weighLine(line, line.status, facts)));
  const unnamed = facts.criteria.filter((criterion) => !weighed.some((line) => line.criterion === criterion));
  const evidence = { kind: "read", name: "the review has no line for it" } as const;
  const added = unnamed.map(
    (text): WeighedLine => ({ text, status: "unverified", evidence, failing: [], criterion: text }),
  );
  return [...weighed, ...added];
}

const QUOTATION = /"([^"]+)"|“([^”]+)”/g;
/** In characters. A shorter quotation would be found in any task. */
const LEAST_QUOTED = 5;

export function quotesTask({ text, evidence }: Requirement, task: string): boolean {
  const words = normalizeWords(task);
  const quotations = [...`${text} ${evidence.name}`.matchAll(QUOTATION)].map((match) =>
    normalizeWords(match[1] ?? match[2] ?? ""),
  );
  return quotations.some((quotation) => quotation.trim().length >= LEAST_QUOTED && words.includes(quotation));
}
