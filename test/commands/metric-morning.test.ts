// What a person reads after a run with a number as its goal, and what its worker is told after a long one.
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import type { Run } from "../../src/core/run.ts";
import { iterationSchema } from "../../src/core/run-schema.ts";
import { buildTryPrompt } from "../../src/prompts/try.ts";
import { buildReport } from "../../src/views/report/data.ts";
import { renderPullRequestBody } from "../../src/views/report/markdown.ts";
import { chooseTitle } from "../../src/views/report/summaries.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { gitProject, scratch } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { read } from "../support/projects.ts";

useScratchHome();

const TRIES = [
  ["Sort the imports", "171"],
  ["Rewrite <b>all</b>", "253"],
  ["Break the counter", "many"],
  ["Name the lambdas", "90"],
];
let directory: string;
let run: Run;

beforeAll(async () => {
  directory = gitProject({ errors: "292" });
  const args = ["Fix the lint errors", "--minimize", "cat errors", "--target", "0", "--max", "4", "--worktree"];
  ({ run } = await ralph(directory, args, {
    worker({ n, write }) {
      const [title, errors] = TRIES[n - 1];
      write({ errors });
      return `<change-summary>\n${title}\nWhy, number ${n}.\n</change-summary>`;
    },
  }));
});

test("the report leads with start, best and target, and offers the gains of a run that fell short", async () => {
  const { text } = await ralph(directory, ["report"]);
  expect(text).toMatch(
    /^NOT DONE: start 292, best 90 \(-69.2%\), target 0; used all 4 iterations\.\n2 of 4 tries kept/,
  );
  expect(text).toMatch(/2 +Rewrite <b>all<\/b> · 253 · not kept: worse than 171/);
  expect(text).toContain(`To merge: 2 gains, committed on ${run.worktree.branch}.\n`);
  expect(text).toContain(`git merge ${run.worktree.branch}`);
});

test("a try that was not kept stays in the record", async () => {
  expect((await ralph(directory, ["diff", "2"])).text).toMatch(/-171[^]*\+253/);
});

test("the page has a mark for every try", async () => {
  const folder = scratch();
  await ralph(directory, ["report", "--html", join(folder, "page.html")]);
  const chart = /<figure class="tries">.*?<\/figure>/s.exec(read(folder, "page.html"))[0];
  const marks = Array.from(chart.matchAll(/<\/title><\w+ class="(\w+)"/g), ([, kind]) => kind);
  expect(marks).toEqual(["kept", "lost", "unmeasured", "kept"]);
  expect(chart).not.toContain("<b>");
});

test("the pull request lists each gain, and no other try", () => {
  const report = buildReport(run, { total: undefined, place: "shell", inPullRequest: true, mask: (text) => text });
  const [described] = renderPullRequestBody(report, { isDraft: true, notes: [] }).split("### Requirements");
  expect(chooseTitle(run, report.summaries, run.request, [])).toBe("Fix the lint errors (292 → 90)");
  expect(described).toMatch(/Sort the imports \W*292 → 171[^]*number 1[^]*Name the lambdas \W*171 → 90[^]*number 4/);
  expect(described).not.toContain("Rewrite");
});

test("the worker's prompt stays small after 300 tries", () => {
  const iterations = Array.from({ length: 300 }, (_, index) =>
    iterationSchema.parse({
      ...run.iterations[index % 4],
      n: index + 1,
      idea: `Idea ${index + 1} ${"with many words ".repeat(7)}`,
    }),
  );
  const prompt = buildTryPrompt({ ...run, iterations }, run.tasks[0]);
  expect(prompt).toMatch(/Best so far: 90\. Target: 0\.[^]*\n300 \| Idea 300 /);
  expect(prompt.length).toBeLessThan(6000);
});
