import type { ToolListing } from "../../commands/tools/listing.ts";
import { READER_AGENT } from "../../runtimes/opencode/reader.ts";
import { RALPH_AGENT } from "../opencode/definitions.ts";

/** Permissions as the config holds them. The last rule that matches wins, and a denied tool is not offered. */
type Rules = Record<string, unknown>;

interface Config {
  permission?: Rules;
  agent?: Record<string, { mode?: string; permission?: Rules } | undefined>;
}

/** Our rule for the tools overrides the user's `*`, and any rule of theirs after it overrides ours. */
function withRule(rules: Rules = {}, tools: ToolListing[], action: string): Rules {
  const entries = Object.entries(rules);
  const after = entries.findIndex(([key]) => key === "*") + 1;
  const ours = tools.filter(({ name }) => !(name in rules)).map(({ name }) => [name, action]);
  return Object.fromEntries([...entries.slice(0, after), ...ours, ...entries.slice(after)]);
}

/** Adds our two agents and, unless `isForEveryAgent`, keeps the tools from all but the ralph agent. */
export function addRalphAgent(config: Config, tools: ToolListing[], isForEveryAgent: boolean): void {
  const { name, description } = RALPH_AGENT;
  const { [name]: own, ...others } = config.agent ?? {};
  const ralph = { mode: "primary", description, ...own };
  const reader = { mode: "primary", hidden: true, description: READER_AGENT.description };
  config.agent = { ...others, [name]: ralph, [READER_AGENT.name]: reader };
  if (isForEveryAgent) return;
  // The ralph agent gets back what the user's own rules for all agents say of the tools.
  const general = config.permission ?? {};
  const named = Object.entries(general).filter(([key]) => /^(ralph|autopsy)_/.test(key));
  const restored = withRule(Object.fromEntries(named), tools, general["*"] === "deny" ? "deny" : "allow");
  ralph.permission = { ...restored, ...own?.permission };
  config.permission = withRule(general, tools, "deny");
  for (const agent of Object.values(others))
    if (agent?.permission && "*" in agent.permission) agent.permission = withRule(agent.permission, tools, "deny");
}
