import * as z from "zod";
import { oneLine } from "../core/text.ts";
import { appendJsonLines, readJsonLines } from "./json-lines.ts";

const MAX_TEXT = 500;
const MAX_RESULTS = 16;
const BUDGET = 3000;
/** Only the first words of a look-up count, so that a long story costs no more than a short one. */
const MAX_TERMS = 40;
const COMMON_WORDS = new Set(
  `a an and are as at be but by can do does for from has have if in into is it its must no not of on or should so
   than that the their then there they this to was we were when which will with you your`.split(/\s+/),
);

const storedSchema = z.object({
  version: z.literal(1),
  kind: z.enum(["learning", "failure"]),
  text: z.string(),
  story: z.string(),
  category: z.string().optional(),
});
type Stored = z.infer<typeof storedSchema>;
type MemoryEntry = Omit<Stored, "version">;

const identityOf = ({ kind, text }: MemoryEntry): string => `${kind} ${text.toLowerCase()}`;

/** Appends the entries that the memory does not hold yet. */
export function remember(file: string, entries: readonly MemoryEntry[]): void {
  if (entries.length === 0) return;
  const known = new Set(readJsonLines(file, storedSchema).map(identityOf));
  const fresh: Stored[] = [];
  for (const { kind, text, story, category } of entries) {
    const entry: Stored = { version: 1, kind, text: oneLine(text, MAX_TEXT), story: oneLine(story, 200), category };
    if (entry.text && !known.has(identityOf(entry))) fresh.push(entry);
    known.add(identityOf(entry));
  }
  appendJsonLines(file, fresh);
}

/** Scripts that put no spaces between words are matched character by character. */
const wordsOf = (text: string): string[] =>
  text.toLowerCase().match(/[\u3040-\u30ff\u3400-\u9fff]|(?:(?![\u3040-\u30ff\u3400-\u9fff])[\p{L}\p{M}\p{N}])+/gu) ??
  [];

/** Enough stemming for "migrations" to find "migration", and "caching" to find "cache". */
const stem = (word: string): string => (word.length > 4 ? word.replace(/(?:ing|ed|es|e|(?<!s)s)$/, "") : word);

function termsOf(text: string): string[] {
  const words = wordsOf(text).filter((word) => !COMMON_WORDS.has(word));
  return [...new Set(words.map(stem))].slice(0, MAX_TERMS);
}

function describe({ kind, text, category }: Stored): string {
  const label = category ? `Earlier failure [${category}]` : "Earlier failure";
  return oneLine(kind === "failure" ? `${label}: ${text}` : text, MAX_TEXT);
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
  const lookUps = [
    { kind: "learning", terms: termsOf(query.story) },
    { kind: "failure", terms: termsOf(query.failure || query.story) },
    { kind: "learning", terms: termsOf(query.project) },
    { kind: "learning", terms: termsOf(query.technology) },
  ];
  const wanted = new Set(lookUps.flatMap(({ terms }) => terms));

  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch({
    fields: ["text"],
    tokenize: wordsOf,
    // The index answers these four look-ups only, so leaving other words out changes no score and saves most of the time.
    processTerm(word) {
      const term = stem(word);
      return wanted.has(term) ? term : null;
    },
    searchOptions: { processTerm: (term) => term },
  });
  index.addAll(entries.map(({ text, story, category = "" }, id) => ({ id, text: `${text} ${story} ${category}` })));

  return takeInTurn(
    lookUps.map(({ kind, terms }) =>
      index
        .search(terms.join(" "), { filter: ({ id }) => entries[id]?.kind === kind })
        .sort((a, b) => b.score - a.score || b.id - a.id)
        .slice(0, MAX_RESULTS)
        .flatMap(({ id }) => entries[id] ?? [])
        .map(describe),
    ),
  );
}
