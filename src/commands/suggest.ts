/** Edits between two words, with a swap of neighbours as one. */
function countEdits(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  const getCell = (i: number, j: number): number => rows[i]?.[j] ?? Number.POSITIVE_INFINITY;
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    rows.push(row);
    for (let j = 1; j <= b.length; j++) {
      const isSwap = a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const bySwapping = isSwap ? getCell(i - 2, j - 2) + 1 : Number.POSITIVE_INFINITY;
      const byReplacing = getCell(i - 1, j - 1) + Number(a[i - 1] !== b[j - 1]);
      const byRemoving = getCell(i - 1, j) + 1;
      const byAdding = getCell(i, j - 1) + 1;
      row.push(Math.min(bySwapping, byReplacing, byRemoving, byAdding));
    }
  }
  return getCell(a.length, b.length);
}

/** The known word that `word` is probably a typo of. */
export function findNearest(word: string, known: readonly string[]): string | undefined {
  if (word.length > 40) return undefined;
  const [best] = known
    .map((candidate) => ({ candidate, edits: countEdits(word.toLowerCase(), candidate.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits);
  if (!best) return undefined;
  const allowedEdits = best.candidate.replace(/^-+/, "").length > 5 ? 2 : 1;
  return best.edits <= allowedEdits ? best.candidate : undefined;
}
