// Messages about fields that we do not read, but that the author may expect us to act on.
import { plain } from "../../../lib/text.ts";
import { quoted } from "../document.ts";
import { type JsonObject, KEYS } from "./object.ts";
import { doneFields } from "./words.ts";

/** With no done field anywhere, a flag that differs between the stories may be the author's own word for it. */
function flagWarnings(objects: readonly JsonObject[]): string[] {
  if (objects.some((object) => doneFields(object).length > 0)) return [];
  const flags = objects
    .flatMap((object) => object.others(KEYS.noTestWrites))
    .filter(({ value }) => value.type === "boolean");
  const unset = new Set(flags.flatMap(({ key, value }) => (value.value ? [] : plain(key))));
  const flag = flags.find(({ key, value }) => value.value && unset.has(plain(key)));
  return flag
    ? [`no story has a done field, so all count as not done. If ${quoted(flag.key)} is one, name it "passes".`]
    : [];
}

/** Fields that read like a check or a dependency. They often hold prose, so they are neither run nor looked up. */
const LOOKALIKES = [
  {
    keys: /^(verify|verif(y|ication)(command|cmd)s?|verification|validat(e|ion)|(test|check)(command|cmd)s?|checks?|test)$/,
    meant: KEYS.validationCommand,
    effect: "run as the story's check",
  },
  {
    keys: /^(blockedby|blockers|depends|deps|dependency|requires|needs|after|prerequisites)$/,
    meant: KEYS.dependsOn,
    effect: "decide the order",
  },
];

function lookalikeWarnings(objects: readonly JsonObject[]): string[] {
  return LOOKALIKES.flatMap(({ keys, meant, effect }) => {
    const found = objects
      .flatMap((object) => (object.all(meant).length > 0 ? [] : object.others([])))
      .find(
        ({ key, value }) => keys.test(plain(key)) && (value.type === "string" ? value.value : value.children?.length),
      );
    return found
      ? `${quoted(found.key)} reaches the agent only as text. To have it ${effect}, name it "${meant[0]}".`
      : [];
  });
}

export const unreadFieldWarnings = (objects: readonly JsonObject[]): string[] => [
  ...flagWarnings(objects),
  ...lookalikeWarnings(objects),
];
