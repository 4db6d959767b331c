import { isWithheld } from "../../adapters/agents/opencode2/withheld.ts";
import { markFor, workingSessions } from "../opencode/live.ts";
import type { Context, ToolEvent } from "./context.ts";

const fieldOf = (value: unknown, name: string): unknown => Reflect.get(Object(value), name);

/** Withholds tools from the sessions that are at work for a run, and marks their commands as the run's. */
export async function watchWorkers(ctx: Context): Promise<void> {
  /** The shell's hook is not told its session, so a command is known by the tool call that announced it. */
  const announced = new Map<string, ToolEvent>();

  /** A subagent's first request can come before the run has heard of it. */
  async function isWorker(sessionID: string): Promise<boolean> {
    if (workingSessions.size === 0) return false;
    if (markFor(sessionID)) return true;
    const parent = fieldOf(await ctx.session.get({ sessionID }), "parentID");
    return typeof parent === "string" && isWorker(parent);
  }

  await ctx.session.hook("context", async ({ sessionID, tools }) => {
    if (await isWorker(sessionID)) for (const name of Object.keys(tools).filter(isWithheld)) delete tools[name];
  });
  await ctx.tool.hook("execute.before", (call) => {
    if (!markFor(call.sessionID)) return;
    // A tool in code mode is not in the request's list.
    if (isWithheld(call.tool)) throw new Error(`${call.tool} is not available during a Ralph run.`);
    if (call.tool === "shell") announced.set(call.id, call);
  });
  await ctx.tool.hook("execute.after", ({ id }) => void announced.delete(id));
  await ctx.shell.hook("create.before", ({ command, env }) => {
    const call = [...announced.values()].find(({ input }) => fieldOf(input, "command") === command);
    if (call && announced.delete(call.id)) Object.assign(env, markFor(call.sessionID));
  });
}
