import { describe, expect, test } from "vitest";
import { listClosedSince } from "../../src/core/run.ts";
import { listBrokenRules } from "../../src/engine/rules.ts";
import { createPathMatcher } from "../../src/lib/globs.ts";
import {
  APPROVED,
  BLOCKED,
  begin,
  brief,
  by,
  checked,
  clean,
  DISCARDED,
  DONE,
  ended,
  failed,
  failing,
  LANDED,
  MORE,
  merged,
  NEEDFIX,
  passing,
  play,
  prepared,
  refused,
  said,
  saved,
  standing,
  WAITED,
} from "./play.ts";

const steps = (run) => run.tasks.map(({ step }) => step).join(" ");
const built = (tree: string) => [prepared(), ...passing(tree), APPROVED, LANDED];
const lost = [prepared(), BLOCKED, saved("1"), DISCARDED];
const REJECTED = { kind: "commit_rejected", output: "no" };

describe("stories", () => {
  test.each([
    ["ending the turn hands the work in", {}, [MORE, saved("1")], "inspect"],
    ["running out of time does not", {}, [ended({ ended: "timeout" }), saved("1")], "work"],
    ["BLOCKED gives up at once", {}, [BLOCKED, saved("1")], "discard"],
    ["the last attempt's failure gives up", { attempts: 2 }, [...failing("1"), ...failing("2")], "discard"],
    [
      "the last review's objection gives up",
      { maxReviews: 1 },
      [...passing("1"), NEEDFIX, ...passing("2"), NEEDFIX],
      "discard",
    ],
    [
      "a stall is left to the attempts",
      { attempts: 9 },
      ["1", "1", "1", "1", "1"].flatMap((tree) => failing(tree)),
      "work",
    ],
    ["a rejected commit goes back", {}, [...passing("1"), APPROVED, REJECTED], "work"],
    ["a rejected commit uses an attempt", { attempts: 1 }, [...passing("1"), APPROVED, REJECTED, DISCARDED], "failed"],
    ["an outage uses none", { attempts: 1 }, [failed("transient"), saved("1"), WAITED], "work"],
    ["a bad key gives nothing up", { attempts: 1 }, [failed("permanent"), saved("1")], "paused, provider"],
  ])("%s", (_, settings, results, expected) => {
    expect(standing(play(begin("stories", settings), prepared(), results))).toBe(expected);
  });

  const chain = [brief("c", { dependsOn: ["b"] }), brief("b", { dependsOn: ["a"] }), brief("a"), brief("free")];
  test.each([
    ["dependencies come first", {}, {}, built("1"), "prepare b", "waiting prepare done waiting"],
    ["a give-up blocks only its dependents", {}, {}, [...lost, ...built("2")], "failed", "blocked blocked failed done"],
    [
      "a failure stops all stories, if asked",
      {},
      { stopOnFailure: true },
      lost,
      "failed",
      "blocked blocked failed waiting",
    ],
    ["--max starts no further story", { max: 1 }, {}, built("1"), "max_reached", "waiting waiting done waiting"],
  ])("%s", (_, settings, policy, results, expected, taskSteps) => {
    const run = play(begin("stories", settings, chain, policy), results);
    expect({ standing: standing(run), steps: steps(run) }).toEqual({ standing: expected, steps: taskSteps });
  });
});

describe("in parallel", () => {
  const start = (settings = {}) =>
    play(
      begin("stories", { parallel: 2, ...settings }, [brief("a"), brief("b"), brief("c")]),
      by("a", prepared()),
      by("b", prepared()),
    );
  const bothApproved = (settings?) =>
    play(start(settings), by("a", ...passing("A"), APPROVED), by("b", ...passing("B"), APPROVED));
  const second = (settings?) => play(bothApproved(settings), by("a", merged("base", "A"), LANDED));

  test("merges are serial, and a freed slot is used again", () => {
    expect(standing(bothApproved())).toBe("merge a");
    expect({ standing: standing(second()), slots: second().tasks.map(({ slot }) => slot) }).toEqual({
      standing: "merge b, prepare c",
      slots: [0, 1, 0],
    });
  });

  test("the merged tree is inspected and must pass both tasks' checks, with no second review", () => {
    const run = play(second(), by("b", merged("A", "AB")));
    expect({ step: run.tasks[1].step, checks: run.tasks[1].checks }).toEqual({
      step: "inspect",
      checks: ["check b", "check a"],
    });
    expect(play(run, by("b", clean("AB"), checked("AB"), LANDED)).tasks[1]).toMatchObject({
      step: "done",
      verdicts: { reviewed: true },
    });
  });

  test.each([
    ["a conflict", [merged("A", "AB", ["file"])]],
    ["a refusal after merging", [merged("A", "AB"), refused("AB")]],
    ["a failure after merging", [merged("A", "AB"), clean("AB"), checked("AB", "failed")]],
  ])("%s goes back to a worker and a reviewer, and costs no attempt", (_, results) => {
    expect(play(second({ attempts: 1 }), by("b", ...results, ...passing("2"))).tasks[1].step).toBe("review");
  });

  test("another task's check is run even if its landing changed nothing", () => {
    expect(play(second(), by("b", merged("base", "B"))).tasks[1].step).toBe("inspect");
  });

  test("conflicts that no task caused cannot go on for ever", () => {
    expect(play(bothApproved({ attempts: 1 }), by("a", merged("outside", "2", ["file"]))).tasks[0].step).toBe(
      "discard",
    );
  });

  test("a turn lost to the provider leaves the other tasks' iterations as they are on record", () => {
    const before = play(start(), by("b", ...failing("B")));
    const after = play(before, by("a", failed("transient"), saved("base"), WAITED));
    expect(after.iterations.map(({ n, task }) => `${n}${task}`)).toEqual(["2b", "3b", "4a"]);
    expect({
      sinceBefore: listClosedSince(after, before),
      sinceStart: listClosedSince(before, start()).map(({ n }) => n),
    }).toEqual({ sinceBefore: [], sinceStart: [2] });
  });
});

