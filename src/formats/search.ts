/** Only the first words of a query count, so that a long story costs no more than a short one. */
const MAX_TERMS = 40;
const COMMON_WORDS = new Set(
  `a an and are as at be but by can do does for from has have if in into is it its must no not of on or should so
   than that the their then there they this to was we were when which will with you your`.split(/\s+/),
);

/** Chinese and Japanese put no spaces between words, so each of their characters counts as one. */
function splitWords(text: string): string[] {
  const spaced = text.toLowerCase().replace(/[\u3040-\u30ff\u3400-\u9fff]/g, " $& ");
  return spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Enough stemming for "migrations" to find "migration", and "caching" to find "cache". */
const stem = (word: string): string => (word.length > 4 ? word.replace(/(?:ing|ed|es|e|(?<!s)s)$/, "") : word);

function listTerms(query: string): string[] {
  const words = splitWords(query).filter((word) => !COMMON_WORDS.has(word));
  return [...new Set(words.map(stem))].slice(0, MAX_TERMS);
}

/** For each look-up, the items it `accepts` that match its words: the best first, and the later of two equals. */
export async function searchAll<T>(
  items: readonly T[],
  getText: (item: T) => string,
  lookUps: { query: string; accepts: (item: T) => boolean }[],
): Promise<T[][]> {
  const wanted = new Set(lookUps.flatMap(({ query }) => listTerms(query)));
  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch({
    fields: ["text"],
    tokenize: splitWords,
    // The index serves only these look-ups, and building it is much quicker without the words that none asks for.
    processTerm: (word) => [stem(word)].find((term) => wanted.has(term)),
    searchOptions: { processTerm: (term) => term },
  });
  index.addAll(items.map((item, id) => ({ id, text: getText(item) })));
  return lookUps.map(({ query, accepts }) =>
    index
      .search(listTerms(query).join(" "))
      .sort((a, b) => b.score - a.score || b.id - a.id)
      .flatMap(({ id }) => items[id] ?? [])
      .filter(accepts),
  );
}
