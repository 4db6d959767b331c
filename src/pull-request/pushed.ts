// What `pr` last pushed for a run.
import { join } from "node:path";
import * as z from "zod";
import { readText, replaceFile } from "../adapters/disk/files.ts";
import { getRunFolder } from "../adapters/store/runs.ts";
import type { Run } from "../core/run.ts";
import { parseJson } from "../lib/json.ts";

/** `isApart` says that the commit is on no local branch. */
export const pushedSchema = z.object({
  version: z.literal(1),
  branch: z.string(),
  commit: z.string(),
  isApart: z.boolean(),
  /** The title that Ralph last gave the pull request. Any other is a person's, and stays. */
  title: z.string().optional(),
});
export type Pushed = Omit<z.infer<typeof pushedSchema>, "version">;

const pushedFile = (run: Run): string => join(getRunFolder(run), "pushed.json");

export const readPushed = (run: Run): Pushed | undefined => parseJson(pushedSchema, readText(pushedFile(run)));

export function notePushed(run: Run, pushed: Pushed): void {
  replaceFile(pushedFile(run), JSON.stringify({ version: 1, ...pushed }));
}
