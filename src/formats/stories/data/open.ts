// A story file whose syntax has been read into a JSON tree.
import type { Node } from "jsonc-parser";
import type { Splice } from "../../../lib/splice.ts";
import type { Ambiguity } from "../account.ts";
import { fitParts, LIMITS } from "../context.ts";
import { type PlanSource, quoteText, type StoryDocument, type StoryEntry } from "../document.ts";
import { takeCensus } from "./census.ts";
import { describeField } from "./describe.ts";
import type { Lists } from "./lists.ts";
import { FILE_CHECK_KEYS, JsonObject, KEYS, makeValueError } from "./object.ts";
import { COMMAND_KEYS, readStory } from "./story.ts";
import { findDoneLists, findUnreadFields } from "./unread-fields.ts";
import { addJsonStory, editJsonStory, type JsonFile } from "./write.ts";

/** How values are written into the text. */
export interface Syntax {
  replaceValue(text: string, node: Node, value: unknown): Splice;
  appendMembers(text: string, object: Node, members: [key: string, value: unknown][]): Splice[];
  appendItem(text: string, list: Node, value: unknown): Splice[];
  /** The format's own statuses for not done and done. */
  statusWords?: readonly [string, string];
}

export interface Comment {
  offset: number;
  text: string;
}

const NAME_KEYS = ["projectName", "project", "name"];
const OWN_KEYS = ["prd", "version", "branchName", ...FILE_CHECK_KEYS, "superRalph"];

/** The checks are a command, a list of them, or a table such as {"test": "npm test"}. */
function readChecks(owner: JsonObject, key: string): string[] {
  const table = owner.findObject(key);
  if (!table) return owner.readList([key], COMMAND_KEYS);
  const keys = table.listOthers([]).map(({ key }) => key);
  return table.readList(keys.includes("command") ? ["command"] : keys, COMMAND_KEYS);
}

function readHeader({ owners, taken = [] }: Lists, comments: string, warnings: string[]): StoryDocument["header"] {
  const findFirst = (read: (owner: JsonObject) => string | undefined): string | undefined =>
    owners.map(read).find(Boolean);
  const iterations = Number(findFirst((owner) => owner.findObject("metadata")?.findLabel(["totalIterations"])));
  const projectName = findFirst(
    (owner) => owner.findLabel(NAME_KEYS) ?? owner.findObject("project")?.findLabel(KEYS.title),
  );
  const description = findFirst((owner) => owner.findLabel(KEYS.description));
  const others = owners.flatMap((owner) =>
    owner
      .listOthers(OWN_KEYS)
      .filter(({ value }) => !taken.includes(value) && ![projectName, description].includes(String(value.value).trim()))
      .map((member) => describeField(owner.source, member)),
  );
  return {
    projectName,
    warnings,
    description: description && fitParts([description], LIMITS.plan, "the description", warnings),
    context: fitParts([comments, ...others], LIMITS.plan, "the text around the stories", warnings),
    branchName: findFirst((owner) => owner.readText(["branchName"])),
    checks: owners.flatMap((owner) => FILE_CHECK_KEYS.flatMap((key) => readChecks(owner, key))),
    totalIterations: Number.isSafeInteger(iterations) && iterations > 0 ? iterations : 0,
  };
}

function toStoryObject(source: PlanSource, node: Node): JsonObject {
  if (node.type === "object") return new JsonObject(source, node);
  throw makeValueError(source, { key: "story", value: node }, 'an object such as {"title": "Add a login page"}');
}

/** Hands out a file's comments in their order, each once. */
function createCommentReader({ text }: PlanSource, comments: readonly Comment[]) {
  let next = 0;
  /** The comments before the offset. With `toLineEnd`, also one that directly follows it on its line. */
  return (offset: number, toLineEnd = false): string => {
    const isDue = (comment: Comment): boolean => {
      if (comment.offset < offset) return true;
      return toLineEnd && /^[ \t,]*$/.test(text.slice(offset, Math.min(comment.offset, offset + 200)));
    };
    const taken: string[] = [];
    for (let comment = comments[next]; comment && isDue(comment); comment = comments[++next]) {
      if (/[\p{L}\p{N}]/u.test(comment.text)) taken.push(comment.text.trim());
    }
    return taken.join("\n");
  };
}

export function openData(source: PlanSource, found: Lists & { syntax: Syntax; comments?: Comment[] }): StoryDocument {
  const { lists, syntax, comments = [] } = found;
  const warnings: string[] = [];
  const doubts: Ambiguity[] = [];
  const file: JsonFile = { source, syntax, objects: [], entries: [] };
  const takeComments = createCommentReader(source, comments);
  const opening = takeComments(lists[0]?.node.offset ?? 0);
  for (const { node: list, section, context, setAside = "", isDone } of lists) {
    const about = fitParts(context, LIMITS.phase, `the text of the phase ${quoteText(section)}`, warnings);
    for (const node of list.children ?? []) {
      const object = toStoryObject(source, node);
      const end = node.offset + node.length;
      const story = { ...readStory(object, takeComments(end, true), warnings, doubts), context: about };
      if (!story.done) story.setAside ||= setAside;
      if (isDone && !story.done && !story.setAside)
        doubts.push({ kind: "not-done", offset: node.offset, subject: section });
      const edit: StoryEntry["edit"] = (fields) => editJsonStory(file, object, story.id, fields);
      file.objects.push(object);
      file.entries.push({ story, offset: node.offset, end, section, edit });
    }
  }
  const around = [opening, takeComments(source.text.length)].filter(Boolean).join("\n");
  const add: StoryDocument["add"] = (fields) => addJsonStory(file, lists.at(-1)?.node, fields);
  const survey: StoryDocument["survey"] = () => ({
    candidates: takeCensus(found.root, file.entries),
    doubts: [...doubts, ...findUnreadFields(file.objects, found.owners), ...findDoneLists(found.owners, file.entries)],
  });
  return { header: readHeader(found, around, warnings), entries: file.entries, survey, add };
}
