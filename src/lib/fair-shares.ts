/** Divides a budget. The small get all that they want, and the large share what is left equally. */
export function fairShares(sizes: readonly number[], budget: number): number[] {
  const shares = [...sizes];
  let left = budget;
  for (const [rank, [index, size]] of [...sizes.entries()].sort(([, a], [, b]) => a - b).entries()) {
    shares[index] = Math.min(size, Math.floor(left / (sizes.length - rank)));
    left -= shares[index];
  }
  return shares;
}
