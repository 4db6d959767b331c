import { join } from "node:path";
import { commandParts } from "../opencode/actions.ts";
import type { Call } from "../opencode/conversation.ts";
import type { Context, ToolContext } from "./context.ts";

/**
 * Answers a tool call whose commands and folders go through the host's rules and prompt. A refusal is thrown even if
 * `answer` has put it into words: the host has to see its own error, by which a person's no ends the turn.
 */
export async function withApprovals(
  { permission }: Context,
  { sessionID, agent, messageID, id }: ToolContext,
  answer: (approvals: Pick<Call, "approve" | "approveFolder">) => Promise<string>,
): Promise<string> {
  const refusals: unknown[] = [];
  async function ask(request: object): Promise<void> {
    try {
      await permission.assert({ sessionID, agent, source: { type: "tool", messageID, id }, ...request });
    } catch (error) {
      refusals.push(error);
      throw error;
    }
  }
  const text = await answer({
    approve: (commands) =>
      ask({ action: "shell", resources: commandParts(commands), metadata: { command: commands.join("\n") } }),
    approveFolder: (folder) => ask({ action: "external_directory", resources: [join(folder, "*")] }),
  });
  if (refusals.length > 0) throw refusals[0];
  return text;
}
