import type { Stat } from "./run.ts";

/** How one file differs between two snapshots. */
export interface Change {
  path: string;
  status: "added" | "modified" | "deleted";
  added: number;
  removed: number;
  /** Where a renamed file was. It counts as modified. */
  from?: string | undefined;
  /** Git's modes, if they differ. */
  mode?: { before: string; after: string } | undefined;
}

export function sumChanges(changes: readonly Change[]): Stat {
  const sum = (key: "added" | "removed"): number => changes.reduce((total, change) => total + change[key], 0);
  return { files: changes.length, added: sum("added"), removed: sum("removed") };
}
