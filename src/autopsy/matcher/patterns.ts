import { getMessage, InputError } from "../../lib/errors.ts";
import type { AstGrep } from "../../syntax/ast-grep.ts";
import type { Dialect } from "./dialects.ts";
import type { Query } from "./messages.ts";
import { type Reading, readingsOf } from "./readings.ts";

interface PatternNode {
  kind: string;
  pattern?: "metaVar" | "terminal" | "internal";
  isNamed: boolean;
  text?: string;
  children: PatternNode[];
}

/** A query, made ready for one grammar. */
export interface Compiled {
  config: { rule: object };
  /** Every match holds each of these, so a file that lacks one need not be parsed. */
  words: string[];
  /** The grammar could not make sense of the pattern. */
  garbled: boolean;
  /** A match takes in the node that follows it. */
  withNext?: boolean;
  /** A match ends where `$BODY` starts. */
  toBody?: boolean;
}

/** The node of the pattern's syntax tree that ast-grep matches with. */
function matchedNode(node: PatternNode): PatternNode | undefined {
  return node.pattern ? node : node.children.map(matchedNode).find(Boolean);
}

function wordsOf({ pattern, isNamed, kind, text = "", children }: PatternNode): string[] {
  if (pattern !== "terminal") return children.flatMap(wordsOf);
  return isNamed && /identifier|^name$/.test(kind) && /^\w+$/.test(text) ? [text] : [];
}

export function register(astGrep: AstGrep, { grammar, expandoChar }: Dialect): Promise<void> {
  return astGrep.registerDynamicLanguage({ [grammar]: { libraryPath: grammar, expandoChar } });
}

function compileReading(astGrep: AstGrep, grammar: string, { context, selector, followedBy }: Reading): Compiled {
  const node = matchedNode(astGrep.dumpPattern(grammar, context, selector));
  const rule = {
    pattern: selector ? { context, selector } : context,
    ...(followedBy && { precedes: { pattern: { context, selector: followedBy } } }),
  };
  const garbled = node?.kind === "ERROR" && node.pattern !== "metaVar";
  return { config: { rule }, words: node ? wordsOf(node) : [], garbled, withNext: Boolean(followedBy) };
}

/** Also registers the grammar with ast-grep. Gives an InputError if the pattern is not one whole node in it. */
export async function compile(astGrep: AstGrep, dialect: Dialect, query: Query): Promise<Compiled | InputError> {
  await register(astGrep, dialect);
  if ("rule" in query) return { config: query, words: [], garbled: false, toBody: true };
  const { pattern, selector } = query;
  const invalid = (cause: string): InputError => new InputError(`Cannot parse query as a valid pattern. ${cause}`);
  if (/^\$\$\$\w*$/.test(pattern.trim())) {
    const remedy = "Use `$VAR` or wrap `$$$VAR` in a larger pattern.";
    return invalid(`Standalone multi meta variable \`${pattern}\` is invalid. ${remedy}`);
  }
  let garbled: Compiled | undefined;
  let cause = "";
  for (const reading of await readingsOf(dialect, pattern, selector)) {
    const { expandoChar } = reading;
    if (expandoChar) await register(astGrep, { ...dialect, expandoChar });
    try {
      const compiled = compileReading(astGrep, dialect.grammar, reading);
      if (!compiled.garbled) return compiled;
      garbled ??= compiled;
    } catch (error) {
      // ast-grep quotes what it was given, and the user should see what they wrote.
      cause ||= getMessage(error).replace(/`.*`/s, () => `\`${pattern}\``);
    }
  }
  return garbled ?? invalid(cause);
}
