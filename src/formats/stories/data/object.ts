import type { Node } from "jsonc-parser";
import { toPlainWord } from "../../../lib/text.ts";
import { makeErrorAt, type PlanSource, quoteText } from "../document.ts";
import { describeOnOneLine } from "./describe.ts";

/** The accepted keys for each field of a story. The first is written unless the file already uses another. */
export const KEYS = {
  id: ["id", "storyId"],
  title: ["title", "name"],
  description: ["description"],
  priority: ["priority"],
  passes: ["passes", "complete", "completed", "done", "status"],
  validationCommand: ["validationCommand", "validationCommands"],
  acceptanceCriteria: ["acceptanceCriteria", "acceptance", "steps"],
  targetFiles: ["targetFiles"],
  noTestWrites: ["noTestWrites"],
  dependsOn: ["dependsOn", "dependencies"],
} as const;

/** The keys of the checks for the whole file. */
export const FILE_CHECK_KEYS = ["verificationCommands", "verifyCommands", "validationCommands"] as const;

/** A key as the file spells it, and its value. */
export interface Member {
  key: string;
  value: Node;
}

/** A string or a number as trimmed text. A number keeps its digits, so that the id 1.10 is not 1.1. */
export function readScalar(source: PlanSource, node: Node): string | undefined {
  if (node.type === "number") return source.text.slice(node.offset, node.offset + node.length);
  return node.type === "string" ? String(node.value).trim() : undefined;
}

export function makeValueError(source: PlanSource, { key, value }: Member, expected: string): Error {
  const found = source.text.slice(value.offset, value.offset + value.length).replace(/^"|"$/g, "");
  return makeErrorAt(source, value.offset, `${quoteText(key)} is ${quoteText(found)}. Make it ${expected}.`);
}

/** A JSON object whose keys match in any letter case. A doubled key is an error only if it is read. */
export class JsonObject {
  readonly source: PlanSource;
  readonly node: Node;
  private readonly members = new Map<string, Member & { isRepeat: boolean }>();

  constructor(source: PlanSource, node: Node) {
    this.source = source;
    this.node = node;
    for (const { children } of node.children ?? []) {
      const key = String(children?.[0]?.value);
      const value = children?.[1];
      const name = toPlainWord(key);
      if (value) this.members.set(name, { key, value, isRepeat: this.members.has(name) });
    }
  }

  /** The members with any of these keys, in the order of the keys. */
  findAll(keys: readonly string[]): Member[] {
    const found: Member[] = [];
    for (const key of keys) {
      const member = this.members.get(toPlainWord(key));
      if (!member) continue;
      if (member.isRepeat) {
        throw makeErrorAt(this.source, member.value.offset, `${quoteText(member.key)} is given twice. Keep one.`);
      }
      found.push(member);
    }
    return found;
  }

  /** The members with any other key. Of a doubled one, the last. */
  listOthers(keys: readonly string[]): Member[] {
    const known = new Set(keys.map(toPlainWord));
    return [...this.members].flatMap(([name, member]) => (known.has(name) ? [] : member));
  }

  findObject(key: string): JsonObject | undefined {
    const value = this.findAll([key])[0]?.value;
    return value?.type === "object" ? new JsonObject(this.source, value) : undefined;
  }

  /** The first of these keys that holds a string or a number. Other values are passed over. */
  findLabel(keys: readonly string[]): string | undefined {
    return this.findAll(keys)
      .map(({ value }) => readScalar(this.source, value))
      .find(Boolean);
  }

  /** Like `findLabel`, but a value that is not text is an error. */
  readText(keys: readonly string[]): string {
    for (const member of this.findAll(keys)) {
      if (member.value.type === "null") continue;
      const text = readScalar(this.source, member.value);
      if (text === undefined) throw makeValueError(this.source, member, "text");
      if (text) return text;
    }
    return "";
  }

  /** The items under all of these keys. A lone item counts as a list; an object gives its text under `itemKeys`, or else all of it. */
  readList(keys: readonly string[], itemKeys?: readonly string[]): string[] {
    const items: string[] = [];
    for (const { key, value: list } of this.findAll(keys)) {
      for (const value of list.type === "array" ? (list.children ?? []) : [list]) {
        if (value.type === "null") continue;
        const item = value.type === "object" ? new JsonObject(this.source, value) : undefined;
        const given = item ? item.findLabel(itemKeys ?? ["text", "description"]) : readScalar(this.source, value);
        const text = given ?? (itemKeys || !value.children ? undefined : describeOnOneLine(this.source, value));
        if (text === undefined) throw makeValueError(this.source, { key, value }, "a list of strings");
        if (text) items.push(text);
      }
    }
    return items;
  }
}
