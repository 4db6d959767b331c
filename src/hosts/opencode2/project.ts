import type { Conversation } from "../opencode/conversation.ts";
import { shareInProcess } from "../process-wide.ts";
import type { Context } from "./context.ts";
import type { Notices } from "./notices.ts";

const anyObject = { schema: { type: "object" } };
/** The plugin's own events: `toast` for the terminal UI, the other two for a run's agent. */
export const RPC = { id: "ralphproof", methods: {}, events: { toast: anyObject, held: anyObject, halting: anyObject } };

/** One folder's instance of the plugin. */
export interface Project extends Pick<Conversation, "directory" | "defaults"> {
  ctx: Context;
  emit(name: keyof typeof RPC.events, data: object): Promise<void>;
  /** Sessions that a run keeps busy between its turns, each with the function that releases its idle hook. */
  holds: Map<string, () => void>;
  /** By message: what to do in place of the model call that it would cause. */
  replacements: Map<string, () => Promise<void>>;
  /** By session: the notices that wait to be shown. */
  notices: Map<string, Notices>;
}

/** An instance can answer only the asks of its own folder, and a run's worktrees are other folders. */
export const projects = shareInProcess("projects", new Set<Project>());

/** Ends the text of a message that is for people only. It is invisible, and unlike metadata it reaches the hooks. */
export const UNSEEN = "\u2063\u2063";
