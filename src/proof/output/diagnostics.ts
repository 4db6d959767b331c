// Reads the problems that a linter or a compiler lists. It goes by their layout, and knows no tool by name.
import { isStackFrame } from "./lines.ts";

export interface Diagnostic {
  file: string;
  /** Its place and its message, in one line. */
  headline: string;
  /** The source and the advice that the tool prints with it. */
  details: string[];
  /** The rule's name, or else the wording of the message without its particulars. */
  kind: string;
}

interface Opening {
  file: string;
  place: string;
  message: string;
  /** The number of lines that hold those. */
  size: number;
}

const FILE = String.raw`(?:[A-Za-z]:)?[^\s:()[\]"]+\.\w+`;
const POSITION = String.raw`:\d+(?::\d+)?|\(\d+,\d+\)|:\[\d+,\d+\]`;
/** `a.ts(1,2): message`, also after a label such as `[ERROR]` or `e:`. */
const PLACE_FIRST = new RegExp(String.raw`^((?:\[\w+\] |\w: (?:file://)?)?(${FILE})(?:${POSITION}))[: -]+(\S.*)`);
/** `--> a.rs:1:2` or `a.js:1:2:`, below the message. */
const PLACE_BELOW = new RegExp(String.raw`^\s+(?:(?:-->|[┌╭,][─-])\s?\[?|(?=\S+:$))((${FILE})(?:${POSITION}))[\]:]?$`);
/** `1:2  message`, in a list below the file's name. */
const POSITION_ONLY = /^\s+(\d+:\d+)\s+(\S.*)/;
/** `In a.sh line 1:`, with the source below it and then a mark with each message. */
const PLACE_IN_WORDS = /^In (.+) line (\d+):$/;
const MARK = /^\s*\^[-~^]*\s*/;
const MOST_MARKS = 20;
const ASIDE = /^(?:note|help|hint|did you mean)\b/i;
const GUTTER = /^(?:\d+ +[|│+-]|\.\.\.$)/;

const RULES = [
  /\b[A-Z]{1,5}\d{3,5}\b/,
  /^[\w-]+(?:\/[\w-]+)+(?=\s|$)/,
  /(?<=\s\[)[\w=/.:-]+(?=\]$)/,
  /(?<=\s\()[\w/@.-]+(?=\)$)/,
  /(?<=\s\s)[\w/@-]+$/,
];

/** What is left of a message without names, numbers and quoted text. */
export function findWording(message: string): string {
  return message
    .replace(/(?<!\w)'[^']*'|"[^"]*"|`[^`]*`|‘[^’]*’|(?<=\w: )\S+$/g, "")
    .split(/\s+/)
    .filter((word) => /^\p{Lu}?\p{Ll}+[:,.]?$/u.test(word))
    .slice(0, 8)
    .join(" ");
}

function findKind(message: string): string {
  return RULES.map((rule) => rule.exec(message)?.[0]).find(Boolean) ?? findWording(message);
}

/** Reads ShellCheck's layout. The line at `at` is either the place in words, or a further mark below such a place. */
function readMarked(lines: readonly string[], at: number): Opening | undefined {
  let top = at;
  while (MARK.test(lines[top] ?? "") && at - top < MOST_MARKS) top--;
  const isFirst = top === at;
  const [, file, number] = PLACE_IN_WORDS.exec(lines[isFirst ? at : top - 1] ?? "") ?? [];
  const message = (lines[isFirst ? at + 2 : at] ?? "").replace(MARK, "");
  return file ? { file, place: `${file}:${number}`, message, size: isFirst ? 3 : 1 } : undefined;
}

/** `heading` is the last line that stood at the margin by itself. */
function readOpening(lines: readonly string[], at: number, heading: string): Opening | undefined {
  const line = lines[at] ?? "";
  const text = line.trim();
  if (text === "" || isStackFrame(text) || ASIDE.test(text)) return undefined;
  const first = PLACE_FIRST.exec(text);
  if (first) {
    const [, place = "", file = "", message = ""] = first;
    // Many languages indent the frames of a stack, which begin with a place too.
    const isFrame = line !== line.trimStart() && !/^(?:error|warning)/i.test(message);
    return isFrame || ASIDE.test(message) ? undefined : { file, place, message, size: 1 };
  }
  const listed = POSITION_ONLY.exec(line);
  if (listed) return { file: heading, place: `${heading}:${listed[1]}`, message: listed[2] ?? "", size: 1 };
  const marked = readMarked(lines, at);
  if (marked) return marked;
  const gap = lines[at + 1]?.trim() === "" ? 2 : 1;
  const below = PLACE_BELOW.exec(lines[at + gap] ?? "");
  return below ? { file: below[2] ?? "", place: below[1] ?? "", message: text, size: gap + 1 } : undefined;
}

function isDetail(line: string, next = ""): boolean {
  const isAside = ASIDE.test(PLACE_FIRST.exec(line)?.[3] ?? line);
  return !/^\S/.test(line) || isAside || GUTTER.test(line) || MARK.test(line) || MARK.test(next);
}

/** Gives the problems, and the lines that belong to none. */
export function readDiagnostics(lines: readonly string[]): { diagnostics: Diagnostic[]; others: string[] } {
  const diagnostics: Diagnostic[] = [];
  const others: string[] = [];
  let open: Diagnostic | undefined;
  let heading = "";
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const opening = readOpening(lines, at, heading);
    if (opening) {
      const { file, place, message, size } = opening;
      // A line that only introduces the problems of this file says nothing more.
      if (others.at(-1) === file || others.at(-1)?.startsWith(`${file}: In `)) others.pop();
      const headline = `${place}: ${message.replace(/[\s━─]{2,}/g, "  ").trim()}`;
      open = { file, headline, details: [], kind: findKind(message) };
      diagnostics.push(open);
      at += size - 1;
    } else if (open && isDetail(line, lines[at + 1])) {
      if (/[^\s|│]/.test(line)) open.details.push(line.trimEnd());
    } else {
      open = undefined;
      others.push(line);
      if (/^\S/.test(line)) heading = line.trimEnd();
    }
  }
  return { diagnostics, others };
}
