// A story that is a checkbox.
import type { Splice } from "../../../lib/splice.ts";
import { type Entry, quoted, type Source } from "../document.ts";
import { type Story, type StoryFields, storySchema } from "../story.ts";
import { boxOf, type Item, openBoxes } from "./boxes.ts";
import { BULLET, CHECKBOX, isTicked, stateMarkOf } from "./marks.ts";
import { type Line, outwards, textOf } from "./outline.ts";
import {
  criteriaLines,
  descriptionLines,
  flat,
  indentedUnder,
  insertion,
  refuseDataFields,
  removal,
  ticked,
} from "./write.ts";

/** Under a story, bullets are criteria. Other text describes the story, or continues the criterion before it. */
function readDetails({
  details,
}: Item): Pick<Story, "description" | "criteria"> & Record<"described" | "listed", Line[]> {
  const [criteria, described, listed]: [string[], Line[], Line[]] = [[], [], []];
  for (const line of details.filter(({ text }) => text.trim())) {
    const bullet = line.kind === "code" ? undefined : (CHECKBOX.exec(line.text) ?? BULLET.exec(line.text));
    const text = line.text.slice(bullet?.[0].length).trim();
    if (bullet) criteria.push(text);
    else if (criteria.length > 0) criteria.push(criteria.pop() + (line.kind === "code" ? "\n" : " ") + text);
    (criteria.length > 0 ? listed : described).push(line);
  }
  return { criteria, described, listed, description: described.map(({ text }) => text.trim()).join("\n") };
}

function readState(
  { line, mark, title, details, isOptional }: Item,
  warnings: string[],
): Pick<Story, "done" | "setAside"> {
  const [done, said] = [isTicked(mark), stateMarkOf(title)];
  const warn = (text: string): number => warnings.push(`line ${line.number}: ${quoted(title)} ${text}`);
  const [open] = openBoxes(details);
  if (done && open)
    warn(`is ticked above an open step (line ${open.line.number}), and counts as done. Untick it to have it built.`);
  const setAside = done ? "" : said?.state === "aside" ? said.word : isOptional ? "optional" : "";
  if (!done && !setAside && mark.trim()) warn(`is marked [${mark.trim()}], so it counts as not done. Use [ ] or [x].`);
  else if (!done && said?.state === "done") warn("says that it is done, but is not ticked, so it counts as not done.");
  return { done, setAside };
}

export function boxStory(source: Source, item: Item, warnings: string[]): Entry {
  const { line, lead, title, details, under, section } = item;
  const { description, criteria, described, listed } = readDetails(item);
  const heading = outwards(section).find(({ level }) => level <= 6);
  // Steps and code keep their order, their marks and their indentation.
  const isStructured = details.some((each) => each.kind === "code" || boxOf(each));
  const body = isStructured ? textOf(details) : "";
  const story = storySchema.parse({
    title,
    description,
    criteria,
    body,
    label: item.label,
    ...readState(item, warnings),
  });

  function edit(fields: StoryFields): Splice[] {
    refuseDataFields(source, fields);
    const { passes = story.done, title: newTitle, description: about, acceptanceCriteria: wanted } = fields;
    const boxes = passes === story.done ? [] : [item, ...(passes ? openBoxes(details) : [])];
    const replacing = (old: Line[], at: number, lines: string[]): Splice[] => [
      insertion(at, indentedUnder(source, lead, lines)),
      ...old.map(removal),
    ];
    return [
      ...boxes.filter((box) => !wanted || box === item).map((box) => ticked(box, passes)),
      ...(newTitle === undefined ? [] : [{ start: item.titleStart, end: line.end, text: flat(newTitle) }]),
      ...(about === undefined ? [] : replacing(described, line.end, descriptionLines(about))),
      ...(wanted ? replacing(listed, (details.at(-1) ?? line).end, criteriaLines(wanted)) : []),
    ];
  }
  return { story, offset: line.start, section: under?.text.replace(BULLET, "").trim() ?? heading?.title ?? "", edit };
}
