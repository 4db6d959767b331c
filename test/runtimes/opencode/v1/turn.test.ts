import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { parseEvent } from "../../../../src/runtimes/opencode/v1/events.ts";
import { followTurn } from "../../../../src/runtimes/opencode/v1/turn.ts";

// Orders of events that the real host gives only now and then. The shapes are those that it sends.

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function turnUnderWay() {
  const [posts, activities]: unknown[][] = [[], []];
  const turn = followTurn(
    { session: "s", asks: { approve: false, waitMs: 0 }, report: (a) => activities.push(a) },
    (...request) => posts.push(request),
  );
  const send = (type: string, properties: object, sessionID = "s") =>
    turn.handle(parseEvent({ payload: { type, properties: { sessionID, ...properties } } }, () => false)!);
  const status = (type: string, session?: string) => send("session.status", { status: { type } }, session);
  const message = (id: string, completed?: number, more = {}) =>
    send("message.updated", { info: { id, role: "assistant", time: { completed }, ...more } });
  const part = (messageID: string, more: object) =>
    send("message.part.updated", { part: { id: `${messageID}-part`, messageID, ...more } });
  const stored = () => part("prompt", { type: "text", metadata: { ralph: turn.mark } });
  function reply(id: string, text: string) {
    status("busy");
    message(id);
    part(id, { type: "text", text });
    message(id, 1);
    status("idle");
  }
  const outcome = () => Promise.race([turn.ended, Promise.resolve().then(() => "still going")]);
  return { turn, posts, activities, send, status, message, part, stored, reply, outcome };
}

test("an earlier turn's late idles and messages do not end this one", async () => {
  const { status, message, part, stored, reply, outcome } = turnUnderWay();
  status("idle");
  stored();
  status("idle");
  message("old", 1);
  part("old", { type: "text", text: "<promise>DONE</promise>" });
  expect(await outcome()).toBe("still going");
  reply("new", "Working.");
  expect(await outcome()).toEqual({ ended: "replied", text: "Working.", earlierText: "" });
});

test("an idle that comes before Esc's error is stored is still an interruption", async () => {
  const { status, message, part, stored, outcome } = turnUnderWay();
  stored();
  status("busy");
  message("m");
  part("m", { type: "text", text: "<promise>DONE</promise>" });
  status("idle");
  message("m", 1, { error: { name: "MessageAbortedError" } });
  expect(await outcome()).toEqual({ ended: "interrupted" });
});

test("a background subagent is waited for, and so is the turn that it wakes", async () => {
  const { status, stored, reply, outcome } = turnUnderWay();
  stored();
  status("busy", "child");
  reply("first", "Waiting for the helper.");
  await vi.advanceTimersByTimeAsync(60_000);
  status("idle", "child");
  expect(await outcome()).toBe("still going");
  reply("second", "It is back.");
  expect(await outcome()).toMatchObject({ ended: "replied", text: "Waiting for the helper.\n\nIt is back." });
});

test("an abort before the host has begun is sent once it has", async () => {
  const { turn, posts, status, stored, outcome } = turnUnderWay();
  turn.abort();
  stored();
  status("busy");
  expect({ posts, outcome: await outcome() }).toEqual({ posts: [["/session/s/abort"]], outcome: "still going" });
  status("idle");
  expect(await outcome()).toEqual({ ended: "interrupted" });
});

test("a step's cost counts once, however often it is announced", () => {
  const { activities, status, part, stored } = turnUnderWay();
  stored();
  status("busy");
  for (const _ of [1, 2])
    part("m", {
      type: "step-finish",
      cost: 0.5,
      tokens: { input: 1, output: 2, reasoning: 3, cache: { read: 4, write: 5 } },
    });
  expect(activities).toEqual([{ kind: "usage", usage: { cost: 0.5, tokens: 15 } }]);
});

