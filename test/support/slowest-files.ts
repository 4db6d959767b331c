import { relative } from "node:path";
import type { Reporter, TestModule } from "vitest/node";

const SHOWN = 15;

/** The seconds for which a file held a worker, with its imports. */
function measureFile(file: TestModule) {
  const { prepareDuration, setupDuration, collectDuration, duration } = file.diagnostic();
  const seconds = (prepareDuration + setupDuration + collectDuration + duration) / 1000;
  return { seconds, name: `${relative(file.project.config.root, file.moduleId)} (${file.project.name})` };
}

/** Ends a run with the times of its slowest files. */
export const slowestFiles: Reporter = {
  onTestRunEnd(files) {
    if (files.length < 2) return;
    const times = files.map(measureFile).sort((a, b) => b.seconds - a.seconds);
    const total = times.reduce((sum, { seconds }) => sum + seconds, 0);
    console.log(`\nThe slowest of ${times.length} files, which took ${total.toFixed(0)} s over all workers:`);
    for (const { seconds, name } of times.slice(0, SHOWN)) console.log(`${seconds.toFixed(1).padStart(7)} s  ${name}`);
  },
};
