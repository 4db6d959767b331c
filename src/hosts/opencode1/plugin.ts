import { existsSync, realpathSync } from "node:fs";
import type { Plugin, ToolDefinition } from "@opencode-ai/plugin";
import { readToolListings } from "../../commands/tools/listing.ts";
import { locateDefaultControlFile } from "../../modes/loop/file.ts";
import { exemptLoopback } from "../../runtimes/opencode/proxy.ts";
import { findCommandMark, notePrompt } from "../opencode/attached-runs.ts";
import { registerCopy } from "../opencode/copies.ts";
import {
  isForEveryAgent,
  readChatCommand,
  readSlashCommands,
  SKILL_FOLDER,
  START_TOOL,
} from "../opencode/definitions.ts";
import { awaitedAnswers, findSessionMark, isWorker } from "../opencode/live.ts";
import { noteAgent, refuseUnlessReading } from "../opencode/readers.ts";
import { addRalphAgent } from "./ralph-agent.ts";

/**
 * A template with a placeholder gets no arguments appended, and this one is beyond any real count of words. So the
 * host never sees the task, in which it would run !`commands` and attach @files.
 */
const NO_ARGUMENTS = "$99999999";

/**
 * Throwing is the only way for a hook to keep a message from the model. The host's HTTP layer sends a thrown value of
 * this shape as the response, so the caller sees 204 and no failure. Should that change, it sees a harmless 500.
 */
function makeHandledError(): Error {
  const type = "~effect/http/HttpServerResponse";
  const response = { [type]: type, status: 204, headers: {}, cookies: { cookies: {} }, body: { _tag: "Empty" } };
  return Object.assign(new Error("Ralph has answered this"), response);
}

const loadHandlers = (): Promise<typeof import("./handlers.ts")> => import("./handlers.ts");

export const server: Plugin = async (input, options) => {
  const directory = realpathSync(input.directory);
  const copy = registerCopy(directory, options);
  if (!copy) return {};
  // Under `opencode serve`, the client that we are given reaches its own server over HTTP.
  exemptLoopback(process.env);
  const commands = readSlashCommands();
  const interrupted = new Set<string>();
  const project = { client: input.client, directory, defaults: copy.options };
  const findParent = async (session: string): Promise<string | undefined> =>
    (await (await loadHandlers()).fetchSession(project, session))?.parentID;

  const listed = readToolListings();
  const tools = [START_TOOL, ...listed];
  const withheld = Object.fromEntries(tools.map((tool) => [tool.name, false]));
  const define = (tool: (typeof tools)[number]): ToolDefinition => ({
    description: tool.description,
    // The host takes JSON Schema here too, which spares loading zod at launch.
    args: tool.inputSchema.properties as object as ToolDefinition["args"],
    execute: async (args, context) => (await loadHandlers()).onTool(project, tool.name, args, context),
  });

  return {
    tool: Object.fromEntries(tools.map((tool) => [tool.name, define(tool)])),

    async config(config) {
      if (!copy.isCurrent()) return;
      // This also replaces a command of the same name that another plugin left in the user's config.
      config.command = { ...config.command };
      for (const { name, description, body } of commands)
        config.command[name] = { description, template: `${body} ${NO_ARGUMENTS}` };
      const skills: { paths?: string[] } | undefined = Reflect.get(config, "skills");
      Object.assign(config, { skills: { ...skills, paths: [...(skills?.paths ?? []), SKILL_FOLDER] } });
      addRalphAgent(config, listed, isForEveryAgent(copy.options));
    },

    async "tool.definition"({ toolID }, output) {
      const jsonSchema = tools.find((tool) => tool.name === toolID)?.inputSchema;
      if (jsonSchema) Object.assign(output, { jsonSchema });
    },

    async "command.execute.before"({ command, sessionID, arguments: typed }, { parts }) {
      if (!copy.isCurrent() || !commands.some(({ name }) => name === command)) return;
      const { needsChoice, onSlash } = await loadHandlers();
      if (await needsChoice(project, command, sessionID)) {
        Object.assign(parts, { length: 1, 0: { type: "text", text: "", metadata: { ralphCommand: command, typed } } });
        return;
      }
      await onSlash(project, command, typed, sessionID);
      throw makeHandledError();
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const part = parts.find((candidate) => candidate.type === "text");
      noteAgent(sessionID, message.agent);
      if (!copy.isCurrent()) return;
      const { ralph, ralphCommand, typed } = part?.metadata ?? {};
      notePrompt(sessionID, part?.metadata);
      // Unlike a prompt's own `tools`, this holds for one message and leaves the session's rules alone.
      if (ralph ? ralph !== "notice" : isWorker(sessionID)) message.tools = { ...message.tools, ...withheld };
      if (ralph || !part || part.synthetic) return;
      const answer = awaitedAnswers.get(sessionID);
      const inChat = readChatCommand(part.text);
      if (typeof ralphCommand === "string")
        await (await loadHandlers()).onSlash(project, ralphCommand, String(typed), sessionID);
      else if (answer) answer(part.text);
      // A subagent's messages are written by a model, and must not pass for the user's.
      else if (inChat !== undefined && (await findParent(sessionID)) === undefined)
        await (await loadHandlers()).onSlash(project, "ralph-loop", inChat, sessionID);
      else {
        interrupted.delete(sessionID);
        return;
      }
      throw makeHandledError();
    },

    "tool.execute.before": async ({ sessionID, tool }) => refuseUnlessReading(sessionID, tool),

    async "shell.env"({ sessionID }, { env }) {
      Object.assign(env, await findCommandMark(sessionID, findParent));
    },

    async event({ event }) {
      if (event.type === "session.error" && event.properties.sessionID) interrupted.add(event.properties.sessionID);
      if (event.type !== "session.status" || event.properties.status.type !== "idle" || !copy.isCurrent()) return;
      const { sessionID } = event.properties;
      if (interrupted.has(sessionID) || findSessionMark(sessionID) || !existsSync(locateDefaultControlFile(directory)))
        return;
      void loadHandlers().then(({ onIdle }) => onIdle(project, sessionID));
    },

    dispose: copy.close,
  };
};
