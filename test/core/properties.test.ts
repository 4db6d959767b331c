import fc from "fast-check";
import { expect, test } from "vitest";
import { apply } from "../../src/core/apply.ts";
import { decide } from "../../src/core/decide.ts";
import type { Action, Result } from "../../src/core/events.ts";
import { findLimitToRaise, findSpentBudget } from "../../src/core/limits.ts";
import { metricSchema } from "../../src/core/metric.ts";
import { isDone, type Run } from "../../src/core/run.ts";
import { isActive, type Task } from "../../src/core/task.ts";
import { formatJournalLine, formatRecord, parseRecord } from "../../src/formats/run-record.ts";
import {
  APPROVED,
  answer,
  BLOCKED,
  brief,
  CRASH,
  checked,
  clean,
  DECLARED,
  DISCARDED,
  DONE,
  ended,
  failed,
  launch,
  MORE,
  type ModeName,
  merged,
  NEEDFIX,
  PAUSE,
  prepared,
  proved,
  QUESTION,
  rechecked,
  refused,
  reloaded,
  resumed,
  said,
  saved,
  started,
  THREW,
  WAITED,
} from "./play.ts";

const STEP_LIMIT = 1500;
const sometimes = <T>(value: fc.Arbitrary<T>) => fc.oneof(fc.constant(undefined), fc.constant(undefined), value);
const cases = fc.record({
  settings: fc.record({
    max: sometimes(fc.integer({ min: 1, max: 12 })),
    attempts: fc.integer({ min: 1, max: 4 }),
    maxReviews: fc.integer({ min: 1, max: 3 }),
    review: fc.boolean(),
    verify: fc.constantFrom([], ["first"]),
    maxCost: sometimes(fc.integer({ min: 1, max: 30 })),
    maxTime: sometimes(fc.integer({ min: 1, max: 200_000 })),
  }),
  /** For each task, the distance back to the one that it needs, if any. */
  needs: fc.array(fc.nat(3), { minLength: 1, maxLength: 4 }),
  stopOnFailure: fc.boolean(),
  /** Stops and edits from outside are drawn from this, so they end. */
  upsets: fc.array(fc.nat(39), { maxLength: 80, size: "max" }),
  /** Results are drawn from this, round and round, so a model may misbehave for ever. */
  dice: fc.array(fc.nat(99), { minLength: 1, maxLength: 60, size: "max" }),
});

