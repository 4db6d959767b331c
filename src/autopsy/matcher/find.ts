import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { SgNode } from "@ast-grep/wasm";
import type { Tree } from "web-tree-sitter";
import { InputError } from "../../lib/errors.ts";
import type { AstGrep } from "../../syntax/ast-grep.ts";
import { type Dialect, dialectNamed, dialectOf } from "./dialects.ts";
import { type Code, canBeEmbedded, embeddedCode } from "./embedded.ts";
import type { Match, Reply, Request } from "./messages.ts";
import { type Compiled, compile, register } from "./patterns.ts";

/** More than any reply shows of one match. */
const MATCH_CHARACTERS = 20_000;

function withTree<T>(astGrep: AstGrep, { grammar }: Dialect, text: string, read: (root: SgNode) => T): T {
  const parsed = astGrep.parse(grammar, text);
  const tree: Tree = parsed.getInnerTree();
  try {
    return read(parsed.root());
  } finally {
    tree.delete();
  }
}

function describe(node: SgNode, path: string, code: Code, { withNext, toBody }: Compiled): Match {
  const { start } = node.range();
  const { end } = ((withNext && node.next()) || node).range();
  const last = (toBody && node.getMatch("BODY")?.range().start) || end;
  const text = code.text.slice(start.index, Math.min(last.index, start.index + MATCH_CHARACTERS));
  return { path, line: code.line + start.line + 1, endLine: code.line + end.line + 1, text };
}

/** The matches of each file in turn. Without `lang`, a language in which the pattern is not valid is passed over. */
export async function* find(astGrep: AstGrep, { root, paths, query, lang }: Request): AsyncGenerator<Reply> {
  const queries = new Map<Dialect, Compiled | InputError>();
  async function queryIn(dialect: Dialect): Promise<Compiled | InputError> {
    const compiled = queries.get(dialect) ?? (await compile(astGrep, dialect, query));
    queries.set(dialect, compiled);
    return compiled;
  }

  const wanted = lang ? dialectNamed(lang) : undefined;
  if (lang && !wanted) return yield { invalid: `${lang} is not supported!` };
  const checked = wanted && (await queryIn(wanted));
  if (checked instanceof InputError) return yield { invalid: checked.message };
  if (checked?.garbled) yield { warning: "Pattern contains an ERROR node and may cause unexpected results." };

  let pageGrammar: Promise<void> | undefined;
  for (const path of paths) {
    const own = dialectOf(path);
    if (!own) continue;
    const dialect = wanted ?? own;
    if (own !== dialect && !(own.grammar === "html" && canBeEmbedded(dialect))) continue;
    const compiled = await queryIn(dialect);
    if (compiled instanceof InputError) continue;
    const text = await readFile(join(root, path), "utf8").catch(() => "");
    if (text === "" || !compiled.words.every((word) => text.includes(word))) continue;

    if (own !== dialect) pageGrammar ??= register(astGrep, own);
    await pageGrammar;
    const stretches =
      own === dialect ? [{ text, line: 0 }] : withTree(astGrep, own, text, (page) => embeddedCode(page, dialect));
    for (const code of stretches) {
      yield* withTree(astGrep, dialect, code.text, (tree) =>
        tree.findAll(compiled.config).map((node) => ({ match: describe(node, path, code, compiled) })),
      );
    }
  }
}
