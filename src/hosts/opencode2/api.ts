import * as z from "zod";
import { getMessage } from "../../lib/errors.ts";
import { oneLine } from "../../lib/text.ts";
import { HostRefusal, START_LIMIT_MS } from "../../runtimes/opencode/host.ts";
import type { Api } from "../../runtimes/opencode/v2/api.ts";
import type { Context } from "./context.ts";
import { projects } from "./project.ts";

const GOAL = { id: "opencode.goal", methods: { get: { input: {}, output: {} } }, events: {} };

/** From inside, the host is never out of reach: every rejection is a refusal. */
function refusal(error: unknown): never {
  const kind = String(Reflect.get(Object(error), "_tag") ?? "an error");
  const said = oneLine(getMessage(error), 300) || kind;
  throw new HostRefusal(kind.includes("NotFound") ? 404 : 500, `OpenCode answered: ${said}`);
}

/** The host rejects a field that is there but undefined. */
const defined = (body: object): object => JSON.parse(JSON.stringify(body));

const loadedSchema = z.object({ type: z.literal("plugin.updated"), location: z.object({ directory: z.string() }) });

/** Asking opens a folder, but from inside the host does not wait for its plugins, which make the agents and their rules. */
async function agentsIn(ctx: Context, directory: string | undefined): Promise<unknown> {
  const list = async (): Promise<unknown[]> =>
    (await ctx.agent.list(directory ? { location: { directory } } : {})).data;
  if (!directory) return list();
  const done = new AbortController();
  const signal = AbortSignal.any([done.signal, AbortSignal.timeout(START_LIMIT_MS)]);
  const loaded = (async () => {
    for await (const event of ctx.event.subscribe({ signal }))
      if (loadedSchema.safeParse(event).data?.location.directory === directory) return true;
    return false;
  })().catch(() => false);
  const agents = await list().then(async (first) => (first.length > 0 ? first : (await loaded) && list()));
  done.abort();
  if (!agents) throw new Error(`it did not open ${directory}`);
  return agents;
}

export function pluginApi(ctx: Context): Api {
  return {
    create: (body) => ctx.session.create(defined(body)).catch(refusal),
    session: (call, sessionID, body) => ctx.session[call]({ sessionID, ...body }).catch(refusal),
    agents: (directory) => agentsIn(ctx, directory).catch(refusal),
    goal: (sessionID) => ctx.rpc(GOAL).get({ sessionID }),
    reply: (sessionID, requestID, body) =>
      Promise.any([...projects].map((project) => project.ctx.permission.reply({ sessionID, requestID, ...body }))),
    events: async (signal) => ctx.event.subscribe({ signal }),
  };
}
