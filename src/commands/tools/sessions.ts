import * as z from "zod";
import { defineTool, type Tool } from "../../lib/tool.ts";
import type { Caller } from "./caller.ts";
import { id, text, words } from "./fields.ts";

const sessionId = words.describe("A session's id, or its start");
const work = (): Promise<typeof import("./session-work.ts")> => import("./session-work.ts");

export const SESSION_TOOLS: Tool<Caller>[] = [
  defineTool({
    name: "ralph_sessions",
    description: "List the newest Codex and OpenCode sessions on this machine.",
    input: z.strictObject({
      date: text
        .refine((value) => /^\d{4}\/\d\d\/\d\d$/.test(value), "expected a day as YYYY/MM/DD")
        .optional()
        .describe("Only those begun on this day, as YYYY/MM/DD"),
      limit: z.int().min(1).max(100).default(20),
      runtime: z.enum(["codex", "opencode"]).optional(),
    }),
    run: async (args, caller: Caller) => (await work()).list(args, caller),
  }),
  defineTool({
    name: "ralph_session_show",
    description: "Show the messages of a Codex or OpenCode session.",
    input: z.strictObject({
      sessionId,
      ranges: id.optional().describe("Messages counted from 0, ends included, such as 1...3,5...7"),
    }),
    run: async (args, caller: Caller) => (await work()).show(args, caller),
  }),
  defineTool({
    name: "ralph_session_resume",
    description:
      "Send a message to a Codex or OpenCode session and wait for its answer. It may edit files; nothing is checked.",
    input: z.strictObject({ sessionId, message: words }),
    run: async (args, caller: Caller) => (await work()).resume(args, caller),
  }),
];
