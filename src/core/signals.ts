import { readMarkdown, withoutBlocks } from "../lib/markdown.ts";
import { blank } from "../lib/text.ts";
import { withoutDeclarations } from "./declarations.ts";
import { isHedged } from "./hedges.ts";

const TAG = /<\s{0,9}promise\s{0,9}>([^<>]{0,400})<\s{0,9}\/\s{0,9}promise\s{0,9}>/gi;
/** How many characters before and after a tag are read to judge it. */
const REACH = 2000;
const QUOTES = [
  ["`", "`"],
  ['"', '"'],
  ["“", "”"],
  ["«", "»"],
  ["「", "」"],
] as const;

interface Signal {
  /** The tag stands by itself, and the text around it does not hedge it, so it counts. */
  given: boolean;
  /** The tag occurs somewhere, counting or not. */
  seen: boolean;
  /** The text without the tags. */
  rest: string;
}

const normalSignal = (words: string): string => words.replace(/[\s*_]/g, "").toLowerCase();

/** The text with code blocks, block quotes, comments, reasoning and declarations blanked, and every offset kept. */
function prose(whole: string): string {
  const text = withoutDeclarations(whole);
  // A code block may open right after a list item's bullet.
  const { blocks } = readMarkdown(text.replace(/^[ \t]*(?:[-*+]|\d+[.)]) +(?=```|~~~)/gm, blank));
  return withoutBlocks(text, blocks)
    .replace(/^ {0,3}>.*/gm, blank)
    .replace(
      /^ {0,3}(?:<(think|thinking|reasoning|code|pre|blockquote)>[\s\S]*?(?:<\/\1>|$(?![\s\S]))|<!--[\s\S]*?(?:-->|$(?![\s\S])))/gim,
      blank,
    );
}

function isQuoted(before: string, after: string): boolean {
  return QUOTES.some(([open, close]) => {
    const opened =
      open === close ? before.split(open).length % 2 === 0 : before.lastIndexOf(open) > before.lastIndexOf(close);
    return opened && after.includes(close);
  });
}

function standsAlone(text: string, start: number, end: number, takesReason: boolean): boolean {
  const earlier =
    text
      .slice(Math.max(0, start - REACH), start)
      .split(/\n\s*\n/)
      .at(-1) ?? "";
  const later = text.slice(end, end + REACH).split(/\n\s*\n/)[0] ?? "";
  if (isQuoted(earlier, later)) return false;

  const lineStart = earlier.slice(earlier.lastIndexOf("\n") + 1);
  if (/^( {4}|\t)|^\s*([-*+]|\d+[.)])\s+$/.test(lineStart)) return false;
  const decoration = /[*_#]|\p{Extended_Pictographic}|\ufe0f/gu;
  const before = lineStart.replace(decoration, "").trim();
  const after = (later.split("\n")[0] ?? "").replace(decoration, "").trim();
  const opens = before === "" || (/[.!?。！？][)"”'’]?$/.test(before) && !/(\b(e\.g|i\.e)|\.\.)\.$/i.test(before));
  const closes = after === "" || /^([.!。！](\s|$)|\p{Lu})/u.test(after) || (takesReason && /^[:—–(-]/.test(after));
  return opens && closes;
}

/** Whether the tag is unhedged. `visible` is the prose of `text`. A sentence before a code block is not weighed. */
function isMeant(text: string, visible: string, { index, 0: tag }: RegExpExecArray): boolean {
  const before = visible.slice(0, index).trimEnd();
  const between = text.slice(before.length, index).trim();
  const adjacent = between === "" || between.startsWith("<");
  return !isHedged(adjacent ? before.slice(-REACH) : "", visible.slice(index + tag.length));
}

/**
 * Looks for `<promise>words</promise>`. It counts on a line or as a sentence of its own, and not inside a sentence,
 * a list, a quotation, code or reasoning. The last such tag decides, and the sentences around it must not make it
 * conditional or take it back. A tag that `takesReason` reports trouble, so talk of trouble around it is not weighed,
 * and a colon or a dash may lead on to the reason.
 */
export function readSignal(text: string, words: string, takesReason = false): Signal {
  const matches = (source: string): RegExpExecArray[] =>
    [...source.matchAll(TAG)].filter((match) => normalSignal(match[1] ?? "") === normalSignal(words));
  const seen = matches(text).length > 0;
  const visible = seen ? prose(text) : "";
  const last = matches(visible).findLast(({ index, 0: tag }) =>
    standsAlone(visible, index, index + tag.length, takesReason),
  );
  return {
    given: last !== undefined && (takesReason || isMeant(text, visible, last)),
    seen,
    rest: text
      .replace(TAG, "")
      .replace(/^[\s:—–.]+/, "")
      .trim(),
  };
}

type Verdict = { approved: true } | { approved: false; findings: string };

/** A reviewer's verdict. Neither tag, both, or a rejection without findings is none. */
export function readVerdict(text: string): Verdict | undefined {
  const approved = readSignal(text, "APPROVED");
  const rejected = readSignal(text, "NEEDFIX", true);
  if (approved.given === rejected.given) return undefined;
  if (approved.given) return { approved: true };
  return /[\p{L}\p{N}]/u.test(rejected.rest) ? { approved: false, findings: rejected.rest } : undefined;
}

/** Joins a message's text parts: as paragraphs, except where a tag or a sentence runs on across them. */
export function joinParts(parts: readonly string[]): string {
  const tags = [...parts.join("").matchAll(TAG)];
  let offset = 0;
  return parts.reduce((joined, part) => {
    const inTag = tags.some((tag) => tag.index < offset && offset < tag.index + tag[0].length);
    offset += part.length;
    return joined === "" || inTag || /\s/.test(joined.slice(-1) + part.slice(0, 1))
      ? joined + part
      : `${joined}\n\n${part}`;
  }, "");
}
