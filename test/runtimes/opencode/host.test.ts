import { expect, onTestFinished, test, vi } from "vitest";
import { InputError, SetupError } from "../../../src/lib/errors.ts";
import { HostRefusal, retryUntilReady, toTurnEnd } from "../../../src/runtimes/opencode/host.ts";

const refusal = (status: number) => new HostRefusal(status, `OpenCode answered ${status}`);

test("a host that never gets ready is given up after two minutes, with the remedy", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const request = vi.fn(async () => {
    vi.setSystemTime(Date.now() + 50_000);
    throw refusal(503);
  });
  await expect(retryUntilReady("/project", request)).rejects.toStrictEqual(
    new SetupError("OpenCode answered 503, for 2 minutes. Try again, or check whether one of its plugins hangs."),
  );
  expect(request).toHaveBeenCalledTimes(3);
});

test.each([400, 500])("a host that answers %i cannot open the project, and is not asked again", async (status) => {
  const request = vi.fn().mockRejectedValue(refusal(status));
  await expect(retryUntilReady("/project", request)).rejects.toStrictEqual(
    new InputError(`OpenCode answered ${status}. Check OpenCode's config for /project.`),
  );
  expect(request).toHaveBeenCalledTimes(1);
});

test.each([
  [400, "unknown"],
  [500, "unknown"],
  [503, "transient"],
])("the host's own %i in a turn is a %s failure", (status, kind) => {
  expect(toTurnEnd(refusal(status), new AbortController().signal)).toMatchObject({ failure: { kind } });
});
