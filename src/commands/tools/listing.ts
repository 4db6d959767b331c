// What a host needs at launch. To keep the launch quick, this file loads neither zod nor a handler.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../adapters/disk/package.ts";

export interface ToolListing {
  name: string;
  description: string;
  inputSchema: { type: "object"; properties: Record<string, unknown>; required: string[] };
}

/** The tools, from the file that `npm run generate` writes. */
export function readToolListings(): ToolListing[] {
  return JSON.parse(readFileSync(join(packageRoot, "tools.json"), "utf8"));
}

/** The tools that edit stories, or start or stop agents. A run's own workers never get them. */
export const STEERING_TOOLS: readonly string[] = [
  "ralph_init",
  "ralph_add_story",
  "ralph_edit_story",
  "ralph_iterate",
  "ralph_loop",
  "ralph_loop_cancel",
  "ralph_session_resume",
];
