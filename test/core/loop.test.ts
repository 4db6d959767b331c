import { describe, expect, test } from "vitest";
import { apply } from "../../src/core/apply.ts";
import { decide } from "../../src/core/decide.ts";
import { findLimitToRaise } from "../../src/core/limits.ts";
import { checkNotes } from "../../src/core/steps/check.ts";
import { listNextSteps } from "../../src/views/next.ts";
import {
  APPROVED,
  BLOCKED,
  begin,
  CRASH,
  checked,
  clean,
  DECLARED,
  DONE,
  ended,
  failed,
  failing,
  LANDED,
  launch,
  MORE,
  NEEDFIX,
  PAUSE,
  passing,
  play,
  prepared,
  proved,
  QUESTION,
  refused,
  resumed,
  said,
  saved,
  standing,
  started,
  WAITED,
} from "./play.ts";

const silent = (tree: string) => [DONE, saved(tree), clean(tree), checked(tree, "missing")];
const loop = (settings = {}) => play(begin("loop", settings), prepared());
const times = (count: number, steps) => Array.from({ length: count }, () => steps).flat();
const REFUSAL = { outcome: "refused", summary: "removed a test", text: "" };
const DRIFTED = { kind: "drifted" };

test.each([
  ["a reply without the promise goes on", {}, [MORE, saved("1")], "work"],
  ["the worker's APPROVED means nothing", {}, [APPROVED, saved("1")], "work"],
  ["another promise than the one asked for", { promise: "SHIPPED" }, [DONE, saved("1")], "work"],
  ["a promise is inspected first", {}, [DONE, saved("1")], "inspect"],
  ["a refusal skips the check", {}, [DONE, saved("1"), refused("1")], "work"],
  ["a failing check goes back", {}, failing("1"), "work"],
  ["a check that timed out goes back", {}, [DONE, saved("1"), clean("1"), checked("1", "timeout")], "work"],
  ["a check that went missing goes back", {}, [DONE, saved("1"), clean("1"), checked("1", "missing")], "work"],
  ["a second claim without evidence pauses", {}, [...silent("1"), ...silent("2")], "paused, unchecked"],
  ["a first claim without evidence pauses, with no iteration left", { max: 1 }, silent("1"), "paused, unchecked"],
  ["a failure in between begins the count again", {}, [...silent("1"), ...failing("2"), ...silent("3")], "work"],
  ["the user may do without the evidence", { knownFailures: true }, silent("1"), "review"],
  [
    "the user may waive the evidence when resuming, which costs no turn",
    {},
    [
      ...silent("1"),
      ...silent("2"),
      resumed({ knownFailures: true }),
      prepared("2"),
      clean("2"),
      checked("2", "missing"),
    ],
    "review",
  ],
  ["a pass is reviewed", {}, passing("1"), "review"],
  ["an approval ends it", {}, [...passing("1"), APPROVED, LANDED], "approved"],
  ["without review it is only completed", { review: false }, [...passing("1"), LANDED], "completed"],
  [
    "a claim with no change is reviewed too",
    {},
    [DONE, saved("base"), clean("base", { changed: [] }), checked("base")],
    "review",
  ],
  ["an undeclared question goes back", {}, [...passing("1"), proved([QUESTION], { refusal: REFUSAL })], "work"],
  [
    "a declared one is ruled on, even with review off",
    { review: false },
    [...passing("1"), proved([DECLARED])],
    "review",
  ],
  [
    "which is no review of the rest",
    { review: false },
    [...passing("1"), proved([DECLARED]), APPROVED, LANDED],
    "completed",
  ],
  ["a ruling against it goes back", { review: false }, [...passing("1"), proved([DECLARED]), NEEDFIX], "work"],
  [
    "a ruling lapses when the files change",
    { review: false },
    [...passing("1"), proved([DECLARED]), APPROVED, DRIFTED, clean("2"), checked("2"), proved([DECLARED])],
    "review",
  ],
  [
    "what is only listed needs no ruling",
    { review: false },
    [...passing("1"), proved([QUESTION]), LANDED],
    "completed",
  ],
  ["a fix passes every gate again", {}, [...passing("1"), NEEDFIX, ...passing("2"), APPROVED, LANDED], "approved"],
  ["no verdict is asked for again", {}, [...passing("1"), said("Looks fine.")], "review"],
  ["the reviewer's DONE is no verdict", {}, [...passing("1"), DONE, ended({ ended: "timeout" })], "paused, no_verdict"],
  ["BLOCKED pauses", {}, [BLOCKED, saved("1")], "paused, blocked"],
  [
    "BLOCKED outranks DONE",
    {},
    [said("<promise>DONE</promise>\n<promise>BLOCKED</promise>"), saved("1")],
    "paused, blocked",
  ],
  ["a timeout goes on", {}, [ended({ ended: "timeout" }), saved("1")], "work"],
  ["Esc pauses, and keeps the edits", {}, [ended({ ended: "interrupted" })], "paused, interrupted, checkpoint"],
  ["a refused permission pauses", {}, [ended({ ended: "denied" }), saved("1")], "paused, permission"],
  ["a deleted session cancels", {}, [ended({ ended: "deleted" }), saved("1"), resumed()], "cancelled"],
  ["a host that went away is tried again", {}, [failed("crashed"), saved("1"), WAITED], "work"],
  ["files changed after the review", {}, [...passing("1"), APPROVED, DRIFTED, clean("2"), checked("2")], "review"],
  [
    "files that never stop changing",
    { review: false },
    [...passing("1"), ...times(3, [DRIFTED, clean("1"), checked("1")]), DRIFTED],
    "paused, stalled",
  ],
  ["the last turn is used up", { max: 2 }, [MORE, saved("1"), ...failing("2")], "max_reached"],
  ["a promise on the last turn counts", { max: 1 }, [...passing("1"), APPROVED, LANDED], "approved"],
  ["a fix needs a turn", { max: 1 }, [...passing("1"), NEEDFIX], "max_reached"],
  ["a lower cap applies", {}, [{ type: "lower_max", max: 1 }, MORE, saved("1")], "max_reached"],
  ["a higher cap does not apply", { max: 1 }, [{ type: "lower_max", max: 9 }, MORE, saved("1")], "max_reached"],
  [
    "the last fix round is still reviewed",
    { maxReviews: 1 },
    [...passing("1"), NEEDFIX, ...passing("2"), APPROVED, LANDED],
    "approved",
  ],
  [
    "no fix round follows the last one",
    { maxReviews: 1 },
    [...passing("1"), NEEDFIX, ...passing("2"), NEEDFIX],
    "max_reviews_reached",
  ],
  ["an error fails it", {}, [{ type: "error", detail: "disk full" }, saved("1")], "failed"],
])("%s", (_, settings, steps, expected) => {
  expect(standing(play(loop(settings), steps))).toBe(expected);
});

