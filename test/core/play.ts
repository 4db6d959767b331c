import { setAutoFreeze } from "immer";
import { checkSchema } from "../../src/checks/result.ts";
import { apply } from "../../src/core/apply.ts";
import { listChecks, listFinalChecks } from "../../src/core/checks.ts";
import { decide } from "../../src/core/decide.ts";
import type { Event, Result } from "../../src/core/events.ts";
import { BACKLOG_POLICY } from "../../src/core/policy.ts";
import { newRun, type Run } from "../../src/core/run.ts";
import { settingsSchema } from "../../src/core/settings.ts";
import { newTask, type Task } from "../../src/core/task.ts";
import { formatRecord, parseRecord } from "../../src/formats/run-record.ts";
import { verdictWith } from "../support/model/script.ts";

// Changing an earlier state by mistake then throws.
setAutoFreeze(true);

export const POLICIES = {
  loop: { needsPromise: true },
  stories: BACKLOG_POLICY,
  super: { ...BACKLOG_POLICY, diagnose: true, rubric: "Strict" },
} as const;
export type ModeName = keyof typeof POLICIES;

export const brief = (id: string, more = {}) => ({ id, title: id, text: `Do ${id}`, checks: [`check ${id}`], ...more });

/** A run that has just started, and has yet to run its checks. */
export function launch(mode: ModeName, settings = {}, briefs = [brief("a")], policy = {}): Run {
  const limits = mode === "loop" ? { max: 20 } : { attempts: 3 };
  const run = newRun({
    ...{ id: "run", mode, directory: "/project", workdir: "/project", request: "", file: "", startedAt: 0 },
    settings: settingsSchema.parse({ ...limits, ...settings }),
    policy: { ...POLICIES[mode], ...policy },
    tasks: briefs.map((each) => newTask({ testsFirst: mode === "super" && !("role" in each), ...each })),
  });
  return apply(run, { type: "tick" }, 0);
}

/** A run that is ready for its first task. */
export const begin = (...args: Parameters<typeof launch>): Run => play(launch(...args), started());

export const resultFor = (command: string, tree: string, verdict: string, fingerprint = tree) =>
  checkSchema.parse({
    ...{ id: "", kind: "tests", command, tree, verdict, fingerprint, excerpt: "", category: "unknown", tookMs: 1e9 },
    standing: verdict === "passed" || verdict === "failed" ? verdict : "unchecked",
    cause: verdict,
  });

/** Gives a result that speaks of "the checks" the commands that the task really has. */
export function answer(run: Run, task: Task, result): Result {
  if (result.kind === "rechecked") {
    const checks = listFinalChecks(run).map(({ command }) =>
      resultFor(command, "final", result.failing.includes(command) ? "failed" : "passed"),
    );
    return { kind: "rechecked", tree: "final", checks };
  }
  if (result.kind !== "checked") return result;
  const { verdict, fingerprint, ...rest } = result;
  const checks = listChecks(run, task).map(({ command }) => resultFor(command, task.files.tree, verdict, fingerprint));
  return { ...rest, checks };
}

export const started = (verdict?: string): Result => ({
  kind: "started",
  projectChecks: [],
  checks: verdict ? [resultFor("check", "base", verdict)] : [],
  warnings: [],
});
export const ended = (end, reads: string[] = []): Result => ({
  kind: "turn",
  end,
  reads,
  trace: { toolCalls: 0, toolNames: [], promptFile: "" },
});
export const said = (text: string, reads?: string[]) => ended({ ended: "replied", text, earlierText: "" }, reads);
export const failed = (kind: string, more = {}) =>
  ended({ ended: "failed", failure: { kind, message: kind, ...more } });
export const DONE = said("<promise>DONE</promise>");
export const MORE = said("More to do.");
export const BLOCKED = said("I need a key.\n<promise>BLOCKED</promise>");
export const APPROVED = said(verdictWith("met | it is done | read file"));
export const NEEDFIX = said(verdictWith("unmet | Name it better. | read file"));

export const prepared = (tree = "base", base = "base"): Result => ({
  kind: "prepared",
  base,
  tree,
  baseHead: "h",
  head: "h",
});
export const saved = (tree: string, head = "h"): Result => ({
  kind: "checkpointed",
  tree,
  head,
  stat: { files: 1, added: 1, removed: 0 },
  changed: [],
});
export const clean = (tree: string, more = {}): Result => ({
  kind: "inspected",
  tree,
  changed: ["file"],
  editedTests: [],
  tests: [],
  ...more,
});
export const refused = (tree: string) =>
  clean(tree, { refusal: { outcome: "refused", summary: "deleted a test", text: "" } });
