import { digest, toOneLine } from "../lib/text.ts";
import type { Activity } from "./agent.ts";

/** Leaves room to try a flaky command again, or to look a few times at something that is starting. */
const REPEAT_LIMIT = 8;

type CallResult = Extract<Activity, { kind: "result" }>;

/**
 * Follows the results of one turn's tool calls, and says why to stop once the agent is going round in circles: one call
 * has given one result so many times, and no call has given anything new meanwhile. Each subagent is counted apart.
 */
export function watchRepeats(): (result: CallResult) => string | undefined {
  const agents = new Map<string, { seen: Set<string>; counts: Map<string, number> }>();
  return ({ call, output, by }) => {
    const agent = agents.get(by) ?? { seen: new Set(), counts: new Map<string, number>() };
    agents.set(by, agent);
    const key = digest(JSON.stringify([call.name, call.input, output]));
    if (!agent.seen.has(key)) agent.counts.clear();
    agent.seen.add(key);
    const count = (agent.counts.get(key) ?? 0) + 1;
    agent.counts.set(key, count);
    if (count < REPEAT_LIMIT) return undefined;
    return `the call \`${toOneLine(`${call.name} ${call.summary}`, 80)}\` was repeated ${count} times with the same result`;
  };
}
