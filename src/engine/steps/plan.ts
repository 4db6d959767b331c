import type { Results } from "../../core/events.ts";
import { chooseModel } from "../../core/models.ts";
import type { TurnResult } from "../../core/turn-result.ts";
import { UnusableReplies } from "../../lib/errors.ts";
import type { ActionContext } from "../context.ts";
import { takeTurn } from "../turn.ts";

export async function plan(context: ActionContext): Promise<Results["plan"]> {
  let unanswered: TurnResult | undefined;
  async function turn(prompt: string): Promise<string> {
    const result = await takeTurn(context, "planner", prompt);
    if (result.end.ended === "replied") return result.end.text;
    unanswered = result;
    throw new Error("the planner did not reply");
  }
  try {
    if (!context.mode.plan) throw new Error("this mode cannot plan");
    return { kind: "planned", plan: await context.mode.plan(context.run, { turn, signal: context.signal }) };
  } catch (error) {
    if (unanswered) return unanswered;
    if (error instanceof UnusableReplies) {
      const model = chooseModel(context.run, context.task, "planner").name;
      return { kind: "unplanned", detail: error.message, model };
    }
    throw error;
  }
}
