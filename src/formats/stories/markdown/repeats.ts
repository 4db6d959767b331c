// Plans name their tasks again, in a summary, a table of progress or a list of dependencies.
import { toPlainWord } from "../../../lib/text.ts";
import { findNumberLabel, findStoryLabel, readAfterLabel } from "./marks.ts";

export interface Names {
  /** The words of each story's title, run together. */
  titles: Set<string>;
  /** The words that go with each label, of a story or a phase. */
  labels: Map<string, Set<string>>;
}

export const findLabel = (title: string): string | undefined => findStoryLabel(title) ?? findNumberLabel(title);

function splitTitle(title: string): { label: string; words: string[] } {
  const label = findLabel(title) ?? "";
  const rest = readAfterLabel(title, label).replace(/\([^)]*\)?/g, " ");
  // Such a number starts anew in each part of a plan.
  const isLocal = /^(?:step )?\d+$/i.test(label);
  return { label: isLocal ? "" : toPlainWord(label), words: rest.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [] };
}

export function gatherNames(stories: readonly string[], phases: readonly string[]): Names {
  // A phase of Spec Kit also names its user story.
  const inner = phases.flatMap((title) => /user story \d.*/i.exec(title)?.[0] ?? []);
  const labels: Names["labels"] = new Map();
  for (const { label, words } of [...stories, ...phases, ...inner].map(splitTitle)) {
    const known = labels.get(label) ?? new Set();
    for (const word of words) known.add(word);
    if (label) labels.set(label, known);
  }
  return { titles: new Set(stories.map((title) => splitTitle(title).words.join(""))), labels };
}

/** Whether the title has the words of a story's title, or the label of a story or a phase. */
export function mentionsKnown(title: string, { titles, labels }: Names): boolean {
  const { label, words } = splitTitle(title);
  return labels.has(label) || (words.length > 0 && titles.has(words.join("")));
}

/**
 * Like `mentionsKnown`, but a label counts only alone or with one of its known words, as a plan may use a number twice.
 */
export function isRepeat(title: string, names: Names): boolean {
  const { label, words } = splitTitle(title);
  const known = names.labels.get(label);
  if (known && (words.length === 0 || words.some((word) => word.length > 3 && known.has(word)))) return true;
  return words.length > 0 && names.titles.has(words.join(""));
}