/** Files, gates and commits as they really are, kept apart from what the run believes. */
function createWorld(roll: () => number) {
  /** With a number as the goal: that of each snapshot, and those that hold a try which has not been kept. */
  const numbers = new Map([["base", 9]]);
  const withTry = new Set<string>();
  let trees = 0;
  const files = new Map<string, string>();
  const facts = new Set<string>();
  const landings: string[] = [];
  let project = "base";
  let failures = 0;
  const pick = <T>(...choices: T[]): T => choices[roll() % choices.length];
  const mostly = () => roll() % 5 > 0;
  const treeOf = (task: Task) => (task.slot === undefined ? project : files.get(task.id)!);
  function write(task: Task | undefined, tree = `tree ${++trees}`) {
    if (!numbers.has(tree)) numbers.set(tree, numbers.get(project)! + (task ? (trees % 4) - 2 : 0));
    if ((task && tree !== project) || withTry.has(project)) withTry.add(tree);
    if (task?.slot === undefined) project = tree;
    else files.set(task.id, tree);
    return tree;
  }
  const trouble = () =>
    pick(
      failed("transient", { retryAfterMs: 6 * 3_600_000 }),
      failed("overflow"),
      failed("permanent"),
      failed("unknown"),
      failed("crashed"),
      failed("transient"),
      THREW,
      ended({ ended: "timeout" }),
      ended({ ended: "interrupted" }),
    );

  function land(run: Run, task: Task): Result {
    if (
      task.slot === undefined ? project !== task.files.tree : project !== task.files.base && project !== task.files.tree
    )
      return { kind: "drifted" };
    if (run.mode !== "loop" && roll() % 10 === 9) return { kind: "commit_rejected", output: "" };
    const owed = [...task.checks, ...(task.role === "merger" ? landings.map((id) => `check ${id}`) : [])];
    const gates = ["clean", "proven", ...owed].map((gate) => `${task.id} ${gate} ${task.files.tree}`);
    if (run.settings.review) gates.push(`${task.id} approved ${task.files.tree}`);
    if (run.metric) gates.push(`${task.id} better ${task.files.tree}`);
    if (task.testsFirst) gates.push(`${task.id} was red or ruled on`);
    expect(gates.filter((gate) => !facts.has(gate))).toEqual([]);
    expect(task.dependsOn.filter((id) => !landings.includes(id))).toEqual([]);
    project = task.files.tree;
    withTry.delete(project);
    if (run.mode !== "loop") landings.push(task.id);
    facts.add(`${task.id} landed`);
    return { kind: "landed" };
  }

  const performers: Record<Action["kind"], (run: Run, task: Task) => Result> = {
    wait: () => WAITED,
    plan: (run) =>
      mostly()
        ? { kind: "planned", plan: { tasks: JSON.parse(run.tasks[0].text), policy: {}, settings: {} } }
        : trouble(),
    prepare(_, task) {
      if (landings.includes(task.id) && ["land", "inspect"].includes(task.step)) return { kind: "landed" };
      if (task.slot !== undefined) write(task, task.files.tree || project);
      return prepared(treeOf(task), task.files.base || treeOf(task));
    },
    baseline(run) {
      const start = {
        start: 9,
        best: 9,
        startTree: project,
        bestTree: project,
        atStart: { exits: [], showsCrash: false },
      };
      const metric =
        run.settings.minimize && metricSchema.parse({ name: "", direction: "minimize", held: {}, ...start });
      return { ...started(pick("failed", "passed", "timeout")), metric };
    },
    measure(_, task) {
      if (!mostly()) return { kind: "unmeasured", setback: { outcome: "no_gain", summary: "no number", text: "" } };
      const before = numbers.get(task.files.base)!;
      const after = numbers.get(task.files.tree)!;
      if (after < before) facts.add(`${task.id} better ${task.files.tree}`);
      return { kind: "measured", isGain: after < before, before, after, others: {}, noise: undefined };
    },
    remeasure: (_, task) => ({ kind: "remeasured", before: 9, after: numbers.get(task.files.base)! }),
    work(_, task) {
      if (task.stage !== "diagnosis" && mostly()) write(task);
      return mostly() ? DONE : pick(MORE, said("", [`read ${roll()}`]), BLOCKED, trouble());
    },
    checkpoint: (_, task) => saved(treeOf(task)),
    inspect(_, task) {
      if (!mostly()) return refused(treeOf(task));
      facts.add(`${task.id} clean ${treeOf(task)}`);
      return clean(treeOf(task));
    },
    check(_, task) {
      const tree = treeOf(task);
      const passes = mostly() === (task.stage === "code");
      if (passes)
        for (const command of task.checks) facts.add(`${task.id} ${command} ${tree}`).add(`${command} ${tree}`);
      else if (task.stage === "tests") facts.add(`${task.id} was red or ruled on`);
      const rewrote = tree === task.files.tree ? [] : [tree];
      const trouble = task.stage === "code" ? pick("failed", "failed", "failed", "timeout") : "failed";
      return checked(tree, passes ? "passed" : trouble, { fingerprint: pick("same", `${++failures}`), rewrote });
    },
    prove(_, task) {
      if (roll() % 10 === 9) return proved([QUESTION], { refusal: { outcome: "refused", summary: "gone", text: "" } });
      const key = `${task.id} proven ${task.files.tree}`;
      if (roll() % 10 !== 8) {
        facts.add(key);
        return proved();
      }
      // Only a reviewer's approval of these very files makes them proven.
      return proved([{ ...DECLARED, message: key }]);
    },
    review(_, task) {
      if (!mostly()) return pick(NEEDFIX, NEEDFIX, MORE, trouble());
      if (task.stage === "tests") facts.add(`${task.id} was red or ruled on`);
      if (task.stage === "code") facts.add(`${task.id} approved ${task.files.tree}`);
      for (const { message } of task.proof.findings) facts.add(message);
      return APPROVED;
    },
    merge(_, task) {
      if (project === task.files.base) return merged(project, task.files.tree);
      const [approved, tree] = [facts.has(`${task.id} approved ${task.files.tree}`), write(task)];
      if (!mostly()) return merged(project, tree, ["file"]);
      // An approval is of the task's own change, which a clean merge keeps.
      if (approved) facts.add(`${task.id} approved ${tree}`);
      return merged(project, tree);
    },
    land,
    discard(_, task) {
      if (task.slot === undefined) project = task.files.base;
      return DISCARDED;
    },
    recheck(_, task) {
      const failing = task.landing.unproven!.filter(() => !mostly());
      for (const command of task.landing.unproven!) if (!failing.includes(command)) facts.add(`${command} ${project}`);
      return rechecked(...failing);
    },
  };
  const state = { project: () => project, hasTry: () => withTry.has(project), number: () => numbers.get(project) };
  return { performers, facts, landings, editProject: () => write(undefined), ...state };
}

