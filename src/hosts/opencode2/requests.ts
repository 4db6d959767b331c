import * as z from "zod";
import { getSession } from "../../runtimes/opencode/v2/sessions.ts";
import { createPluginApi } from "./api.ts";
import type { Context } from "./context.ts";
import { UNSEEN } from "./project.ts";

const historySchema = z.array(
  z.object({
    type: z.string(),
    text: z.string().optional(),
    finish: z.string().optional(),
    reason: z.unknown().optional(),
    metadata: z.record(z.string(), z.unknown()).optional(),
  }),
);
const SPOKEN = ["user", "synthetic", "assistant", "compaction", "idle"];

/** The session's messages, without those that are for people only. */
async function fetchHistory(ctx: Context, sessionID: string): Promise<z.infer<typeof historySchema>> {
  return historySchema
    .parse(await ctx.session.context({ sessionID }))
    .filter(({ type, text }) => SPOKEN.includes(type) && !text?.endsWith(UNSEEN));
}

/** Whether the session's latest prompt, or that of the session that it is a subagent of, was a run's. */
async function hasWorkedForRun(ctx: Context, sessionID: string): Promise<boolean> {
  if ((await fetchHistory(ctx, sessionID)).findLast(({ type }) => type === "user")?.metadata?.ralph) return true;
  const parent = (await getSession(createPluginApi(ctx), sessionID))?.parentID;
  return parent !== undefined && hasWorkedForRun(ctx, parent);
}

/**
 * Whether nobody has asked for the model call that the host is about to make: it has only our notices to answer, or
 * its background service is reviving the turn of a run that crashed with it.
 */
export async function isUnasked(ctx: Context, sessionID: string): Promise<boolean> {
  const last = (await fetchHistory(ctx, sessionID)).at(-1);
  if (last?.metadata?.notice === "restart") return hasWorkedForRun(ctx, sessionID);
  return !last || last.type === "idle" || last.finish === "stop" || last.reason === "manual";
}
