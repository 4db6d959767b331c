// Reads the probes and the list of requirements out of a reviewer's reply.
import { PROBE_LIMITS, type Probe } from "../../checks/probes.ts";
import { toOneLine } from "../../lib/text.ts";
import type { Requirement } from "./state.ts";

/** A probe opens a line, so that prose may speak of the tag. It ends at its closing tag, the next probe, or the end. */
const PROBE = /^[ \t]*(?:[-*] )?<probe\b([^>\n]{0,200})>([\s\S]*?)(<\/probe>|(?=^[ \t]*<probe\b)|(?![\s\S]))/gim;
const LIST = /^[ \t]*<requirements>([\s\S]*?)(?:<\/requirements>|(?=<promise>)|(?![\s\S]))/gim;
const MOST_LINES = 200;
const LONGEST_TEXT = 600;

/** One line of the list of requirements, as the reviewer wrote it. */
export interface RequirementLine {
  status: Requirement["status"] | "remark";
  text: string;
  evidence: string;
}

export interface ReviewReply {
  probes: Probe[];
  /** Undefined if there is no list, or no line in it. */
  lines: RequirementLine[] | undefined;
  /** The reply without its probes. */
  words: string;
  /** The reply without its probes and its list. */
  prose: string;
}

/** One spelling for a probe's name, wherever it is written. */
export const spellProbeName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");

function unwrapScript(content: string): string {
  const text = content
    .replace(/\r\n/g, "\n")
    .replace(/^[ \t]*\n/, "")
    .trimEnd();
  const script = /^\s*```\w*\n([\s\S]*)\n\s*```$/.exec(text)?.[1] ?? text;
  // The end of a here-document must not be indented.
  const indent = /^[ \t]*/.exec(script)?.[0] ?? "";
  const lines = script.split("\n");
  const isIndented = lines.every((line) => line.startsWith(indent) || line.trim() === "");
  return isIndented ? lines.map((line) => line.slice(indent.length)).join("\n") : script;
}

function readProbes(text: string): Probe[] {
  const probes: Probe[] = [];
  for (const [, attributes = "", content = "", closing] of text.matchAll(PROBE)) {
    const given = spellProbeName(attributes.replace(/^\s*name\s*=/i, "")).slice(0, 60) || "probe";
    const isTaken = probes.some(({ name }) => name === given);
    const name = isTaken ? `${given}-${probes.length + 1}` : given;
    if (probes.length === PROBE_LIMITS.perRound) {
      probes.push({
        name,
        script: "",
        flaw: `is over the limit of ${PROBE_LIMITS.perRound} a round, as are any after it`,
      });
      break;
    }
    probes.push(closing ? { name, script: unwrapScript(content) } : { name, script: "", flaw: "has no </probe>" });
  }
  return probes;
}

/** A word that we do not know must not pass for `met`, nor be lost. */
function readStatus(word: string): RequirementLine["status"] {
  const letters = word.toLowerCase().replace(/[^a-z]/g, "");
  if (letters === "met" || letters === "remark") return letters;
  return /^(unmet|notmet|fail|part|broken|missing|harm)/.test(letters) ? "unmet" : "unverified";
}

/** A reviewer may also write `unmet: words`. */
function splitCells(row: string): string[] {
  if (row.includes("|")) return row.split("|");
  return /^(\W*(?:un)?met\W*):(.*)/i.exec(row)?.slice(1) ?? [];
}

function readLine(written: string): RequirementLine | undefined {
  const row = written.replace(/^\s*(?:[-*+•]|\d+[.)])\s+/, "").replace(/^\s*\||\|\s*$/g, "");
  const [first = "", ...rest] = splitCells(row);
  const isHeading = /^[\s:-]*$|^\W*status\W*$/i.test(first);
  if (rest.length === 0 || isHeading) return undefined;
  const evidence = rest.length > 1 ? (rest.pop() ?? "") : "";
  const text = toOneLine(rest.join("|"), LONGEST_TEXT);
  return text === "" ? undefined : { status: readStatus(first), text, evidence: toOneLine(evidence, LONGEST_TEXT) };
}

export function readReply(text: string): ReviewReply {
  const words = text.replace(PROBE, "");
  const rows = [...words.matchAll(LIST)].flatMap(([, list = ""]) => list.split("\n"));
  const all = rows.flatMap((row) => readLine(row) ?? []);
  // An objection is never among the lines that are cut.
  const lines = all.filter(({ status }, index) => index < MOST_LINES || status === "unmet").slice(0, 2 * MOST_LINES);
  return {
    probes: readProbes(text),
    lines: lines.length > 0 ? lines : undefined,
    words,
    prose: words.replace(LIST, ""),
  };
}
