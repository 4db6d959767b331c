/** Divides a budget. Small sizes get all that they ask for, and the large ones share the rest equally. */
export function shareFairly(sizes: readonly number[], budget: number): number[] {
  const shares = [...sizes];
  let left = budget;
  const smallestFirst = sizes.map((size, index) => ({ size, index })).sort((a, b) => a.size - b.size);
  for (const [rank, { size, index }] of smallestFirst.entries()) {
    shares[index] = Math.min(size, Math.floor(left / (sizes.length - rank)));
    left -= shares[index];
  }
  return shares;
}
