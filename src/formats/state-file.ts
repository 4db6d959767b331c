import { getCheckout } from "../core/checkout.ts";
import { findWaitEnd } from "../core/models.ts";
import { countIterations, countIterationsLeft, type Reason, type Run, type Status } from "../core/run.ts";
import { isActive } from "../core/task.ts";
import { type MetricData, toMetricData } from "../views/metric.ts";

const STATE_VERSION = 1;
type Phase = "working" | "review" | "fix";

/** The JSON state file, which `status --json` and `--notify` also give. Fields are only ever added. */
interface State {
  version: number;
  runId: string;
  mode: Run["mode"];
  directory: string;
  sessionID: string | null;
  active: boolean;
  prompt: string;
  promise: string;
  iterations: number;
  max: number | null;
  remaining: number | null;
  status: Status;
  reason: Reason | null;
  detail: string | null;
  /** Only for a run that was refused at its start, as every exit with 2 gives one. */
  error?: string | undefined;
  phase: Phase;
  reviewCount: number;
  maxReviews: number;
  lastReviewFeedback: string | null;
  startedAt: string;
  lastUpdatedAt: string;
  /** Null when tokens were used and no price is known. */
  cost: number | null;
  tokens: number;
  /** The run's own branch and worktree, with --worktree. The worktree may have been removed. */
  branch: string | null;
  worktree: string | null;
  /** An ISO time, while the run waits for a provider. */
  waitingUntil: string | null;
  tasks: { total: number; done: number; failed: number; blocked: number };
  /** Null unless a number is the goal. */
  metric: MetricData | null;
}

export function findPhase({ tasks }: Run): Phase {
  const task = tasks.find(isActive) ?? tasks.at(-1);
  if (task?.step === "review" || task?.verdicts.reviewed) return "review";
  return task?.verdicts.findings ? "fix" : "working";
}

export function buildState(run: Run): State {
  const { settings, tasks, usage } = run;
  const until = findWaitEnd(run);
  const count = (step: string): number => tasks.filter((task) => task.step === step).length;
  return {
    version: STATE_VERSION,
    runId: run.id,
    mode: run.mode,
    directory: getCheckout(run),
    sessionID: run.session ?? tasks.findLast((task) => task.turn.session)?.turn.session ?? null,
    active: run.status === "running",
    prompt: run.request,
    promise: settings.promise,
    iterations: countIterations(run),
    max: settings.max ?? null,
    remaining: settings.max === undefined ? null : countIterationsLeft(run),
    status: run.status,
    reason: run.reason ?? null,
    detail: run.detail ?? null,
    ...(run.reason === "not_started" && { error: run.detail }),
    phase: findPhase(run),
    reviewCount: tasks.reduce((sum, task) => sum + task.verdicts.fixRounds, 0),
    maxReviews: settings.maxReviews,
    lastReviewFeedback: tasks.findLast((task) => task.verdicts.findings)?.verdicts.findings ?? null,
    startedAt: new Date(run.startedAt).toISOString(),
    lastUpdatedAt: new Date(run.updatedAt).toISOString(),
    cost: usage.cost === 0 && usage.tokens > 0 ? null : Number(usage.cost.toFixed(6)),
    tokens: usage.tokens,
    branch: run.worktree?.branch ?? null,
    worktree: run.worktree?.top ?? null,
    waitingUntil: until === undefined ? null : new Date(until).toISOString(),
    tasks: { total: tasks.length, done: count("done"), failed: count("failed"), blocked: count("blocked") },
    metric: toMetricData(run),
  };
}
