// Tests that stand in a file of the product, as Rust's do.

import { countBefore } from "../lib/collections.ts";
import type { ChangedFile } from "./change.ts";
import type { Language } from "./languages/language.ts";
import { findLanguage } from "./languages/registry.ts";
import { listAnnotationsBefore } from "./trees/declarations.ts";
import { findName, readSpanCode } from "./trees/parts.ts";
import { type Part, readTree, type Tree } from "./trees/tree.ts";

interface TestLayout {
  /** The items that exist only for tests, each with the path of the module that it is in. */
  items: { module: string; start: number; end: number }[];
  /** Where each module of the product ends, by its path. */
  ends: Map<string, number>;
}

/** Where an item lies in the text, from its `first` token. Its doc comment and semicolon are no tokens, but count. */
function locateItem(tree: Tree, first: number, item: Part): { start: number; end: number } {
  const comment = tree.comments[countBefore(tree.comments, ({ next }) => next < first)];
  const isDocumented = comment?.next === first && comment.text.startsWith("///");
  const start = isDocumented ? comment.offset : (tree.starts[first] ?? 0);
  const end = tree.ends[item.to - 1] ?? start;
  const semicolon = /^\s*;/.exec(tree.text.slice(end, end + 20))?.[0] ?? "";
  return { start, end: end + semicolon.length };
}

async function readLayout(language: Language, path: string, text: string): Promise<TestLayout> {
  const tree = await readTree(language, path, text);
  const layout: TestLayout = { items: [], ends: new Map([["", text.length]]) };
  const isForTests = (annotation: Part): boolean =>
    [language.testLabel, language.testModuleLabel].some((label) => label?.test(readSpanCode(tree, annotation)));
  const visit = (block: Part, module: string): void => {
    for (const item of block.children.filter(({ role }) => role !== "annotation")) {
      const annotations = listAnnotationsBefore(tree, item);
      const body = item.role === "class" ? item.children.find(({ role }) => role === "block") : undefined;
      if (annotations.some(isForTests)) {
        layout.items.push({ module, ...locateItem(tree, annotations[0]?.from ?? item.from, item) });
      } else if (body) {
        const inner = `${module}::${findName(tree, item)}`;
        layout.ends.set(inner, tree.starts[body.to - 1] ?? text.length);
        visit(body, inner);
      }
    }
  };
  visit(tree.root, "");
  return layout;
}

/**
 * For product source that holds its own tests, as Rust's does: the `after` text with the tests of the `before` text.
 * Undefined if the file's tests are the same in both, or if there is no `after` text.
 */
export async function withEarlierTests({ path, before = "", after }: ChangedFile): Promise<string | undefined> {
  const language = findLanguage(path);
  if (language?.testsLive !== "anywhere" || after === undefined || !/#\[.*test/.test(`${before}\n${after}`))
    return undefined;
  const old = await readLayout(language, path, before);
  const now = await readLayout(language, path, after);
  const joinTests = ({ items }: TestLayout, text: string): string =>
    items.map(({ module, start, end }) => `${module} ${text.slice(start, end)}`).join("\n");
  if (joinTests(old, before) === joinTests(now, after)) return undefined;
  // The tests of a module that is gone cannot be put back.
  const insertions = old.items.flatMap(({ module, start, end }) => {
    const place = now.ends.get(module);
    return place === undefined ? [] : [{ start: place, end: place, text: `\n${before.slice(start, end)}\n` }];
  });
  const edits = [...now.items.map((item) => ({ ...item, text: "" })), ...insertions].sort((a, b) => a.start - b.start);
  const pieces = edits.map(({ start, text }, index) => after.slice(edits[index - 1]?.end ?? 0, start) + text);
  return pieces.join("") + after.slice(edits.at(-1)?.end ?? 0);
}
