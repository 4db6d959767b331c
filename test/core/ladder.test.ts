import { describe, expect, test } from "vitest";
import { decide } from "../../src/core/decide.ts";
import { chooseModel } from "../../src/core/models.ts";
import type { Run } from "../../src/core/run.ts";
import {
  APPROVED,
  begin,
  brief,
  by,
  checked,
  DISCARDED,
  failed,
  LANDED,
  MORE,
  passing,
  play,
  prepared,
  rechecked,
  reloaded,
  resumed,
  saved,
  standing,
  THREW,
  WAITED,
} from "./play.ts";

const MINUTE = 60_000;
const FALLBACK = { model: "first", fallbackModels: ["second"] };
const SESSION = { type: "session", task: "a", session: "poisoned" };
const BAD_REQUEST = failed("unknown", { message: "Bad image (HTTP 400)." });
const NO_CREDIT = failed("permanent", { cause: "credit" });
const OUTAGE = failed("transient");
const LIMIT = failed("transient", { cause: "limit" });
const BUILT = [prepared(), ...passing("1"), APPROVED, LANDED];

const loop = (settings = {}) => play(begin("loop", settings), prepared(), SESSION);
const backlog = (settings = {}, briefs = ["a", "b", "c"].map((id) => brief(id))) => begin("stories", settings, briefs);
const steps = (run: Run) => run.tasks.map(({ step }) => step).join(" ");
const rungs = (run: Run) => run.climbs.map(({ rung, times }) => (times > 1 ? `${rung} x${times}` : rung));
const modelFor = (run: Run, role = "worker", index = 0) => chooseModel(run, run.tasks[index], role).name;

/** The first action's turn gives this result on the model that is due, and its checkpoint and its wait follow. */
function fail(start: Run, result, times = 1, id = decide(start)[0].task): Run {
  const index = start.tasks.findIndex((task) => task.id === id);
  const role = start.tasks[index].step === "review" ? "reviewer" : "worker";
  const trace = { ...result.trace, model: modelFor(start, role, index) };
  let run = play(start, by(id, { ...result, role, trace }));
  const isDue = (kind: string) => decide(run).some((action) => action.task === id && action.kind === kind);
  if (isDue("checkpoint")) run = play(run, by(id, saved("edited")));
  if (isDue("wait")) run = play(run, by(id, WAITED));
  return times > 1 ? fail(run, result, times - 1, id) : run;
}

const setAside = (run: Run, result = BAD_REQUEST) => play(fail(play(run, prepared()), result, 3), DISCARDED);

