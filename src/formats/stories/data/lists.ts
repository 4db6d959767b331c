import type { Node } from "jsonc-parser";
import { makeErrorAt, type PlanSource, quoteText } from "../document.ts";
import { classifyState } from "../states.ts";
import { describeField } from "./describe.ts";
import { JsonObject, KEYS, type Member, makeValueError } from "./object.ts";

const LIST_KEYS = ["stories", "userStories", "tasks"];
/** These keys hold the stories only in a file that has none of `LIST_KEYS`. */
const OTHER_LIST_KEYS = ["features", "tickets", "issues", "items", "todos", "backlog", "workItems"];
const OTHER_GROUP_KEYS = ["epics", "milestones", "sprints", "stages"];

/** An array of stories, with the name of its phase and what else that says. */
interface StoryList {
  node: Node;
  section: string;
  context: string[];
  /** The phase's status, if that sets its stories aside. */
  setAside?: string | undefined;
  /** The phase's status says done. */
  isDone?: boolean | undefined;
}

/** A key that may hold the backlog: one list, or one for each phase. */
interface ListHolder extends Member {
  lists: StoryList[];
}

const listItems = ({ lists }: ListHolder): Node[] => lists.flatMap(({ node }) => node.children ?? []);
const holdsStories = (candidate: ListHolder): boolean => listItems(candidate).some(({ type }) => type === "object");

/** The one candidate that holds stories. Two such are an error, but a list of ids or an empty list is ignored. */
function choose(source: PlanSource, candidates: ListHolder[]): ListHolder | undefined {
  const [first, second] = candidates.filter(holdsStories);
  if (first && second) {
    const problem = `both ${quoteText(first.key)} and ${quoteText(second.key)} hold stories. Merge them, or rename one.`;
    throw makeErrorAt(source, second.value.offset, problem);
  }
  return first ?? candidates.find((candidate) => listItems(candidate).length > 0) ?? candidates[0];
}

function findDirectLists(owner: JsonObject, keys: readonly string[]): ListHolder[] {
  return owner.findAll(keys).flatMap((member) => {
    if (member.value.type === "object" && keys === LIST_KEYS) {
      const groups = new JsonObject(owner.source, member.value).listOthers([]);
      if (groups.length === 0 || groups.some(({ value }) => value.type !== "array"))
        throw makeValueError(owner.source, member, "a list of stories, in [ ]");
      return { ...member, lists: groups.map(({ key, value }) => ({ node: value, section: key, context: [key] })) };
    }
    return member.value.type === "array"
      ? [{ ...member, lists: [{ node: member.value, section: "", context: [] }] }]
      : [];
  });
}

/** The stories of a phase, which may lie in groups of its own. */
function findPhaseLists(phase: JsonObject, keys: readonly string[]): StoryList[] {
  let own = choose(phase.source, findDirectLists(phase, LIST_KEYS));
  if (!own && keys !== LIST_KEYS) {
    const others = [...findGroupedLists(phase, OTHER_GROUP_KEYS, keys), ...findDirectLists(phase, keys)];
    own = choose(phase.source, others);
  }
  const status = phase.findLabel(["status"]) ?? "";
  const context = phase.listOthers([own?.key ?? "", "status"]).map((member) => describeField(phase.source, member));
  return (own?.lists ?? []).map((list) => ({
    node: list.node,
    section: list.section || (phase.findLabel(KEYS.title) ?? ""),
    context: [context.filter(Boolean).join("\n"), ...list.context],
    setAside: classifyState(status) === "aside" ? status : list.setAside,
    isDone: classifyState(status) === "done" || list.isDone,
  }));
}

function findGroupedLists(owner: JsonObject, groupKeys: readonly string[], keys: readonly string[]): ListHolder[] {
  return owner.findAll(groupKeys).flatMap((member) => {
    const phases = (member.value.children ?? []).map((node) => (node.type === "property" ? node.children?.[1] : node));
    const lists = phases.flatMap((node) =>
      node?.type === "object" ? findPhaseLists(new JsonObject(owner.source, node), keys) : [],
    );
    return lists.length > 0 ? [{ ...member, lists }] : [];
  });
}

/** `owners` may hold the project's fields. `taken` are the values in them that hold the stories. */
export interface Lists {
  root: Node;
  lists: StoryList[];
  owners: JsonObject[];
  taken?: Node[];
}

/** The keys that may hold groups of stories. "features" is one only if its items have stories of their own. */
function listGroupKeys(owner: JsonObject): string[] {
  const hasStories = (node: Node): boolean =>
    node.type === "object" && new JsonObject(owner.source, node).findAll(["stories", "userStories"]).length > 0;
  const features = owner.findAll(["features"]).filter(({ value }) => value.children?.some(hasStories));
  return ["phases", ...OTHER_GROUP_KEYS, ...features.map(({ key }) => key)];
}

/** Tries the usual keys, then groups under other keys, then the usual keys without stories, and then other lists. */
function chooseHolder(source: PlanSource, owners: readonly JsonObject[]): ListHolder | undefined {
  const chooseAmong = (find: (owner: JsonObject) => ListHolder[]): ListHolder | undefined =>
    choose(source, owners.flatMap(find));
  const usual = chooseAmong((owner) => [
    ...findDirectLists(owner, LIST_KEYS),
    ...findGroupedLists(owner, ["phases"], LIST_KEYS),
  ]);
  if (usual && holdsStories(usual)) return usual;
  const grouped = chooseAmong((owner) =>
    findGroupedLists(owner, listGroupKeys(owner), OTHER_LIST_KEYS).filter(holdsStories),
  );
  return grouped ?? usual ?? chooseAmong((owner) => findDirectLists(owner, OTHER_LIST_KEYS));
}

/** Finds the stories by their keys, never by taking the first array. */
export function findLists(source: PlanSource, root: Node): Lists {
  if (root.type === "array") return { root, lists: [{ node: root, section: "", context: [] }], owners: [] };
  const top = root.type === "object" ? new JsonObject(source, root) : undefined;
  const owners = [top?.findObject("prd"), top].filter((owner) => owner !== undefined);
  const chosen = chooseHolder(source, owners);
  if (chosen) return { root, lists: chosen.lists, owners, taken: [chosen.value] };
  // Each phase may also be a key of its own.
  const phases = (top?.listOthers([]) ?? []).flatMap(({ value }) => {
    const lists = value.type === "object" ? findPhaseLists(new JsonObject(source, value), OTHER_LIST_KEYS) : [];
    return lists.length > 0 ? { value, lists } : [];
  });
  if (phases.length > 0)
    return { root, lists: phases.flatMap(({ lists }) => lists), owners, taken: phases.map(({ value }) => value) };
  const expected = 'Put them in a list under "stories", "userStories", "tasks", "features" or "phases[].tasks".';
  throw makeErrorAt(source, root.offset, `no stories found. ${expected}`);
}
