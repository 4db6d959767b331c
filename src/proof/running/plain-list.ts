// Whether a list from unchanged tests speaks for itself, so that the start need not be run.
import { groupBy } from "../../lib/collections.ts";
import type { ChangeToRead } from "../change.ts";
import { openSource } from "../compare/sources.ts";
import type { Ledger } from "../ledger.ts";
import { declaresTest, listWithOutcome } from "../names.ts";
import { neverRuns } from "../trees/outline.ts";

/** Every test passed, or its file skips it on no condition. A condition might ask the product, which has changed. */
export async function isPlain(ledger: Ledger, { after, commands }: ChangeToRead): Promise<boolean> {
  if (listWithOutcome(ledger, "passed").length === 0) return false;
  if (listWithOutcome(ledger, "failed").length + ledger.irregularities.length > 0) return false;
  for (const [file, skipped] of groupBy(listWithOutcome(ledger, "skipped"), (test) => test.file ?? "")) {
    const [source] = file && !file.startsWith("..") ? openSource(file, file, await after.read(file), commands) : [];
    const tests = (await source?.readUnits())?.filter(({ kind }) => kind === "test") ?? [];
    const written = skipped.map((result) => tests.filter((test) => declaresTest(test, result)));
    if (!written.every((same) => same.length > 0 && same.every(neverRuns))) return false;
  }
  return true;
}
