import * as z from "zod";
import { searchAll } from "../../formats/search.ts";
import { toOneLine } from "../../lib/text.ts";
import { PRIVATE_FILE } from "../disk/files.ts";
import { appendJsonLines, readJsonLines } from "./json-lines.ts";

const MAX_TEXT = 500;
const MAX_RESULTS = 16;
const BUDGET = 3000;

const storedSchema = z.object({
  version: z.literal(1),
  kind: z.enum(["learning", "failure"]),
  text: z.string(),
  story: z.string(),
  category: z.string().optional(),
});
type Stored = z.infer<typeof storedSchema>;
type MemoryEntry = Omit<Stored, "version">;

const identifyEntry = ({ kind, text }: MemoryEntry): string => `${kind} ${text.toLowerCase()}`;

/** Appends the entries that the memory does not hold yet. */
export function remember(file: string, entries: readonly MemoryEntry[]): void {
  if (entries.length === 0) return;
  const known = new Set(readJsonLines(file, storedSchema).map(identifyEntry));
  const fresh: Stored[] = [];
  for (const { kind, text, story, category } of entries) {
    const entry: Stored = { version: 1, kind, text: toOneLine(text, MAX_TEXT), story: toOneLine(story, 200), category };
    if (entry.text && !known.has(identifyEntry(entry))) fresh.push(entry);
    known.add(identifyEntry(entry));
  }
  appendJsonLines(file, fresh, PRIVATE_FILE);
}

function describe({ kind, text, category }: Stored): string {
  const label = category ? `Earlier failure [${category}]` : "Earlier failure";
  return toOneLine(kind === "failure" ? `${label}: ${text}` : text, MAX_TEXT);
}

/** Takes from the rankings in turn, so that each look-up gets its share of the budget. */
function takeInTurn(rankings: string[][]): string[] {
  const taken = new Set<string>();
  let room = BUDGET;
  for (let place = 0; place < MAX_RESULTS; place++) {
    for (const text of rankings.flatMap((ranking) => ranking[place] ?? [])) {
      if (taken.size === MAX_RESULTS || taken.has(text) || text.length >= room) continue;
      taken.add(text);
      room -= text.length + 1;
    }
  }
  return [...taken];
}

/**
 * What the memory holds on the story, on failures like the last one (or at stories like this one), on the project
 * and on its technology: at most 16 distinct lines, 3,000 characters in all, the best first.
 */
export async function recall(
  file: string,
  query: { story: string; failure?: string; project: string; technology: string },
): Promise<string[]> {
  const entries = readJsonLines(file, storedSchema);
  if (entries.length === 0) return [];
  const isLearning = ({ kind }: Stored): boolean => kind === "learning";
  const rankings = await searchAll(entries, ({ text, story, category = "" }) => `${text} ${story} ${category}`, [
    { query: query.story, accepts: isLearning },
    { query: query.failure || query.story, accepts: (entry) => !isLearning(entry) },
    { query: query.project, accepts: isLearning },
    { query: query.technology, accepts: isLearning },
  ]);
  return takeInTurn(rankings.map((ranking) => ranking.slice(0, MAX_RESULTS).map(describe)));
}
