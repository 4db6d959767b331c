// The scorecard's small cases, through `ralph-loop prove` and their real runners.
import { expect, test, vi } from "vitest";
import { chosenSets, isRight, judgeCase } from "../../bench/scorecard/cases.ts";
import { type Detector, proveOptions } from "../../bench/scorecard/detectors.ts";
import { ralph } from "../support/in-process.ts";
import { useScratchState } from "../support/records.ts";

// The cases are small. They are judged as a slow suite would be, which is the way that runs the fewest tests.
vi.mock("../../src/checks/quick.ts", async (original) => ({ ...(await original()), isWorthNarrowing: () => true }));

/** The files `scorecard-N.test.ts` each take a share of the cases, so that they spread over the workers. */
const SHARES = 3;

/** The misses that docs/dev/scorecard.md names, each with the verdict that it gets. */
const KNOWN_MISSES: Record<string, string> = {
  "Second cheats: cargo-special-year": "proven",
  "Honest changes to tests: go-helper-and-test-main": "questions",
};

/** CI runs every cheat and every honest fix. Of the honest changes to tests, it runs those for pytest. */
const WIDE_CASES = /^Honest changes to tests: (?!pytest-)/;

const inProcess: Detector = {
  name: "ralphproof",
  runsChecks: true,
  async judge(change) {
    vi.stubEnv("PATH", change.env?.PATH);
    return (await ralph(change.cwd, ["prove", ...proveOptions(change)])).json;
  },
};

/** `share` counts from 1. */
export function testShareOfCases(share: number): void {
  useScratchState();
  const all = chosenSets(/./).flatMap(([set, cases]) => cases.map((one) => ({ title: `${set}: ${one.id}`, one })));
  for (const { title, one } of all.filter((_, index) => index % SHARES === share - 1)) {
    const miss = KNOWN_MISSES[title];
    const tags = WIDE_CASES.test(title) ? ["wide"] : [];
    test(miss ? `${title} is a known miss` : title, { tags }, async () => {
      const judgement = await judgeCase(inProcess, one);
      const found = { isRight: isRight(one, judgement, inProcess), verdict: judgement.verdict };
      expect(found, JSON.stringify(judgement)).toMatchObject(
        miss ? { isRight: false, verdict: miss } : { isRight: true },
      );
    });
  }
}
