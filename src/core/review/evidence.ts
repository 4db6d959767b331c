// Holds a reviewer's lines against what Ralph ran, and against the task's own words.
import { judgeProbe, type ProbeRun } from "../../checks/probes.ts";
import { type Line, spellProbeName } from "./reply.ts";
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
  /** It says `met`, and cites something that fails. */
  isRefuted: boolean;
  isCriterion: boolean;
}

/** Without case, punctuation and markup, and with a space at each end, so that only whole words are found in it. */
export function spellWords(text: string): string {
  const words = text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu) ?? [];
  return ` ${words.join(" ")} `;
}

/** The name in `test NAME`. */
export const readCitedTest = ({ evidence }: Line): string | undefined => /^\W*tests?\b:?\s*(.+)/i.exec(evidence)?.[1];

/** The probes in `probe A, B and C`. Words may follow each name. */
function findCitedProbes({ evidence }: Line, probes: readonly ProbeRun[]): ProbeRun[] {
  const longestFirst = probes.toSorted((a, b) => b.name.length - a.name.length);
  const find = (words: string) => longestFirst.find(({ name }) => `${spellProbeName(words)}-`.startsWith(`${name}-`));
  if (!/\bprobes?\b/i.test(evidence)) return probes.filter(({ name }) => name === spellProbeName(evidence));
  const pieces = evidence.replace(/\(.*?\)/g, "").split(/[,;+&]|\sand\s/);
  return pieces.flatMap((piece) => find(piece.replace(/^\W*probes?[\s:]+/i, "")) ?? find(piece) ?? []);
}

export const labelCriterion = (index: number): string => `C${index + 1}`;

/** By its label at the start of the line, or by its words. */
function findCriterion({ text }: Line, criteria: readonly string[]): string | undefined {
  const words = spellWords(text);
  const labelled = criteria.find((_, index) => words.startsWith(spellWords(labelCriterion(index))));
  const held = criteria.filter((criterion) => words.includes(spellWords(criterion)));
  return labelled ?? held.toSorted((a, b) => b.length - a.length)[0];
}

function weighLine(line: Line & { status: Requirement["status"] }, { probes, tests, criteria }: Facts): WeighedLine {
  const { status, evidence: words } = line;
  const cited = status === "unverified" ? [] : findCitedProbes(line, probes);
  const failing = cited.filter((probe) => judgeProbe(probe) === "failed");
  const [probe] = status === "met" ? cited.filter((each) => judgeProbe(each) === "passed") : failing;
  const test = status === "unverified" || !Object.hasOwn(tests, words) ? undefined : tests[words];
  let evidence: Requirement["evidence"] = { kind: "read", name: words.replace(/^read\b:?\s*/i, "") };
  if (probe) evidence = { kind: "probe", name: probe.name };
  else if (test === (status === "met" ? "passed" : "failed"))
    evidence = { kind: "test", name: readCitedTest(line) ?? "" };

  const criterion = findCriterion(line, criteria);
  const text = criterion ?? line.text;
  const isRefuted = status === "met" && (failing.length > 0 || test === "failed");
  return { text, status, evidence, failing, isRefuted, isCriterion: criterion !== undefined };
}

/** A criterion that has no line gets one. */
export function weighLines(lines: readonly Line[], facts: Facts): WeighedLine[] {
  const weighed = lines.flatMap(({ status, ...line }) =>
    status === "remark" ? [] : weighLine({ ...line, status }, facts),
  );
  const unnamed = facts.criteria.filter((criterion) => !weighed.some(({ text }) => text === criterion));
  const added = unnamed.map((text) =>
    weighLine({ status: "unverified", text, evidence: "the review has no line for it" }, facts),
  );
  return [...weighed, ...added];
}

const QUOTATION = /"([^"]+)"|“([^”]+)”/g;
/** A shorter quotation would be found in any task. It is counted in characters. */
const LEAST_QUOTED = 5;

export function quotesTask({ text, evidence }: Requirement, task: string): boolean {
  const words = spellWords(task);
  const quotations = [...`${text} ${evidence.name}`.matchAll(QUOTATION)].map((match) =>
    spellWords(match[1] ?? match[2] ?? ""),
  );
  return quotations.some((quotation) => quotation.trim().length >= LEAST_QUOTED && words.includes(quotation));
}
