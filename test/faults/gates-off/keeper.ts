// Stands in for src/adapters/keep/keeper.ts, and saves nothing.
import { rmSync } from "node:fs";

export const openKeeper = () => ({
  list: () => [],
  async keepFiles(_what: string, sources: Map<string, string>) {
    for (const source of sources.values()) rmSync(source, { recursive: true });
  },
  keepPatch: () => undefined,
  keepCommit: async () => undefined,
  nameLost: () => undefined,
});
