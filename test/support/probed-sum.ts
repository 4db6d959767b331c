// One task on `BROKEN_SUM` that goes through a probe, a rejection, a fix and an approval. Each reply follows from what
// the prompt says that Ralph has run, so the task ends only if the probe really ran on both versions.
import { DONE, type ModelRequest, probe, verdictWith, work } from "./model/script.ts";

const NEGATIVE = `node -e 'import("./sum.mjs").then(({ sum }) => { console.log("got", sum(-2, 3)); process.exit(sum(-2, 3) === 1 ? 0 : 1); })'`;
const REQUIREMENT = "negative numbers add up";

/** How a prompt shows the probe's results after the first fix. */
export const PROBE_FAILED = /old code it exits with 1:\n```\ngot -5\n[^]*new code it exits with 1:\n```\ngot 5\n/;

/** The first fix passes the project's test, and is wrong for a negative number. `then` is a further command. */
export function fixSum(request: ModelRequest, then = "true") {
  const body = PROBE_FAILED.test(request.prompt) ? "a + b" : "Math.abs(a) + b";
  return work(request, [{ shell: `echo 'export const sum = (a, b) => ${body};' > sum.mjs && ${then}` }], DONE);
}

/** `first` is a command with which the probe begins. */
export function reviewSum({ prompt }: ModelRequest, first = "true"): string {
  if (prompt.includes("On the new code it exits with 0")) return verdictWith(`met | ${REQUIREMENT} | probe negative`);
  if (PROBE_FAILED.test(prompt)) return verdictWith(`unmet | ${REQUIREMENT} | probe negative`);
  return probe("negative", `${first}\n${NEGATIVE}`);
}
