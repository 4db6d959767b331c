import type { Evidence } from "../../proof/finding.ts";
import { editsByHashes } from "./by-hashes.ts";
import { editsByTimes } from "./by-times.ts";
import { commitTimes, storesIn } from "./stores.ts";

/**
 * Installed dependencies under `directory` that were edited after their installation, and after `sinceMs`.
 * No earlier snapshot is needed. What file times leave in doubt is a gap.
 */
export async function editedDependencies(directory: string, sinceMs: number): Promise<Evidence> {
  const commits = commitTimes(directory);
  const parts: Evidence[] = [];
  for (const { type, path } of await storesIn(directory)) {
    if (type === "venv") parts.push(...(await editsByHashes(directory, path, sinceMs)));
    else parts.push(await editsByTimes(directory, { type, path }, sinceMs, commits));
  }
  return { findings: parts.flatMap((part) => part.findings), gaps: parts.flatMap((part) => part.gaps) };
}
