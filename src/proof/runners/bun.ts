// Bun's own runner, which BUN_OPTIONS asks for a JUnit report.
import { join } from "node:path";
import { toPrintable } from "../../lib/text.ts";
import { parseJunit } from "./junit-xml.ts";
import { describeEarlyStop, type Listing, type Runner } from "./runner.ts";

const runner = "bun";
const UNHANDLED_ERROR = /^(?:(?:::group::)?(.+):\n+)?# Unhandled error between tests\n-+\n((?:(?!-{20}).*\n){0,20})/gm;

export const bun: Runner = {
  name: runner,
  prepare({ env, records, mentions }): Record<string, string> {
    // Every program that is built with Bun reads this variable. A report of the user's own is left as it is.
    if (!mentions("bun test") || mentions("junit") || /\s/.test(records)) return {};
    const options = `--reporter=junit --reporter-outfile=${join(records, "bun.report.xml")}`;
    return { BUN_OPTIONS: `${env.BUN_OPTIONS ?? ""} ${options}`.trim() };
  },
  read({ records, stdout, stderr, hasPassed }) {
    const [report] = records(runner);
    if (!report && !stdout.includes("bun test ")) return [];
    const output = toPrintable(`${stdout}\n${stderr}`);
    const count = (line: RegExp): number => output.match(line)?.length ?? 0;
    const starts = count(/^bun test v\d/gm);
    const ends = count(/^Ran \d+ tests? across |^No tests found|^.* did not match any/gm);
    const listings: Listing[] = report ? [parseJunit(runner, report)] : [];
    if (report && starts > 1) listings.push({ gaps: ["bun: only the last of its runs is listed"] });
    if (count(/^Bailed out after /gm) > 0) listings.push({ gaps: [describeEarlyStop(runner)] });
    // The report leaves out a file that does not load.
    for (const [, file, message] of hasPassed ? [] : output.matchAll(UNHANDLED_ERROR))
      listings.push({ tests: [{ runner, file, titles: [], outcome: "failed", message }] });
    // The summary is on the other stream, which a command may have thrown away.
    if (hasPassed && !report && starts > ends && stderr !== "")
      listings.push({
        irregularities: [{ kind: "ended-early", runner, message: "Bun exited before its tests had run." }],
      });
    return listings;
  },
};
