import type { Check } from "../checks/result.ts";
import { listStartChecks } from "../core/checks.ts";
import { labelModel } from "../core/models.ts";
import { listAwaitingRuling } from "../core/proof.ts";
import { runsProbes } from "../core/review/scope.ts";
import {
  countIterations,
  type Iteration,
  isPlanning,
  listChangedTasks,
  listClosedSince,
  type Run,
} from "../core/run.ts";
import { DEFAULT_RUNTIME, isConfined } from "../core/settings.ts";
import { STALL_WARNING } from "../core/steps/setback.ts";
import type { Task } from "../core/task.ts";
import { shortenCommand } from "../lib/shell-line.ts";
import { oneLine, plural, printable } from "../lib/text.ts";
import { announceClimbs } from "./ladder.ts";
import { describeGoalSetting, describeHolding, describeStart, describeTry } from "./metric.ts";
import { countResults, describeNoSandbox } from "./probes.ts";
import { type Place, shownFile, spell } from "./progress.ts";
import { clockTime, describeCostLimit, dotted, duration, type Field, lines, tokens } from "./units.ts";

function describeNow(check: Check | undefined): string {
  if (!check) return "";
  if (check.standing === "passed") return " (already passing)";
  const failing = check.tests?.failed || check.failing;
  if (check.verdict === "timeout") return " (times out now)";
  return check.verdict === "failed" ? ` (${failing ? `${failing} ` : ""}failing now)` : " (no evidence now)";
}

function checksInForce(run: Run, baseline: Check[] | undefined): Field {
  const { check, detect, knownFailures } = run.settings;
  if (!check) return "no check";
  const wanted = listStartChecks(run);
  const commands = wanted.map(
    ({ command }) => shortenCommand(command, 80) + describeNow(baseline?.find((each) => each.command === command)),
  );
  return dotted(
    commands.length > 0 ? `check: ${commands.join(", ")}` : !run.policy.namesTasks && "no check (add --verify)",
    (knownFailures ?? wanted.some(({ kind, mustPass }) => kind === "tests" && !mustPass)) && "known failures allowed",
    !detect && "the project's own checks left out",
  );
}

function describeReviewing(run: Run): string {
  if (!run.settings.probes) return "review on, by reading";
  if (run.noSandbox === undefined) return "review on";
  return runsProbes(run)
    ? "review on, with probes outside any sandbox"
    : "review on, by reading (no sandbox for probes)";
}

/** `baseline` adds how each check stands. */
export function settingsLine(run: Run, baseline?: Check[]): string {
  const { settings: s } = run;
  const stories = run.mode === "stories" && plural(run.tasks.length, "story", "stories");
  return dotted(
    stories,
    describeGoalSetting(run),
    s.max !== undefined && plural(s.max, "iteration"),
    s.attempts !== undefined && `${plural(s.attempts, "attempt")} each`,
    s.parallel > 1 && `${s.parallel} in parallel`,
    checksInForce(run, baseline),
    s.checkEvery !== undefined &&
      run.policy.needsPromise &&
      (s.checkEvery > 0 ? `checked every ${plural(s.checkEvery, "iteration")}` : "checked only when done"),
    s.review ? describeReviewing(run) : "review off",
    run.policy.needsPromise && s.promise !== "DONE" && `promise: ${s.promise}`,
    run.policy.ownsCheckout && !s.commit && (run.policy.namesTasks || s.worktree) && "no commits",
    !run.policy.namesTasks && s.fresh && "fresh contexts",
    s.requireTests && s.check && "a new test required",
    s.allowTestChanges && "test changes allowed",
    s.protect.length > 0 && `protected: ${s.protect.join(", ")}`,
    s.maxCost !== undefined && `at most ${describeCostLimit(s.maxCost, s.maxTokens)}`,
    s.maxTokens !== undefined && `at most ${tokens(s.maxTokens)}`,
    s.maxTime !== undefined && `at most ${duration(s.maxTime)}`,
    s.runtime !== DEFAULT_RUNTIME && s.runtime,
    s.agentCommand && `\`${oneLine(s.agentCommand, 60)}\``,
    s.model,
    s.agent && `agent ${s.agent}`,
    (s.reviewRuntime ?? s.reviewModel) && `reviewer ${[s.reviewRuntime, s.reviewModel].filter(Boolean).join(" ")}`,
    s.fallbackModels.length > 0 && `fallback ${s.fallbackModels.join(", ")}`,
    s.escalateModel && `escalation ${s.escalateModel}`,
    s.auto && "asks approved",
    isConfined(s) && "sandbox",
    s.worktree && (run.worktree ? `worktree on ${run.worktree.branch}` : "worktree"),
  );
}

