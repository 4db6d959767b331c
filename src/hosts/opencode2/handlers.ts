import { join } from "node:path";
import { getSession } from "../../adapters/agents/opencode2/sessions.ts";
import { usageOf } from "../../commands/help.ts";
import { COMMANDS } from "../../commands/table.ts";
import { InputError, messageOf } from "../../core/errors.ts";
import { adoptIfNamed, commandParts, runSlash, startTool } from "../opencode/actions.ts";
import { type Conversation, hostOf } from "../opencode/conversation.ts";
import { chatCommand } from "../opencode/definitions.ts";
import { awaitedAnswers, markFor } from "../opencode/live.ts";
import { pluginApi } from "./api.ts";
import type { Context, PromptEvent, ToolContext } from "./context.ts";
import { conversationOf, nameSession } from "./conversation.ts";
import { type Project, UNSEEN } from "./project.ts";
import { isUnasked } from "./requests.ts";

/** What the hooks do once there is something to do. Loaded then, and not at launch. */
export interface Handlers {
  slash(slash: string, typed: string, session: string): Promise<void>;
  /** Takes a message that is meant for us. `slash` is the command that it opens with, if any. */
  message(event: PromptEvent, slash: string | undefined): Promise<void>;
  haltIfUnasked(session: string): Promise<void>;
  idle(session: string): Promise<void>;
  start(args: unknown, context: ToolContext): Promise<string>;
  /** One of the 28 tools. */
  callTool(name: string, args: unknown, context: ToolContext): Promise<string>;
}

/** Puts command lines that a model supplied through the host's rules and prompt for its own shell tool. */
async function approveCommands(
  ctx: Context,
  { sessionID, agent, messageID, id }: ToolContext,
  commands: string[],
): Promise<void> {
  await ctx.permission.assert({
    sessionID,
    agent,
    action: "shell",
    resources: commandParts(commands),
    metadata: { command: commands.join("\n") },
    source: { type: "tool", messageID, id },
  });
}

export function createHandlers(project: Project): Handlers {
  const { ctx, asides } = project;
  const conversations = new Map<string, Conversation>();
  function conversation(session: string): Conversation {
    const known = conversations.get(session) ?? conversationOf(project, session);
    conversations.set(session, known);
    return known;
  }

  /** A subagent's messages are written by a model, and must not pass for the user's. */
  const isUsers = async (session: string): Promise<boolean> =>
    (await getSession(pluginApi(ctx), session))?.parentID === undefined;

  /** A hook cannot drop a message or a request, but an interrupt from inside one stops it before it is sent. */
  async function halt(sessionID: string): Promise<void> {
    await project.emit("halting", { sessionID });
    await ctx.session.interrupt({ sessionID });
    await ctx.session.wait({ sessionID });
  }

  /** `opencode run` sends a command as plain text, and prints nothing of ours but a failure. */
  function refuseOneShot(slash: string): never {
    const command = COMMANDS.find((each) => each.slash === slash);
    const instead = command && usageOf(command, "shell");
    throw new Error(`\`opencode run\` cannot run Ralph's commands. Use the executable: ${instead}`);
  }

  function asideFor({ sessionID, prompt: { text } }: PromptEvent, slash: string | undefined): () => Promise<void> {
    const answer = awaitedAnswers.get(sessionID);
    const quotedByRun = text.startsWith('"');
    if (slash || (quotedByRun && !answer)) return async () => refuseOneShot(slash ?? "ralph-loop");
    return async () => {
      await halt(sessionID);
      if (answer) answer(text);
      else await runSlash("ralph-loop", chatCommand(text) ?? "", conversation(sessionID));
    };
  }

  return {
    slash: (slash, typed, session) => runSlash(slash, typed, conversation(session)),
    idle: (session) => adoptIfNamed(conversation(session)),

    async message(event, slash) {
      const { sessionID, messageID, prompt } = event;
      if (!(await isUsers(sessionID))) return;
      // Keeping the message from the model would interrupt the run's turn.
      if (markFor(sessionID)) {
        prompt.text += "\n\n(This started nothing: a Ralph run is already going in this session. Go on with its task.)";
        return;
      }
      await nameSession(project, sessionID, chatCommand(prompt.text) ?? prompt.text);
      asides.set(messageID, asideFor(event, slash));
      prompt.text += UNSEEN;
      event.delivery = "queue";
    },

    async haltIfUnasked(session) {
      if (await isUnasked(ctx, session)) await halt(session);
    },

    async callTool(name, args, context) {
      const { answerCall } = await import("../opencode/tool-calls.ts");
      const { sessionID, agent, messageID, id, signal } = context;
      const refusals: unknown[] = [];
      const noted = async (asking: Promise<unknown>): Promise<void> =>
        void (await asking.catch((error: unknown) => {
          refusals.push(error);
          throw error;
        }));
      const answer = await answerCall(name, args, {
        conversation: conversation(sessionID),
        signal,
        oneShot: false,
        isUsers: () => isUsers(sessionID),
        approve: (commands) => noted(approveCommands(ctx, context, commands)),
        approveFolder(folder) {
          const [resources, source] = [[join(folder, "*")], { type: "tool", messageID, id }];
          return noted(ctx.permission.assert({ sessionID, agent, action: "external_directory", resources, source }));
        },
      });
      // As in `start`, the host has to see its own error.
      if (refusals.length > 0) throw refusals[0];
      return answer;
    },

    async start(args, context) {
      const { sessionID } = context;
      let refused = false;
      const approve = (commands: string[]): Promise<void> =>
        approveCommands(ctx, context, commands).catch((error: unknown) => {
          refused = true;
          throw error;
        });
      try {
        if (!(await isUsers(sessionID))) throw new InputError("A subagent cannot start a loop. Do the task yourself.");
        return JSON.stringify(await startTool.run(args, { ...hostOf(conversation(sessionID)), approve }));
      } catch (error) {
        // The host has to see its own error, by which a person's no ends the turn.
        if (refused) throw error;
        return JSON.stringify({ error: messageOf(error) });
      }
    },
  };
}
