import { WAITS_PER_MODEL } from "../core/ladder.ts";
import { findGoal } from "../core/metric.ts";
import { chooseModel, DEFAULT_MODEL, hasAlternative, isOwnChoice, LONG_WAIT_MS } from "../core/models.ts";
import type { Trace } from "../core/run.ts";
import { union } from "../core/task.ts";
import { addUsage, type Failure, NO_USAGE, type Role, type TimedTurnEnd } from "../core/turn.ts";
import type { TurnResult } from "../core/turn-result.ts";
import type { Measure } from "../core/uncounted.ts";
import { digest, toOneLine } from "../lib/text.ts";
import type { Activity, ToolCall, TurnRequest } from "./agent.ts";
import { takeTurnOnBudget } from "./budget.ts";
import type { ActionContext } from "./context.ts";
import { withoutWrites } from "./reading-turn.ts";
import { watchRepeats } from "./repeats.ts";

const EDITING_TOOL = /edit|write|patch|file_change|todo/i;

interface TurnOptions {
  /** Where the agent works. By default, the task's working copy. */
  directory?: string;
  apart?: boolean;
  listen?(activity: Activity): void;
}

type Retrying = Extract<Activity, { kind: "retrying" }>;

/** What a host is waiting out. */
const toWait = ({ message, failure }: Retrying): Failure =>
  failure?.kind === "transient" ? { ...failure, message } : { kind: "transient", message };

/**
 * A host tries again for minutes whatever the error, and sits out any wait. These failures are taken out of its hands.
 * A login is left to it, since it may be renewing one. `isFallbackDue` is whether another model should have the
 * turn by now.
 */
function findFailureToTakeOver(retrying: Retrying, isFallbackDue: boolean): Failure | undefined {
  const { failure, waitMs = 0 } = retrying;
  if (failure?.cause === "credit" || failure?.cause === "model" || failure?.cause === "region") return failure;
  // The wait is reported a moment after it began.
  const retryAfterMs = Math.ceil(waitMs / 1000) * 1000;
  if (retryAfterMs >= LONG_WAIT_MS) return { ...toWait(retrying), retryAfterMs };
  // Without a `failure` the host has not yet told the provider's words, which may name an empty account.
  return isFallbackDue && failure?.kind === "transient" ? { ...failure, hasBeenRetried: true } : undefined;
}

const isReadOnly = (role: Role): boolean => !["worker", "merger", "tester"].includes(role);

/** One turn under its time limit, with all that it spends reported as it happens. */
export function takeTurn(
  context: ActionContext,
  role: Role,
  prompt: string,
  options: TurnOptions = {},
): Promise<TurnResult> {
  if (!isReadOnly(role) || !context.agent.readerCanWrite?.(role)) return takeTimedTurn(context, role, prompt, options);
  const given = options.directory ?? context.copy.directory;
  return withoutWrites(context, given, (directory, listen) =>
    takeTimedTurn(context, role, prompt, { ...options, directory, listen }),
  );
}

