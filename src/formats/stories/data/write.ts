import type { Node } from "jsonc-parser";
import { applySplices, type Splice } from "../../../lib/splice.ts";
import { makeErrorAt, type PlanSource, type StoryEntry } from "../document.ts";
import type { StoryFields } from "../story.ts";
import { type JsonObject, KEYS, type Member } from "./object.ts";
import type { Syntax } from "./open.ts";
import { chooseDoneValue, listDoneFields, listDoneFieldsToChange } from "./words.ts";

const DEFAULT_PRIORITY = 10;

type Field = keyof typeof KEYS;
type Values = StoryFields & { id?: string | number };

/** `objects` and `entries` are the same stories, in the same order. */
export interface JsonFile {
  source: PlanSource;
  syntax: Syntax;
  objects: JsonObject[];
  entries: StoryEntry[];
}

/** The fields that have a value, in the order of a new story. */
const listFields = (values: Values): Field[] =>
  (Object.keys(KEYS) as Field[]).filter((field) => values[field] !== undefined);

/** How the last story that has this field writes it. */
function findExample({ objects }: JsonFile, field: Field): Member | undefined {
  const listMembers = (object: JsonObject): Member[] =>
    field === "passes" ? listDoneFields(object) : object.findAll(KEYS[field]);
  const last = objects.findLast((object) => listMembers(object).length > 0);
  return last && listMembers(last)[0];
}

/** The value in the form that `model` has: a command in a list stays in a list. */
function shapeValue(file: JsonFile, field: Field, values: Values, model: Member | undefined): unknown {
  const value = values[field];
  if (field === "passes" && model) return chooseDoneValue(model, value === true, file.objects, file.syntax.statusWords);
  if (field === "validationCommand" && model?.value.type === "array") return value ? [value] : [];
  return value;
}

function makeMember(file: JsonFile, field: Field, values: Values): [string, unknown] {
  const model = findExample(file, field);
  return [model?.key ?? KEYS[field][0], shapeValue(file, field, values, model)];
}

/** Continues the file's numbering: US-009 is followed by US-010. */
function makeNextId(file: JsonFile): string | number {
  const numbered = file.objects.flatMap((object) => {
    const id = object.readText(KEYS.id);
    const digits = /(?<!\d)\d{1,9}$/.exec(id)?.[0];
    return digits ? [{ prefix: id.slice(0, -digits.length), digits }] : [];
  });
  const { prefix, digits } = numbered.at(-1) ?? { prefix: "story-", digits: "" };
  const taken = new Set(file.entries.map(({ story }) => story.id));
  let number = numbered.reduce((most, id) => (id.prefix === prefix ? Math.max(most, Number(id.digits)) : most), 0);
  let id: string;
  do {
    number++;
    id = prefix + String(number).padStart(digits.length, "0");
  } while (taken.has(id));
  return findExample(file, "id")?.value.type === "number" && id === String(number) ? number : id;
}

export function addJsonStory(file: JsonFile, list: Node | undefined, fields: StoryFields): string {
  if (!list) throw new Error("the file has no list of stories");
  // If no story has a priority, the new one gets none either, since the default would make it run first.
  const usesPriority = file.objects.length === 0 || findExample(file, "priority") !== undefined;
  const values: Values = {
    ...fields,
    id: makeNextId(file),
    priority: fields.priority ?? (usesPriority ? DEFAULT_PRIORITY : undefined),
    passes: fields.passes ?? false,
  };
  const story = Object.fromEntries(listFields(values).map((field) => makeMember(file, field, values)));
  return applySplices(file.source.text, file.syntax.appendItem(file.source.text, list, story));
}

/** The splices that set a field which the story has; undefined if it lacks the field. */
function rewrite(file: JsonFile, object: JsonObject, field: Field, values: Values): Splice[] | undefined {
  const { text } = file.source;
  const { replaceValue } = file.syntax;
  const set = (member: Member): Splice => replaceValue(text, member.value, shapeValue(file, field, values, member));
  if (field === "passes") return listDoneFieldsToChange(object, values.passes === true)?.map(set);
  const [first, ...others] = object.findAll(KEYS[field]);
  if (!first) return undefined;
  if (field === "id" || field === "title") return [set(first)];
  if (field === "dependsOn" && first.value.children?.some(({ type }) => type === "object"))
    throw makeErrorAt(
      file.source,
      first.value.offset,
      "these links say more than an id, which an edit would lose. Change them in the file.",
    );
  // Lists under several spellings of a key are read as one, so all but the first are emptied.
  return [set(first), ...others.map(({ value }) => replaceValue(text, value, value.type === "array" ? [] : ""))];
}

export function editJsonStory(file: JsonFile, object: JsonObject, id: string, fields: StoryFields): Splice[] {
  // A derived id follows the wording, so it is written down before the wording changes.
  const rewords = (fields.title ?? fields.description ?? fields.acceptanceCriteria) !== undefined;
  const values: Values = {
    ...fields,
    id: rewords && !object.readText(KEYS.id) ? id : undefined,
    passes: fields.passes === false && listDoneFields(object).length === 0 ? undefined : fields.passes,
  };
  const splices: Splice[] = [];
  const missing: [string, unknown][] = [];
  for (const field of listFields(values)) {
    const changes = rewrite(file, object, field, values);
    if (changes) splices.push(...changes);
    else missing.push(makeMember(file, field, values));
  }
  return [...splices, ...file.syntax.appendMembers(file.source.text, object.node, missing)];
}
