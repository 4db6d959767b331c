/** Hosts load our modules several times, OpenCode 2 even for each of a run's worktrees, so what copies share is global. */
export function processWide<T>(name: string, initial: T): T {
  const all: Record<symbol, T | undefined> = globalThis as Record<symbol, never>;
  const key = Symbol.for(`ralphproof.${name}`);
  all[key] ??= initial;
  return all[key];
}
