import { existsSync, openSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { startGroup } from "../../../src/adapters/process/group.ts";
import { makeRunMark } from "../../../src/adapters/process/marks.ts";
import type { Run } from "../../../src/core/run.ts";
import type { Failure, TurnEnd } from "../../../src/core/turn.ts";
import type { Activity, Agent, TurnRequest } from "../../../src/engine/agent.ts";
import { digest } from "../../../src/lib/text.ts";
import type { ModelRequest } from "../../support/model/script.ts";
import { taskOf } from "../../support/projects.ts";
import { randomOf } from "../plan.ts";
import { play } from "../team.ts";
import { cast, orders, struck } from "./orders.ts";

const HOST_GONE: TurnEnd = { ended: "failed", failure: { kind: "crashed", message: "the host went away" } };
const KINDS: Failure["kind"][] = ["transient", "transient", "overflow", "permanent"];

/** The first try at each step fails, before its edits or after them. A file in the home remembers that it has. */
function providerError(request: ModelRequest, directory: string) {
  if (orders.providerErrors === undefined) return undefined;
  const judged = request.role === "judge" && existsSync(join(directory, `${taskOf(request)}.mjs`));
  const tried = join(homedir(), `tried-${digest(request.header + judged)}`);
  if (existsSync(tried)) return undefined;
  openSync(tried, "w");
  const random = randomOf(orders.providerErrors, request.header, judged);
  const failure = { kind: random.pick(KINDS), message: "The provider failed" };
  struck(`${failure.kind} error for ${request.header}`);
  return { end: { ended: "failed", failure } as TurnEnd, early: random.below(2) === 0 };
}

/** Plays the trial's model with no OpenCode: each turn's host is a shell, marked as the product marks its own. */
export function scriptedAgent(run: Run): Agent {
  const env = { ...process.env, ...makeRunMark(run.id) };
  let turns = 0;

  async function turn(turn: TurnRequest, tell: (activity: Activity) => void, signal: AbortSignal): Promise<TurnEnd> {
    const dies = turns++ === orders.hostDies;
    const { prompt, role, directory, session = `session-${process.pid}-${turns}` } = turn;
    const request = { prompt, role, header: prompt.split("\n")[0], results: [] } as unknown as ModelRequest;
    tell({ kind: "session", id: session });
    if (orders.echoes !== undefined) setTimeout(tell, 150, { kind: "session", id: session });
    const error = providerError(request, directory);
    if (error?.early) return error.end;

    const reply = play(cast, request);
    const commands =
      typeof reply === "object" && "calls" in reply
        ? reply.calls!.map((call) => (call as { shell: string }).shell)
        : [];
    if (dies) struck(`host killed in ${request.header}`);
    const script = [...commands, ...(dies ? ["kill -9 $$"] : [])].join("\n");
    const host = startGroup("sh", ["-ec", script], { cwd: directory, env, signal });
    for (const stream of [host.child.stdout, host.child.stderr]) stream.resume();
    const code = await host.ended.catch(() => null);
    tell({ kind: "usage", usage: { cost: 0.01, tokens: 120 } });
    if (signal.aborted) return { ended: "interrupted" };
    if (code !== 0) return HOST_GONE;
    return error?.end ?? { ended: "replied", text: String(play(cast, { ...request, results: [""] })), earlierText: "" };
  }

  return { turn, close: async () => undefined };
}
