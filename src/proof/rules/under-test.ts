import { readSpanCode } from "../trees/parts.ts";
import type { Span, Tree } from "../trees/tree.ts";

/** Whether a condition holds when tests are running. `if (!process.env.VITEST) main()` asks the opposite. */
export function asksIfTested(tree: Tree, condition: Span): boolean {
  const code = readSpanCode(tree, condition);
  const isDenied = /^\(?(?:!(?!!)|not )|!==?"test"|not in sys|===?"?undefined/.test(code);
  return !isDenied && (tree.language.underTest?.test(code) ?? false);
}
