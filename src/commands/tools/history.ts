import { dirname, join, resolve, sep } from "node:path";
import * as z from "zod";
import { readText } from "../../adapters/disk/files.ts";
import { getStateFolder } from "../../adapters/disk/folders.ts";
import { listCursors, readIterations, setCursor } from "../../adapters/records/index.ts";
import { InputError } from "../../lib/errors.ts";
import { takeHead, toOneLine } from "../../lib/text.ts";
import { defineTool, REPLY_LIMIT, type Tool } from "../../lib/tool.ts";
import { locateStoryFile } from "../stories.ts";
import { type Caller, makeHost, resolveHost } from "./caller.ts";
import { count, id, text, words, workdir } from "./fields.ts";
import { takeFitting } from "./limit.ts";

/** Anybody can write the log, so a path from it is read only if it is that of a saved prompt. */
function readSavedPrompt(file: string | undefined): string | undefined {
  const path = resolve(file ?? "");
  const isSaved = dirname(path).endsWith(sep + join("ralph-iterations", "prompts")) && path.endsWith(".md");
  return isSaved ? readText(path) : undefined;
}

function readAttemptPrompt(storyId: string, attempt: ReturnType<typeof readIterations>[number] | undefined): object {
  const story = `story "${toOneLine(storyId, 60)}"`;
  if (!attempt) throw new InputError(`No attempt at ${story} matches. Leave out showPrompt to list the attempts.`);
  const { jobId, iterationNumber, promptFile, promptHash } = attempt;
  const prompt = readSavedPrompt(promptFile);
  if (prompt === undefined) throw new InputError(`The prompt of ${story} is gone. Prompts are kept for 7 days.`);
  const truncated = prompt.length > REPLY_LIMIT ? "Cut short. The whole is in promptFile." : undefined;
  return { storyId, jobId, iterationNumber, promptFile, promptHash, prompt: takeHead(prompt, REPLY_LIMIT), truncated };
}

export const HISTORY_TOOLS: Tool<Caller>[] = [
  defineTool({
    name: "ralph_iterations",
    description: "List a project's latest attempts, oldest first, with why each failed, its commit and its session.",
    input: z.strictObject({
      workdir,
      limit: count.default(20),
      onlyFailed: z.boolean().optional(),
      sinceEpoch: z.number().optional().describe("Milliseconds since 1970, as ralph_cursor gives"),
      storyId: id.optional(),
      jobId: words.optional(),
      showPrompt: id.optional().describe("A story's id: show the prompt of its last attempt instead"),
    }),
    async run({ workdir, showPrompt, limit, ...filter }, caller: Caller) {
      const folder = dirname(locateStoryFile(undefined, resolveHost(workdir, caller)));
      if (showPrompt)
        return readAttemptPrompt(showPrompt, readIterations(folder, { ...filter, storyId: showPrompt }).at(-1));
      const all = readIterations(folder, filter);
      const iterations = takeFitting(all.slice(-limit).reverse()).reverse();
      const isCut = iterations.length < Math.min(limit, all.length);
      return {
        total: all.length,
        iterations,
        truncated: isCut ? "Cut to the newest. Filter to see others." : undefined,
      };
    },
  }),
  defineTool({
    name: "ralph_cursor",
    description:
      "Bookmark the present moment (set), or read bookmarks. `since` gives a sinceEpoch for ralph_iterations.",
    input: z.strictObject({
      action: z.enum(["set", "get", "list", "since"]),
      label: words.optional().describe("Needed for set; get and since take the newest bookmark without it"),
      details: text.optional(),
    }),
    async run({ action, label, details }, caller: Caller) {
      const folder = makeHost(caller.directory, caller).recordsFolder ?? getStateFolder();
      if (action === "set") return { cursor: setCursor(folder, label ?? "", details) };
      const entries = listCursors(folder);
      if (action === "list") return { entries };
      const cursor = entries.findLast((entry) => label === undefined || entry.label === label);
      if (!cursor)
        throw new InputError(`There is no cursor${label ? ` "${toOneLine(label, 60)}"` : ""}. Set one first.`);
      return action === "get" ? { cursor } : { cursor, sinceEpoch: cursor.epoch, elapsedMs: Date.now() - cursor.epoch };
    },
  }),
];
