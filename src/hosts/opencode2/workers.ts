import { READER_AGENT } from "../../runtimes/opencode/reader.ts";
import { isWithheld } from "../../runtimes/opencode/v2/withheld.ts";
import { findCommandMark } from "../opencode/attached-runs.ts";
import { findSessionMark, workingSessions } from "../opencode/live.ts";
import { noteAgent, refuseUnlessReading } from "../opencode/readers.ts";
import type { Context } from "./context.ts";

const getField = (value: unknown, name: string): unknown => Reflect.get(Object(value), name);

/** Withholds tools from the sessions that are at work for a run, keeps readers to reading, and marks commands as the run's. */
export async function watchWorkers(ctx: Context): Promise<void> {
  /** The shell's hook is not told its session, so a command is known by the tool call that announced it. */
  const announced = new Map<string, { command: unknown; mark: object }>();

  async function findParent(sessionID: string): Promise<string | undefined> {
    const parent = getField(await ctx.session.get({ sessionID }), "parentID");
    return typeof parent === "string" ? parent : undefined;
  }

  /** A subagent's first request can come before the run has heard of it. */
  async function isWorker(sessionID: string): Promise<boolean> {
    if (workingSessions.size === 0) return false;
    if (findSessionMark(sessionID)) return true;
    const parent = await findParent(sessionID);
    return parent !== undefined && isWorker(parent);
  }

  await ctx.session.hook("context", async ({ sessionID, agent, tools }) => {
    noteAgent(sessionID, agent);
    if (await isWorker(sessionID)) for (const name of Object.keys(tools).filter(isWithheld)) delete tools[name];
  });
  await ctx.tool.hook("execute.before", async ({ id, sessionID, tool, input }) => {
    refuseUnlessReading(sessionID, tool);
    // A tool in code mode is not in the request's list.
    if (findSessionMark(sessionID) && isWithheld(tool)) throw new Error(`${tool} is not available during a Ralph run.`);
    const mark = tool === "shell" && (await findCommandMark(sessionID, findParent));
    if (mark) announced.set(id, { command: getField(input, "command"), mark });
  });
  await ctx.tool.hook("execute.after", ({ id }) => void announced.delete(id));
  await ctx.shell.hook("create.before", ({ command, env }) => {
    const [id = "", call] = [...announced].find(([, other]) => other.command === command) ?? [];
    announced.delete(id);
    Object.assign(env, call?.mark);
  });
  // The agent's presence says that the hooks above are in place, so it comes last.
  const { name, description } = READER_AGENT;
  await ctx.agent.transform((agents) =>
    agents.update(name, (agent) => void Object.assign(agent, { mode: "primary", hidden: true, description })),
  );
}
