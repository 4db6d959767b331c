import * as z from "zod";
import { AUTOPSY_TOOLS } from "../../autopsy/tools.ts";
import { getMessage, InputError, NeedsCommand } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import type { Tool } from "../../lib/tool.ts";
import type { Caller } from "./caller.ts";
import { HISTORY_TOOLS } from "./history.ts";
import { JOB_STATE_TOOLS } from "./job-state.ts";
import { JOB_WORK_TOOLS } from "./job-work.ts";
import type { ToolListing } from "./listing.ts";
import { ORCHESTRATION_TOOLS } from "./orchestration.ts";
import { PROVE_TOOL } from "./prove.ts";
import { SESSION_TOOLS } from "./sessions.ts";
import { STORY_TOOLS } from "./stories.ts";

/** The tools that every host serves. */
export const TOOLS: Tool<Caller>[] = [
  ...STORY_TOOLS,
  ...JOB_WORK_TOOLS,
  ...JOB_STATE_TOOLS,
  ...HISTORY_TOOLS,
  ...SESSION_TOOLS,
  ...ORCHESTRATION_TOOLS,
  PROVE_TOOL,
  ...AUTOPSY_TOOLS,
];

export function describeTool({ name, description, input }: Tool<Caller>): ToolListing {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input" });
  return { name, description, inputSchema: { type: "object", properties, required } };
}

/** A model has tools where a person has commands. */
const TOOL_FOR: Record<string, string> = {
  "ralph-loop stories init": "ralph_init",
  "ralph-loop stories add": "ralph_add_story",
  "ralph-loop cancel": "ralph_loop_cancel",
};

/** A reply as JSON text. */
export interface Answer {
  text: string;
  failed: boolean;
}

export function toFailure(error: unknown): Answer {
  const message = error instanceof NeedsCommand ? error.renameCommands(TOOL_FOR) : getMessage(error);
  return { text: JSON.stringify({ error: toOneLine(message, 1000) }), failed: true };
}

/** Never rejects: whatever goes wrong is `{error}`. */
export async function callTool(name: string, args: unknown, caller: Caller, tools = TOOLS): Promise<Answer> {
  try {
    const tool = tools.find((candidate) => candidate.name === name);
    if (!tool) throw new InputError(`There is no tool "${toOneLine(name, 60)}" here. Use one of those listed.`);
    return { text: JSON.stringify(await tool.run(args, caller)), failed: false };
  } catch (error) {
    return toFailure(error);
  }
}
