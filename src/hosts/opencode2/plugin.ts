import { existsSync, realpathSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { locateDefaultControlFile } from "../../modes/loop/file.ts";
import { notePrompt } from "../opencode/attached-runs.ts";
import { registerCopy } from "../opencode/copies.ts";
import { readChatCommand, readSkill, readSlashCommands } from "../opencode/definitions.ts";
import { awaitedAnswers } from "../opencode/live.ts";
import type { Context, IdleEvent, RequestEvent } from "./context.ts";
import { type Project, projects, RPC, UNSEEN } from "./project.ts";
import { registerTools } from "./tools.ts";
import { watchWorkers } from "./workers.ts";

/** How the host's message opens when it takes up the work that its last process left. */
const RESTARTED = "The server restarted";
const AT_ONCE_MS = 250;

const loadHandlers = (): Promise<typeof import("./handlers.ts")> => import("./handlers.ts");

type Message = RequestEvent["messages"][number];
const getUsersText = (message: Message | undefined): string =>
  (message?.role === "user" && message.content[0]?.text) || "";

function hideUnseen({ messages }: RequestEvent): void {
  for (const message of messages.filter((each) => getUsersText(each).endsWith(UNSEEN)))
    messages.splice(messages.indexOf(message), 1);
}

/** Keeps the session busy while its run checks and reviews, so that Esc reaches the run and `opencode run` stays. */
function hold({ holds, emit }: Project, { sessionID, background }: IdleEvent): Promise<void> | undefined {
  // A subagent's end wakes the session, and the hook is called again.
  if (background.some((job) => job.kind === "subagent" && job.sessionID === sessionID)) return undefined;
  return new Promise((release) => {
    holds.set(sessionID, release);
    emit("held", { sessionID }).catch(() => release());
  });
}

/** A plugin cannot ask whether a session is idle, only wait for it. For an idle session the wait ends at once. */
function isIdle({ session }: Context, sessionID: string): Promise<boolean> {
  return Promise.race([session.wait({ sessionID }).then(() => true), sleep(AT_ONCE_MS, false)]);
}

export async function setup(ctx: Context): Promise<(() => Promise<void>) | undefined> {
  // OpenCode 1 calls this too, with a context that has no sessions.
  if (!ctx.session) return undefined;
  const directory = realpathSync(ctx.location.directory);
  const copy = registerCopy(directory, ctx.options);
  if (!copy) return undefined;
  const { events } = await ctx.rpc.register(RPC, {});
  const project: Project = {
    ctx,
    directory,
    defaults: copy.options,
    emit: events.emit,
    holds: new Map(),
    replacements: new Map(),
    notices: new Map(),
  };
  projects.add(project);
  const commands = readSlashCommands();

  await ctx.command.transform((editor) => {
    for (const { name, description } of commands) {
      editor.add({
        name,
        description,
        execute: async ({ sessionID, prompt }) => (await loadHandlers()).onSlash(project, name, prompt.text, sessionID),
      });
    }
  });
  const { name, description, file: path, body: content } = readSkill();
  await ctx.skill.transform((skills) => skills.add({ id: name, name, description, path, content }));
  await registerTools(ctx, copy.options, async (...call) => (await loadHandlers()).onTool(project, ...call));
  await watchWorkers(ctx);

  await ctx.session.hook("prompt", async (event) => {
    const { sessionID, prompt, metadata } = event;
    notePrompt(sessionID, metadata);
    if (!copy.isCurrent() || metadata?.ralph) return;
    const typedName = /^"?\/([\w-]+)(?:\s|$)/.exec(prompt.text)?.[1];
    const slash = commands.find((command) => command.name === typedName)?.name;
    if (slash || awaitedAnswers.has(sessionID) || readChatCommand(prompt.text) !== undefined)
      await (await loadHandlers()).onMessage(project, event, slash);
    // Queued behind our notices, a prompt would be stopped with them. In an idle session the two kinds are the same.
    if (event.delivery === "queue" && (await isIdle(ctx, sessionID))) event.delivery = "steer";
  });

  await ctx.session.hook("context", async (event) => {
    const { sessionID, messages } = event;
    const last = getUsersText(messages.at(-1));
    const { id = "" } = messages.find((message) => project.replacements.has(message.id ?? "")) ?? {};
    const replacement = project.replacements.get(id);
    project.replacements.delete(id);
    hideUnseen(event);
    if (replacement) await replacement();
    else if (last.endsWith(UNSEEN) || last.startsWith(RESTARTED))
      await (await loadHandlers()).haltIfUnasked(project, sessionID);
  });
  await ctx.session.hook("compaction", hideUnseen);
  await ctx.session.hook("generate", hideUnseen);

  await ctx.session.hook("experimental.idle", (event) => {
    if (project.holds.has(event.sessionID)) return hold(project, event);
    if (copy.isCurrent() && existsSync(locateDefaultControlFile(directory)))
      void loadHandlers().then(({ onIdle }) => onIdle(project, event.sessionID));
    return undefined;
  });

  return async () => {
    projects.delete(project);
    await copy.close();
  };
}
