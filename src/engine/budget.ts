import { EventEmitter, once } from "node:events";
import type { Run } from "../core/run.ts";
import { hasEnded } from "../core/task.ts";
import type { Failure, TurnEnd } from "../core/turn.ts";
import type { Activity, TurnRequest } from "./agent.ts";
import type { ActionContext } from "./context.ts";

const GO_ON = "You were interrupted while working on this. Go on from where you were.";
const UNCOUNTED: Failure = {
  kind: "permanent",
  message:
    "The runtime ended the turn at --max-cost without saying what it had spent. Limit the run with --max-tokens.",
};

/** The part of --max-cost that one turn may spend. */
interface Share {
  dollars: number;
  /** Gives back what was not spent. */
  release(): void;
  spend(dollars: number): void;
}

interface Budget {
  left: number;
  /** What each turn under way has yet to spend of its share. */
  held: Set<{ dollars: number }>;
  changes: EventEmitter;
}

/** The budget of each drive of a run, by its agent. Actions cannot count by their own `run`, which is soon out of date. */
const budgets = new WeakMap<object, Budget>();

/** How many turns can be under way at once, from now on. */
function countTurnsAtOnce({ settings, tasks }: Run): number {
  const unfinished = tasks.filter((task) => !hasEnded(task));
  return Math.min(settings.parallel, unfinished.length);
}

/**
 * Sets aside an even part of what no other turn holds, and waits while there is none. Undefined if the run has no
 * limit on its cost, or if the action is no longer wanted.
 */
async function takeShare({ run, agent, signal }: ActionContext): Promise<Share | undefined> {
  if (run.settings.maxCost === undefined) return undefined;
  const budget: Budget = budgets.get(agent) ?? {
    left: run.settings.maxCost - run.usage.cost,
    held: new Set(),
    changes: new EventEmitter().setMaxListeners(0),
  };
  budgets.set(agent, budget);
  const { held, changes } = budget;
  const countFree = (): number => [...held].reduce((rest, { dollars }) => rest - Math.max(0, dollars), budget.left);
  while (countFree() <= 0 && held.size > 0 && !signal.aborted)
    await once(changes, "release", { signal }).catch(() => undefined);
  if (signal.aborted) return undefined;

  // Through rounding this sum can be zero while the run has a sliver left, and a runtime takes no limit of zero.
  const dollars = Math.max(countFree() / Math.max(1, countTurnsAtOnce(run) - held.size), Number.EPSILON);
  const unspent = { dollars };
  held.add(unspent);
  return {
    dollars,
    spend(cost) {
      unspent.dollars -= cost;
      budget.left -= cost;
    },
    release() {
      held.delete(unspent);
      changes.emit("release");
    },
  };
}

/** Has the agent take the turn on a share of the cost budget, and go on with another for as long as there is one. */
export async function takeTurnOnBudget(
  context: ActionContext,
  first: TurnRequest,
  report: (activity: Activity) => void,
): Promise<Exclude<TurnEnd, { ended: "spent" }>> {
  const { agent, signal } = context;
  let { session } = first;
  for (let { prompt } = first; ; prompt = `${first.prompt}\n\n${GO_ON}`) {
    const share = await takeShare(context);
    let cost = 0;
    function listen(activity: Activity): void {
      if (activity.kind === "session") session = activity.id;
      if (activity.kind === "usage") {
        cost += activity.usage.cost;
        share?.spend(activity.usage.cost);
      }
      report(activity);
    }
    try {
      if (signal.aborted) return { ended: "interrupted" };
      const end = await agent.turn({ ...first, prompt, session, maxCost: share?.dollars }, listen, signal);
      if (end.ended !== "spent") return end;
      if (cost === 0) return { ended: "failed", failure: UNCOUNTED };
    } finally {
      share?.release();
    }
  }
}
