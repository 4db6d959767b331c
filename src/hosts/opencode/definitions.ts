import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { packageRoot } from "../../adapters/disk/package.ts";

/** A command or a skill, as its Markdown file defines it. */
interface Definition {
  name: string;
  description: string;
  body: string;
  file: string;
}

/** These files are our own and are read at every launch, so no YAML parser is loaded for them. */
function readDefinition(name: string, file: string): Definition {
  const [, fields = "", body = ""] = /^---\r?\n([\s\S]*?)\n---\r?\n([\s\S]*)$/.exec(readFileSync(file, "utf8")) ?? [];
  return { name, description: /^description: (.*)$/m.exec(fields)?.[1] ?? "", body: body.trim(), file };
}

export function readSlashCommands(): Definition[] {
  const folder = join(packageRoot, "commands");
  return readdirSync(folder).map((file) => readDefinition(basename(file, ".md"), join(folder, file)));
}

export const SKILL_FOLDER: string = join(packageRoot, "skills", "ralph-loop");

export const readSkill = (): Definition => readDefinition(basename(SKILL_FOLDER), join(SKILL_FOLDER, "SKILL.md"));

export const RALPH_AGENT = {
  name: "ralph",
  description: "Manages stories and Ralph jobs, and reads other repositories.",
};

/** The plugin option `"tools": "all"`. Without it only the ralph agent pays for the tools' descriptions. */
export const isForEveryAgent = (options: object): boolean => Reflect.get(options, "tools") === "all";

const START_ARGUMENTS = {
  task: { type: "string", description: "The user's whole task" },
  verify: { type: "string", description: "Command that must pass, e.g. npm test" },
  max: { type: "integer", description: "Most iterations" },
  minimize: { type: "string", description: "Command printing a number to lower" },
  maximize: { type: "string", description: "Or one to raise" },
  metric: { type: "string", description: "time: its duration" },
  // OpenCode 2 refuses a number where the schema says text, so the examples are in quotes.
  target: { type: "string", description: 'e.g. "0", "20%"' },
};

/** Every model request pays for these words, so they are few. */
export const START_TOOL = {
  name: "ralph_start",
  description: "Start a Ralph loop, which repeats a task until it is verified. Only when the user asks for one.",
  inputSchema: { type: "object", properties: START_ARGUMENTS, required: ["task"] },
};

/** The arguments of a chat message that opens with `ralph-loop "`. `opencode run` wraps it in quotes of its own. */
export function readChatCommand(text: string): string | undefined {
  const unwrapped = /^"ralph-loop \\".*"\s*$/s.test(text) ? text.trim().slice(1, -1).replaceAll('\\"', '"') : text;
  return /^\s*ralph-loop ["“]/.test(unwrapped) ? unwrapped.trimStart().slice("ralph-loop ".length) : undefined;
}
