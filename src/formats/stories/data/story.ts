// One story of a file in JSON or YAML.
import { toPlainWord } from "../../../lib/text.ts";
import type { Ambiguity } from "../account.ts";
import { fitParts, LIMITS } from "../context.ts";
import { makeErrorAt, quoteText } from "../document.ts";
import { classifyState } from "../states.ts";
import { type Story, storySchema } from "../story.ts";
import { describeField } from "./describe.ts";
import { JsonObject, KEYS, type Member } from "./object.ts";
import { listDoneFields, readBoolean, readPriority, readState } from "./words.ts";

export const COMMAND_KEYS = ["command", "cmd", "run"];
const PLAN_KEYS = ["antiPatterns", "testStrategy", "skills", "complexity"];
/** These keys name a story that has no title and no description. */
const OTHER_TITLE_KEYS = ["task", "story", "feature", "summary", "subject", "content", "text"];

/** `key` is that of the title. */
function readWording(object: JsonObject): Pick<Story, "title" | "description"> & { key?: string } {
  const description = object.readList(KEYS.description).join("\n");
  const key = KEYS.title.find((each) => object.readText([each]));
  if (key) return { title: object.readText([key]), description, key };
  const other = description ? undefined : OTHER_TITLE_KEYS.find((each) => object.findLabel([each]));
  const text = other ? object.readText([other]) : description;
  const [firstLine] = text.split(/[\r\n]/, 1);
  if (firstLine) return { title: firstLine.trim(), description: firstLine === text ? "" : text, key: other };
  throw makeErrorAt(
    object.source,
    object.node.offset,
    'this story has no "title", "name" or "description". Give it one.',
  );
}

/** Of a subtask that is done or set aside, a prompt needs only the name and the state. */
function withoutSettledDetails(story: JsonObject, { key, value }: Member): Member {
  if (toPlainWord(key) !== "subtasks") return { key, value };
  const children = value.children?.map((node) => {
    const subtask = node.type === "object" ? new JsonObject(story.source, node) : undefined;
    if ((classifyState(subtask?.findLabel(["status"]) ?? "") ?? "pending") === "pending") return node;
    return {
      ...node,
      children: node.children?.filter((each) => /^(id|title|name|status)$/.test(each.children?.[0]?.value)),
    };
  });
  return { key, value: { ...value, children } };
}

/** The fields that are not read, and the lists whose items say more than the text that is read of them. */
function listUnreadFields(object: JsonObject, titleKey = ""): Member[] {
  const { title: _, passes: __, ...read } = KEYS;
  const keys = [...Object.values(read).flat(), ...PLAN_KEYS, titleKey, ...listDoneFields(object).map(({ key }) => key)];
  const saysMore = ({ value }: Member): boolean =>
    (value.children ?? []).some((node) => {
      const item = node.type === "object" ? new JsonObject(object.source, node) : undefined;
      const more = item?.listOthers(["id", "status", "text", "description"]) ?? [];
      return item?.findLabel(["text", "description"]) && more.some((member) => member.value.type !== "boolean");
    });
  return [...object.listOthers(keys), ...object.findAll(KEYS.acceptanceCriteria).filter(saysMore)];
}

export function readStory(object: JsonObject, comments: string, warnings: string[], doubts: Ambiguity[]): Story {
  const id = object.readText(KEYS.id);
  const { title, description, key } = readWording(object);
  const { done, setAside, doubt } = readState(object);
  const name = `story ${quoteText(id || title)}`;
  if (doubt) doubts.push(doubt);
  const unread = listUnreadFields(object, key).map((member) =>
    describeField(object.source, withoutSettledDetails(object, member)),
  );
  return storySchema.parse({
    id,
    title,
    description,
    done,
    setAside,
    criteria: object.readList(KEYS.acceptanceCriteria),
    priority: readPriority(object),
    dependsOn: [...new Set(object.readList(KEYS.dependsOn, [...KEYS.id, "depends_on_id"]))],
    checks: object.readList(KEYS.validationCommand, COMMAND_KEYS),
    targetFiles: object.readList(KEYS.targetFiles, ["path", "file"]),
    noTestWrites: readBoolean(object.source, object.findAll(KEYS.noTestWrites)[0]),
    antiPatterns: object.readList(["antiPatterns"]),
    testStrategy: object.readList(["testStrategy"]).join("\n"),
    skills: object.readList(["skills"], ["name"]),
    complexity: toPlainWord(object.findLabel(["complexity"]) ?? "") === "simple" ? "simple" : "complex",
    notes: fitParts([...unread, comments], LIMITS.notes, `the other text of ${name}`, done ? undefined : warnings),
  });
}
