// Lists all in a JSON tree that looks like a task, wherever it lies.
import type { Node } from "jsonc-parser";
import { toPlainWord } from "../../../lib/text.ts";
import type { Candidate } from "../account.ts";
import type { StoryEntry } from "../document.ts";
import type { RemarkReason } from "../remarks.ts";
import { classifyState } from "../states.ts";

const NAME_KEY = /^(?:title|name|description|desc|summary|subject|content|text|task|story|feature|(?:story|task)?id)$/;
const STATE_KEY = /^(?:status|state|passe[sd]|(?:is)?(?:done|completed?)|implemented|finished|tested)$/;
const WORK_KEY = /(?:tasks|stories|todos?|backlog|tickets|bugs|issues|workitems|fixes|remaining|pending|nextsteps)$/;
const GROUP_KEY = /^(?:phases|epics|milestones|sprints|stages)$/;
/** Keys under which nothing is work. */
const TEXT_KEY =
  /notes?$|criteria$|questions$|risks$|decisions$|^meta(?:data)?$|log$(?<!backlog)|history$|^superralph$/;
const SETTLED_KEY = /^(?:completed|done|archived?|deferred|cancell?ed|future|outofscope|nongoals)/;

/** A value with the keys that lead to it. */
interface Visit {
  node: Node;
  path: string[];
  /** The list that it is an item of. */
  list?: Node;
}

function listMembers(object: Node): { key: string; value: Node }[] {
  return (object.children ?? []).flatMap(({ children: [key, value] = [] }) =>
    value ? { key: String(key?.value), value } : [],
  );
}

/** Visits every value. The search keeps its own stack, as a file may be nested deeply. */
function* visitAll(root: Node): Generator<Visit> {
  const stack: Visit[] = [{ node: root, path: [] }];
  for (let visit = stack.pop(); visit; visit = stack.pop()) {
    yield visit;
    const { node, path } = visit;
    if (node.type === "array") for (const item of node.children ?? []) stack.push({ node: item, path, list: node });
    if (node.type !== "object") continue;
    for (const { key, value } of listMembers(node))
      if (value.children) stack.push({ node: value, path: [...path.slice(-20), key] });
  }
}

const isSettled = ({ value }: Node): boolean =>
  value === true || (classifyState(String(value)) ?? "pending") !== "pending";

export function takeCensus(root: Node, entries: readonly StoryEntry[]): Candidate[] {
  const names = new Set(entries.flatMap(({ story }) => [story.id, story.title]).filter(Boolean));
  const starts = new Set(entries.map(({ offset }) => offset));
  const isKnown = (node: Node): boolean => !node.children && names.has(String(node.value));
  const visits = [...visitAll(root)];
  const storyLists = visits.flatMap(({ node, list }) => (list && starts.has(node.offset) ? list : []));
  const holders = new Set(storyLists);
  const holdsStories = (node: Node): boolean => listMembers(node).some(({ value }) => holders.has(value));
  const phaseLists = new Set(visits.flatMap(({ node, list }) => (list && holdsStories(node) ? list : [])));

  return visits.flatMap(({ node, path, list }): Candidate[] => {
    const keys = path.map(toPlainWord);
    const key = keys.at(-1) ?? "";
    const isInWorkList = list !== undefined && WORK_KEY.test(key);
    const members = node.type === "object" ? listMembers(node) : [];
    const named = members.filter((member) => NAME_KEY.test(toPlainWord(member.key)));
    const states = members.filter((member) => STATE_KEY.test(toPlainWord(member.key)) && !member.value.children);
    const isLikeTask =
      (node.type === "object" && starts.has(node.offset)) ||
      (isInWorkList && (node.type === "string" || node.type === "object")) ||
      (list !== undefined && named.length + states.length > 0) ||
      (named.length > 0 && states.length > 0 && key !== "" && key !== "project");
    if (!isLikeTask) return [];

    function findReason(): RemarkReason {
      if (keys.some((each) => TEXT_KEY.test(each))) return "text";
      if (list && phaseLists.has(list)) return "other-list";
      // Other lists number their entries too, so a bare number names no story.
      const isRepeat = isKnown(node) || named.some(({ value }) => isKnown(value) && /\D/.test(String(value.value)));
      if (isRepeat) return "repeat";
      return isInWorkList || (states.length > 0 && !GROUP_KEY.test(key)) ? "other-list" : "text";
    }
    return [
      {
        form: node.type === "object" ? "object" : "item",
        offset: node.offset,
        end: node.offset + node.length,
        subject: path.join("."),
        isOpen: !states.some(({ value }) => isSettled(value)) && !keys.some((each) => SETTLED_KEY.test(each)),
        isWhole:
          node.type === "object" && named.length > 0 && /^(?:tasks|(?:user)?stories|features|children)$/.test(key),
        reason: findReason(),
      },
    ];
  });
}
