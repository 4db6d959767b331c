import { expect, test } from "vitest";
import { apply } from "../../src/core/apply.ts";
import { decide } from "../../src/core/decide.ts";
import { findLimitToRaise } from "../../src/core/limits.ts";
import {
  APPROVED,
  BLOCKED,
  begin,
  brief,
  by,
  CRASH,
  checked,
  clean,
  DISCARDED,
  DONE,
  failed,
  failing,
  LANDED,
  launch,
  MORE,
  merged,
  NEEDFIX,
  PAUSE,
  passing,
  play,
  prepared,
  rechecked,
  reloaded,
  resumed,
  said,
  saved,
  standing,
  started,
} from "./play.ts";

const approved = [prepared(), ...passing("1"), APPROVED];

test.each([
  ["work", {}, [prepared()], "work"],
  ["wait", {}, [prepared(), failed("transient"), saved("1")], "work"],
  ["checkpoint", {}, [prepared(), DONE], "inspect"],
  ["inspect", {}, [prepared(), DONE, saved("1")], "inspect"],
  ["check", {}, [prepared(), DONE, saved("1"), clean("1")], "inspect"],
  ["review", {}, [prepared(), ...passing("1")], "inspect"],
  ["land", {}, approved, "inspect"],
  ["merge", { parallel: 2 }, approved, "merge"],
  ["discard", {}, [prepared(), BLOCKED, saved("1")], "discard"],
])("a crash during %s resumes there, or at the gates if the files have changed", (kind, settings, steps, ifChanged) => {
  const running = play(begin("stories", settings), steps);
  expect(standing(running)).toBe(kind);
  const crashed = play(reloaded(running), CRASH);
  const run = play(
    crashed,
    decide(crashed).map(() => saved("1")),
    resumed(),
  );
  const next = (tree: string) => standing(play(run, prepared(tree)));
  expect({ unchanged: next(run.tasks[0].files.tree), edited: next("edited") }).toEqual({
    unchanged: { wait: "work", checkpoint: "inspect" }[kind] ?? kind,
    edited: ifChanged,
  });
});

test.each([
  ["prepare", brief("a")],
  ["plan", brief("a", { role: "planner" })],
])("a crash during %s starts that again", (kind, task) => {
  expect(standing(play(begin("super", {}, [task]), CRASH, resumed()))).toBe(kind);
});

test("a slot whose checkpoint failed is made again first", () => {
  const run = play(
    begin("stories", { parallel: 2 }),
    prepared(),
    DONE,
    { type: "error", detail: "disk full" },
    resumed(),
  );
  expect({ before: standing(run), after: standing(play(run, prepared())) }).toEqual({
    before: "prepare",
    after: "checkpoint",
  });
});

test("a resume keeps counts and spending, and a cut turn uses no attempt", () => {
  const spend = { type: "usage", task: "a", usage: { cost: 2, tokens: 9 } };
  const run = play(begin("stories"), prepared(), spend, failing("1"), CRASH, saved("2"), resumed(), prepared("2"));
  expect({
    cost: run.usage.cost,
    attempts: run.tasks[0].effort.attempts,
    outcome: run.tasks[0].effort.setback?.outcome,
  }).toEqual({
    cost: 2,
    attempts: 1,
    outcome: "check_failed",
  });
  expect(run.iterations.map(({ outcome }) => outcome)).toEqual(["check_failed", "interrupted", undefined]);
});

test.each([
  [PAUSE, "new"],
  [CRASH, "new"],
  [{ ...CRASH, late: true }, "h"],
])("commits found after %o are the agent's only if it was stopped just now", (stop, head) => {
  expect(play(begin("stories"), prepared(), stop, saved("1", "new")).tasks[0].files.head).toBe(head);
});

