import { expect, test } from "vitest";
import { summariseEdits } from "../../src/adapters/builds/edits.ts";
import { traceBuilds } from "../../src/adapters/builds/trace.ts";
import { nameBuild } from "../../src/formats/builds.ts";

/** How often the builds' edits are read, when each story has added a line to one file and no commit names it. */
function countReads(size: number): number {
  let reads = 0;
  const commits = Array.from({ length: size }, (_, n) => ({
    message: "",
    files: [{ path: "index.js", added: [`export${n}`], removed: [] }],
  }));
  const builds = commits.map(({ files }, n) => {
    const summary = summariseEdits(files);
    // A build that has no edit of its own is traced as it is given, so that its reads can be counted.
    return {
      ...summary,
      key: nameBuild("run", `${n}`),
      story: `${n}`,
      hasMarkedPlan: false,
      get edits() {
        reads++;
        return summary.edits;
      },
    };
  });
  const presence = traceBuilds(builds, [], commits);
  expect([...presence.values()].filter(Boolean)).toHaveLength(size);
  return reads;
}

test("ten times the builds in one file cost at most ten times as much to trace", () => {
  expect(countReads(200)).toBeLessThanOrEqual(10 * countReads(20));
});
