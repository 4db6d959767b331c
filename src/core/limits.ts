import { countIterations, countIterationsLeft, findOpenIteration, type Run } from "./run.ts";

/** The budget that is used up, if one is. */
export function findSpentBudget(
  { settings, usage }: Run,
  elapsedMs: number,
): { what: string; option: string } | undefined {
  if (settings.maxCost !== undefined && usage.cost >= settings.maxCost) return { what: "cost", option: "--max-cost" };
  if (settings.maxTokens !== undefined && usage.tokens >= settings.maxTokens)
    return { what: "token", option: "--max-tokens" };
  if (settings.maxTime !== undefined && elapsedMs >= settings.maxTime) return { what: "time", option: "--max-time" };
  return undefined;
}

export function describeSpentBudget(run: Run): string | undefined {
  const budget = findSpentBudget(run, run.elapsedMs);
  return budget && `the ${budget.what} budget (${budget.option}) is used up`;
}

export function describeSpentIterations(run: Run): string {
  const count = countIterations(run);
  return count === 1 ? "used its one iteration" : `used all ${count} iterations`;
}

/** The option that a stopped run needs, with a value that would do, before it can go on. */
export function findLimitToRaise(run: Run): string | undefined {
  // What is left needs no turn: the last look at the checks, or the last measurement, with which tries may end well.
  if (run.tasks.every(({ step }) => step === "done")) return undefined;
  if (run.policy.makesTries && run.status === "paused") return undefined;
  const budget = findSpentBudget(run, run.elapsedMs);
  if (budget) return `${budget.option} <more>`;
  const { maxReviews } = run.settings;
  const hasSpentReviews = run.tasks.some((task) => task.verdicts.fixRounds >= maxReviews);
  if (run.status === "max_reviews_reached" && hasSpentReviews) return `--max-reviews ${maxReviews + 2}`;
  const judging = run.tasks.some((task) => task.step !== "checkpoint" && findOpenIteration(run, task));
  return countIterationsLeft(run) === 0 && !judging ? `--max ${countIterations(run) + 10}` : undefined;
}
