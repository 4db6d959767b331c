import { climb } from "../ladder.ts";
import type { Policy } from "../policy.ts";
import type { Settings } from "../settings.ts";
import type { Step } from "../step.ts";
import { type Brief, newTask } from "../task.ts";
import { onLostTurn, onNoAnswer, type TurnResult, wasTaken } from "../turn-result.ts";

export interface Plan {
  tasks: Brief[];
  policy: Partial<Policy>;
  settings: Partial<Settings>;
}

type PlanResult =
  | { kind: "planned"; plan: Plan }
  /** The planner was told what is wrong with each of its replies, to no avail. */
  | { kind: "unplanned"; detail: string; model: string }
  | TurnResult;

/** A planner turns the request into tasks. A turn is the result only if it gave no reply. */
export const plan: Step<"plan", PlanResult> = {
  doing: "planning",
  onResult(run, task, result) {
    if (result.kind === "planned") {
      run.tasks = result.plan.tasks.map(newTask);
      run.policy = { ...run.policy, ...result.plan.policy };
      run.settings = { ...run.settings, ...result.plan.settings };
    } else if (result.kind === "unplanned") {
      const turn = { role: "planner" as const, model: result.model };
      climb(run, task, { kind: "error", message: result.detail, turn, hasBeenRetried: true });
    } else if (wasTaken(result.end)) {
      const cause = result.end.ended === "timeout" && result.end.cause;
      onNoAnswer(run, task, result, cause ? `the planner was stopped: ${cause}` : "the planner ran out of time");
    } else onLostTurn(run, task, result);
    return undefined;
  },
};
