import { takeHead, toOneLine } from "../lib/text.ts";
import { astGrep, parsable } from "./ast-grep.ts";
import { isCode } from "./languages.ts";
import type { Match } from "./matcher/messages.ts";
import { LINE_CHARACTERS, Page } from "./page.ts";
import { listFiles, type Repository } from "./repository.ts";
import type { AstArguments } from "./tools.ts";

const QUALIFIED_CALL = /^[\w$]+(\.[\w$]+)+\(.*\)$/s;

export async function ast(repository: Repository, { pattern, lang, path }: AstArguments): Promise<object> {
  // The grammars of prose and data take any pattern; in Markdown, a call matches every paragraph.
  const files = (await listFiles(repository, path)).filter((file) => lang || isCode(file.path));
  const { paths, note } = await parsable(repository, files);
  // On its own, Go's grammar reads `fmt.Println($A)` as a type conversion, which no call matches.
  const goCall = QUALIFIED_CALL.test(pattern) && (!lang || /^go(lang)?$/i.test(lang));
  const inGo = (file: string): boolean => goCall && file.endsWith(".go");
  const page = new Page<object>(100);
  const take = (match: Match): boolean => page.add({ ...match, text: takeHead(match.text, 500) });

  const others = paths.filter((file) => !inGo(file));
  const warning = await astGrep(repository, { query: { pattern }, lang, paths: others }, take);
  const wrapped = { pattern: `func _() { ${pattern} }`, selector: "call_expression" };
  if (!page.cut) await astGrep(repository, { query: wrapped, lang: "go", paths: paths.filter(inGo) }, take);

  const hint = lang ? warning : "No match. Give lang to have the pattern checked.";
  const empty = page.items.length === 0 && hint ? { note: hint } : {};
  return { matches: page.items, ...page.note("Narrow the pattern, lang or path."), ...note, ...empty };
}

const BODY = { has: { field: "body", pattern: "$BODY" } };
const LAST_VARIABLE = {
  kind: "variable_declarator",
  not: { precedes: { kind: "variable_declarator", stopBy: "end" } },
};

/** Every top-level export. $BODY is where the implementation of a function or class starts. */
const EXPORT_RULE = {
  kind: "export_statement",
  inside: { kind: "program" },
  any: [
    { has: { ...BODY, not: { any: [{ kind: "interface_declaration" }, { kind: "enum_declaration" }] } } },
    { has: { has: { ...LAST_VARIABLE, has: { field: "value", ...BODY } } } },
    { kind: "export_statement" },
  ],
};

export async function listExports(repository: Repository, { path }: { path?: string }): Promise<object> {
  const files = (await listFiles(repository, path)).filter((file) => /\.([cm]?ts|tsx)$/.test(file.path));
  const { paths, note } = await parsable(repository, files);
  const page = new Page<object>(300);
  await astGrep(repository, { query: { rule: EXPORT_RULE }, paths }, ({ path, line, text }) =>
    page.add({ path, line, signature: toOneLine(text, LINE_CHARACTERS) }),
  );
  return { files: paths.length, exports: page.items, ...page.note("Give a folder or file as path."), ...note };
}