test.each([
  ["failed", "prepare"],
  ["passed", "prepare"],
  ["timeout", "prepare"],
  ["missing", "failed"],
])("a first check run that %s leads to: %s", (verdict, expected) => {
  const run = play(launch("loop", { verify: ["check"] }), started(verdict));
  expect({ standing: standing(run), final: run.final }).toEqual({ standing: expected, final: verdict === "missing" });
});

test("what a check rewrites is inspected and checked again, in every iteration", () => {
  const rewriting = (tree: string) => checked(tree, "passed", { rewrote: ["a.test.js"] });
  const first = play(loop(), DONE, saved("1"), clean("1"), rewriting("2"));
  expect(standing(first)).toBe("inspect");
  const second = play(first, clean("2"), rewriting("3"));
  expect({ standing: standing(second), inCopy: checkNotes.get(second.tasks[0]).inCopy }).toEqual({
    standing: "inspect",
    inCopy: true,
  });
  expect(standing(play(second, clean("3"), checked("3")))).toBe("review");
  expect(standing(play(first, refused("2"), DONE, saved("4"), clean("4"), rewriting("5")))).toBe("inspect");
});

test.each([
  ["Then I will say <promise>DONE</promise> to you.", "", true],
  ["All set.", "<promise>DONE</promise>", true],
  ["All set.", "", false],
])("a tag that did not count is noted: %s %s", (text, earlierText, noted) => {
  expect(play(loop(), ended({ ended: "replied", text, earlierText })).tasks[0].turn).toMatchObject({
    ending: "continued",
    ignoredTag: noted,
  });
});

