// The pieces from which edits to a Markdown plan are made.

import { InputError } from "../../../lib/errors.ts";
import { applySplices, detectLineEnd, type Splice } from "../../../lib/splice.ts";
import { toOneLine, toPlainWord } from "../../../lib/text.ts";
import type { PlanSource } from "../document.ts";
import type { StoryFields } from "../story.ts";
import type { Box, Item } from "./boxes.ts";
import { findNumberLabel, findStoryLabel } from "./marks.ts";
import { isRealHeading, type Line, listLinesUnder, type Section } from "./outline.ts";
import { isOnlyCheck, readCommands, writeCheck } from "./verify.ts";

export const toUncutLine = (text: string): string => toOneLine(text, Infinity);
export const insertAt = (at: number, text: string): Splice => ({ start: at, end: at, text });
export const removeLine = (line: Line): Splice => ({ start: line.previousEnd, end: line.end, text: "" });

export function setTick({ line, lead, mark }: Box, done: boolean): Splice {
  const start = line.start + lead.length + 1;
  return { start, end: start + mark.length, text: done ? "x" : " " };
}

export function refuseDataFields({ name }: PlanSource, fields: StoryFields): void {
  const { priority, targetFiles, noTestWrites, dependsOn } = fields;
  if (/[\r\n]/.test(fields.validationCommand ?? ""))
    throw new InputError(`A check in ${name} is one line. Join its commands with &&.`);
  const given = Object.entries({
    priority: priority !== undefined,
    targetFiles: targetFiles?.length,
    noTestWrites,
    dependsOn: dependsOn?.length,
  }).find(([, value]) => value);
  if (given)
    throw new InputError(`${name} is a checklist and cannot hold ${given[0]}. Use a JSON story file for that.`);
}

/** Removes the lines that give a story its checks. */
export function removeChecks({ name }: PlanSource, lines: readonly Line[]): Splice[] {
  const checks = lines.filter((line) => readCommands(line).length > 0);
  const mixed = checks.find((line) => !isOnlyCheck(line));
  if (mixed) throw new InputError(`${name}, line ${mixed.number}: this line says more than its check. Edit it there.`);
  return checks.map(removeLine);
}

/** Lines under the story whose bullet is `lead`, each with a line end before it. */
export function indentUnder(source: PlanSource, lead: string, lines: string[]): string {
  const indent = lead.replace(/\S/g, " ") + (lead.trim().length > 0 && lead.endsWith(" ") ? "" : "  ");
  return lines.map((line) => detectLineEnd(source.text) + indent + line).join("");
}

export const writeDescription = (description = ""): string[] =>
  description
    .split(/[\r\n]/)
    .map(toUncutLine)
    .filter(Boolean);
export const writeCriteria = (criteria: string[] = [], bullet = "- "): string[] =>
  criteria.map(toUncutLine).flatMap((criterion) => (criterion ? bullet + criterion : []));

export function withBox(source: PlanSource, last: Item | undefined, fields: StoryFields): string {
  refuseDataFields(source, fields);
  const lead = last?.lead.replace(/\d+/, (number) => String(Number(number) + 1)) ?? "- ";
  const body = indentUnder(source, lead, [
    ...writeDescription(fields.description),
    ...writeCheck(fields.validationCommand),
    ...writeCriteria(fields.acceptanceCriteria),
  ]);
  const lineEnd = detectLineEnd(source.text);
  const item = `${lineEnd}${lead}[${fields.passes ? "x" : " "}] ${toUncutLine(fields.title ?? "")}${body}`;
  if (last) return applySplices(source.text, [insertAt((last.details.at(-1) ?? last.line).end, item)]);
  return source.text + (source.text.endsWith(lineEnd) ? "" : lineEnd) + item + lineEnd;
}

/** A heading like the `last`, with the next number that none of the stories' `labels` has. */
export function withHeading(source: PlanSource, last: Section, labels: readonly string[], fields: StoryFields): string {
  refuseDataFields(source, fields);
  const increment = (digits: string): string => String(Number(digits) + 1).padStart(digits.length, "0");
  const makeNextLabel = (label: string): string => label.replace(/\d+(?=\D*$)/, increment);
  const taken = new Set(labels.map(toPlainWord));
  let label = makeNextLabel(findStoryLabel(last.title) ?? findNumberLabel(last.title) ?? `Task ${labels.length}`);
  for (let tries = 0; tries < taken.size && taken.has(toPlainWord(label)); tries++) label = makeNextLabel(label);
  const title = `${label}: ${toUncutLine(fields.title ?? "")}${fields.passes ? " (done)" : ""}`;
  const criteria = writeCriteria(fields.acceptanceCriteria, fields.passes ? "- [x] " : "- [ ] ");
  const lines = [
    "",
    isRealHeading(last) ? `${"#".repeat(last.level)} ${title}` : `**${title}**`,
    ...writeDescription(fields.description),
    ...writeCheck(fields.validationCommand),
    ...criteria,
  ];
  const end = (listLinesUnder(last).findLast(({ text }) => text.trim()) ?? last.heading)?.end ?? source.text.length;
  return applySplices(source.text, [insertAt(end, lines.map((line) => detectLineEnd(source.text) + line).join(""))]);
}
