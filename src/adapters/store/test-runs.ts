// What each check gave on each snapshot, so that the tests are not run twice on the same files.
import { join } from "node:path";
import * as z from "zod";
import { parseJson } from "../../lib/json.ts";
import { digest } from "../../lib/text.ts";
import type { TestRun, TestRuns } from "../../proof/project.ts";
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
    .object({ tests: z.array(testSchema), irregularities: z.array(irregularitySchema), gaps: z.array(z.string()) })
    .optional(),
});

/** A file that is damaged, or of another version, counts as absent: the command is then run again. */
export function testRunsIn(folder: string): Pick<TestRuns, "remembered" | "remember"> {
  const fileOf = (tree: string, command: string): string => join(folder, `${digest(`${tree} ${command}`)}.json`);
  return {
    remembered: (tree, command): TestRun | undefined => parseJson(storedSchema, readText(fileOf(tree, command))),
    remember(tree, command, { verdict, excerpt, ledger }) {
      makePrivateFolder(folder);
      const stored = JSON.stringify({ version: VERSION, command, verdict, excerpt, ledger });
      replaceFile(fileOf(tree, command), stored, false, PRIVATE_FILE);
    },
  };
}
