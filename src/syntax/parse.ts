// Syntax trees, from tree-sitter grammars compiled to WebAssembly. Nothing is loaded until a file is parsed.
import type { Language, Node } from "web-tree-sitter";
import { loadTreeSitter } from "./runtime.ts";
import { readGrammarWasm } from "./wasm.ts";

export type { Node };

const PARSE_SECONDS = 10;

const grammars = new Map<string, Promise<Language>>();

async function loadGrammar(name: string): Promise<Language> {
  return (await loadTreeSitter()).Language.load(await readGrammarWasm(name));
}

/**
 * Gives `read` the root of the text's syntax tree. The tree is freed when `read` returns, so no node may be kept.
 * Text that is not valid still gives a tree, in which `hasError` is set. Offsets are those of the string.
 * A text that takes longer than ten seconds is an error.
 */
export async function parse<T>(grammar: string, text: string, read: (root: Node) => T): Promise<T> {
  const loading = grammars.get(grammar) ?? loadGrammar(grammar);
  grammars.set(grammar, loading);
  const language = await loading;
  const parser = new (await loadTreeSitter()).Parser().setLanguage(language);
  const deadline = performance.now() + PARSE_SECONDS * 1000;
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  try {
    if (!tree) throw new Error(`parsing as ${grammar} was stopped after ${PARSE_SECONDS} seconds`);
    return read(tree.rootNode);
  } finally {
    tree?.delete();
    parser.delete();
  }
}