describe("Super Ralph", () => {
  const red = (tree: string) => [DONE, saved(tree), clean(tree, { tests: ["a.test.js"] }), checked(tree, "failed")];
  const locked = [...red("T"), APPROVED];
  const stuck = [...locked, ...failing("1"), ...failing("2")];
  const thrice = (results) => [...results, ...results, ...results];
  const PLAN = said("Cause. 1. Fix.");

  test.each([
    ["failing tests go to the judge", red("T"), "tests review"],
    ["then they are locked", locked, "code work"],
    ["tests that pass at once go back", passing("T"), "tests work"],
    ["tests that cannot run go back", [DONE, saved("T"), clean("T"), checked("T", "missing")], "tests work"],
    ["tests that pass again go to the judge", [...passing("T"), ...passing("T")], "tests review"],
    [
      "tests that cannot run go back three times at most",
      thrice([DONE, saved("T"), clean("T"), checked("T", "missing")]),
      "tests discard",
    ],
    ["the judge of tests is bounded too", thrice([...red("T"), NEEDFIX]), "tests discard"],
    ["a blocked tester gives up", [BLOCKED, saved("T")], "tests discard"],
    ["half the attempts bring the debugger", stuck, "diagnosis work"],
    ["the debugger's plan is judged", [...stuck, PLAN], "diagnosis review"],
    ["the debugger comes only once", [...stuck, PLAN, APPROVED, ...failing("3")], "code work"],
    ["before the attempts run out", [...stuck, PLAN, APPROVED, ...failing("3"), ...failing("4")], "code discard"],
  ])("%s", (_, results, expected) => {
    const [{ stage, step }] = play(begin("super", { attempts: 4 }), prepared(), results).tasks;
    expect(`${stage} ${step}`).toBe(expected);
  });

  test.each([
    ["approved", [PLAN, APPROVED], "Cause. 1. Fix."],
    ["rejected three times", thrice([PLAN, NEEDFIX]), undefined],
    ["empty three times", thrice([said("")]), undefined],
  ])("work goes on after a fix plan that is %s", (_, results, fixPlan) => {
    const [task] = play(begin("super", { attempts: 4 }), prepared(), stuck, results).tasks;
    expect({
      stage: task.stage,
      fixPlan: task.effort.fixPlan,
      attempts: task.effort.attempts,
      locked: task.files.locked,
      lockTree: task.files.lockTree,
    }).toEqual({
      stage: "code",
      fixPlan,
      attempts: 2,
      locked: ["a.test.js"],
      lockTree: "T",
    });
  });

  const planned = {
    kind: "planned",
    plan: { tasks: [brief("a"), brief("b"), brief("merge", { role: "merger", checks: [] })], policy: {}, settings: {} },
  };
  const planning = () => begin("super", {}, [brief("plan", { role: "planner" })]);

  test("the merger comes last, with the checks of what was built", () => {
    const run = play(planning(), planned, lost, built("2"));
    expect({ standing: standing(run), checks: run.tasks[2].checks }).toEqual({
      standing: "prepare merge",
      checks: ["check b"],
    });
    expect(steps(play(planning(), planned, lost, lost))).toBe("failed failed blocked");
  });

  test.each([
    [[failed("transient"), WAITED], "plan"],
    [[ended({ ended: "timeout" })], "plan"],
    [[ended({ ended: "timeout" }), ended({ ended: "timeout" })], "paused, provider"],
    [[{ ...planned, plan: { ...planned.plan, tasks: [] } }], "completed"],
  ])("planning %#", (results, expected) => {
    expect(standing(play(planning(), results))).toBe(expected);
  });
});

test.each([
  [".env", ["deep/.env", ".env"], [".envrc"]],
  ["./.env", [".env"], ["deep/.env"]],
  ["docs/", ["docs/a/b.md"], ["docs2/a.md", "src/docs/a.md"]],
  ["*.lock", ["a.lock", "deep/.b.lock"], ["a.locked"]],
  ["app/[id].tsx", ["app/[id].tsx"], ["app/x.tsx"]],
])("the glob %s", (glob, hits, misses) => {
  expect([...hits, ...misses].filter(createPathMatcher([glob]))).toEqual(hits);
});

test("what another task has landed need not be changed again", () => {
  const run = begin("stories", { review: false }, [brief("a", { targetFiles: ["file"] })]);
  const problems = (accepted: boolean) =>
    listBrokenRules(
      { run, task: { ...run.tasks[0], verdicts: { ...run.tasks[0].verdicts, accepted } }, isSealed: () => false },
      [],
    ).map(({ problem }) => problem);
  expect({ beforeMerge: problems(false), afterMerge: problems(true) }).toEqual({
    beforeMerge: ["left a target file unchanged"],
    afterMerge: [],
  });
});
