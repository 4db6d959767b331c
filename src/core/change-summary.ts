// A worker's own title and description of its change, for the commit and the pull request.
import * as z from "zod";
import { keepStart, toOneLine } from "../lib/text.ts";
import { withoutDeclarations } from "./declarations.ts";

export const LONGEST_TITLE = 100;
const LONGEST_TEXT = 4000;
const PLACEHOLDERS = ["(a title of at most 60 characters)", "(what changed and why, in a few plain sentences)"];
/** The form that a worker is shown, indented to stand under a bullet. */
export const SUMMARY_FORM = ["<change-summary>", ...PLACEHOLDERS, "</change-summary>"]
  .map((line) => `  ${line}`)
  .join("\n");
/** CI services run no check on a commit whose message has one of these. */
const SKIP_CI = /\[[^[\]]*\b(?:ci|actions|azp|pipelines)\b[^[\]]*\]|\*+NO_CI\*+/gi;

/** Either part may be empty. `n` is the iteration that wrote it. */
export const changeSummarySchema = z.object({ n: z.number(), title: z.string(), text: z.string() });
type ChangeSummary = z.infer<typeof changeSummarySchema>;

/** Without the label, heading mark, emphasis or quotes that a model may put around it. */
function spellTitle(line: string): string {
  return toOneLine(line.replace(SKIP_CI, ""), 2 * LONGEST_TITLE)
    .replace(/^[#\s]*(?:\**title\**:\**\s*)?/i, "")
    .replace(/^(\*\*|["`])((?:(?!\1).)*)\1$/, "$2")
    .replace(/(?<!\.)\.$/, "");
}

/** The last closed block of a reply. A first line that is too long for a title is part of the text. */
export function readChangeSummary(reply: string): Omit<ChangeSummary, "n"> | undefined {
  const closed = reply.split(/<\/change-summary>/i).at(-2) ?? "";
  const pieces = closed.split(/<change-summary>/i);
  if (pieces.length < 2) return undefined;
  const lines = withoutDeclarations(pieces.at(-1) ?? "")
    .trim()
    .split("\n")
    .filter((line) => !PLACEHOLDERS.includes(line.trim()));
  const title = spellTitle(lines[0] ?? "");
  const isTitle = title.length <= LONGEST_TITLE && /\p{L}/u.test(title);
  const textLines = isTitle ? lines.slice(1) : lines;
  const text = keepStart(textLines.join("\n").trim(), LONGEST_TEXT);
  if (isTitle) return { title, text };
  return text ? { title: "", text } : undefined;
}

/** The words of a reply outside its summary, such as why the worker is blocked. If it has none, those of the summary. */
export function withoutChangeSummary(reply: string): string {
  const others = reply.replace(/<change-summary>.*?<\/change-summary>/gis, "").trim();
  return others || readClosingWords(reply);
}

/** What a reply tells a person: without its blocks for Ralph, and without the learnings for later agents. */
export function readClosingWords(reply: string): string {
  const [words = ""] = withoutDeclarations(reply).split(/^[^\w\n]*learnings\b/im);
  return words.replace(/<\/?change-summary>/gi, "").trim();
}