export const checked = (
  tree: string,
  verdict = "passed",
  { fingerprint = tree, created = [], rewrote = [] } = {},
): Result => ({
  kind: "checked",
  verdict,
  fingerprint,
  tree,
  created,
  rewrote,
});
export const proved = (findings: object[] = [], more = {}): Result => ({
  kind: "proved",
  findings,
  gaps: [],
  tests: null,
  ...more,
});
export const QUESTION = {
  level: "question",
  kind: "test-gone",
  file: "a.test.js",
  line: 1,
  test: "a",
  message: "Gone.",
};
export const DECLARED = { ...QUESTION, declared: "a.test.js: the task removes a" };
export const merged = (base: string, tree: string, conflicts: string[] = []): Result => ({
  kind: "merged",
  base,
  head: "h",
  tree,
  conflicts,
});
export const LANDED: Result = { kind: "landed" };
export const DISCARDED: Result = { kind: "discarded" };
export const rechecked = (...failing: string[]): Result => ({ kind: "rechecked", failing });
export const WAITED: Result = { kind: "waited" };
export const THREW: Result = { kind: "threw", detail: "git failed" };
export const PAUSE: Event = { type: "pause", reason: "interrupted" };
export const CRASH: Event = { type: "pause", reason: "crashed" };
export const resumed =
  (settings = {}, more = {}) =>
  (run: Run): Event => ({ type: "resume", settings: { ...run.settings, ...settings }, session: undefined, ...more });

/** A turn that claims the task, up to its passing check. */
export const passing = (tree: string) => [DONE, saved(tree), clean(tree), checked(tree)];
export const failing = (tree: string, fingerprint = tree) => [
  DONE,
  saved(tree),
  clean(tree),
  checked(tree, "failed", { fingerprint }),
];
export const by = (task: string, ...results: Result[]) => results.map((result) => ({ task, result }));

const ANSWERS = {
  wait: ["waited"],
  plan: ["planned", "turn"],
  prepare: ["prepared", "landed"],
  baseline: ["started", "not_started"],
  work: ["turn"],
  checkpoint: ["checkpointed"],
  inspect: ["inspected"],
  check: ["checked"],
  prove: ["proved"],
  review: ["turn"],
  probe: ["probed"],
  reproduce: ["probed"],
  merge: ["merged"],
  land: ["landed", "drifted", "commit_rejected"],
  discard: ["discarded"],
  recheck: ["rechecked"],
};

export const reloaded = (run: Run): Run => parseRecord(formatRecord(run, 0))!;

/**
 * Applies events, and results to the first action or to that of a task. A result must answer what was asked for.
 * The proof finds nothing, unless the next step says otherwise.
 */
export function play(start: Run, ...steps): Run {
  return steps.flat().reduce((run: Run, step, index, all) => {
    if (typeof step === "function") return apply(run, step(run), run.updatedAt);
    if ("type" in step) return apply(run, step, run.updatedAt);
    const result = step.result ?? step;
    const action = decide(run).find(({ task }) => task === (step.task ?? task));
    if (!action || ![...ANSWERS[action.kind], "threw"].includes(result.kind))
      throw new Error(`${result.kind} does not answer: ${standing(run)}`);
    const task = run.tasks.find(({ id }) => id === action.task)!;
    const now = result.kind === "waited" ? task.turn.retry!.until! : run.updatedAt;
    const next = apply(run, { type: "result", action: action.id, result: answer(run, task, result) }, now);
    const isProving = decide(next).some(({ kind, task }) => kind === "prove" && task === action.task);
    const isAnswered = (all[index + 1]?.result ?? all[index + 1])?.kind === "proved";
    return isProving && !isAnswered ? play(next, by(action.task, proved())) : next;
  }, start);
}

/** How the run stopped, if it has, and what is to be done next. */
export function standing(run: Run): string {
  const actions = decide(run).map(({ kind, task }) => (run.tasks.length > 1 ? `${kind} ${task}` : kind));
  return [run.status !== "running" && run.status, run.reason, ...actions].filter(Boolean).join(", ");
}
