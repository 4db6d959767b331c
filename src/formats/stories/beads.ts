// One JSON object a line, as beads exports its issues.
import type { Node } from "jsonc-parser";
import { detectLineEnd } from "../../lib/splice.ts";
import { parseJsonc } from "../jsonc.ts";
import type { Candidate } from "./account.ts";
import { fitParts, LIMITS } from "./context.ts";
import { JsonObject } from "./data/object.ts";
import { openData, type Syntax } from "./data/open.ts";
import { type Format, makeErrorAt, type PlanSource, quoteText, type StoryEntry } from "./document.ts";
import { JSON_SYNTAX } from "./json.ts";

const SYNTAX: Syntax = {
  ...JSON_SYNTAX,
  appendItem(text, _list, value) {
    const end = text.trimEnd().length;
    return [{ start: end, end, text: detectLineEnd(text) + JSON.stringify(value) }];
  },
};

function shiftNode(node: Node, by: number): Node {
  return { ...node, offset: node.offset + by, children: node.children?.map((child) => shiftNode(child, by)) };
}

function parseLines(source: PlanSource): Node[] {
  return Array.from(source.text.matchAll(/\S[^\r\n]*/g), ({ 0: line, index }) => {
    if (/^(<{7}|={7}|>{7})/.test(line))
      throw makeErrorAt(source, index, "this is the marker of a merge conflict. Resolve it.");
    return shiftNode(parseJsonc(line, source.name, { within: source.text, offset: index }), index);
  });
}

/** The ids of the issues that this one has such a link to. A link that is only an id counts as `blocks`. */
function listLinks(issue: JsonObject, kind: "blocks" | "parent-child"): string[] {
  return (issue.findAll(["dependencies"])[0]?.value.children ?? []).flatMap((node) => {
    const link = node.type === "object" ? new JsonObject(issue.source, node) : undefined;
    const id = link ? link.findLabel(["depends_on_id", "id"]) : String(node.value);
    return id && (link?.findLabel(["type", "dependency_type"]) ?? "blocks") === kind ? id : [];
  });
}

export const beads: Format = {
  names: /\.(jsonl|ndjson)$/i,
  recognizes: ({ text, name }) => beads.names.test(name) || /^\s*\{".*\}[ \t]*[\r\n]+\{"/.test(text),

  open(source) {
    const list: Node = { type: "array", offset: 0, length: source.text.length, children: parseLines(source) };
    const isBeads = source.text.includes('"issue_type"');
    const syntax = isBeads ? { ...SYNTAX, statusWords: ["open", "closed"] as const } : SYNTAX;
    const document = openData(source, {
      root: list,
      lists: [{ node: list, section: "", context: [] }],
      owners: [],
      syntax,
    });
    if (!isBeads) return document;
    const issues = new Map(
      document.entries.map((entry, index) => [entry, new JsonObject(source, list.children?.[index] ?? list)]),
    );
    const byId = new Map(document.entries.map((entry) => [entry.story.id, entry]));
    const listParents = (issue: JsonObject): StoryEntry[] =>
      listLinks(issue, "parent-child").flatMap((id) => byId.get(id) ?? []);
    const parts = new Map<StoryEntry, string[]>();
    for (const [{ story }, issue] of issues) {
      const parents = listParents(issue);
      for (const parent of parents) {
        const ids = parts.get(parent) ?? [];
        ids.push(story.id);
        parts.set(parent, ids);
      }
      const about = parents.flatMap(({ story: { title, description } }) => [`Part of: ${title}`, description]);
      story.context = fitParts(
        about,
        LIMITS.phase,
        `the parent of ${quoteText(story.id)}`,
        story.done ? undefined : document.header.warnings,
      );
    }
    // An epic is no work of its own. A story that waits for an epic waits for the epic's parts.
    const epics = new Set(document.entries.filter((entry) => issues.get(entry)?.findLabel(["issue_type"]) === "epic"));
    const expandEpic = (id: string, seen: string[] = []): string[] => {
      const entry = byId.get(id);
      if (!entry) return [id];
      if (!epics.has(entry)) return issues.get(entry)?.findLabel(["status"]) === "tombstone" ? [] : [id];
      if (entry.story.done || seen.includes(id)) return [];
      return (parts.get(entry) ?? []).flatMap((part) => expandEpic(part, [...seen, id]));
    };
    for (const [{ story }, issue] of issues) {
      const withParents = [issue, ...listParents(issue).flatMap((parent) => issues.get(parent) ?? [])];
      const ids = withParents.flatMap((each) => listLinks(each, "blocks")).flatMap((id) => expandEpic(id));
      story.dependsOn = [...new Set(ids)].filter((id) => id !== story.id);
    }
    const epicsAt = new Map([...epics].map((epic) => [epic.offset, epic]));
    function explainEpic(candidate: Candidate): Candidate {
      const epic = epicsAt.get(candidate.offset);
      if (!epic) return { ...candidate, reason: "text" };
      return { ...candidate, subject: epic.story.id, reason: parts.has(epic) ? "epic" : "empty-epic" };
    }
    return {
      ...document,
      entries: document.entries.filter((entry) => !epics.has(entry)),
      survey() {
        const { candidates, doubts } = document.survey();
        return { candidates: candidates.map(explainEpic), doubts };
      },
    };
  },
};