function opening(run: Run, verb: "started" | "is building" | "resumed", place: Place | "log"): string {
  const inSession = run.session !== undefined && run.tasks[0]?.turn.session === run.session;
  const toStop = {
    log: "",
    shell: "Ctrl-C pauses",
    opencode: inSession ? "Esc pauses" : `${spell("opencode", "cancel")} ends it`,
  }[place];
  const baseline = verb === "resumed" ? undefined : run.baseline;
  // A failure of no known kind is often a slip in the command, or the wrong folder.
  const odd = baseline?.find(
    ({ standing, verdict, category, excerpt, tests }) =>
      standing !== "left-out" && verdict === "failed" && category === "unknown" && !tests && excerpt,
  );
  return lines(
    dotted(`Ralph ${verb}`, settingsLine(run, baseline), toStop),
    run.policy.reading,
    odd && `\`${shortenCommand(odd.command, 80)}\` says: ${oneLine(odd.excerpt, 160)}`,
    run.metric && verb !== "resumed" && describeStart(run, run.metric),
    run.metric && describeHolding(run, run.metric.held),
    describeNoSandbox(run),
  );
}

function iterationNotice(run: Run, iteration: Iteration): Field {
  const { n, task: id, outcome, kind, summary } = iteration;
  if (run.metric) return `#${n} ${describeTry(run.metric, iteration)}`;
  const loop = !run.policy.namesTasks;
  const who = loop ? `#${n}` : `#${n} ${id}`;
  const task = run.tasks.find((candidate) => candidate.id === id);
  const goesOn = run.status === "running" && (task?.step === "work" || task?.step === "interim");
  switch (outcome) {
    case "check_failed":
      return `${who} said done, but ${summary}.${goesOn ? " Sent the output back." : ""}`;
    case "unchecked":
      return `${who} said done, but ${summary}.${goesOn ? " Sent that back." : ""}`;
    case "refused":
      return `${who} ${task?.turn.ending === "continued" ? "" : "said done, but "}was refused: ${summary}.`;
    case "needfix":
      if (kind === "reproduction") return `${who} said done, but ${summary}.${goesOn ? " Sent that back." : ""}`;
      return `${who} needs fixes, says the reviewer: ${summary}`;
    case "conflict":
    case "commit_rejected":
    case "timeout":
      return `${who}: ${summary}.`;
    default:
      return (
        loop &&
        goesOn &&
        task.effort.stalls >= STALL_WARNING &&
        `${who}: no progress in ${task.effort.stalls} turns. Told the agent.`
      );
  }
}

/** Says that probes are being run, and then what came of them. A reproduction that still fails is a setback. */
function probeNotice(run: Run, task: Task, before: Task | undefined): Field {
  if (task.step === before?.step) return false;
  const { hearing, reproductions } = task.review;
  const who = run.policy.namesTasks ? task.id : `#${countIterations(run)}`;
  if (task.step === "probe") return `${who}: running the reviewer's ${plural(hearing.waiting.length, "probe")}.`;
  if (task.step !== "review") return false;
  if (before?.step === "reproduce") return `${who}: of the probes that failed before, ${countResults(reproductions)}.`;
  const handedIn = before?.step === "probe" ? before.review.hearing.waiting : [];
  const round = hearing.probes.filter(({ name }) => handedIn.some((probe) => probe.name === name));
  return round.length > 0 && `${who}: of the probes, ${countResults(round)}.`;
}

