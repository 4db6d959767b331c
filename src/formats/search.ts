/** Only the first words of a query count, so that a long story costs no more than a short one. */
const MAX_TERMS = 40;
const SHORTLIST = 200;
const COMMON_WORDS = new Set(
  `a an and are as at be but by can do does for from has have if in into is it its must no not of on or should so
   than that the their then there they this to was we were when which will with you your`.split(/\s+/),
);

/** Chinese and Japanese put no spaces between words, so each of their characters counts as one. */
function wordsOf(text: string): string[] {
  const spaced = text.toLowerCase().replace(/[\u3040-\u30ff\u3400-\u9fff]/g, " $& ");
  return spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Enough stemming for "migrations" to find "migration", and "caching" to find "cache". */
const stem = (word: string): string => (word.length > 4 ? word.replace(/(?:ing|ed|es|e|(?<!s)s)$/, "") : word);

/** All that `stem` may take off. */
const ENDINGS = ["", "ing", "ed", "es", "e", "s"];

function termsOf(query: string): string[] {
  const words = wordsOf(query).filter((word) => !COMMON_WORDS.has(word));
  return [...new Set(words.map(stem))].slice(0, MAX_TERMS);
}

/** For each of the terms, the positions of the texts that hold it. */
function occurrences(texts: readonly string[], terms: string[]): Map<string, number[]> {
  const byTerm = new Map<string, number[]>(terms.map((term) => [term, []]));
  // Listing each term's few forms spares stemming every word of every text.
  const byWord = new Map(
    [...byTerm].flatMap(([term, positions]) =>
      ENDINGS.map((ending) => term + ending)
        .filter((word) => stem(word) === term)
        .map((word) => [word, positions] as const),
    ),
  );
  for (const [position, text] of texts.entries()) {
    for (const word of wordsOf(text)) {
      const positions = byWord.get(word);
      if (positions && positions.at(-1) !== position) positions.push(position);
    }
  }
  return byTerm;
}

/** The positions that hold the most and the rarest terms. Indexing only these keeps a cold search quick. */
function shortlist(positionsByTerm: number[][], count: number, accepts: (position: number) => boolean): number[] {
  const weights = new Map<number, number>();
  for (const positions of positionsByTerm) {
    const rarity = Math.log(1 + count / positions.length);
    for (const position of positions) weights.set(position, (weights.get(position) ?? 0) + rarity);
  }
  return [...weights]
    .filter(([position]) => accepts(position))
    .sort((a, b) => b[1] - a[1] || b[0] - a[0])
    .slice(0, SHORTLIST)
    .map(([position]) => position);
}

/** For each look-up, the items it `accepts` that match its words: the best first, and the later of two equals. */
export async function searchAll<T>(
  items: readonly T[],
  textOf: (item: T) => string,
  lookUps: { query: string; accepts: (item: T) => boolean }[],
): Promise<T[][]> {
  const texts = items.map(textOf);
  const found = occurrences(
    texts,
    lookUps.flatMap(({ query }) => termsOf(query)),
  );
  const searches = lookUps.map(({ query, accepts }) => {
    const terms = termsOf(query);
    const accepted = items.map(accepts);
    const positions = terms.map((term) => found.get(term) ?? []);
    return { terms, ids: new Set(shortlist(positions, items.length, (position) => accepted[position] === true)) };
  });

  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch({
    fields: ["text"],
    tokenize: wordsOf,
    processTerm: (word) => (found.has(stem(word)) ? stem(word) : null),
    searchOptions: { processTerm: (term) => term },
  });
  for (const id of new Set(searches.flatMap(({ ids }) => [...ids]))) index.add({ id, text: texts[id] });
  return searches.map(({ terms, ids }) =>
    index
      .search(terms.join(" "), { filter: ({ id }) => ids.has(id) })
      .sort((a, b) => b.score - a.score || b.id - a.id)
      .flatMap(({ id }) => items[id] ?? []),
  );
}
