/** A value that all copies of our modules share. Hosts load several copies, OpenCode 2 even one for each worktree. */
export function shareInProcess<T>(name: string, initial: T): T {
  const all: Record<symbol, T | undefined> = globalThis as Record<symbol, never>;
  const key = Symbol.for(`ralphproof.${name}`);
  all[key] ??= initial;
  return all[key];
}