function taskNotice(run: Run, task: Task, before: Task | undefined): Field {
  if (task.effort.escalated && before && !before.effort.escalated)
    return `${run.settings.escalateModel} takes over${run.policy.namesTasks ? ` ${task.id}` : ""}.`;
  if (task.step === before?.step || (task.step === "review" && before?.step === "probe")) return false;
  if (!run.policy.namesTasks) {
    const { lastChecks } = task.verdicts;
    const passed =
      lastChecks.length > 0 && lastChecks.every(({ standing }) => standing === "passed") ? " and the check passed" : "";
    const ruling = listAwaitingRuling(task.proof).length > 0 ? " to rule on the declared changes to the tests" : "";
    const claim = run.metric ? "made the number better" : "said done";
    if (task.step === "remeasure") return "Measuring the start against the best.";
    return task.step === "review" && `#${countIterations(run)} ${claim}${passed}. Asking a reviewer${ruling}.`;
  }
  if (task.step === "done")
    return `${task.id} passed${task.commit ? ` (${task.commit.slice(0, 7)})` : ""}: ${oneLine(task.title, 80)}`;
  if (task.step === "failed") return !task.setAside && `${task.id} given up: ${task.cause}`;
  return task.stage === "diagnosis" && before?.stage === "code" && `${task.id} is stuck. Asking a debugger.`;
}

function restNotices(run: Run, previous: Run): Field[] {
  return run.models.map(({ name, rest }) => {
    const isNew = rest?.until && rest.until !== previous.models.find((each) => each.name === name)?.rest?.until;
    return (
      Boolean(isNew) && `No turn goes to ${labelModel(name)} before ${clockTime(rest?.until ?? 0)} (${rest?.cause}).`
    );
  });
}

/** The run has got past its first look at the project, so that there is something to say of the check. */
const isUnderWay = (run: Run): boolean =>
  run.tasks.some(({ step }) => !["waiting", "prepare", "baseline"].includes(step));

export interface Notice {
  kind: "progress" | "setback" | "warning";
  text: string;
}

const asNotices = (kind: Notice["kind"], texts: Field[]): Notice[] =>
  texts.flatMap((text) => (text ? [{ kind, text: printable(text) }] : []));

/** What a person should be told of one step of a run. */
export function listNotices(run: Run, previous: Run, place: Place | "log"): Notice[] {
  const started = isUnderWay(run) && !isUnderWay(previous);
  // A plan decides more of the settings, so they are given a second time.
  const afterPlanning = previous.usage.tokens > 0;
  const planned = isPlanning(previous) && !isPlanning(run);
  const verb = previous.status !== "running" ? "resumed" : started && (afterPlanning ? "is building" : "started");
  const warnings = run.warnings.slice(started && !afterPlanning ? 0 : previous.warnings.length);
  const refusals = run.refusals.slice(previous.refusals.length);
  return [
    ...asNotices("progress", [
      run.status === "running" && verb && isUnderWay(run) && opening(run, verb, place),
      planned &&
        `Planned, in ${shownFile(run)}:${run.tasks.map((task) => `\n  ${task.id}  ${oneLine(task.title, 80)}`).join("")}`,
    ]),
    ...asNotices("warning", [
      ...(isUnderWay(run) ? warnings : []),
      ...refusals.map((what) => `Refused, with nobody to ask: ${what}. --auto approves such asks.`),
    ]),
    ...asNotices("setback", announceClimbs(run, previous)),
    ...asNotices("setback", restNotices(run, previous)),
    ...listClosedSince(run, previous).flatMap((iteration) =>
      asNotices(iteration.outcome === "passed" ? "progress" : "setback", [iterationNotice(run, iteration)]),
    ),
    ...listChangedTasks(run, previous).flatMap(([task, before]) => [
      ...asNotices("progress", [probeNotice(run, task, before)]),
      ...asNotices(["done", "review", "remeasure"].includes(task.step) ? "progress" : "setback", [
        taskNotice(run, task, before),
      ]),
    ]),
  ];
}
