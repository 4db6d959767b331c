import { extname } from "node:path";
import type { CheckOutput } from "./runner.ts";

/** What a shell hook wrote for one process: the text of each `<runner>.<id>.<part>`, by its part. */
export type RecordSet = Partial<Record<string, string>>;

export function readRecordSets(evidence: CheckOutput, runner: string): RecordSet[] {
  const sets = new Map<string, RecordSet>();
  for (const { path, text } of evidence.records(runner)) {
    const part = extname(path);
    const stem = path.slice(0, -part.length);
    sets.set(stem, { ...sets.get(stem), [part.slice(1)]: text });
  }
  return [...sets.values()];
}