test("a subagent's question is answered when nobody is there", async () => {
  const { posts, send } = turnUnderWay();
  send("question.asked", { id: "q", questions: [{}] }, "child");
  await vi.advanceTimersByTimeAsync(0);
  expect(posts).toEqual([["/question/q/reply", { answers: [[expect.stringContaining("Decide yourself")]] }]]);
});

function begun() {
  const host = turnUnderWay();
  host.stored();
  host.status("busy");
  return host;
}

test.each([
  "complete text idle",
  "text complete idle",
  "open text idle complete",
  "open idle text idle complete idle",
  "idle text complete",
])("an instant model's reply counts when the events are: %s", async (order) => {
  const { status, message, part, outcome } = begun();
  const events = {
    open: () => message("reply"),
    complete: () => message("reply", 1, { parentID: "prompt", finish: "stop" }),
    text: () => part("reply", { type: "text", text: "Done." }),
    idle: () => status("idle"),
  };
  for (const name of order.split(" ")) events[name]();
  expect(await outcome()).toEqual({ ended: "replied", text: "Done.", earlierText: "" });
});

test("Esc before the model's first message is an interruption", async () => {
  const { status, outcome } = begun();
  status("idle");
  await vi.runAllTimersAsync();
  expect(await outcome()).toEqual({ ended: "interrupted" });
});

test("Esc while the host waits to retry is no empty reply", async () => {
  const { status, message, outcome } = begun();
  message("m");
  status("retry");
  message("m", 1);
  status("idle");
  expect(await outcome()).toEqual({ ended: "interrupted" });
});

test("what was said before a retry is not part of the reply", async () => {
  const { status, message, part, outcome } = begun();
  message("m");
  part("m", { id: "first", type: "text", text: "APPROVED" });
  status("retry");
  part("m", { type: "text", text: "NEEDFIX" });
  message("m", 1, { finish: "stop" });
  status("idle");
  expect(await outcome()).toMatchObject({ text: "NEEDFIX" });
});

test.each([true, false])(
  "a step cut off at max_tokens is an ordinary turn with no closing words (call: %s)",
  async (call) => {
    const { status, message, part, outcome } = begun();
    message("m");
    part("m", { type: "text", text: "APPROVED" });
    if (call) part("m", { id: "call", type: "tool", tool: "write", state: { status: "pending" } });
    message("m", 1, { finish: "length" });
    status("idle");
    expect(await outcome()).toEqual({ ended: "replied", text: "", earlierText: "APPROVED" });
  },
);

test.each([
  [{ failure: { kind: "transient", message: "Upstream error" } }, { message: '{"message":"Upstream error"}' }],
  [{ failure: { kind: "transient", message: "Overloaded" } }, { message: '{"message":"Overloaded"}' }],
  [{ failure: { cause: "credit" } }, { message: '{"message":"No","code":402}' }],
  [{ failure: { cause: "credit" } }, { statusCode: 429, isRetryable: true, responseBody: "insufficient_quota" }],
  [{ failure: { kind: "transient" } }, { statusCode: 404, isRetryable: true }],
  [{ failure: { kind: "unknown" } }, { message: "A plugin threw", statusCode: null }],
  [{ ended: "stopped" }, { message: 'The user has specified a rule which prevents you [{"permission":"doom_loop"}]' }],
])("the turn ends as %j on the error %j", async (end, data) => {
  const { send, status, message, outcome } = begun();
  message("m");
  send("session.error", { error: { name: "UnknownError", data } });
  status("idle");
  expect(await outcome()).toMatchObject(end);
});

test("a person's refusal still ends the turn", async () => {
  const { send, status, message, part, outcome } = begun();
  message("m");
  part("m", { type: "tool", tool: "bash", state: { status: "pending" } });
  send("permission.asked", { id: "a", permission: "bash", patterns: ["rm a"] });
  send("permission.replied", { requestID: "a", reply: "reject" });
  message("m", 1, { finish: "tool-calls" });
  status("idle");
  expect(await outcome()).toEqual({ ended: "denied" });
});
