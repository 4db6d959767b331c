import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { InputError } from "../lib/errors.ts";
import { toOneLine } from "../lib/text.ts";

/** "line 3, column 7" for an offset into the text. */
export function describeOffset(text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
}

/** The parser's code in words, such as "comma expected". An invalid symbol is quoted. */
function describeError(text: string, { error, offset, length }: ParseError): string {
  const cause = printParseErrorCode(error)
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .toLowerCase();
  if (cause !== "invalid symbol") return cause;
  return `${cause} ${JSON.stringify(toOneLine(text.slice(offset, offset + length), 30))}`;
}

/**
 * Parses JSON that may hold comments and trailing commas. An error names the file, the place and the cause. `part` says
 * where the text lies, if it is not the whole file.
 */
export function parseJsonc(text: string, name: string, part = { within: text, offset: 0 }): Node {
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new InputError(`${name} is nested too deeply to read. Correct the JSON and try again.`);
  }
  const [first] = errors;
  if (first) {
    const place = describeOffset(part.within, part.offset + first.offset);
    throw new InputError(`${name}, ${place}: ${describeError(text, first)}. Correct the JSON and try again.`);
  }
  if (!tree) throw new InputError(`${name} is empty. Put JSON in it, or remove it.`);
  return tree;
}