async function takeTimedTurn(
  context: ActionContext,
  role: Role,
  prompt: string,
  { directory = context.copy.directory, apart, listen }: TurnOptions,
): Promise<TurnResult> {
  const { run, task, clock, emit } = context;
  const goal = findGoal(run.settings);
  const isWorker = role === "worker" || role === "merger";
  const model = chooseModel(run, task, role).name;
  // A session keeps the model that last worked in it, so the default one comes back only in a new session.
  const goesOn = isWorker && !run.settings.fresh && (model !== DEFAULT_MODEL || !task.turn.model);
  const request: TurnRequest = {
    role,
    prompt,
    directory,
    apart,
    readOnly: isReadOnly(role),
    session: goesOn ? task.turn.session : undefined,
    model: isOwnChoice(model) ? undefined : model,
    checks: union(run.settings.verify, ...run.tasks.map(({ checks }) => checks), goal ? [goal.command] : []),
    title: `Ralph ${role}: ${toOneLine(task.title, 60)}`,
  };
  const promptFile = context.store.keep(`prompts/${role}.md`, prompt);
  const trace: Trace = { toolCalls: 0, toolNames: [], promptFile, model };
  const reads = new Set<string>();
  let spent = NO_USAGE;
  const uncounted = new Set<Measure>();
  let retrying: Retrying | undefined;
  /** The requests that have failed since the model last answered. */
  let failedRequests = 0;
  const findRepeat = watchRepeats();
  const limit = new AbortController();
  const cut = (): void => limit.abort();
  /** How the turn ends, if it was cut short for something that was seen in it. */
  let early: TimedTurnEnd | undefined;

  function stopAs(end: TimedTurnEnd): void {
    if (!limit.signal.aborted) early = end;
    cut();
  }

  function explainCut(): TimedTurnEnd {
    if (early) return early;
    // Time that ran out while the host waited for the provider is no fault of the agent's.
    return retrying ? { ended: "failed", failure: toWait(retrying) } : { ended: "timeout" };
  }

  /** The failure with which the turn is to end, if the host must not go on trying. */
  function followRetries(activity: Activity): Failure | undefined {
    if (activity.kind === "text" || activity.kind === "tool") failedRequests = 0;
    if (activity.kind !== "retrying") return undefined;
    if (activity.failure) failedRequests++;
    const isFallbackDue = failedRequests >= WAITS_PER_MODEL && hasAlternative(run, task, role);
    return findFailureToTakeOver(activity, isFallbackDue);
  }

  function noteHostsWait(activity: Activity): void {
    const wasWaiting = Boolean(retrying?.waitMs);
    retrying = activity.kind === "retrying" ? activity : undefined;
    const until = retrying?.waitMs ? clock.now() + retrying.waitMs : undefined;
    if (wasWaiting || until !== undefined) emit({ type: "host_waits", task: task.id, until });
  }

  function noteSession(session: string, file: string | undefined): void {
    trace.session = session;
    trace.sessionFile = file;
    const standIn = model === (run.settings.model ?? DEFAULT_MODEL) ? undefined : model;
    const isNew = session !== task.turn.session || standIn !== task.turn.model;
    if (isWorker && isNew) emit({ type: "session", task: task.id, session, model: standIn });
  }

  function noteToolCall({ name, input }: ToolCall): void {
    trace.toolCalls++;
    context.workspace.noteCommand(input);
    if (!trace.toolNames.includes(name)) trace.toolNames.push(name);
    if (!EDITING_TOOL.test(name)) reads.add(digest(name + input));
  }

  function note(activity: Activity): void {
    switch (activity.kind) {
      case "usage":
        spent = addUsage(spent, activity.usage);
        emit({ type: "usage", task: task.id, usage: activity.usage, model });
        break;
      case "uncounted":
        if (uncounted.has(activity.measure)) break;
        uncounted.add(activity.measure);
        emit({ type: "uncounted", model, measures: [...uncounted] });
        break;
      case "refused":
        emit({ type: "refusal", text: toOneLine(activity.what, 160) });
        break;
      case "approved":
        emit({ type: "approval", text: toOneLine(activity.what, 160) });
        break;
      case "warning":
        emit({ type: "warning", text: activity.text });
        break;
      case "result": {
        const cause = findRepeat(activity);
        if (cause) stopAs({ ended: "timeout", cause });
        break;
      }
      case "session":
        noteSession(activity.id, activity.file);
        break;
      case "tool":
        noteToolCall(activity);
        break;
    }
  }

  function report(activity: Activity): void {
    const failure = followRetries(activity);
    if (failure) {
      stopAs({ ended: "failed", failure });
      return;
    }
    noteHostsWait(activity);
    note(activity);
    listen?.(activity);
    context.observer.activity?.(task, activity);
  }

  context.signal.addEventListener("abort", cut);
  if (context.signal.aborted) return { kind: "turn", end: { ended: "interrupted" }, trace, reads: [] };
  void clock.sleepAwake(run.settings.turnTimeout, limit.signal).then(cut);
  try {
    const given = await takeTurnOnBudget({ ...context, signal: limit.signal }, request, report);
    let end: TimedTurnEnd = given.ended === "stopped" ? { ended: "timeout", cause: given.cause } : given;
    if (end.ended === "interrupted" && limit.signal.aborted && !context.signal.aborted) end = explainCut();
    if (spent.cost === 0 && spent.tokens > 0) emit({ type: "unpriced", tokens: spent.tokens });
    if (spent.cost === 0) uncounted.add("price");
    if (spent.tokens === 0) uncounted.add("tokens");
    const result: TurnResult = { kind: "turn", end, role, trace: structuredClone(trace), reads: [...reads] };
    // Some runtimes report only with the reply. A turn that failed may have spent nothing, but one that ran out of time
    // at its work has.
    const hasSpent = end.ended === "replied" || (end.ended === "timeout" && trace.toolCalls > 0);
    return hasSpent ? { ...result, uncounted: [...uncounted] } : result;
  } finally {
    cut();
  }
}