describe("stalls", () => {
  const turns = (...trees: string[]) => trees.flatMap((tree) => [MORE, saved(tree)]);
  test.each([
    ["nothing changes", turns("base", "base", "base"), 3],
    ["edits flip back and forth", turns("1", "2", "1", "2", "1"), 3],
    ["edits are taken back", turns("1", "base"), 1],
    ["the same failure, whatever is edited", ["1", "2", "3", "4"].flatMap((tree) => failing(tree, "same")), 3],
    ["the same refusal", ["1", "2", "3", "4"].flatMap((tree) => [DONE, saved(tree), refused(tree)]), 3],
    ["new failures", ["1", "2", "3", "4"].flatMap((tree) => failing(tree)), 0],
    ["a new file starts the count again", turns("base", "base", "1", "1"), 1],
    ["a commit starts the count again", [...turns("base", "base"), MORE, saved("base", "commit")], 0],
    [
      "reading new things is not yet a stall",
      ["a", "b", "c", "d"].flatMap((read) => [said("", [read]), saved("base")]),
      0,
    ],
    ["reading new things does not clear a stall", [...turns("base", "base"), said("", ["a"]), saved("base")], 2],
    ["reading the same things is", times(4, [said("", ["a"]), saved("base")]), 3],
    ["turns lost to the provider are not", times(4, [failed("transient"), saved("base"), WAITED]), 0],
  ])("%s", (_, steps, stalls) => {
    const run = play(loop(), steps);
    expect({ stalls: run.tasks[0].effort.stalls, standing: standing(run) }).toEqual({
      stalls,
      standing: stalls === 3 ? "paused, stalled" : "work",
    });
  });

  test("the cap is named when both are reached", () => {
    expect(standing(play(loop({ max: 3 }), turns("base", "base", "base")))).toBe("max_reached");
  });
});

describe("provider failures", () => {
  const outage = [failed("transient"), saved("base"), WAITED];
  const overflow = [failed("overflow"), saved("base")];

  test("the wait doubles up to ten minutes, and uses no iteration", () => {
    const waits = Array.from({ length: 9 }, (_, count) => {
      const run = play(loop({ max: 1 }), times(count, outage), outage.slice(0, 2));
      expect({ standing: standing(run), iterations: run.iterations }).toEqual({ standing: "wait", iterations: [] });
      return (run.tasks[0].turn.retry!.until! - run.updatedAt) / 1000;
    });
    expect(waits).toEqual([5, 10, 20, 40, 80, 160, 320, 600, 600]);
  });

  test("a reply starts the waits afresh, and the provider's own wait is kept", () => {
    const waitOf = (failure) => {
      const run = play(loop(), outage, outage, MORE, saved("1"), failure);
      return run.tasks[0].turn.retry!.until! - run.updatedAt;
    };
    expect({
      byDefault: waitOf(failed("transient")),
      withRetryAfter: waitOf(failed("transient", { retryAfterMs: 7_200_000 })),
    }).toEqual({
      byDefault: 5000,
      withRetryAfter: 7_200_000,
    });
  });

  test.each([
    ["a permanent one", {}, [failed("permanent"), saved("base")], "paused, provider"],
    [
      "a day of them",
      {},
      [failed("transient", { retryAfterMs: 9e9 }), saved("base"), WAITED, ...outage.slice(0, 2)],
      "paused, provider",
    ],
    ["a wait beyond the time budget", { maxTime: 4000 }, outage, "budget_reached"],
    ["a third overflow", {}, times(3, overflow), "paused, provider"],
    [
      "overflows between outages",
      {},
      [...overflow, ...outage, ...overflow, ...outage, ...overflow],
      "paused, provider",
    ],
  ])("%s stops it with no iteration used", (_, settings, steps, expected) => {
    const run = play(loop(settings), steps);
    expect({ standing: standing(run), iterations: run.iterations }).toEqual({ standing: expected, iterations: [] });
  });

  test("the first overflow goes on in a fresh context, after outages too", () => {
    const run = play(loop(), { type: "session", task: "a", session: "full" }, outage, outage, overflow);
    expect({ standing: standing(run), session: run.tasks[0].turn.session }).toEqual({
      standing: "work",
      session: undefined,
    });
  });

  test("a review waits and is asked for again", () => {
    expect(standing(play(loop(), passing("1"), failed("transient"), WAITED, APPROVED, LANDED))).toBe("approved");
  });
});

