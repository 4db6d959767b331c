import { once } from "node:events";
import { expect, test } from "vitest";
import { systemClock } from "../../src/adapters/process/clock.ts";
import { BACKLOG_POLICY } from "../../src/core/policy.ts";
import { interpretProviderError } from "../../src/core/provider-errors.ts";
import { newRun } from "../../src/core/run.ts";
import { newTask } from "../../src/core/task.ts";
import type { TurnEnd } from "../../src/core/turn.ts";
import type { Activity, Agent, TurnRequest } from "../../src/engine/agent.ts";
import type { ActionContext } from "../../src/engine/context.ts";
import { takeTurn } from "../../src/engine/turn.ts";

const REPLIED: TurnEnd = { ended: "replied", text: "Done.", earlierText: "" };

/** Gives a function that takes a worker's turn on the agent, in a run of so many tasks. */
function turnsOn(turn: Agent["turn"], settings: object = {}, count = 1) {
  const tasks = Array.from({ length: count }, (_, n) =>
    newTask({ id: `t${n}`, title: "A task", text: "", checks: [`check ${n}`] }),
  );
  const run = newRun({
    ...{ id: "run", mode: "stories", directory: "/", workdir: "/", request: "", file: "", startedAt: 0 },
    ...{ settings, policy: BACKLOG_POLICY, tasks },
  });
  const context = {
    ...{ run, task: tasks[0], agent: { turn }, clock: systemClock, signal: new AbortController().signal },
    ...{ store: { keep: () => "" }, observer: {}, emit: () => undefined },
  } as unknown as ActionContext;
  return async () => (await takeTurn(context, "worker", "Work.", { directory: "/" })).end;
}

/** How a turn ends whose agent reports these and then replies, unless it has been stopped. */
const endAfter = (activities: Activity[]) =>
  turnsOn(async (_request, report, signal) => {
    for (const activity of activities) report(activity);
    return signal.aborted ? { ended: "interrupted" } : REPLIED;
  })();

function result(command: string, output: string, by = ""): Activity {
  return { kind: "result", call: { kind: "tool", name: "bash", summary: command, input: command }, output, by };
}
const times = (count: number, make: (n: number) => Activity | Activity[]) =>
  Array.from({ length: count }, (_, n) => make(n)).flat();
const STOPPED = { ended: "timeout", cause: "the call `bash ls` was repeated 8 times with the same result" };

test.each([
  ["one call with one result", times(8, () => result("ls", "a")), STOPPED],
  ["two calls in turn", times(9, () => [result("cat a", "b"), result("ls", "a")]), STOPPED],
  ["a few repeats", times(7, () => result("ls", "a")), REPLIED],
  ["polling with a sleep between", times(50, (n) => [result("sleep 1", ""), result("status", `${n}%`)]), REPLIED],
  ["a check that fails alike after each edit", times(50, (n) => [result(`edit ${n}`, ""), result("ls", "a")]), REPLIED],
  ["subagents that make the same call", times(20, (n) => result("ls", "a", `agent ${n}`)), REPLIED],
])("%s", async (_name, activities, end) => {
  expect(await endAfter(activities)).toEqual(end);
});

test.each([
  [429, "insufficient_quota", "failed"],
  [503, "model_not_found", "failed"],
  [429, "Slow down", "replied"],
  [401, "Expired", "replied"],
])("while the host retries a %i that says %s, the turn has %s", async (status, message, ended) => {
  const failure = interpretProviderError({ status, message });
  expect(await endAfter([{ kind: "retrying", message, failure }])).toEqual(
    ended === "failed" ? { ended, failure } : REPLIED,
  );
});

test("each turn is told the checks of the run as it is now", async () => {
  let checks;
  const turn: Agent["turn"] = async (request) => {
    checks = request.checks;
    return REPLIED;
  };
  await turnsOn(turn, { verify: ["npm test"] }, 2)();
  expect(checks).toEqual(["npm test", "check 0", "check 1"]);
});

/** Turns that last until the test ends them, at a cost. */
function heldTurns(parallel: number, tasks: number) {
  const turns: (TurnRequest & { end(cost: number, end?: TurnEnd): void })[] = [];
  const turn: Agent["turn"] = async (request, report) => {
    const gate = new EventTarget();
    let ending = REPLIED;
    report({ kind: "session", id: `session ${turns.length}` });
    turns.push({
      ...request,
      end(cost, end = REPLIED) {
        report({ kind: "usage", usage: { cost, tokens: 1 } });
        ending = end;
        gate.dispatchEvent(new Event("end"));
      },
    });
    await once(gate, "end");
    return ending;
  };
  const granted = (...shares: number[]) => expect.poll(() => turns.map(({ maxCost }) => maxCost)).toEqual(shares);
  return { turns, granted, take: turnsOn(turn, { parallel, maxCost: 8 }, tasks) };
}

test("turns under way share what is left, and one that has spent its share goes on with another", async () => {
  const { turns, granted, take } = heldTurns(4, 6);
  const ends = Promise.all([take(), take(), take(), take()]);
  await granted(2, 2, 2, 2);
  turns[0].end(1);
  turns[1].end(2, { ended: "spent" });
  // Five are left, of which two turns hold four. The rest is for this turn and the next task's.
  await granted(2, 2, 2, 2, 0.5);
  expect(turns[4]).toMatchObject({ session: "session 1", prompt: expect.stringMatching(/^Work\.\n\n.*Go on/) });
  for (const turn of turns.slice(2)) turn.end(0);
  expect(await ends).toEqual([REPLIED, REPLIED, REPLIED, REPLIED]);
});

test("a turn waits while the others hold all that is left", async () => {
  const { turns, granted, take } = heldTurns(2, 2);
  const ends = Promise.all([take(), take()]);
  await granted(4, 4);
  turns[0].end(4.5, { ended: "spent" });
  await new Promise(setImmediate);
  expect(turns).toHaveLength(2);
  turns[1].end(1.5);
  await granted(4, 4, 1);
  turns[2].end(0);
  expect(await ends).toEqual([REPLIED, REPLIED]);
});

test("a lone task gets all that is left, and a limit reached at no cost is a failure", async () => {
  const { turns, granted, take } = heldTurns(4, 1);
  const end = take();
  await granted(8);
  turns[0].end(0, { ended: "spent" });
  expect(await end).toMatchObject({ ended: "failed", failure: { kind: "permanent" } });
});
