// Bats. A hook in BASH_ENV keeps the TAP that Bats hands to its formatter, and notes each test's file.
import { join } from "node:path";
import type { TestResult } from "../ledger.ts";
import { type RecordSet, readRecordSets } from "./record-sets.ts";
import { describeEarlyStop, type Listing, type Runner } from "./runner.ts";

const runner = "bats";
const RESULT = /^(not )?ok (\d+) (.*?)(?: in \d+ms)?( # skip.*| # timeout after .*)?$((?:\n#.*)*)/gm;
const OUTSIDE_A_TEST = /^(setup|teardown)_(file failed|suite)$/;

function readRun({ output = "", files = "" }: RecordSet): Listing {
  const filesByNumber = new Map([...files.matchAll(/^(\d+) (.*)$/gm)].map(([, number, file]) => [number, file]));
  const tests = [...output.matchAll(RESULT)].map(([, failed, number, title = "", directive, comments]): TestResult => {
    const outcome = failed ? "failed" : directive ? "skipped" : "passed";
    const titles = failed && OUTSIDE_A_TEST.test(title) ? [] : [title];
    return {
      runner,
      file: filesByNumber.get(number),
      titles,
      outcome,
      message: failed && comments?.replace(/^# ?/gm, ""),
    };
  });
  const planned = /^1\.\.(\d+)$/m.exec(output)?.[1];
  if (planned === undefined && tests.length === 0) return {};
  if (tests.length >= Number(planned)) return { tests };
  if (tests.some(({ outcome }) => outcome === "failed")) return { tests, gaps: [describeEarlyStop(runner)] };
  return {
    tests,
    irregularities: [{ kind: "ended-early", runner, message: `Only ${tests.length} of ${planned} tests ended.` }],
  };
}

export const bats: Runner = {
  name: runner,
  prepare: ({ env, hooks }) => ({
    BASH_ENV: join(hooks, "shell", "bats.bash"),
    RALPHPROOF_BASH_ENV: env.BASH_ENV ?? env.RALPHPROOF_BASH_ENV ?? "",
  }),
  read(evidence) {
    // Bats says so before it starts the script that the hook watches.
    const unloaded = `${evidence.stdout}\n${evidence.stderr}`.matchAll(/^not ok 1 bats-gather-tests$((?:\n#.*)*)/gm);
    const tests = Array.from(
      unloaded,
      ([, message]): TestResult => ({ runner, titles: [], outcome: "failed", message }),
    );
    return [...readRecordSets(evidence, runner).map(readRun), ...(tests.length > 0 ? [{ tests }] : [])];
  },
};
