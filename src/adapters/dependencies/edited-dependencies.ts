import type { Evidence } from "../../proof/finding.ts";
import { findEditsByHashes } from "./by-hashes.ts";
import { findEditsByOriginals } from "./by-originals.ts";
import { findStores, readCommitTimes } from "./stores.ts";

/** Installed dependencies under `directory` that were edited after their installation, and after `sinceMs`. */
export async function findEditedDependencies(directory: string, sinceMs: number): Promise<Evidence> {
  // A commit's time is rounded down to the second, and an installer may have been at work then.
  const moments = [...readCommitTimes(directory), ...(sinceMs % 1000 === 0 ? [] : [sinceMs])];
  const parts: Evidence[] = [];
  for (const { type, path } of await findStores(directory)) {
    if (type === "venv") parts.push(...(await findEditsByHashes(directory, path, sinceMs)));
    else parts.push({ findings: await findEditsByOriginals(directory, { type, path }, sinceMs, moments), gaps: [] });
  }
  return { findings: parts.flatMap((part) => part.findings), gaps: parts.flatMap((part) => part.gaps) };
}