type Kind = ModeName | "number";

function startOf(mode: Kind, parallel: number, { settings, needs, stopOnFailure }) {
  const briefs = needs.map((back, n) =>
    brief(`${n}`, { dependsOn: back > 0 && back <= n ? [`${n - back}`] : [], testsFirst: mode === "super" }),
  );
  if (mode === "number") {
    const goal = {
      minimize: "count",
      target: stopOnFailure ? 6 : undefined,
      max: settings.max ?? 20,
      attempts: undefined,
    };
    const policy = { needsPromise: false, ownsCheckout: true, makesTries: true };
    return launch("loop", { ...settings, ...goal }, [brief("0", { checks: settings.verify })], policy);
  }
  if (mode === "loop")
    return launch(mode, { ...settings, max: settings.max ?? 20, attempts: undefined }, briefs.slice(0, 1));
  if (mode === "stories") return launch(mode, { ...settings, parallel }, briefs, { stopOnFailure });
  const plan = JSON.stringify([...briefs, brief("merge", { role: "merger" })]);
  return launch(mode, { ...settings, parallel }, [brief("plan", { role: "planner", text: plan })]);
}

const spendsMore = (run: Run): boolean => decide(run).some(({ kind }) => kind === "work" || kind === "review");

function expectWithinLimits(run: Run) {
  const { max = Number.POSITIVE_INFINITY, attempts = max, maxReviews, parallel } = run.settings;
  const active = run.tasks.filter(isActive);
  const broken = Object.entries({
    deadlock: run.status === "running" && decide(run).length === 0,
    budget: findSpentBudget(run, run.elapsedMs) && run.status === "running" && (!run.metric || spendsMore(run)),
    iterations: run.iterations.length > max || new Set(run.iterations.map(({ n }) => n)).size < run.iterations.length,
    attempts: run.tasks.some((task) => task.effort.attempts > attempts + (parallel > 1 ? run.tasks.length - 1 : 0)),
    reviews: run.tasks.some((task) => task.verdicts.fixRounds > maxReviews),
    slots: active.length > parallel || new Set(active.map(({ slot }) => slot)).size < active.length,
    merges: active.filter((task) => task.verdicts.accepted && task.step !== "queued").length > 1,
  }).filter(([, isBroken]) => isBroken);
  if (broken.length > 0) throw new Error(`broken: ${broken.map(([name]) => name)}`);
}