describe("in a loop", () => {
  test.each([
    ["unknown", "provider"],
    ["crashed", "crashed"],
  ])("a failure that is %s is tried again, then in a new session, and then pauses as %s", (kind, reason) => {
    const after = [1, 2, 3].map((times) => fail(loop({ max: 1 }), failed(kind), times));
    expect(after.map((run) => ({ standing: standing(run), session: run.tasks[0].turn.session }))).toEqual([
      { standing: "work", session: "poisoned" },
      { standing: "work", session: undefined },
      { standing: `paused, ${reason}`, session: undefined },
    ]);
    expect({ rungs: rungs(after[2]), iterations: after[2].iterations }).toEqual({
      rungs: ["retry", "new_session", "stop"],
      iterations: [],
    });
  });

  test("a resume after that pause has a new session, and the whole ladder again", () => {
    const paused = fail(play(fail(loop(), BAD_REQUEST, 2), SESSION), BAD_REQUEST);
    const run = play(reloaded(paused), resumed(), prepared("edited"));
    expect({ session: run.tasks[0].turn.session, next: standing(fail(run, BAD_REQUEST, 2)) }).toEqual({ next: "work" });
  });

  test("a reply takes the task off the ladder", () => {
    const run = play(fail(loop(), BAD_REQUEST, 2), MORE, saved("1"));
    expect(standing(fail(run, BAD_REQUEST, 2))).toBe("work");
  });

  test("the fallback has the same tries, and then the run pauses", () => {
    const changed = fail(loop(FALLBACK), BAD_REQUEST, 3);
    expect({ model: modelFor(changed), rungs: rungs(fail(changed, BAD_REQUEST, 3)) }).toEqual({
      model: "second",
      rungs: ["retry", "new_session", "fallback", "retry", "new_session", "stop"],
    });
  });

  test("a model that was passed over comes back after ten minutes", () => {
    const changed = fail(loop(FALLBACK), BAD_REQUEST, 3);
    const replyAfter = (ms: number) => play({ ...changed, updatedAt: changed.updatedAt + ms }, MORE, saved("1"));
    expect({ soon: modelFor(replyAfter(MINUTE)), later: modelFor(replyAfter(10 * MINUTE)) }).toEqual({
      soon: "second",
      later: "first",
    });
  });

  test.each(["credit", "login", "model", "region"])("the fallback takes over at once for the %s", (cause) => {
    const run = fail(loop(FALLBACK), failed("permanent", { cause }));
    expect({ standing: standing(run), model: modelFor(run) }).toEqual({ standing: "work", model: "second" });
  });

  test("what no model can mend pauses at once, whatever the fallback", () => {
    expect(rungs(fail(loop(FALLBACK), failed("permanent")))).toEqual(["stop"]);
  });

  test("a lasting outage gets a new session, and a limit keeps its own", () => {
    const session = (result) => fail(loop(), result, 3).tasks[0].turn.session;
    expect({ outage: session(OUTAGE), limit: session(LIMIT) }).toEqual({ outage: undefined, limit: "poisoned" });
  });

  test("the ladder's waits count toward the time budget", () => {
    expect(standing(fail(loop({ maxTime: 5000 }), BAD_REQUEST, 2))).toBe("budget_reached");
  });

  test("the edits of a lost turn are the run's own, so that a rewind takes them back", () => {
    expect(fail(loop(), BAD_REQUEST).moves).toMatchObject([{ kind: "lost", before: "base", after: "edited" }]);
  });

  test("a step that throws three times fails the run, which can be resumed", () => {
    const { status, final, detail } = fail(play(loop(), passing("1").slice(0, 2)), THREW, 3);
    expect({ status, final, detail }).toEqual({ status: "failed", final: false, detail: "git failed" });
  });
});

