// A story that is a whole file, with its title and status in the front matter, as Backlog.md writes a task.
import { InputError } from "../../../lib/errors.ts";
import type { Splice } from "../../../lib/splice.ts";
import type { Ambiguity } from "../account.ts";
import type { PlanSource, StoryEntry } from "../document.ts";
import { classifyState, matchCase } from "../states.ts";
import { type StoryFields, storySchema } from "../story.ts";
import { listOpenBoxes, listRequiredBoxes } from "./boxes.ts";
import { stripMarkup } from "./marks.ts";
import { joinAtMargin, listLinesUnder, type Outline } from "./outline.ts";
import { readChecks } from "./verify.ts";
import { setTick } from "./write.ts";

/** A value of the front matter that stands on its key's line, without its quotes. */
function readField({ matter }: Outline, key: string): Splice | undefined {
  const line = matter.find(({ text }) => text.startsWith(`${key}:`));
  const match = line && /^(\w+:\s*(["']?))([^>|\s].*)\2$/.exec(line.text.trimEnd());
  if (!match) return undefined;
  const start = line.start + (match[1]?.length ?? 0);
  const text = match[3] ?? "";
  return { start, end: start + text.length, text };
}

export function refuseEdit({ name }: PlanSource): never {
  throw new InputError(`${name} is one story in free text. Edit it there, or give a new story a file of its own.`);
}

/** Undefined unless the front matter has an id, a title and a status. */
export function readFileStory(source: PlanSource, outline: Outline, doubts: Ambiguity[]): StoryEntry | undefined {
  const id = readField(outline, "id");
  const title = readField(outline, "title");
  const status = readField(outline, "status");
  if (!id || !title || !status) return undefined;
  const lines = listLinesUnder(outline.sections[0]).slice(outline.matter.length);
  const acceptance = outline.sections.find((section) => /^acceptance\b/i.test(stripMarkup(section.title)));
  const state = classifyState(status.text);
  if (!state) doubts.push({ kind: "unknown-state", offset: status.start, subject: status.text });
  const story = storySchema.parse({
    id: id.text,
    title: title.text,
    done: state === "done",
    setAside: state === "aside" ? status.text : "",
    body: joinAtMargin(lines),
    criteria: listRequiredBoxes(acceptance ? listLinesUnder(acceptance) : []).map((box) =>
      box.title.replace(/^#\d+ /, ""),
    ),
    checks: readChecks(lines),
  });

  const edit = ({ passes = story.done, ...others }: StoryFields): Splice[] => {
    if (Object.values(others).some((value) => value !== undefined)) refuseEdit(source);
    if (passes === story.done) return [];
    const boxes = passes ? listOpenBoxes(lines).map((box) => setTick(box, true)) : [];
    return [{ ...status, text: matchCase(status.text, passes ? "done" : "to Do") }, ...boxes];
  };
  return { story, offset: 0, end: source.text.length, section: "", edit };
}
