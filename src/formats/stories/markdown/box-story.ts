// A story that is a checkbox.

import type { Splice } from "../../../lib/splice.ts";
import type { Ambiguity } from "../account.ts";
import type { PlanSource, StoryEntry } from "../document.ts";
import type { GuessKind } from "../remarks.ts";
import { type Story, type StoryFields, storySchema } from "../story.ts";
import { type Item, listOpenBoxes, readBox } from "./boxes.ts";
import {
  BULLET,
  CHECKBOX,
  findStateMark,
  findStoryLabel,
  isTicked,
  makeId,
  mentionsAside,
  mentionsDone,
} from "./marks.ts";
import { isRealHeading, joinAtMargin, type Line, listOutwards } from "./outline.ts";
import { isOnlyCheck, readChecks, writeCheck } from "./verify.ts";
import {
  indentUnder,
  insertAt,
  refuseDataFields,
  removeChecks,
  removeLine,
  setTick,
  toUncutLine,
  writeCriteria,
  writeDescription,
} from "./write.ts";

/** Under a story, bullets are criteria. Other text describes the story, or continues the criterion before it. */
function readDetails({
  details,
}: Item): Pick<Story, "description" | "criteria"> & Record<"described" | "listed", Line[]> {
  const criteria: string[] = [];
  const described: Line[] = [];
  const listed: Line[] = [];
  for (const line of details.filter((each) => each.text.trim() && !isOnlyCheck(each))) {
    const bullet = line.kind === "code" ? undefined : (CHECKBOX.exec(line.text) ?? BULLET.exec(line.text));
    const text = line.text.slice(bullet?.[0].length).trim();
    if (bullet) criteria.push(text);
    else if (criteria.length > 0) criteria.push(criteria.pop() + (line.kind === "code" ? "\n" : " ") + text);
    if (criteria.length > 0) listed.push(line);
    else described.push(line);
  }
  return { criteria, described, listed, description: described.map(({ text }) => text.trim()).join("\n") };
}

function readState(
  { line, mark, title, details, isOptional }: Item,
  doubts: Ambiguity[],
): Pick<Story, "done" | "setAside"> {
  const doubt = (kind: GuessKind, subject = title): number => doubts.push({ kind, offset: line.start, subject });
  if (isTicked(mark)) {
    if (listOpenBoxes(details).length > 0) doubt("done-above-open");
    return { done: true, setAside: "" };
  }
  const said = findStateMark(title);
  if (said?.state === "aside") {
    if (!said.isSure) doubt("is-aside");
    return { done: false, setAside: said.word };
  }
  if (isOptional) return { done: false, setAside: "optional" };
  if (mark.trim()) doubt("unknown-state", `[${mark.trim()}]`);
  else if (said?.state === "done" || mentionsDone(title)) doubt("not-done");
  else if (mentionsAside(title)) doubt("is-wanted");
  return { done: false, setAside: "" };
}

export function readBoxStory(source: PlanSource, item: Item, doubts: Ambiguity[]): StoryEntry {
  const { line, lead, title, details, under, section } = item;
  const { description, criteria, described, listed } = readDetails(item);
  const heading = listOutwards(section).find(isRealHeading);
  // Steps and code keep their order, their marks and their indentation.
  const isStructured = details.some((each) => each.kind === "code" || readBox(each));
  const body = isStructured ? joinAtMargin(details) : "";
  const story = storySchema.parse({
    // The number of a box changes whenever the list is numbered anew, so it is no id.
    id: makeId(findStoryLabel(title)),
    title,
    description,
    criteria,
    body,
    label: item.label,
    checks: readChecks([line, ...details]),
    ...readState(item, doubts),
  });

  const { end } = details.at(-1) ?? line;

  function edit(fields: StoryFields): Splice[] {
    refuseDataFields(source, fields);
    const { passes = story.done, title: newTitle, description: about, acceptanceCriteria: wanted } = fields;
    const check = fields.validationCommand;
    const boxes = passes === story.done ? [] : [item, ...(passes ? listOpenBoxes(details) : [])];
    const replaceLines = (old: Line[], at: number, lines: string[]): Splice[] => [
      insertAt(at, indentUnder(source, lead, lines)),
      ...old.map(removeLine),
    ];
    const splices = boxes.filter((box) => !wanted || box === item).map((box) => setTick(box, passes));
    if (newTitle !== undefined) splices.push({ start: item.titleStart, end: line.end, text: toUncutLine(newTitle) });
    if (about !== undefined) splices.push(...replaceLines(described, line.end, writeDescription(about)));
    if (check !== undefined) {
      splices.push(...replaceLines([], line.end, writeCheck(check)));
      splices.push(...removeChecks(source, [line, ...details]));
    }
    if (wanted) splices.push(...replaceLines(listed, end, writeCriteria(wanted)));
    return splices;
  }

  return {
    story,
    offset: line.start,
    end,
    section: [heading?.title, under?.text.replace(BULLET, "").trim()].filter(Boolean).join(": "),
    edit,
  };
}
