// A run's settings in one line, for its start notice, `status` and a dry run.
import type { Check } from "../checks/result.ts";
import { listStartChecks } from "../core/checks.ts";
import { runsProbes } from "../core/review/scope.ts";
import type { Run } from "../core/run.ts";
import { DEFAULT_RUNTIME, isConfined } from "../core/settings.ts";
import { shortenCommand } from "../lib/shell-line.ts";
import { pluralize, toOneLine } from "../lib/text.ts";
import { describeGoalSetting } from "./metric.ts";
import { describeCostLimit, type Field, formatDuration, formatTokens, joinWithDots } from "./units.ts";

function describeNow(check: Check | undefined): string {
  if (!check) return "";
  if (check.standing === "passed") return " (already passing)";
  const failing = check.tests?.failed || check.failing;
  if (check.verdict === "timeout") return " (times out now)";
  return check.verdict === "failed" ? ` (${failing ? `${failing} ` : ""}failing now)` : " (no evidence now)";
}

function describeChecks(run: Run, baseline: Check[] | undefined): Field {
  const { check, detect, knownFailures } = run.settings;
  if (!check) return "no check";
  const wanted = listStartChecks(run);
  const commands = wanted.map(
    ({ command }) => shortenCommand(command, 80) + describeNow(baseline?.find((each) => each.command === command)),
  );
  return joinWithDots(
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
export function describeSettings(run: Run, baseline?: Check[]): string {
  const { settings } = run;
  const stories = run.mode === "stories" && pluralize(run.tasks.length, "story", "stories");
  return joinWithDots(
    stories,
    describeGoalSetting(run),
    settings.max !== undefined && pluralize(settings.max, "iteration"),
    settings.attempts !== undefined && `${pluralize(settings.attempts, "attempt")} each`,
    settings.parallel > 1 && `${settings.parallel} in parallel`,
    describeChecks(run, baseline),
    settings.checkEvery !== undefined &&
      run.policy.needsPromise &&
      (settings.checkEvery > 0
        ? `checked every ${pluralize(settings.checkEvery, "iteration")}`
        : "checked only when done"),
    settings.review ? describeReviewing(run) : "review off",
    run.policy.needsPromise && settings.promise !== "DONE" && `promise: ${settings.promise}`,
    run.policy.ownsCheckout && !settings.commit && (run.policy.namesTasks || settings.worktree) && "no commits",
    !run.policy.namesTasks && settings.fresh && "fresh contexts",
    settings.requireTests && settings.check && "a new test required",
    settings.allowTestChanges && "test changes allowed",
    settings.protect.length > 0 && `protected: ${settings.protect.join(", ")}`,
    settings.maxCost !== undefined && `at most ${describeCostLimit(settings.maxCost, settings.maxTokens)}`,
    settings.maxTokens !== undefined && `at most ${formatTokens(settings.maxTokens)}`,
    settings.maxTime !== undefined && `at most ${formatDuration(settings.maxTime)}`,
    settings.runtime !== DEFAULT_RUNTIME && settings.runtime,
    settings.agentCommand && `\`${toOneLine(settings.agentCommand, 60)}\``,
    settings.model,
    settings.agent && `agent ${settings.agent}`,
    (settings.reviewRuntime ?? settings.reviewModel) &&
      `reviewer ${[settings.reviewRuntime, settings.reviewModel].filter(Boolean).join(" ")}`,
    settings.fallbackModels.length > 0 && `fallback ${settings.fallbackModels.join(", ")}`,
    settings.escalateModel && `escalation ${settings.escalateModel}`,
    settings.auto && "asks approved",
    isConfined(settings) && "sandbox",
    settings.worktree && (run.worktree ? `worktree on ${run.worktree.branch}` : "worktree"),
  );
}
