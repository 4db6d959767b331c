import * as z from "zod";
import type { Reply } from "../../commands/command.ts";
import { spellCommand } from "../../commands/help.ts";
import { readSlash } from "../../commands/slash.ts";
import { findSlashCommand, runCommand } from "../../commands/table.ts";
import { getMessage, InputError } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { defineTool } from "../../lib/tool.ts";
import type { Host } from "../../lifecycle/host.ts";
import { track } from "../../lifecycle/live-runs.ts";
import { type Conversation, createHost, type HostToolCall } from "./conversation.ts";
import { START_TOOL } from "./definitions.ts";
import { liveRuns } from "./live.ts";

/** Gives the reply's text. If the reply is a run that has started, tracks the run and gives no text. */
function follow(reply: Reply, json = false): string {
  if (!("live" in reply)) return json ? JSON.stringify(reply.json, null, 2) : reply.text;
  track(liveRuns, reply.live);
  return "";
}

/** `oneShot` is `opencode run`, which exits after a turn and would leave a run half done. */
export async function answerSlash(slash: string, typed: string, host: Host, oneShot = false): Promise<string> {
  const command = findSlashCommand(slash);
  if (!command) throw new InputError(`/${slash} is not one of Ralph's commands. See /ralph-help.`);
  if (oneShot && command.startsRun) {
    const instead = [spellCommand(command, "shell"), command.takes?.replace(/<(.*)>/, '"$1"')]
      .filter(Boolean)
      .join(" ");
    throw new InputError(
      `\`opencode run\` exits after one turn, so it cannot keep a Ralph run going. Use the executable: ${instead}`,
    );
  }
  const input = readSlash(typed, command);
  return follow(await runCommand(command, input, host), input.options.json);
}

/** Runs a slash command and shows its answer or its error in the session. Never rejects. */
export async function runSlash(slash: string, typed: string, conversation: Conversation): Promise<void> {
  try {
    const answer = await answerSlash(slash, typed, createHost(conversation));
    if (answer) await conversation.say(answer);
  } catch (error) {
    const message = toOneLine(getMessage(error), 1000);
    conversation.toast(message, "error");
    // The host has cleared the input box, and a long task must not be lost to a slip in an option.
    await conversation.say(`Ralph: ${message}${typed.trim() ? `\nYou typed: /${slash} ${typed}` : ""}`);
  }
}

/** Starts a loop that a control file of another tool's has set up for this very session. Never rejects. */
export async function adoptIfNamed(conversation: Conversation): Promise<void> {
  const host = createHost(conversation);
  const { adopt, findForeignControl } = await import("../../commands/resume.ts");
  let isNamed = false;
  try {
    const control = findForeignControl(host);
    isNamed =
      control?.active === true &&
      control.sessionId === host.session &&
      ![...liveRuns].some(({ run }) => run.session === host.session);
    if (control && isNamed) follow(await adopt(control, { text: "", options: {}, warnings: [] }, host));
  } catch (error) {
    // A damaged file that names nobody is reported when somebody tries to resume it.
    if (isNamed) conversation.toast(toOneLine(getMessage(error), 300), "error");
  }
}

/** Each part of a compound command, so that a rule for `npm *` does not cover `npm test && rm -r x`. */
export function splitCompoundCommands(commands: readonly string[]): string[] {
  const parts = commands.flatMap((command) => [command, ...command.split(/[;&|\n`()]+/)]);
  return [...new Set(parts.map((part) => part.trim()))].filter(Boolean);
}

const START_OPTIONS = ["verify", "max", "minimize", "maximize", "metric", "target"] as const;

/** The tool by which a model starts a loop. Its context is the host, with the permission prompt as `approve`. */
const startTool = defineTool({
  ...START_TOOL,
  input: z.looseObject({ task: z.string(), max: z.int().min(1).optional() }),
  async run({ task, ...given }, host: Host) {
    const { startLoop } = await import("../../commands/start.ts");
    const { readFlags } = await import("../../commands/arguments.ts");
    // A model may fill every argument, and leave those that it has no use for empty.
    const flags = START_OPTIONS.map((name) => ({ flag: `--${name}`, value: String(given[name] ?? "") }));
    const options = readFlags(
      flags.filter(({ value }) => value.trim()),
      START_OPTIONS,
    );
    follow(await startLoop({ text: task, options, warnings: [] }, host));
    return { started: true, next: "End your turn now. The loop's first prompt follows." };
  },
});

/** Gives the reply to a call of any of our tools as JSON text. Whatever goes wrong in the tool is `{error}`. */
export async function answerTool(name: string, args: unknown, call: HostToolCall): Promise<string> {
  if (name !== START_TOOL.name) return (await import("./tool-calls.ts")).answerCall(name, args, call);
  try {
    if (call.oneShot)
      throw new InputError(
        '`opencode run` exits after one turn. Tell the user to run the executable: ralph-loop "task"',
      );
    if (!(await call.isUsers()))
      throw new InputError("Only the user's own session can start a loop. Do the task yourself.");
    return JSON.stringify(await startTool.run(args, { ...createHost(call.conversation), approve: call.approve }));
  } catch (error) {
    return JSON.stringify({ error: getMessage(error) });
  }
}
