// Fields that we do not read, but that the author may expect us to act on.
import { toPlainWord } from "../../../lib/text.ts";
import type { Ambiguity } from "../account.ts";
import type { StoryEntry } from "../document.ts";
import type { GuessKind } from "../remarks.ts";
import { FILE_CHECK_KEYS, JsonObject, KEYS, type Member } from "./object.ts";
import { listDoneFields } from "./words.ts";

const doubtField = (kind: GuessKind, { key, value }: Member): Ambiguity => ({
  kind,
  offset: value.offset,
  subject: key,
});

/** With no done field anywhere, a flag that differs between the stories may be the author's own word for it. */
function findFlag(objects: readonly JsonObject[]): Ambiguity[] {
  if (objects.some((object) => listDoneFields(object).length > 0)) return [];
  const flags = objects
    .flatMap((object) => object.listOthers(KEYS.noTestWrites))
    .filter(({ value }) => value.type === "boolean");
  const unset = new Set(flags.flatMap(({ key, value }) => (value.value ? [] : toPlainWord(key))));
  const flag = flags.find(({ key, value }) => value.value && unset.has(toPlainWord(key)));
  return flag ? [doubtField("flag-is-text", flag)] : [];
}

/** Fields that read like a check or a dependency. They often hold prose, so they are neither run nor looked up. */
const LOOKALIKES = [
  {
    kind: "field-is-no-check",
    keys: /^(verif(y|ication)|validat(e|ion)|checks?$|test$)|(command|cmd|gate|check)s?$/,
    meant: [...KEYS.validationCommand, ...FILE_CHECK_KEYS],
  },
  {
    kind: "field-is-no-order",
    keys: /^(blockedby|blockers|blocks|depends|deps|dependency(graph)?|requires|needs|after|prerequisites|(execution|implementation)order)$/,
    meant: KEYS.dependsOn,
  },
] as const;

/** One doubt for each key that looks like a check or a dependency, at its first use. */
function findLookalikes(objects: readonly JsonObject[]): Ambiguity[] {
  return LOOKALIKES.flatMap(({ kind, keys, meant }) => {
    const found = objects
      .flatMap((object) => (object.findAll(meant).length > 0 ? [] : object.listOthers([])))
      .filter(
        ({ key, value }) =>
          keys.test(toPlainWord(key)) && (value.type === "string" ? value.value : value.children?.length),
      );
    const firsts = new Map(found.toReversed().map((member) => [member.key, member]));
    return [...firsts.values()].map((member) => doubtField(kind, member));
  });
}

/** A list such as "completedTasks" that names an open story. */
export function findDoneLists(owners: readonly JsonObject[], entries: readonly StoryEntry[]): Ambiguity[] {
  const open = new Set(entries.flatMap(({ story }) => (story.done ? [] : story.id)));
  return owners
    .flatMap((owner) => owner.listOthers([]))
    .filter(({ key }) => /^(?:completed|done|finished)/.test(toPlainWord(key)))
    .filter(({ value }) => value.children?.some((item) => open.has(String(item.value))))
    .map((member) => doubtField("not-done", member));
}

/** The tables of the whole file, such as its "metadata". */
const listSettings = (owner: JsonObject): JsonObject[] =>
  owner.listOthers([]).flatMap(({ value }) => (value.type === "object" ? new JsonObject(owner.source, value) : []));

/** `owners` hold the fields of the whole file. */
export const findUnreadFields = (stories: readonly JsonObject[], owners: readonly JsonObject[]): Ambiguity[] => [
  ...findFlag(stories),
  ...findLookalikes([...owners, ...owners.flatMap(listSettings), ...stories]),
];
