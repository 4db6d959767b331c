import * as z from "zod";
import { getMessage } from "../../lib/errors.ts";
import { toOneLine } from "../../lib/text.ts";
import { HostRefusal, START_LIMIT_MS } from "../../runtimes/opencode/host.ts";
import type { Api } from "../../runtimes/opencode/v2/api.ts";
import type { Context } from "./context.ts";
import { projects } from "./project.ts";

const GOAL = { id: "opencode.goal", methods: { get: { input: {}, output: {} } }, events: {} };

/** A plugin always reaches its host, so every rejection is a refusal and no lost connection. */
function throwRefusal(error: unknown): never {
  const kind = String(Reflect.get(Object(error), "_tag") ?? "an error");
  const said = toOneLine(getMessage(error), 300) || kind;
  throw new HostRefusal(kind.includes("NotFound") ? 404 : 500, `OpenCode answered: ${said}`);
}

/** The host rejects a field that is there but undefined. */
const dropUndefined = (body: object): object => JSON.parse(JSON.stringify(body));

const loadedSchema = z.object({ type: z.literal("plugin.updated"), location: z.object({ directory: z.string() }) });

/** Whether the folder's plugins loaded before the events ended. */
async function waitForPlugins(ctx: Context, directory: string, signal: AbortSignal): Promise<boolean> {
  for await (const event of ctx.event.subscribe({ signal }))
    if (loadedSchema.safeParse(event).data?.location.directory === directory) return true;
  return false;
}

/** Listing a folder's agents opens the folder. The host may answer before the folder's plugins have made the agents. */
async function listAgents(ctx: Context, directory: string | undefined): Promise<unknown> {
  const list = async (): Promise<unknown[]> =>
    (await ctx.agent.list(directory ? { location: { directory } } : {})).data;
  if (!directory) return list();
  const done = new AbortController();
  const signal = AbortSignal.any([done.signal, AbortSignal.timeout(START_LIMIT_MS)]);
  const loading = waitForPlugins(ctx, directory, signal).catch(() => false);
  try {
    const agents = await list();
    if (agents.length > 0) return agents;
    if (!(await loading)) throw new Error(`it did not open ${directory}`);
    return await list();
  } finally {
    done.abort();
  }
}

export function createPluginApi(ctx: Context): Api {
  return {
    create: (body) => ctx.session.create(dropUndefined(body)).catch(throwRefusal),
    session: (call, sessionID, body) => ctx.session[call]({ sessionID, ...body }).catch(throwRefusal),
    agents: (directory) => listAgents(ctx, directory).catch(throwRefusal),
    goal: (sessionID) => ctx.rpc(GOAL).get({ sessionID }),
    reply: (sessionID, requestID, body) =>
      Promise.any([...projects].map((project) => project.ctx.permission.reply({ sessionID, requestID, ...body }))),
    events: async (signal) => ctx.event.subscribe({ signal }),
  };
}
