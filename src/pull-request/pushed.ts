// What `pr` last pushed for a run.

import { join } from "node:path";
import * as z from "zod";
import { readText, replaceFile } from "../adapters/disk/files.ts";
import { getRunFolder } from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import { parseJson } from "../lib/json.ts";

export const pushedSchema = z.object({
  version: z.literal(1),
  branch: z.string(),
  commit: z.string(),
  /** The commit is on no local branch. */
  isApart: z.boolean(),
  /** The title that Ralph last gave the pull request. Any other is a person's, and stays. */
  title: z.string().optional(),
});
type Pushed = Omit<z.infer<typeof pushedSchema>, "version">;

const getPushedFile = (run: Run): string => join(getRunFolder(run), "pushed.json");

export const readPushed = (run: Run): Pushed | undefined => parseJson(pushedSchema, readText(getPushedFile(run)));

export function notePushed(run: Run, pushed: Pushed): void {
  replaceFile(getPushedFile(run), JSON.stringify({ version: 1, ...pushed }));
}
