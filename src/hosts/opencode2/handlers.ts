// What the hooks do once there is something to do. To keep the launch quick, this file is loaded only then.
import { join } from "node:path";
import { spellUsage } from "../../commands/help.ts";
import { findSlashCommand } from "../../commands/table.ts";
import { getSession } from "../../runtimes/opencode/v2/sessions.ts";
import { adoptIfNamed, answerTool, runSlash, splitCompoundCommands } from "../opencode/actions.ts";
import { readChatCommand } from "../opencode/definitions.ts";
import { awaitedAnswers, findSessionMark } from "../opencode/live.ts";
import { createPluginApi } from "./api.ts";
import type { PromptEvent, ToolContext } from "./context.ts";
import { nameSession, openConversation } from "./conversation.ts";
import { type Project, UNSEEN } from "./project.ts";
import { isUnasked } from "./requests.ts";

/** A subagent's messages are written by a model, and must not pass for the user's. */
const isUsers = async ({ ctx }: Project, session: string): Promise<boolean> =>
  (await getSession(createPluginApi(ctx), session))?.parentID === undefined;

/** A hook cannot drop a message or a request, but an interrupt from inside one stops it before it is sent. */
async function halt({ ctx, emit }: Project, sessionID: string): Promise<void> {
  await emit("halting", { sessionID });
  await ctx.session.interrupt({ sessionID });
  await ctx.session.wait({ sessionID });
}

export async function haltIfUnasked(project: Project, session: string): Promise<void> {
  if (await isUnasked(project.ctx, session)) await halt(project, session);
}

export const onSlash = (project: Project, slash: string, typed: string, session: string): Promise<void> =>
  runSlash(slash, typed, openConversation(project, session));

export const onIdle = (project: Project, session: string): Promise<void> =>
  adoptIfNamed(openConversation(project, session));

/** Takes a message that is meant for us. `slash` is the command that it opens with, if any. */
export async function onMessage(project: Project, event: PromptEvent, slash: string | undefined): Promise<void> {
  const { sessionID, messageID, prompt } = event;
  if (!(await isUsers(project, sessionID))) return;
  // Keeping the message from the model would interrupt the run's turn.
  if (findSessionMark(sessionID)) {
    prompt.text += "\n\n(This started nothing: a Ralph run is already going in this session. Go on with its task.)";
    return;
  }
  const { text } = prompt;
  await nameSession(project, sessionID, readChatCommand(text) ?? text);
  const answer = awaitedAnswers.get(sessionID);
  project.replacements.set(messageID, async () => {
    // `opencode run` sends a command as plain text, in quotes, and prints nothing of ours but a failure.
    if (slash || (text.startsWith('"') && !answer)) {
      const command = findSlashCommand(slash ?? "ralph-loop");
      const instead = command && spellUsage(command, "shell");
      throw new Error(`\`opencode run\` cannot run Ralph's commands. Use the executable: ${instead}`);
    }
    await halt(project, sessionID);
    if (answer) answer(text);
    else await onSlash(project, "ralph-loop", readChatCommand(text) ?? "", sessionID);
  });
  prompt.text += UNSEEN;
  event.delivery = "queue";
}

/** Answers a tool call, whose commands and folders go through the host's rules and prompt. */
export async function onTool(project: Project, name: string, args: unknown, context: ToolContext): Promise<string> {
  const { sessionID, agent, messageID, id, signal } = context;
  const refusals: unknown[] = [];
  async function ask(request: object): Promise<void> {
    try {
      await project.ctx.permission.assert({ sessionID, agent, source: { type: "tool", messageID, id }, ...request });
    } catch (error) {
      refusals.push(error);
      throw error;
    }
  }
  const text = await answerTool(name, args, {
    conversation: openConversation(project, sessionID),
    signal,
    oneShot: false,
    isUsers: () => isUsers(project, sessionID),
    approve: (commands) =>
      ask({ action: "shell", resources: splitCompoundCommands(commands), metadata: { command: commands.join("\n") } }),
    approveFolder: (folder) => ask({ action: "external_directory", resources: [join(folder, "*")] }),
  });
  // The text has the refusal in words, but the host has to see its own error, by which a person's no ends the turn.
  if (refusals.length > 0) throw refusals[0];
  return text;
}
