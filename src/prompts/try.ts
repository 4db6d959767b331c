// The worker's prompt in a run with a number as its goal.
import { TIME } from "../checks/metric/number.ts";
import { SUMMARY_FORM } from "../core/change-summary.ts";
import { findGoal, formatValue, type Metric, resolveTarget, toNoisePercent } from "../core/metric.ts";
import { findOpenIteration, getLastIterationNumber, type Iteration, type Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { keepEnds, listSome, pluralize, toFencedBlock, toOneLine } from "../lib/text.ts";
import { describeHeld, explainTry } from "../views/metric.ts";
import {
  BLOCKED_RULE,
  bullets,
  header,
  type PromptPart,
  paragraphs,
  section,
  showAssignment,
  showOutput,
} from "./parts.ts";
import { listCheckRules, listWorkRules } from "./worker.ts";

/** The table has the latest tries, and of the older ones the latest that were kept and the latest that were not. */
const SHOWN = { latest: 10, olderKept: 5, olderLost: 15 };

export function describeGoal({ settings }: Run, metric: Metric | undefined): string {
  const { direction, command = "" } = findGoal(settings) ?? {};
  const way = direction === "minimize" ? "Lower" : "Higher";
  const isTimed = settings.metric === TIME;
  const what = isTimed
    ? "the time that this command takes"
    : `the number that this prints${metric?.name ? ` as ${metric.name}` : ""}`;
  return `Ralph measures ${what}, in a clean copy of the project. ${way} is better.\n${toFencedBlock(command, command.length)}`;
}

function describeStanding({ settings }: Run, metric: Metric): string {
  const target = resolveTarget(settings, metric);
  const goal = target === undefined ? "" : ` Target: ${formatValue(metric, target)}.`;
  const percent = metric.noise && Math.max(1, Math.round(2 * toNoisePercent(metric.noise)));
  const noise = percent ? ` The number is noisy: a gain of under about ${percent}% cannot be told from chance.` : "";
  return `Start: ${formatValue(metric, metric.start)}. Best so far: ${formatValue(metric, metric.best)}.${goal}${noise}`;
}

function showRow(metric: Metric, iteration: Iteration): string {
  const { n, idea, measured } = iteration;
  const cells = [n, idea || "(not said)", measured ? formatValue(metric, measured.value) : "-", explainTry(iteration)];
  return cells.map((cell) => toOneLine(String(cell), 140).replaceAll("|", "/")).join(" | ");
}

function showTries({ iterations }: Run, metric: Metric): PromptPart {
  const tries = iterations.filter(({ outcome }) => outcome);
  const older = tries.slice(0, -SHOWN.latest);
  const kept = older.filter(({ outcome }) => outcome === "passed").slice(-SHOWN.olderKept);
  const lost = older.filter(({ outcome, idea }) => outcome !== "passed" && idea);
  const ideas = [...new Set(lost.map(({ idea = "" }) => toOneLine(idea, 60)).reverse())];
  const rows = [...kept, ...tries.slice(-SHOWN.latest)].map((each) => showRow(metric, each));
  return paragraphs(
    rows.length > 0 && toFencedBlock(["try | idea | number | result", ...rows].join("\n"), Number.POSITIVE_INFINITY),
    ideas.length > 0 &&
      `Of the ${pluralize(older.length, "earlier try", "earlier tries")}, these were not kept: ${listSome(ideas, SHOWN.olderLost)}`,
  );
}

function explainLastTry({ effort: { setback } }: Task): PromptPart {
  if (!setback) return undefined;
  const gone = "Its edits have been taken out, so the files are the best again.";
  if (setback.outcome === "interrupted") return `It was cut short. ${gone}`;
  const isOutput = ["check_failed", "commit_rejected", "no_gain"].includes(setback.outcome);
  const detail = setback.text && (isOutput ? showOutput(setback.text) : keepEnds(setback.text, 3000));
  const why = setback.outcome === "needfix" ? "the reviewer objects" : setback.summary;
  return paragraphs(`It was not kept: ${why}. ${gone}`, detail);
}

/** A dry run gives the `measure`, since it has not started and so has no metric. */
export function buildTryPrompt(run: Run, task: Task, measure = run.metric?.held): string {
  const { metric, settings } = run;
  const n = findOpenIteration(run, task)?.n ?? getLastIterationNumber(run) + 1;
  const held = measure && describeHeld(measure);
  const another = n === settings.max ? "" : ", and you get another try";
  const reviewed = settings.review ? ", and a reviewer finds the gain real" : "";
  return paragraphs(
    header("worker", `iteration ${n}/${settings.max}`),
    showAssignment(run, task),
    section("The number", paragraphs(describeGoal(run, metric), metric && describeStanding(run, metric))),
    section("Tries so far", metric && showTries(run, metric)),
    section("What came of the last try", explainLastTry(task)),
    section(
      "Rules",
      bullets([
        `This turn is one try. Carry out one idea, as far as it goes, and end your turn. Ralph keeps it if the checks pass and the number is better${reviewed}. Otherwise all its edits are taken out${another}.`,
        "Build on the tries: go further with what worked, and repeat one that was lost only with its fault mended.",
        "The gain must come from better work. Keep all behaviour. Do not suppress or exclude anything, move code out of the measure's sight, special-case the measured input, or write tests that assert nothing.",
        held && `These make up the measure, so edits to them are dropped: ${held}`,
        ...listCheckRules(run, task),
        ...listWorkRules(run, task),
        "Remove your scratch files. Nobody can answer questions, so decide open points yourself.",
        `End with this block. Its title is your idea, as later tries will read it:\n${SUMMARY_FORM}`,
        BLOCKED_RULE,
      ]),
    ),
  );
}