test.each([
  ["nothing that matters", { max: 50, model: "other" }, {}, "land"],
  ["the checks", {}, { checks: ["stricter"] }, "inspect"],
  ["the task", {}, { text: "Do more" }, "inspect"],
  ["the target files", {}, { targetFiles: ["other"] }, "inspect"],
  ["the protected paths", { protect: ["file"] }, {}, "inspect"],
  ["the guard", { allowTestChanges: false }, {}, "inspect"],
  ["the review", { review: false }, {}, "inspect"],
])("a pass counts after a resume that changes %s: %o %o %s", (_, settings, more, expected) => {
  const run = play(
    begin("stories", { allowTestChanges: true }),
    approved,
    PAUSE,
    resumed(settings, { briefs: [brief("a", more)] }),
    prepared("1"),
  );
  expect(standing(run)).toBe(expected);
});

test("--no-review gets past a reviewer who gives no verdict", () => {
  const paused = play(begin("loop"), prepared(), passing("1"), said("Hm."), said("Hm."));
  expect(standing(play(paused, resumed({ review: false }), prepared("1"), clean("1"), checked("1"), LANDED))).toBe(
    "completed",
  );
});

test("a merged task keeps the checks of those that landed before it", () => {
  const briefs = [brief("a"), brief("b")];
  const merging = play(
    begin("stories", { parallel: 2 }, briefs),
    by("a", ...approved),
    by("b", ...approved),
    by("a", merged("base", "1"), LANDED),
    by("b", merged("1", "2"), clean("2")),
  );
  const run = play(merging, PAUSE, resumed({}, { briefs: [brief("b")] }), prepared("2", "1"));
  expect(run.tasks[1]).toMatchObject({ step: "check", verdicts: { accepted: true }, checks: ["check b", "check a"] });
});

test("a given-up story that a person has since settled no longer blocks", () => {
  const briefs = [brief("a"), brief("b", { dependsOn: ["a"] }), brief("c")];
  const paused = play(begin("stories", {}, briefs), prepared(), BLOCKED, saved("1"), DISCARDED, PAUSE);
  const steps = (listed) => play(paused, resumed({}, { briefs: listed })).tasks.map(({ id, step }) => `${id} ${step}`);
  expect(steps(briefs)).toEqual(["a failed", "b blocked", "c prepare"]);
  expect(steps(briefs.slice(1))).toEqual(["b waiting", "c prepare"]);
});

test("a story added during a pause waits while the merger works in the project", () => {
  const briefs = [brief("a"), brief("merge", { role: "merger" })];
  const merging = play(begin("stories", { parallel: 2 }, briefs), approved, merged("base", "1"), LANDED);
  expect(standing(play(merging, PAUSE, resumed({}, { briefs: [brief("new"), briefs[1]] })))).toBe("prepare merge");
});

test("a crash during the first run of the checks resumes there", () => {
  const run = play(reloaded(launch("stories", { parallel: 2 }, [brief("a"), brief("b")])), CRASH, resumed());
  expect(standing(run)).toBe("baseline a");
  expect(standing(play(run, started()))).toBe("prepare a, prepare b");
});

test("a commit that crosses a pause is noted, so that it is not made again", () => {
  const landing = play(begin("stories"), approved);
  const run = apply(play(landing, PAUSE), { type: "result", action: decide(landing)[0].id, result: LANDED }, 0);
  expect(standing(play(run, resumed(), rechecked()))).toBe("approved");
});

test.each([
  [{ max: 1 }, [MORE, saved("2")], "--max 11", { max: 2 }],
  [{ maxReviews: 1 }, [...passing("1"), NEEDFIX, ...passing("2"), NEEDFIX], "--max-reviews 3", { maxReviews: 2 }],
])("%o must be raised to go on", (settings, steps, remedy, raised) => {
  const stopped = play(begin("loop", settings), prepared(), steps);
  expect(findLimitToRaise(stopped)).toBe(remedy);
  expect(findLimitToRaise({ ...stopped, settings: { ...stopped.settings, ...raised } })).toBeUndefined();
  expect(standing(play(stopped, resumed(raised), prepared("2"), passing("3"), NEEDFIX))).toBe(stopped.status);
});

test("a promise on the last turn is still judged after a pause", () => {
  const paused = play(begin("loop", { max: 1 }), prepared(), passing("1"), PAUSE);
  expect(findLimitToRaise(paused)).toBeUndefined();
  expect(standing(play(paused, resumed(), prepared("1"), APPROVED, LANDED))).toBe("approved");
});
