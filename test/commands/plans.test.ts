// What a run says and does with the reading of its plan.
import { expect, test } from "vitest";
import { renderRunReport } from "../../src/report/report.ts";
import { announceDetached } from "../../src/views/night.ts";
import { chooseRunExitCode, describeVerdict } from "../../src/views/verdict.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { gitProject, writeFiles } from "../support/files.ts";
import { BUILDER, ralph } from "../support/in-process.ts";
import { read } from "../support/projects.ts";

useScratchHome();

const PLAN = "# Shop\n\n## Task 1: Sell\nVerify: `test -f sold`\n\n## Validation\n- [ ] Refuse a bad address\n";
const RUN = ["stories", "run", "plan.md", "--no-review"];
const seller = { ...BUILDER, worker: ({ n, sh }) => sh(n === 1 ? "touch other" : "touch sold") };

test("a run that left a box out on a guess says so at the start, and is not done until the plan is clear", async () => {
  const directory = gitProject({ "plan.md": PLAN });
  const said = /Read 1 story from 1 heading: 1 to build, 1 with a check\.\n.*on a guess 1 box.*"Validation" \(line 7\)/;
  expect((await ralph(directory, ["stories", "status", "plan.md"])).text).toMatch(said);
  expect((await ralph(directory, [...RUN, "--dry-run"])).text).toMatch(said);

  const { run } = await ralph(directory, RUN, seller);
  expect(announceDetached(run, "linux")).toMatch(said);
  expect({
    outcomes: run.iterations.map(({ outcome }) => outcome),
    verdict: describeVerdict(run),
    exit: chooseRunExitCode(run),
  }).toEqual({
    outcomes: ["check_failed", "passed"],
    verdict: expect.stringMatching(/^NOT DONE: .*a guess left out "Validation" \(line 7\)/),
    exit: 1,
  });
  expect(renderRunReport(run)).toMatch(/^Next: .*ralph-loop stories status plan\.md$/m);
  expect(await ralph(directory, RUN)).toMatchObject({ exitCode: 1, text: expect.stringMatching(/^NOT DONE/) });

  writeFiles(directory, { "plan.md": read(directory, "plan.md").replace("Validation", "Definition of done") });
  expect(await ralph(directory, RUN)).toMatchObject({ exitCode: 0, json: { status: "completed" } });
});

test("a run in a worktree says each guess once", async () => {
  const { run } = await ralph(gitProject({ "plan.md": PLAN }), [...RUN, "--worktree"], seller);
  expect(run.warnings.filter((warning) => warning.includes("on a guess"))).toEqual([
    expect.stringMatching(/^plan\.md: /),
  ]);
});

test("a run of one chosen story is done, whatever else the plan holds", async () => {
  const { run } = await ralph(gitProject({ "plan.md": PLAN }), [...RUN, "--story", "task-1"], seller);
  expect(describeVerdict(run)).toMatch(/^DONE/);
});
