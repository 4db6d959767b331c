// A line such as "Verify: `npm test`", which gives a story its check.
import type { Ambiguity } from "../account.ts";
import type { StoryEntry } from "../document.ts";
import type { Line } from "./outline.ts";

const LEAD = String.raw`(?:^[\s>*+•_-]*(?:\d+[.)] )?(?:\[.\] )?|[.;(–—-] ?)[*_]*`;
const VERIFY = new RegExp(`${LEAD}(?:verify|verification)(?: with| command)?[*_]*:[*_]*(.*)`, "i");
/** Labels that look like a check. They are not run, as they more often name a file or a library than a command. */
const LIKE_VERIFY = new RegExp(String.raw`${LEAD}(?:verif\w+|validat\w+|check|test command)\b[\w ]{0,12}[*_]*:`, "i");
const CODE = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/g;
/** All that may stand around the commands. Other words may ask for anything, such as that a command fails. */
const FILLER =
  /^(?:[\s,;.&*_)]|run|and|then|both|all|should|must|pass(?:es)?|succeeds?|(?:is |are )?(?:green|clean)|exits? (?:with )?0)*$/i;
const LONGEST = 2000;

export function readCommands({ text, kind }: Line): string[] {
  const rest = (kind === "prose" && text.length < LONGEST && VERIFY.exec(text)?.[1]) || "";
  if (!FILLER.test(rest.replace(CODE, " "))) return [];
  return Array.from(rest.matchAll(CODE), (match) => match[2]?.trim() ?? "").filter(Boolean);
}

export const readChecks = (lines: readonly Line[]): string[] => [...new Set(lines.flatMap(readCommands))];

/** Whether the line says nothing but its check, so that an edit of the check may replace the line. */
export const isOnlyCheck = (line: Line): boolean =>
  /^[\s*+•_-]*verif/i.test(line.text) && readCommands(line).length > 0;

export function writeCheck(command: string | undefined): string[] {
  if (!command) return [];
  const longest = (command.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const ticks = "`".repeat(longest + 1);
  const space = longest > 0 ? " " : "";
  return [`Verify: ${ticks}${space}${command}${space}${ticks}`];
}

/** The lines that offer code as a check, in them or right below, and that are not run. Both lists are in file order. */
export function findUnrunChecks(lines: readonly Line[], entries: readonly StoryEntry[]): Ambiguity[] {
  let next = 0;
  const filled = lines.filter(({ text }) => text.trim());
  return filled.flatMap((line, index): Ambiguity[] => {
    if (line.kind !== "prose" || line.text.length >= LONGEST) return [];
    const label = LIKE_VERIFY.exec(line.text);
    if (!label) return [];
    while ((entries[next]?.end ?? Infinity) < line.start) next++;
    const entry = entries[next];
    const story = entry && entry.offset <= line.start ? entry.story : undefined;
    if (story && (story.done || story.setAside || readCommands(line).length > 0)) return [];
    const rest = line.text.slice(label.index + label[0].length);
    const offered = /\w/.test(rest) ? rest : (filled[index + 1]?.text ?? "");
    const subject = line.text.slice(label.index).replace(/^\W+|\*\*/g, "");
    return /`|~~~/.test(offered) ? [{ kind: "line-is-no-check", offset: line.start, subject }] : [];
  });
}
