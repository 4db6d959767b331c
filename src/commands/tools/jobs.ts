import * as z from "zod";
import { defineTool, type Tool } from "../../core/tool.ts";
import type { Caller } from "./caller.ts";
import { count, words, workdir } from "./fields.ts";

const model = words.optional().describe("By default the configured one");
const work = (): Promise<typeof import("./job-work.ts")> => import("./job-work.ts");
const state = (): Promise<typeof import("./job-state.ts")> => import("./job-state.ts");

export const JOB_TOOLS: Tool<Caller>[] = [
  defineTool({
    name: "ralph_iterate",
    description:
      "Make one attempt at the next story and wait for it: work, check, review, commit. Call again for the next attempt.",
    input: z.strictObject({
      workdir,
      model,
      dryRun: z.boolean().default(false).describe("Only show the story and its prompt"),
    }),
    run: async (args, caller: Caller) => (await work()).iterate(args, caller),
  }),
  defineTool({
    name: "ralph_loop",
    description:
      "Work through a project's stories in the background, or go on with its unfinished job. Gives a jobId at once.",
    input: z.strictObject({
      workdir,
      maxIterations: count.optional().describe("Attempts at most, over all stories; 20 unless configured"),
      model,
      stopOnFailure: z.boolean().optional().describe("Stop once a story is given up"),
    }),
    run: async (args, caller: Caller) => (await work()).loop(args, caller),
  }),
  defineTool({
    name: "ralph_loop_status",
    description: "Show how a job is going or how it ended. Without jobId, list the latest jobs.",
    input: z.strictObject({ jobId: words.optional() }),
    run: async ({ jobId }) => (await state()).status(jobId),
  }),
  defineTool({
    name: "ralph_loop_cancel",
    description: "End a job now, its running agent included. The files stay as they are.",
    input: z.strictObject({
      jobId: words,
      pause: z.boolean().default(false).describe("Only pause it, so that ralph_loop can go on with it"),
    }),
    run: async (args, caller: Caller) => (await state()).cancel(args, caller),
  }),
];
