import { expect, test } from "vitest";
import { apply } from "../../src/core/apply.ts";
import { decide } from "../../src/core/decide.ts";
import { chooseModel, findWaitEnd } from "../../src/core/models.ts";
import type { Run } from "../../src/core/run.ts";
import { begin, failed, prepared, saved } from "./play.ts";

const MINUTE = 60_000;
const answer = (run: Run, result, now: number) =>
  apply(run, { type: "result", action: decide(run)[0].id, result }, now);
const workerAt = (run: Run, now: number) => chooseModel(apply(run, { type: "tick" }, now), run.tasks[0], "worker").name;

/** The next worker's turn fails, and its checkpoint is taken. */
function fail(run: Run, retryAfterMs: number, now: number) {
  const turn = failed("transient", { retryAfterMs });
  const trace = { ...turn.trace, model: workerAt(run, now) };
  return answer(answer(run, { ...turn, trace }, now), saved("base"), now);
}
const started = () => answer(begin("loop", { model: "a", fallbackModels: ["b"] }), prepared(), 0);

test("the first model comes back when its wait is over", () => {
  const run = fail(started(), 60 * MINUTE, 0);
  expect({
    waitEnd: findWaitEnd(run),
    after59Minutes: workerAt(run, 59 * MINUTE),
    after60Minutes: workerAt(run, 60 * MINUTE),
  }).toEqual({ waitEnd: undefined, after59Minutes: "b", after60Minutes: "a" });
});

test("a short wait is sat out", () => {
  const run = fail(started(), 20_000, 0);
  expect({ findWaitEnd: findWaitEnd(run), workerAt: workerAt(run, 0) }).toEqual({ findWaitEnd: 20_000, workerAt: "a" });
});

test("when all models rest, the run waits for the one that is back first", () => {
  const run = fail(fail(started(), 60 * MINUTE, 0), 5 * MINUTE, 0);
  expect({ findWaitEnd: findWaitEnd(run), workerAt: workerAt(run, 5 * MINUTE) }).toEqual({
    findWaitEnd: 5 * MINUTE,
    workerAt: "b",
  });
});

test("time in which the machine slept is not running time", () => {
  const run = apply(apply(started(), { type: "tick" }, MINUTE), { type: "woke" }, 600 * MINUTE);
  expect(apply(run, { type: "tick" }, 601 * MINUTE).elapsedMs).toBe(2 * MINUTE);
});