describe("in a backlog", () => {
  test("the story is set aside with no attempt used, the others are built, and the run is not done", () => {
    const run = play(setAside(backlog()), BUILT, BUILT);
    expect({ steps: steps(run), attempts: run.tasks[0].effort.attempts, cause: run.tasks[0].cause }).toEqual({
      steps: "failed done done",
      attempts: 0,
      cause: "Bad image (HTTP 400).",
    });
  });

  test("a reviewer with no verdict is asked again, then the fallback is, and then the story is set aside", () => {
    const reviewing = play(backlog(FALLBACK), prepared(), passing("1"));
    const changed = fail(reviewing, MORE, 2);
    const run = fail(changed, MORE, 2);
    expect({ reviewer: modelFor(changed, "reviewer"), worker: modelFor(changed), next: standing(run) }).toEqual({
      reviewer: "second",
      worker: "first",
      next: "discard a",
    });
  });

  test("the next story begins with the first model", () => {
    const run = play(fail(play(backlog(FALLBACK), prepared()), BAD_REQUEST, 6), DISCARDED);
    expect(modelFor(run, "worker", 1)).toBe("first");
  });

  test("a fallback without credit does not turn one story's failure into a pause", () => {
    const changed = fail(play(backlog(FALLBACK), prepared()), BAD_REQUEST, 3);
    expect(standing(fail(changed, NO_CREDIT))).toBe("discard a");
  });

  test("two stories in a row that fail alike pause the run, whatever the ids in their words", () => {
    const first = setAside(backlog(), failed("unknown", { message: "Rejected (request req_1f)" }));
    const run = fail(play(first, prepared()), failed("unknown", { message: "Rejected (request req_9c)" }), 3);
    expect({ standing: standing(run), detail: run.detail }).toEqual({
      standing: "paused, provider",
      detail: "a and b failed alike: Rejected (request req_9c)",
    });
  });

  test.each([
    ["in other words", [], failed("unknown", { message: "Bad tool name" }), "failed failed prepare"],
    ["with a story built between them", BUILT, BAD_REQUEST, "failed done failed"],
  ])("two that fail %s are both set aside", (_, between, second, expected) => {
    expect(steps(setAside(play(setAside(backlog()), between), second))).toBe(expected);
  });

  test("a resume takes up what was set aside and what needs it, after the others", () => {
    const briefs = [brief("a"), brief("b"), brief("c"), brief("d", { dependsOn: ["a"] })];
    const paused = fail(play(setAside(backlog({}, briefs)), prepared()), BAD_REQUEST, 3);
    const run = play(reloaded(paused), resumed({}, { briefs }), prepared("edited"));
    expect({ before: steps(paused), after: steps(play(fail(run, BAD_REQUEST, 3), DISCARDED)) }).toEqual({
      before: "failed work waiting blocked",
      after: "waiting failed prepare waiting",
    });
  });

  test.each([
    ["prepare", [], "failed prepare waiting"],
    ["work", [prepared()], "discard waiting waiting"],
    ["check", [prepared(), ...passing("1").slice(0, 3)], "discard waiting waiting"],
    ["review", [prepared(), ...passing("1")], "discard waiting waiting"],
  ])("a story whose %s step keeps throwing is set aside", (_, before, expected) => {
    expect(steps(fail(play(backlog(), before), THREW, 3))).toBe(expected);
  });

  test("the last story keeps its work in place when a step throws, for a resume", () => {
    const run = fail(play(backlog({}, [brief("a")]), prepared(), passing("1")), THREW, 3);
    expect({ status: run.status, final: run.final, steps: steps(run) }).toEqual({
      status: "failed",
      final: false,
      steps: "review",
    });
  });

  test("a check that gives no evidence for one story pauses the run once the others are built", () => {
    const silent = [...passing("1").slice(0, 3), checked("1", "timeout")];
    const run = play(backlog(), prepared(), silent, silent, DISCARDED, BUILT, BUILT, rechecked());
    expect({ standing: standing(run), steps: steps(run), resumed: steps(play(run, resumed())) }).toEqual({
      standing: "paused, unchecked",
      steps: "failed done done",
      resumed: "prepare done done",
    });
  });

  test("a landing that throws after its commit is found, and not made again", () => {
    const run = play(backlog(), prepared(), passing("1"), APPROVED, THREW, LANDED);
    expect(steps(run)).toBe("done prepare waiting");
  });

  test("edits that cannot be saved stop the run, so that no story builds on them", () => {
    const run = play(backlog(), prepared(), passing("1")[0], THREW, THREW, THREW, THREW, THREW, THREW);
    expect({ status: run.status, steps: steps(run) }).toEqual({
      status: "failed",
      steps: "checkpoint waiting waiting",
    });
  });

  describe("half an hour of", () => {
    const working = (briefs?) => play(backlog({}, briefs), prepared());

    test("an outage sets the story aside, as it may be the story's own", () => {
      expect(steps(play(fail(working(), OUTAGE, 10), DISCARDED, BUILT))).toBe("failed done prepare");
    });

    test("an outage that meets the next story too is waited out, and nothing stays set aside", () => {
      const run = fail(play(fail(working(), OUTAGE, 10), DISCARDED, prepared()), OUTAGE, 20);
      expect({ standing: standing(run), steps: steps(run) }).toEqual({
        standing: "work b",
        steps: "waiting work waiting",
      });
    });

    test.each([
      ["a limit", LIMIT, undefined],
      ["an outage with no other story to go on with", OUTAGE, [brief("a"), brief("b", { dependsOn: ["a"] })]],
    ])("%s is waited out", (_, result, briefs) => {
      expect(standing(fail(working(briefs), result, 20))).toBe("work a");
    });
  });
});
