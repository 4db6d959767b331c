// OpenCode's free models refuse a request that lacks its usual tools, and a tool that a rule denies outright is left
// out of the request. Rules cannot keep a listed shell from writing either: they never see `cd . > file`. So the tools
// are listed only if our plugin is loaded to refuse their calls. A host that offers the reader agent has the plugin.
// The plugin loads this file at launch, so it imports only types.
import type { TurnEnd } from "../../core/turn.ts";
import type { TurnRequest } from "../../engine/agent.ts";

export const READER_AGENT = {
  name: "ralph-reader",
  description: "Is shown the usual tools, and can only read. For Ralph's reviews on models that need those tools.",
};

export const READING_TOOLS = ["read", "grep", "glob", "list"];

/** A rule with this pattern keeps a tool in the request, and matches no real command or file. */
export const NOTHING = "ralphproof-matches-nothing";

export const lackedTools = (request: TurnRequest, end: TurnEnd): boolean =>
  request.readOnly && end.ended === "failed" && end.failure.cause === "tools";

export interface HostRequest extends TurnRequest {
  /** The reader agent's name, if the turn is to be taken as that agent. */
  reader?: string;
}
