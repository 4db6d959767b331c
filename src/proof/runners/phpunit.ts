// PHPUnit. A file that PHP runs before each script asks it for a JUnit report.
import { delimiter, join } from "node:path";
import { parseJunit } from "./junit-xml.ts";
import { describeEarlyStop, type Listing, type Runner } from "./runner.ts";

const runner = "phpunit";

export const phpunit: Runner = {
  name: runner,
  // An empty entry stands for the system's own folder.
  prepare: ({ env, hooks }) => ({ PHP_INI_SCAN_DIR: [env.PHP_INI_SCAN_DIR ?? "", join(hooks, "php")].join(delimiter) }),
  read({ records, hasPassed }) {
    const message = "PHPUnit exited before its tests had run.";
    const failure: Listing = { tests: [{ runner, titles: [], outcome: "failed", message }] };
    const listings = records(runner).map((report): Listing => {
      // The file is made at the start, and written at the end.
      if (report.text !== "") return parseJunit(runner, report);
      return hasPassed ? { irregularities: [{ kind: "ended-early", runner, message }] } : failure;
    });
    if (hasPassed) return listings;
    if (records("phpunit-started").length > listings.length) listings.push(failure);
    if (records("phpunit-stops").length > 0) listings.push({ gaps: [describeEarlyStop(runner)] });
    return listings;
  },
};
