// What a loop keeps of its workers' closing messages, for a later turn that has a new context.
import * as z from "zod";
import { readMarkdown, splitIntoPoints } from "../lib/markdown.ts";
import { toOneLine } from "../lib/text.ts";

const BUDGET = 4000;
const LONGEST_NOTE = 400;
/** What a note costs in a prompt besides its text. */
const LABEL = 8;

/** The form that workers are asked to use. */
const MARKED = /\bwarning[*_]*:/i;
const CAUTIOUS =
  /\b(?:never|not|cannot|must|avoid|beware|careful|caution|important|gotcha|pitfall|breaks?|broke|hangs?|flaky|instead)\b|n['’]t\b/i;

/** One bullet or paragraph of the reply of iteration `n`. */
export const handoverNoteSchema = z.object({ n: z.number(), text: z.string() });
export type HandoverNote = z.infer<typeof handoverNoteSchema>;

function rank({ text }: HandoverNote): number {
  if (MARKED.test(text)) return 2;
  return CAUTIOUS.test(text) ? 1 : 0;
}

function readPoints(reply: string): string[] {
  const prose = readMarkdown(reply).lines.map(({ text, kind }) => (kind === "prose" ? text : ""));
  return splitIntoPoints(prose)
    .flatMap((point) => (point.length > LONGEST_NOTE ? point.split(/(?<=[.!?])\s+/) : point))
    .map((point) => toOneLine(point, LONGEST_NOTE))
    .filter((point) => /\p{L}/u.test(point));
}

/** Where the budget is short, warnings outlast reports of progress, and newer notes outlast older ones. */
export function addToHandover(notes: readonly HandoverNote[], n: number, reply: string): HandoverNote[] {
  const points = new Set(readPoints(reply));
  const all = [...notes.filter(({ text }) => !points.has(text)), ...[...points].map((text) => ({ n, text }))];
  const kept = new Set<HandoverNote>();
  let room = BUDGET;
  for (const note of all.toSorted((a, b) => rank(b) - rank(a) || b.n - a.n)) {
    if (note.text.length + LABEL > room) continue;
    room -= note.text.length + LABEL;
    kept.add(note);
  }
  return all.filter((note) => kept.has(note));
}
