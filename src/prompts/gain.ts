// What the reviewer of a try is told, in place of how to go through a task's requirements.
import { formatValue, type Metric } from "../core/metric.ts";
import { runsProbes } from "../core/review/scope.ts";
import { findOpenIteration, type Run } from "../core/run.ts";
import type { Task } from "../core/task.ts";
import { type PromptPart, paragraphs, section } from "./parts.ts";
import { describeGoal } from "./try.ts";

export const GAIN_CHARGE =
  "Another agent works on the task below in small steps, each judged by a number. The change below is one step, and has made the number better. Decide whether that gain is real and does no harm. The step need not finish the task.";

export function explainGain(run: Run, task: Task, metric: Metric): PromptPart {
  const { against = metric.best, value = against } = findOpenIteration(run, task)?.measured ?? {};
  const look = runsProbes(run) ? "Probe" : "Read";
  const steps = [
    "Your requirements are these two, and any limit that the task sets on how the work is done.",
    "1. The gain is what the task's author wants. It is not if code was hidden from the measure (suppressed, excluded, moved or renamed), if the measured input is special-cased or remembered between repeats, if a new test asserts nothing that could fail, or if the measuring tool now stops early or looks at less.",
    `2. Behaviour is kept. ${look} what the changed lines serve, with other inputs than the measured ones, and their edges. Removed code must have been dead: not called, and no part of the public interface.`,
    "Do not measure the number again. A step that you reject is dropped whole, and the next one gets your words.",
  ];
  return paragraphs(
    section(
      "The number",
      `${describeGoal(run, metric)}\nThis change takes it from ${formatValue(metric, against)} to ${formatValue(metric, value)}.`,
    ),
    section("How to review", steps.join("\n")),
  );
}
