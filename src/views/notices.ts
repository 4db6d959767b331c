// What a person is told while a run goes on.
import { labelModel } from "../core/models.ts";
import { listAwaitingRuling } from "../core/proof.ts";
import {
  countIterations,
  type Iteration,
  isPlanning,
  listChangedTasks,
  listClosedSince,
  type Run,
} from "../core/run.ts";
import { STALL_WARNING } from "../core/steps/setback.ts";
import type { Task } from "../core/task.ts";
import { shortenCommand } from "../lib/shell-line.ts";
import { pluralize, toOneLine, toPrintable } from "../lib/text.ts";
import { announceClimbs } from "./ladder.ts";
import { describeHolding, describeStart, describeTry } from "./metric.ts";
import { countResults, describeNoSandbox } from "./probes.ts";
import { type Place, spell, spellStoryFile } from "./progress.ts";
import { describeSettings } from "./settings.ts";
import { type Field, formatClockTime, joinLines, joinWithDots } from "./units.ts";

function announceStart(run: Run, verb: "started" | "is building" | "resumed", place: Place | "log"): string {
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
  return joinLines(
    joinWithDots(`Ralph ${verb}`, describeSettings(run, baseline), toStop),
    run.policy.reading,
    odd && `\`${shortenCommand(odd.command, 80)}\` says: ${toOneLine(odd.excerpt, 160)}`,
    run.metric && verb !== "resumed" && describeStart(run, run.metric),
    run.metric && describeHolding(run, run.metric.held),
    describeNoSandbox(run),
  );
}

function announceIteration(run: Run, iteration: Iteration): Field {
  const { n, task: id, outcome, kind, summary } = iteration;
  if (run.metric) return `#${n} ${describeTry(run.metric, iteration)}`;
  const isLoop = !run.policy.namesTasks;
  const who = isLoop ? `#${n}` : `#${n} ${id}`;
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
        isLoop &&
        goesOn &&
        task.effort.stalls >= STALL_WARNING &&
        `${who}: no progress in ${task.effort.stalls} turns. Told the agent.`
      );
  }
}

/** Says that probes are being run, and then what came of them. A reproduction that still fails is a setback. */
function announceProbes(run: Run, task: Task, before: Task | undefined): Field {
  if (task.step === before?.step) return false;
  const { hearing, reproductions } = task.review;
  const who = run.policy.namesTasks ? task.id : `#${countIterations(run)}`;
  if (task.step === "probe") return `${who}: running the reviewer's ${pluralize(hearing.waiting.length, "probe")}.`;
  if (task.step !== "review") return false;
  if (before?.step === "reproduce") return `${who}: of the probes that failed before, ${countResults(reproductions)}.`;
  const handedIn = before?.step === "probe" ? before.review.hearing.waiting : [];
  const round = hearing.probes.filter(({ name }) => handedIn.some((probe) => probe.name === name));
  return round.length > 0 && `${who}: of the probes, ${countResults(round)}.`;
}

function announceTask(run: Run, task: Task, before: Task | undefined): Field {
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
    return `${task.id} passed${task.commit ? ` (${task.commit.slice(0, 7)})` : ""}: ${toOneLine(task.title, 80)}`;
  if (task.step === "failed") return !task.setAside && `${task.id} given up: ${task.cause}`;
  return task.stage === "diagnosis" && before?.stage === "code" && `${task.id} is stuck. Asking a debugger.`;
}

function announceRests(run: Run, previous: Run): Field[] {
  return run.models.map(({ name, rest }) => {
    const earlier = previous.models.find((each) => each.name === name)?.rest;
    if (!rest?.until || rest.until === earlier?.until) return false;
    return `No turn goes to ${labelModel(name)} before ${formatClockTime(rest.until)} (${rest.cause}).`;
  });
}

/** The run has got past its first look at the project, so that there is something to say of the check. */
function isUnderWay({ policy, iterations, tasks }: Run): boolean {
  // A try that is not kept sends its task back to the first steps.
  if (policy.makesTries && iterations.length > 0) return true;
  return tasks.some(({ step }) => !["waiting", "prepare", "baseline"].includes(step));
}

export interface Notice {
  kind: "progress" | "setback" | "warning";
  text: string;
}

const toNotices = (kind: Notice["kind"], texts: Field[]): Notice[] =>
  texts.flatMap((text) => (text ? [{ kind, text: toPrintable(text) }] : []));

/** What a person should be told of one step of a run. */
export function listNotices(run: Run, previous: Run, place: Place | "log"): Notice[] {
  const hasStarted = isUnderWay(run) && !isUnderWay(previous);
  // A plan decides more of the settings, so they are given a second time.
  const isAfterPlanning = previous.usage.tokens > 0;
  const hasPlanned = isPlanning(previous) && !isPlanning(run);
  const startVerb = isAfterPlanning ? "is building" : "started";
  const verb = previous.status !== "running" ? "resumed" : hasStarted && startVerb;
  const warnings = run.warnings.slice(hasStarted && !isAfterPlanning ? 0 : previous.warnings.length);
  const refusals = run.refusals.slice(previous.refusals.length);
  return [
    ...toNotices("progress", [
      run.status === "running" && verb && isUnderWay(run) && announceStart(run, verb, place),
      hasPlanned &&
        `Planned, in ${spellStoryFile(run)}:${run.tasks.map((task) => `\n  ${task.id}  ${toOneLine(task.title, 80)}`).join("")}`,
    ]),
    ...toNotices("warning", [
      ...(isUnderWay(run) ? warnings : []),
      ...refusals.map((what) => `Refused, with nobody to ask: ${what}. --auto approves such asks.`),
    ]),
    ...toNotices("setback", announceClimbs(run, previous)),
    ...toNotices("setback", announceRests(run, previous)),
    ...listClosedSince(run, previous).flatMap((iteration) =>
      toNotices(iteration.outcome === "passed" ? "progress" : "setback", [announceIteration(run, iteration)]),
    ),
    ...listChangedTasks(run, previous).flatMap(([task, before]) => [
      ...toNotices("progress", [announceProbes(run, task, before)]),
      ...toNotices(["done", "review", "remeasure"].includes(task.step) ? "progress" : "setback", [
        announceTask(run, task, before),
      ]),
    ]),
  ];
}