describe("budgets", () => {
  const spend = (cost: number, tokens: number) => ({ type: "usage", task: "a", usage: { cost, tokens } });
  test.each([
    [{ maxCost: 1 }, "--max-cost <more>"],
    [{ maxTokens: 100 }, "--max-tokens <more>"],
  ])("%o counts every role and stops within a turn", (settings, remedy) => {
    const under = play(loop(settings), spend(0.5, 50), passing("1"), spend(0.25, 25), NEEDFIX);
    expect({ standing: standing(under), usage: under.iterations[0].usage }).toEqual({
      standing: "work",
      usage: { cost: 0.75, tokens: 75 },
    });
    const over = play(under, spend(0.25, 25));
    expect({ standing: standing(over), findLimitToRaise: findLimitToRaise(over) }).toEqual({
      standing: "budget_reached, checkpoint",
      findLimitToRaise: remedy,
    });
  });

  test("time counts while running, and not while paused or dead", () => {
    const resume = (run, now) => apply(run, resumed()(run), now);
    const paused = play(apply(loop({ maxTime: 1000 }), PAUSE, 400), saved("base"));
    const crashed = apply(apply(resume(paused, 50_000), { type: "tick" }, 50_300), CRASH, 90_000);
    const again = resume(crashed, 100_000);
    expect({ elapsedMs: again.elapsedMs, status: apply(again, { type: "tick" }, 100_299).status }).toEqual({
      elapsedMs: 700,
      status: "running",
    });
    expect(apply(again, { type: "tick" }, 100_300).status).toBe("budget_reached");
  });

  test.each([
    [{ maxCost: 1 }, ["price"], "--max-tokens 5M"],
    [{ maxCost: 1, maxTime: 1e9 }, ["price"], "--max-tokens 5M"],
    [{ maxTokens: 1000 }, ["tokens"], "--max-cost 10"],
    [{ maxCost: 1, maxTokens: 1000 }, ["price", "tokens"], "--max-cost none --max-tokens none --max-time 8h"],
  ])("%j pauses at spending with no %j, and goes on with %s", (settings, measures, change) => {
    const run = play(loop(settings), [{ type: "uncounted", model: "p/a", measures }]);
    expect(run).toMatchObject({ status: "paused", reason: "uncounted", detail: expect.stringContaining(change) });
    expect(listNextSteps(run, { place: "shell" }).at(-1).command).toBe(`ralph-loop resume ${change}`);
  });

  test("beside a budget that can count, one that cannot is said once", () => {
    const run = play(
      loop({ maxCost: 1, maxTokens: 1000 }),
      times(2, [{ type: "uncounted", model: "p/a", measures: ["price"] }]),
    );
    expect(run).toMatchObject({
      status: "running",
      warnings: ["--max-cost has no effect on p/a, which reports no price."],
    });
  });
});

describe("results that nobody waits for", () => {
  const start = loop();
  const late = { type: "result", action: decide(start)[0].id, result: DONE } as const;
  test.each([
    ["doubled", [DONE]],
    ["an iteration late", [MORE, saved("1")]],
    ["after a pause", [PAUSE, saved("1")]],
    ["after a resume", [PAUSE, saved("1"), resumed(), prepared("1")]],
  ])("%s", (_, steps) => {
    const run = play(start, steps);
    expect(apply(run, late, 9)).toBe(run);
  });

  test("a verdict that crosses a cancel", () => {
    const reviewing = play(start, passing("1"));
    const cancelled = play(reviewing, { type: "cancel" });
    expect(apply(cancelled, { type: "result", action: decide(reviewing)[0].id, result: APPROVED }, 9)).toBe(cancelled);
  });
});

test.each([
  ["approved", [...passing("1"), APPROVED, LANDED]],
  ["cancelled", [{ type: "cancel" }, saved("1")]],
])("%s is final", (status, steps) => {
  const later = [
    PAUSE,
    CRASH,
    { type: "error", detail: "late" },
    { type: "cancel", resumable: true },
    resumed(),
    { type: "tick" },
  ];
  for (const event of later) expect(standing(play(loop(), steps, event))).toBe(status);
});

test("the first stop stands, and only a cancel overrides it", () => {
  const paused = play(
    loop(),
    BLOCKED,
    saved("1"),
    CRASH,
    { type: "error", detail: "late" },
    { type: "hint", text: "Go" },
  );
  expect(paused).toMatchObject({ status: "paused", reason: "blocked", detail: "I need a key.", hints: ["Go"] });
  expect(standing(play(paused, { type: "cancel", resumable: true }, resumed()))).toBe("prepare");
});
