import { readMarkdown, withoutBlocks } from "../lib/markdown.ts";
import { blankOut } from "../lib/text.ts";
import { withoutDeclarations } from "./declarations.ts";

const TAG = /<\s{0,9}promise\s{0,9}>([^<>]{0,400})<\s{0,9}\/\s{0,9}promise\s{0,9}>/gi;
/** How many characters before and after a tag are read to judge it. */
const REACH = 2000;
/** Markdown's emphasis and emoji, which change nothing about a tag. */
const DECORATION = /[*_#]|\p{Extended_Pictographic}|\ufe0f/gu;
const QUOTES = [
  ["`", "`"],
  ['"', '"'],
  ["“", "”"],
  ["«", "»"],
  ["「", "」"],
] as const;

interface Signal {
  /** The tag stands by itself, so it counts. */
  given: boolean;
  /** The tag occurs somewhere, counting or not. */
  seen: boolean;
  /** The text without the tags. */
  rest: string;
}

const normalizeSignal = (words: string): string => words.replace(/[\s*_]/g, "").toLowerCase();

/** The text with code blocks, block quotes, comments, reasoning and declarations blanked, and every offset kept. */
function keepProse(whole: string): string {
  const text = withoutDeclarations(whole);
  // A code block may open right after a list item's bullet.
  const { blocks } = readMarkdown(text.replace(/^[ \t]*(?:[-*+]|\d+[.)]) +(?=```|~~~)/gm, blankOut));
  return withoutBlocks(text, blocks)
    .replace(/^ {0,3}>.*/gm, blankOut)
    .replace(
      /^ {0,3}(?:<(think|thinking|reasoning|code|pre|blockquote)>[\s\S]*?(?:<\/\1>|$(?![\s\S]))|<!--[\s\S]*?(?:-->|$(?![\s\S])))/gim,
      blankOut,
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
  const lead = text.slice(Math.max(0, start - REACH), start);
  const earlier = lead.split(/\n\s*\n/).at(-1) ?? "";
  const later = text.slice(end, end + REACH).split(/\n\s*\n/)[0] ?? "";
  if (isQuoted(earlier, later)) return false;

  const lineStart = earlier.slice(earlier.lastIndexOf("\n") + 1);
  if (/^( {4}|\t)|^\s*([-*+]|\d+[.)])\s+$/.test(lineStart)) return false;
  const before = lineStart.replace(DECORATION, "").trim();
  const after = (later.split("\n")[0] ?? "").replace(DECORATION, "").trim();
  const opens = before === "" || (/[.!?。！？][)"”'’]?$/.test(before) && !/(\b(e\.g|i\.e)|\.\.)\.$/i.test(before));
  const closes = after === "" || /^([.!。！](\s|$)|\p{Lu})/u.test(after) || (takesReason && /^[:—–(-]/.test(after));
  return opens && closes;
}

const findTags = (text: string, words: string): RegExpExecArray[] =>
  [...text.matchAll(TAG)].filter((match) => normalizeSignal(match[1] ?? "") === normalizeSignal(words));

/** The last `<promise>words</promise>` that stands by itself. */
function findStandingTag(text: string, words: string, takesReason: boolean): RegExpExecArray | undefined {
  if (findTags(text, words).length === 0) return undefined;
  const visible = keepProse(text);
  return findTags(visible, words).findLast(({ index, 0: tag }) =>
    standsAlone(visible, index, index + tag.length, takesReason),
  );
}

/**
 * Looks for `<promise>words</promise>`. It counts on a line or as a sentence of its own, and not inside a sentence,
 * a list, a quotation, code or reasoning. What the other sentences say is not weighed, because a promise that was not
 * meant only starts the checks. After a tag that `takesReason`, a colon or a dash may lead on to the reason.
 */
export function readSignal(text: string, words: string, takesReason = false): Signal {
  return {
    given: findStandingTag(text, words, takesReason) !== undefined,
    seen: findTags(text, words).length > 0,
    rest: text
      .replace(TAG, "")
      .replace(/^[\s:—–.]+/, "")
      .trim(),
  };
}

/** Whether the text ends in the middle of a sentence, as "Once it is fixed I will say:" does. A mere label does not. */
function leadsOn(text: string): boolean {
  const line = text.trimEnd().slice(-REACH).split("\n").at(-1) ?? "";
  const words = line.replace(DECORATION, "").trim();
  return /(?:[:：,，—–…]|\.\.\.)$/.test(words) && !/^(?:\w+ )?verdict:$/i.test(words);
}

/** Nothing checks an approval afterwards, so it must close the reply, and must not complete an earlier sentence. */
function endsWithApproval(text: string): boolean {
  const tag = findStandingTag(text, "APPROVED", false);
  if (!tag) return false;
  const after = text.slice(tag.index + tag[0].length).replace(DECORATION, "");
  return /^[\s.!。！]*$/.test(after) && !leadsOn(text.slice(0, tag.index));
}

type ReviewersVerdict = { approved: true } | { approved: false; findings: string };

/** A reviewer's verdict. Neither tag, an approval after a rejection, or a rejection without findings is none. */
export function readVerdict(text: string): ReviewersVerdict | undefined {
  const isApproved = endsWithApproval(text);
  const rejected = readSignal(text, "NEEDFIX", true);
  if (isApproved === rejected.given) return undefined;
  if (isApproved) return { approved: true };
  return /[\p{L}\p{N}]/u.test(rejected.rest) ? { approved: false, findings: rejected.rest } : undefined;
}

/** Joins a message's text parts: as paragraphs, except where a tag or a sentence runs on across them. */
export function joinParts(parts: readonly string[]): string {
  const tags = [...parts.join("").matchAll(TAG)];
  let joined = "";
  let offset = 0;
  for (const part of parts) {
    const isInTag = tags.some((tag) => tag.index < offset && offset < tag.index + tag[0].length);
    const hasSpace = /\s/.test(joined.slice(-1) + part.slice(0, 1));
    joined += joined === "" || isInTag || hasSpace ? part : `\n\n${part}`;
    offset += part.length;
  }
  return joined;
}
