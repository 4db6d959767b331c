// Task Master's tasks.json: one list of tasks under each tag. Its older form, with no tags, is ordinary JSON.
import type { Node } from "jsonc-parser";
import { JsonObject } from "./data/object.ts";
import { openData } from "./data/open.ts";
import { type Format, type PlanSource, quoteText } from "./document.ts";
import { JSON_SYNTAX, json, parseJsonTree } from "./json.ts";

export const DEFAULT_TAG = "master";

function listTags(source: PlanSource, root: Node): { tag: string; owner: JsonObject }[] | undefined {
  const tags = (root.type === "object" ? new JsonObject(source, root).listOthers([]) : []).map(({ key, value }) => ({
    tag: key,
    owner: new JsonObject(source, value.type === "object" ? value : { ...value, children: [] }),
  }));
  const holdsTasks = ({ owner }: (typeof tags)[number]): boolean => owner.findAll(["tasks"])[0]?.value.type === "array";
  const isTagged = tags.some(
    ({ tag, owner }) => tag === DEFAULT_TAG || (tag !== "prd" && owner.findObject("metadata")),
  );
  const hasOwnList = root.children?.some(({ children }) => children?.[1]?.type === "array");
  return isTagged && !hasOwnList && tags.some(holdsTasks) ? tags.filter(holdsTasks) : undefined;
}

export const taskMaster: Format = {
  names: json.names,
  recognizes: (source) =>
    /"tasks"\s*:/.test(source.text) &&
    /"(master|metadata)"\s*:/.test(source.text) &&
    json.recognizes(source) &&
    listTags(source, parseJsonTree(source)) !== undefined,

  open(source) {
    const root = parseJsonTree(source);
    // A new story goes to the last list.
    const tags = (listTags(source, root) ?? []).sort(
      (a, b) => Number(a.tag === DEFAULT_TAG) - Number(b.tag === DEFAULT_TAG),
    );
    const lists = tags.flatMap(({ tag, owner }) => {
      const about = owner.findObject("metadata")?.findLabel(["description"]) ?? "";
      // Task Master writes this itself.
      const context = /^Tasks for \S+ context$/.test(about) ? [] : [about];
      return owner.findAll(["tasks"]).map(({ value }) => ({ node: value, section: tag, context }));
    });
    const document = openData(source, { root, lists, owners: [], syntax: JSON_SYNTAX });
    const known = new Set(document.entries.map(({ story, section }) => `${section}/${story.id}`));
    for (const { story, section: tag } of document.entries) {
      // Each tag numbers its tasks from 1.
      const prefixWithTag = (id: string): string => (tag === DEFAULT_TAG || tags.length === 1 ? id : `${tag}/${id}`);
      const tasks = new Set(
        story.dependsOn
          .map((id) => (known.has(`${tag}/${id}`) ? id : id.replace(/^(\d+)\.\d+$/, "$1")))
          .filter((id) => id !== story.id),
      );
      // A task that was moved to another tag leaves such a link behind. It must not make the other tags unreadable.
      for (const id of [...tasks].filter((each) => !known.has(`${tag}/${each}`))) {
        tasks.delete(id);
        if (!story.done)
          document.header.warnings.push(
            `${quoteText(prefixWithTag(story.id))} depends on ${quoteText(id)}, which its tag lacks, so it does not wait.`,
          );
      }
      story.tag = tag;
      story.id &&= prefixWithTag(story.id);
      story.dependsOn = [...tasks].map(prefixWithTag);
    }
    return document;
  },
};
