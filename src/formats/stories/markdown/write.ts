// The pieces from which edits to a Markdown plan are made.
import { InputError } from "../../../lib/errors.ts";
import { applySplices, detectLineEnd, type Splice } from "../../../lib/splice.ts";
import { oneLine, plain } from "../../../lib/text.ts";
import type { Source } from "../document.ts";
import type { StoryFields } from "../story.ts";
import type { Box, Item } from "./boxes.ts";
import { numberLabel, storyLabel } from "./marks.ts";
import { type Line, linesUnder, type Section } from "./outline.ts";
import { isOnlyCheck, readCommands, writeCheck } from "./verify.ts";

export const flat = (text: string): string => oneLine(text, Infinity);
export const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });
export const removal = (line: Line): Splice => ({ start: line.previousEnd, end: line.end, text: "" });

export function ticked({ line, lead, mark }: Box, done: boolean): Splice {
  const start = line.start + lead.length + 1;
  return { start, end: start + mark.length, text: done ? "x" : " " };
}

export function refuseDataFields({ name }: Source, fields: StoryFields): void {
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
export function removeChecks({ name }: Source, lines: readonly Line[]): Splice[] {
  const checks = lines.filter((line) => readCommands(line).length > 0);
  const mixed = checks.find((line) => !isOnlyCheck(line));
  if (mixed) throw new InputError(`${name}, line ${mixed.number}: this line says more than its check. Edit it there.`);
  return checks.map(removal);
}

/** Lines under the story whose bullet is `lead`, each with a line end before it. */
export function indentedUnder(source: Source, lead: string, lines: string[]): string {
  const indent = lead.replace(/\S/g, " ") + (lead.trim().length > 0 && lead.endsWith(" ") ? "" : "  ");
  return lines.map((line) => detectLineEnd(source.text) + indent + line).join("");
}

export const descriptionLines = (description = ""): string[] =>
  description
    .split(/[\r\n]/)
    .map(flat)
    .filter(Boolean);
export const criteriaLines = (criteria: string[] = [], bullet = "- "): string[] =>
  criteria.map(flat).flatMap((criterion) => (criterion ? bullet + criterion : []));

export function withBox(source: Source, last: Item | undefined, fields: StoryFields): string {
  refuseDataFields(source, fields);
  const lead = last?.lead.replace(/\d+/, (number) => String(Number(number) + 1)) ?? "- ";
  const body = indentedUnder(source, lead, [
    ...descriptionLines(fields.description),
    ...writeCheck(fields.validationCommand),
    ...criteriaLines(fields.acceptanceCriteria),
  ]);
  const lineEnd = detectLineEnd(source.text);
  const item = `${lineEnd}${lead}[${fields.passes ? "x" : " "}] ${flat(fields.title ?? "")}${body}`;
  if (last) return applySplices(source.text, [insertion((last.details.at(-1) ?? last.line).end, item)]);
  return source.text + (source.text.endsWith(lineEnd) ? "" : lineEnd) + item + lineEnd;
}

/** A heading like the `last`, with the next number that none of the stories' `labels` has. */
export function withHeading(source: Source, last: Section, labels: readonly string[], fields: StoryFields): string {
  refuseDataFields(source, fields);
  const next = (digits: string): string => String(Number(digits) + 1).padStart(digits.length, "0");
  const after = (label: string): string => label.replace(/\d+(?=\D*$)/, next);
  const taken = new Set(labels.map(plain));
  let label = after(storyLabel(last.title) ?? numberLabel(last.title) ?? `Task ${labels.length}`);
  for (let tries = 0; tries < taken.size && taken.has(plain(label)); tries++) label = after(label);
  const title = `${label}: ${flat(fields.title ?? "")}${fields.passes ? " (done)" : ""}`;
  const criteria = criteriaLines(fields.acceptanceCriteria, fields.passes ? "- [x] " : "- [ ] ");
  const lines = [
    "",
    last.level > 6 ? `**${title}**` : `${"#".repeat(last.level)} ${title}`,
    ...descriptionLines(fields.description),
    ...writeCheck(fields.validationCommand),
    ...criteria,
  ];
  const end = (linesUnder(last).findLast(({ text }) => text.trim()) ?? last.heading)?.end ?? source.text.length;
  return applySplices(source.text, [insertion(end, lines.map((line) => detectLineEnd(source.text) + line).join(""))]);
}
