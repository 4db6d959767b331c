// What a person needs to know of a run that is left alone.

import { getCheckout } from "../core/checkout.ts";
import { listCommands, listStartChecks } from "../core/checks.ts";
import { labelModel } from "../core/models.ts";
import type { Run } from "../core/run.ts";
import { parseAllowed } from "../core/sandbox-allow.ts";
import { isConfined } from "../core/settings.ts";
import { union } from "../core/task.ts";
import { listSome, pluralize, toPrintable } from "../lib/text.ts";
import { describeNoSandbox } from "./probes.ts";
import { describeCostLimit, type Field, formatDuration, formatPrice, formatTokens, joinLines } from "./units.ts";

/** Where the run is. Only on `linux` has the sandbox been tried. */
export type System = "linux" | "wsl" | "macos";

const UNTRIED: Record<System, string> = {
  linux: "",
  wsl: " It has not yet been tried on WSL.",
  macos: " It has not yet been tried on a real Mac.",
};

function describeSandbox({ settings }: Run, system: System): string {
  const { writable, readable, variables } = parseAllowed(settings.sandboxAllow);
  const alsoWritten = writable.length > 0 ? ` but in ${listSome(writable, 5)}` : "";
  const alsoRead =
    readable.length + variables.length > 0 ? ` It also gets ${listSome([...readable, ...variables], 5)}.` : "";
  const verb = system === "macos" ? "is meant to" : "can";
  return `In its sandbox it ${verb} write nowhere else${alsoWritten}, and read of your home only toolchains, caches, settings and its own login. Variables that look like credentials are removed, but for its provider's.${alsoRead} The network is open.${UNTRIED[system]}`;
}

function describeReach(run: Run, system: System): string {
  const { worktree, settings } = run;
  const place = worktree
    ? `a worktree on its own branch, ${worktree.branch}; your checkout is yours to use`
    : getCheckout(run);
  const bounds = isConfined(settings)
    ? describeSandbox(run, system)
    : `It has no sandbox of ours, so it can do all that the agent is allowed to${settings.auto ? ", and every ask is approved" : ""}.`;
  return `Works in: ${place}. ${bounds}`;
}

function describeBudgets({ settings: { max, maxCost, maxTokens, maxTime, attempts } }: Run): string {
  const budgets = [
    maxCost !== undefined && describeCostLimit(maxCost, maxTokens),
    maxTokens !== undefined && formatTokens(maxTokens),
    maxTime !== undefined && formatDuration(maxTime),
    max !== undefined && pluralize(max, "iteration"),
  ].filter(Boolean);
  if (budgets.length === 0)
    return `Stops at: no budget${attempts ? `, only ${pluralize(attempts, "attempt")} a story` : ""}.`;
  return `Stops at: ${budgets.join(", ")}${budgets.length > 1 ? ", whichever comes first" : ""}.`;
}

function describeModels({ settings: { model = "", fallbackModels, escalateModel } }: Run): Field {
  const others = [
    fallbackModels.length > 0 && `${fallbackModels.join(", then ")} when that is unavailable`,
    escalateModel && `${escalateModel} for a task that is stuck`,
  ].filter(Boolean);
  return others.length > 0 && `Models: ${[labelModel(model), ...others].join("; ")}.`;
}

export function announceDetached(run: Run, system: System): string {
  const checks = union(listCommands(listStartChecks(run)), ...run.tasks.map(({ checks }) => checks));
  return toPrintable(
    joinLines(
      `Run ${run.id} has started, and goes on without this terminal.`,
      describeReach(run, system),
      describeBudgets(run),
      describeModels(run),
      checks.length > 0 && `Checked by: ${listSome(checks)}.`,
      describeNoSandbox(run),
      run.policy.reading,
      ...run.warnings.map((warning) => `Note: ${warning}`),
      "Watch with `ralph-loop logs -f`, and stop with `ralph-loop pause`. In the morning: `ralph-loop report`.",
    ),
  );
}

/** Which model did what, if there was more than one. */
export function listModelUse(run: Run): string[] {
  const used = run.models.filter((model) => model.tokens > 0 || Object.keys(model.turns).length > 0);
  if (used.length < 2 && !used.some(({ name }) => run.settings.fallbackModels.includes(name))) return [];
  return used.map((model) => {
    const own = run.iterations.filter(({ trace }) => trace?.model === model.name);
    const names = own.map(({ n, task }) => (run.policy.namesTasks ? `#${n} ${task}` : `#${n}`));
    const turns = Object.entries(model.turns).map(([role, count]) => pluralize(count, `${role} turn`));
    const work = names.length > 0 ? ` (${listSome(names, 8)})` : "";
    return `By ${labelModel(model.name)}: ${[turns.join(", ") + work, formatTokens(model.tokens), formatPrice(model)].filter(Boolean).join(" · ")}`;
  });
}