function simulate(mode: Kind, parallel: number, input): Run {
  let rolls = 0;
  const roll = () => input.dice[rolls++ % input.dice.length];
  const world = createWorld(roll);
  let run = startOf(mode, parallel, input);
  let resumes = 0;
  const record = formatRecord(run, 0);
  let [journal, revision] = ["", 0];
  const send = (event, now = run.updatedAt + 100) => {
    const before = run;
    run = apply(run, event, now);
    journal += formatJournalLine(before, run, ++revision);
    expectWithinLimits(run);
  };

  for (let step = 0; step < STEP_LIMIT; step++) {
    const actions = decide(run);
    if (actions.length === 0) {
      if (run.final || ++resumes > 6) break;
      const { max, maxReviews } = run.settings;
      const raised = findLimitToRaise(run) && {
        max: max && max + 2,
        maxReviews: maxReviews + 1,
        maxCost: undefined,
        maxTime: undefined,
      };
      if (input.upsets[step] % 3 === 0) world.editProject();
      run = reloaded(run);
      send(resumed({ ...raised, ...(input.upsets[step] % 4 === 0 && { protect: [`${step}`], review: true }) }));
      continue;
    }
    const action = actions[roll() % actions.length];
    const task = run.tasks.find(({ id }) => id === action.task)!;
    const upset = input.upsets[step];
    if (upset === 1 && action.kind !== "recheck") world.editProject();
    if (["work", "review", "plan"].includes(action.kind))
      send({ type: "usage", task: task.id, usage: { cost: 1, tokens: 1 } });
    const event = {
      type: "result",
      action: action.id,
      result: answer(run, task, world.performers[action.kind](run, task)),
    };
    if (upset === 2) {
      // The action has had its effect, and its result is lost.
      run = reloaded(run);
      send(CRASH);
      continue;
    }
    // The action has had its effect, and has then thrown.
    if (upset > 35 && ["inspect", "check", "prove", "measure", "merge", "land"].includes(action.kind))
      event.result = THREW;
    if (upset === 3) send(PAUSE);
    if (upset === 4) send(roll() < 30 ? { type: "cancel", resumable: roll() > 10 } : { type: "error", detail: "" });
    send(event, action.kind === "wait" ? task.turn.retry!.until : undefined);
    if (apply(run, event, run.updatedAt) !== run) throw new Error("a doubled result counted");
  }

  expect({ isRunning: run.status === "running", decision: decide(run) }).toEqual({ isRunning: false, decision: [] });
  expect(parseRecord(record, journal)).toEqual(run);
  expect(world.landings).toEqual([...new Set(world.landings)]);
  const done = run.tasks.filter((task) => task.step === "done" || isDone(run));
  expect(done.filter(({ id }) => !world.facts.has(`${id} landed`))).toEqual([]);
  const proven = isDone(run) ? run.tasks.flatMap(({ checks }) => checks) : [];
  expect(proven.filter((command) => !world.facts.has(`${command} ${world.project()}`))).toEqual([]);
  expect(run.tasks.filter(({ id, step }) => step === "failed" && world.landings.includes(id))).toEqual([]);
  if (run.metric) expect({ status: run.status, hasTry: world.hasTry() }).toMatchObject({ hasTry: false });
  if (run.metric && isDone(run)) expect(run.metric.best).toBe(world.number());
  if (run.metric && isDone(run)) expect(run.metric.best).toBeLessThanOrEqual(run.settings.target ?? 8);
  return run;
}

test.each([
  ["loop", 1],
  ["number", 1],
  ["stories", 1],
  ["stories", 3],
  ["super", 1],
  ["super", 3],
] as const)(
  "%s, %i at a time: every run ends within its limits, and lands once and only what passed every gate",
  (mode, parallel) => {
    const endings = new Set<string>();
    fc.assert(
      fc.property(cases, (input) => void endings.add(simulate(mode, parallel, input).status)),
      { seed: 1, numRuns: Number(process.env.RALPH_TEST_RUNS ?? 120) },
    );
    expect([...endings]).toEqual(
      expect.arrayContaining(["approved", "completed", mode === "loop" || mode === "number" ? "paused" : "failed"]),
    );
  },
);
