// Tells the files that can be made again from those that only a person or a night's work could have written.
import type { Stats } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { isOutput } from "../../checks/by-products.ts";
import { isWithin } from "../disk/paths.ts";
import { readStats } from "../git/disk.ts";
import { appendJsonLines, readJsonLines } from "../records/json-lines.ts";

/** Only a tool writes these. A log, or a table in `out/`, may be a result, so its name alone decides nothing. */
const COMPILED =
  /(^|\/)(\.next|\.nuxt|\.svelte-kit|\.nyc_output|htmlcov|lcov-report|[^/]+\.egg-info)\/|(^|\/)(dist|build)\/.*\.([cm]?js|map|d\.[cm]?ts|css)$|\.(o|class|py[co]|gc(da|no)|tsbuildinfo)$/;

const spanSchema = z.object({ version: z.literal(1), directory: z.string(), from: z.number(), to: z.number() });
const getSpansFile = (record: string): string => join(record, "check-times.jsonl");

/** Runs a check, and notes when it ran. The times of the files then show which of them it wrote. */
export async function timeCheck<T>(record: string, directory: string, check: () => Promise<T>): Promise<T> {
  const from = Date.now();
  const result = await check();
  appendJsonLines(getSpansFile(record), [{ version: 1, directory, from, to: Date.now() + 1 }]);
  return result;
}

/** `root` is the outermost path at or above `path` that no snapshot holds. Both are from the top. */
export type IsRemade = (path: string, root: string, stats: Stats) => boolean;

/**
 * A file that a check wrote can be made again if it is named like output, or if a check also created it and its root.
 * So a database that a check only added to stays the user's.
 */
export function judgeRemade(record: string, top: string): IsRemade {
  const spans = readJsonLines(getSpansFile(record), spanSchema).filter(({ directory }) => isWithin(top, directory));
  const isInCheck = (time = 0): boolean => spans.some(({ from, to }) => from <= time && time <= to);
  return (path, root, { ctimeMs, birthtimeMs }) => {
    if (COMPILED.test(path)) return true;
    if (!isInCheck(ctimeMs)) return false;
    return isOutput(path) || (isInCheck(birthtimeMs) && isInCheck(readStats(top, root)?.birthtimeMs));
  };
}
