// The runs of checks with their lists of tests, by the ids that the checker gives them.
import { join } from "node:path";
import * as z from "zod";
import type { RunStore } from "../../checks/ports.ts";
import { parseJson } from "../../lib/json.ts";
import { makePrivateFolder, PRIVATE_FILE, readText, replaceFile } from "../disk/files.ts";

const VERSION = 1;
const text = z.string().optional();
const testSchema = z.object({
  runner: z.string(),
  file: text,
  scope: text,
  titles: z.array(z.string()),
  variant: text,
  outcome: z.enum(["passed", "failed", "skipped"]),
  message: text,
});
const irregularitySchema = z.object({
  kind: z.enum(["ended-early", "tampered"]),
  runner: z.string(),
  file: text,
  message: z.string(),
});
const storedSchema = z.object({
  version: z.literal(VERSION),
  verdict: z.enum(["passed", "failed", "timeout", "missing"]),
  excerpt: z.string(),
  ledger: z
    .object({
      tests: z.array(testSchema),
      irregularities: z.array(irregularitySchema),
      gaps: z.array(z.string()),
      units: z.array(z.array(z.string())).optional(),
    })
    .optional(),
});

/** A file that is damaged, or of another version, counts as absent: the command is then run again. */
export function openTestRunsIn(folder: string): RunStore {
  const locateFile = (id: string): string => join(folder, `${id}.json`);
  return {
    load: (id) => parseJson(storedSchema, readText(locateFile(id))),
    save(id, { verdict, excerpt, ledger }) {
      makePrivateFolder(folder);
      replaceFile(locateFile(id), JSON.stringify({ version: VERSION, verdict, excerpt, ledger }), false, PRIVATE_FILE);
    },
  };
}
