// A worker's statement of the changes to tests that it means, and which findings that covers.
import { blankOut, toOneLine } from "../lib/text.ts";
import { spellProbeName } from "./review/reply.ts";

const TAG = /(<\/?test-changes>)/i;
/** Stands for the reason in the form that a worker is shown. */
export const REASON_PLACEHOLDER = "(why the task calls for this)";
const LONGEST_LINE = 600;
const MOST_LINES = 200;
/** What may stand around a path in a sentence. */
const PUNCTUATION = /^[`'"*([<]+|(?::\d+)*[`'"*)\]>,.:;]*$/g;

const DISPUTE = /^\W*probe\s+([^:]{1,80}):(.*\p{L}.*)/iu;

/** The text in pieces, and where among them the content of each closed block is. */
function split(text: string): { pieces: string[]; blocks: number[] } {
  const pieces = text.split(TAG);
  const opens = (tag: string | undefined): boolean => tag !== undefined && !tag.startsWith("</");
  const closes = (tag: string | undefined): boolean => tag?.startsWith("</") ?? false;
  // The tags are the pieces at odd places.
  const isBlock = (at: number): boolean => at % 2 === 0 && opens(pieces[at - 1]) && closes(pieces[at + 1]);
  return { pieces, blocks: [...pieces.keys()].filter(isBlock) };
}

/** With spaces in place of the blocks, so that their words are not taken for the agent's view of its work. */
export function withoutDeclarations(text: string): string {
  const { pieces, blocks } = split(text);
  for (const at of blocks.filter((each) => !/<\s*promise/i.test(pieces[each] ?? "")))
    for (const each of [at - 1, at, at + 1]) pieces[each] = blankOut(pieces[each] ?? "");
  return pieces.join("");
}

const withoutBullet = (line: string): string => toOneLine(line, LONGEST_LINE).replace(/^(?:[-*+•]|\d+[.)]) /, "");

/** One entry for each line that opens with a path. Other lines belong to the entry above. */
export function readDeclarations(text: string): string[] {
  const entries: string[] = [];
  const { pieces, blocks } = split(text);
  for (const block of blocks.map((at) => (pieces[at] ?? "").replaceAll(REASON_PLACEHOLDER, ""))) {
    const first = entries.length;
    for (const line of block.split("\n").map(withoutBullet)) {
      const opensWithPath = /^\S*(?:[/\\]|\.\w|:$|:\s)|^[^:]{1,200}\.\w+[`*]*:/.test(line);
      if (line === "" || line.startsWith("```")) continue;
      if (opensWithPath || DISPUTE.test(line) || entries.length === first) entries.push(line);
      else entries.push(toOneLine(`${entries.pop()} ${line}`, LONGEST_LINE));
    }
  }
  return entries.slice(0, MOST_LINES);
}

/** The newest come first, so that a reason which was given again takes the place of the earlier one. */
export function withDeclarations(earlier: readonly string[], text: string): string[] {
  const added = readDeclarations(text).filter((entry) => !DISPUTE.test(entry));
  return [...new Set([...added, ...earlier])].slice(0, MOST_LINES);
}

/** The entries of the form `probe NAME: reason`. */
export function readDisputes(text: string): { name: string; reason: string }[] {
  return readDeclarations(text).flatMap((entry) => {
    const [, name, reason = ""] = DISPUTE.exec(entry) ?? [];
    return name ? { name: spellProbeName(name), reason: reason.trim() } : [];
  });
}

/** Whether the word is the file's path or the end of it, a folder that holds it, or a pattern with `*` that fits it. */
function namesFile(word: string, file: string): boolean {
  const path = word.replaceAll("\\", "/").replace(/^\.\//, "");
  const [start = "", ...rest] = path.split("*");
  if (rest.length > 0) return /\w/.test(path) && file.startsWith(start) && file.endsWith(rest.at(-1) ?? "");
  if (!/[./]/.test(path)) return path === file;
  return `/${file}`.endsWith(`/${path}`) || path.endsWith(`/${file}`) || file.startsWith(path.replace(/\/?$/, "/"));
}

/** The declaration that names one of the files, and says something more. */
export function findDeclaration(declarations: readonly string[], files: readonly string[]): string | undefined {
  return declarations.find((entry) => {
    const words = entry.split(" ").map((word) => word.replace(PUNCTUATION, ""));
    const isPath = (word: string): boolean => files.some((file) => namesFile(word, file));
    const isNamed = words.some(isPath) || files.some((file) => file.includes(" ") && entry.includes(file));
    return isNamed && words.some((word) => /\p{L}/u.test(word) && !isPath(word));
  });
}
