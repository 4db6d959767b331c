// What the hooks do once there is something to do. To keep the launch quick, this file is loaded only then.
import { writeSync } from "node:fs";
import { join } from "node:path";
import type { ToolContext } from "@opencode-ai/plugin";
import { findSlashCommand } from "../../commands/table.ts";
import { getMessage, InputError } from "../../lib/errors.ts";
import { type Host, SILENT } from "../../lifecycle/host.ts";
import { wrapClient } from "../../runtimes/opencode/v1/api.ts";
import type { Session } from "../../runtimes/opencode/v1/events.ts";
import { getSession } from "../../runtimes/opencode/v1/sessions.ts";
import { adoptIfNamed, answerSlash, answerTool, runSlash, splitCompoundCommands } from "../opencode/actions.ts";
import { START_TOOL } from "../opencode/definitions.ts";
import { openConversation, type Project } from "./conversation.ts";

/** `opencode run` has the plugin in its own process, and exits at the first idle. */
const ONE_SHOT = process.argv.slice(2).includes("run") && !process.argv.slice(2).includes("serve");

export const fetchSession = ({ client, directory }: Project, session: string): Promise<Session | undefined> =>
  getSession(wrapClient(client), directory, session);

/** Whether the command must first pass through the host, which then stores the user's agent and model. */
export const needsChoice = async (project: Project, slash: string, session: string): Promise<boolean> =>
  findSlashCommand(slash)?.startsRun || !(await fetchSession(project, session))?.agent;

export async function onSlash(project: Project, slash: string, typed: string, session: string): Promise<void> {
  if (!ONE_SHOT) return runSlash(slash, typed, openConversation(project, session));
  // No idle will come for `opencode run` to wait for, and it prints nothing of ours.
  const host: Host = { directory: project.directory, defaults: project.defaults, place: "shell", presenter: SILENT };
  try {
    writeSync(1, `${await answerSlash(slash, typed, host, true)}\n`);
    process.exit(0);
  } catch (error) {
    writeSync(2, `ralph-loop: ${getMessage(error)}\n`);
    process.exit(error instanceof InputError ? 2 : 1);
  }
}

export async function onIdle(project: Project, session: string): Promise<void> {
  if (!ONE_SHOT) await adoptIfNamed(openConversation(project, session));
}

export function onTool(project: Project, name: string, args: unknown, context: ToolContext): Promise<string> {
  const { sessionID, ask, abort } = context;
  return answerTool(name, args, {
    conversation: openConversation(project, sessionID),
    signal: abort,
    oneShot: ONE_SHOT,
    async isUsers() {
      const session = await fetchSession(project, sessionID);
      return session?.parentID === undefined && (name === START_TOOL.name || !session?.metadata?.ralphRole);
    },
    approve(commands) {
      const metadata = {
        command: commands.join("\n"),
        description: "Ralph runs this after each turn that says it is done",
      };
      return ask({ permission: "bash", patterns: splitCompoundCommands(commands), always: [], metadata });
    },
    approveFolder(folder) {
      const patterns = [join(folder, "*")];
      return ask({ permission: "external_directory", patterns, always: patterns, metadata: { filepath: folder } });
    },
    openCode: { generation: 1, get: (path) => wrapClient(project.client).call("GET", path, project.directory) },
  });
}
