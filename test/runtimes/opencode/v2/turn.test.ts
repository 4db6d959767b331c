import { expect, test } from "vitest";
import type { Api } from "../../../../src/runtimes/opencode/v2/api.ts";
import { parseEvent } from "../../../../src/runtimes/opencode/v2/events.ts";
import { followTurn } from "../../../../src/runtimes/opencode/v2/turn.ts";

type Event = [type: string, data?: object];

function endOf(...events: Event[]) {
  const turn = followTurn({ session: "s", asks: { approve: false, waitMs: 0 }, report: () => undefined }, {} as Api);
  const opening: Event[] = [
    ["inbox.enqueued", { inboxID: "i", item: { payload: { metadata: { ralph: turn.mark } } } }],
    ["inbox.delivered", { inboxID: "i" }],
  ];
  for (const [type, data] of [...opening, ...events])
    turn.handle(parseEvent({ type: `session.${type}`, data: { sessionID: "s", ...data } }, () => false)!);
  return turn.ended;
}

const APPROVAL: Event = ["text.ended", { assistantMessageID: "m", ordinal: 0, text: "APPROVED" }];

test("a turn that ends with no step of the model's is no reply", async () => {
  expect(await endOf(["execution.succeeded"])).toMatchObject({ ended: "failed", failure: { kind: "transient" } });
});

test("words that were cut off are not the closing ones", async () => {
  const cut: Event = ["step.ended", { assistantMessageID: "m", finish: "length" }];
  expect(await endOf(APPROVAL, cut, ["execution.succeeded"])).toMatchObject({ text: "", earlierText: "APPROVED" });
});

test.each([
  ["transient", { type: "provider.unknown", message: "Upstream error", status: 200 }],
  ["unknown", { type: "provider.invalid-request", message: "prompt token count of 9 exceeds the limit of 8" }],
  ["permanent", { type: "provider.internal", message: "No", status: 503, response: { body: "model_not_found" } }],
  ["unknown", "an error of an unknown shape"],
])("a failure is %s for %j", async (kind, error) => {
  expect(await endOf(APPROVAL, ["execution.failed", { error }])).toMatchObject({ ended: "failed", failure: { kind } });
});
