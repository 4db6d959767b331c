import { join } from "node:path";
import { expect, test } from "vitest";
import { commits } from "../support/backlogs.ts";
import { gitProject, writeFiles } from "../support/files.ts";
import { APPROVED } from "../support/model/script.ts";
import { read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { NEEDFIX, type Script, status, superRalph, useScratchHome } from "./scenario.ts";

useScratchHome();

/** The project's test runner is the shell, which starts much sooner than any other. */
const RUNNER = { verify: ["sh"], attempts: 2 };
const task = (id: string, more = {}) => ({
  id,
  title: `Part ${id}`,
  acceptanceCriteria: ["It works"],
  validationCommand: `sh ${id}.test.sh`,
  ...more,
});
const team = (plan: object = { stories: [task("a")] }): Script => ({
  planner: () => JSON.stringify(plan),
  tester: ({ id, sh }) => sh(`echo 'test -f ${id}.txt' > ${id}.test.sh`),
  worker: ({ id, sh }) => sh(`touch ${id}.txt`),
  debugger: () => "The name is wrong. 1. Rename it.",
});
const roles = ({ turns }) => turns.map(({ role }) => role).join(" ");

test("a task that is true already passes once the judge accepts its passing tests", { tags: "wide" }, async () => {
  const directory = gitProject({ "a.txt": "" });
  const result = await superRalph(directory, RUNNER, { ...team(), worker: () => "It is there." });
  expect({ ending: result.ending, roles: roles(result), commits: commits(directory) }).toEqual({
    ending: "approved",
    roles: "planner tester tester judge worker judge",
    commits: ["a: Part a: a.test.sh"],
  });
});

test("with no judge, tests that do not fail first go back, three times at most", { tags: "wide" }, async () => {
  const directory = gitProject();
  const result = await superRalph(
    directory,
    { ...RUNNER, review: false },
    { ...team(), tester: ({ sh }) => sh("echo true > a.test.sh") },
  );
  expect({ roles: roles(result), cause: result.run.tasks[0].cause }).toEqual({
    roles: "planner tester tester tester",
    cause: "no acceptable tests (the new tests do not fail)",
  });
  expect(result.prompts("tester")[1]).toMatch(
    /earlier try.*a\.test\.sh[^]*passes although you were to implement nothing/,
  );
  expect({ commits: commits(directory), gitStatus: status(directory) }).toEqual({ commits: [], gitStatus: [] });
});

test("a judge who rejects all tests is asked three times", { tags: "wide" }, async () => {
  const result = await superRalph(gitProject(), RUNNER, { ...team(), judge: () => NEEDFIX });
  expect({ status: result.run.status, roles: roles(result) }).toEqual({
    status: "failed",
    roles: "planner tester judge tester judge tester judge",
  });
});

test("a judge who rejects all fix plans is asked three times, and the worker still learns what was wrong", {
  tags: "wide",
}, async () => {
  const judge = ({ prompt }) => (prompt.includes("· tests]") ? APPROVED : NEEDFIX);
  const result = await superRalph(gitProject(), RUNNER, { ...team(), judge });
  expect(roles(result)).toBe(`planner tester judge worker judge ${"debugger judge ".repeat(3)}worker judge`);
  expect(result.prompts("worker")[1]).toContain("It needs a comment.");
  expect(result.prompts("worker")[1]).not.toContain("Rename it");
  expect(result.prompts("judge")[1].split("What the task asks for: all of it works")).toHaveLength(2);
});

test("a worker who changes a locked test fails that attempt, and a person may change it during a pause", async () => {
  const directory = gitProject();
  const worker = ({ n, sh, pause }) => (n === 1 ? sh("echo true > a.test.sh") : pause());
  const paused = await superRalph(directory, { ...RUNNER, attempts: 4 }, { ...team(), worker });
  expect({ outcomes: paused.outcomes[0], "a.test.sh": read(directory, "a.test.sh") }).toEqual({
    outcomes: "changed a locked test (a.test.sh)",
    "a.test.sh": "test -f a.txt\n",
  });
  writeFiles(directory, { "a.test.sh": "test -e a.txt\n" });
  expect((await paused.resume(team())).ending).toBe("approved");
  expect({ commits: commits(directory), "a.test.sh": read(directory, "a.test.sh") }).toEqual({
    commits: ["a: Part a: a.test.sh a.txt"],
    "a.test.sh": "test -e a.txt\n",
  });
});

test.each([
  [
    "a command that is no test runner",
    { stories: [task("a", { validationCommand: "touch ran" })] },
    "validationCommand",
  ],
  [
    "shell syntax after a runner",
    { stories: [task("a", { validationCommand: "npm test; touch ran" })] },
    "validationCommand",
  ],
  ...wideOnly(
    ["no JSON", "I would start with the database.", "JSON"],
    ["an unknown dependency", { stories: [task("a", { dependsOn: ["ghost"] })] }, "ghost"],
  ),
])("a plan with %s is asked for three times, and nothing of it is run", async (_, plan, problem) => {
  const directory = gitProject();
  const result = await superRalph(directory, RUNNER, {
    planner: () => (typeof plan === "string" ? plan : JSON.stringify(plan)),
  });
  expect({ roles: roles(result), ending: result.ending }).toEqual({
    roles: "planner planner planner",
    ending: expect.stringContaining("failed: the planner gave 3 unusable replies"),
  });
  expect(result.prompts("planner")[1].split("could not be used\n")[1].split("\n")[0]).toContain(problem);
  expect({ gitStatus: status(directory), "workspace/plan.json": read(directory, "workspace/plan.json") }).toEqual({
    gitStatus: [],
    "workspace/plan.json": undefined,
  });
});

test("the fallback plans when the first model's replies are unusable", async () => {
  const planner = (turn) => (turn.model === "p/b" ? team().planner(turn) : "No plan.");
  const settings = { ...RUNNER, model: "p/a", fallbackModels: ["p/b"] };
  const { run } = await superRalph(gitProject(), settings, { ...team(), planner });
  expect({ status: run.status, rungs: run.climbs.map(({ rung }) => rung) }).toEqual({
    status: "approved",
    rungs: ["fallback"],
  });
});

test("workspace rules hold for every role, and after a resume with another --protect", async () => {
  const directory = gitProject({ "notes.txt": "" });
  const plain = team({ writable: ["*.txt", "*.sh"], readOnly: ["notes.txt"], stories: [task("a")] });
  const tester = (turn) => plain.tester(turn) ?? turn.sh(turn.n === 1 ? "touch stray.md" : "rm stray.md");
  const paused = await superRalph(directory, RUNNER, { ...plain, tester, worker: ({ pause }) => pause() });
  expect(paused.prompts("tester")[1]).toContain("stray.md: wrote outside the writable paths");
  const worker = ({ n, sh }) => sh(n === 1 ? "touch a.txt; echo x > notes.txt" : "git checkout notes.txt");
  const { outcomes } = await paused.resume({ ...plain, worker }, { protect: ["other"] });
  expect(outcomes.slice(1, 3)).toEqual(["changed a protected file (notes.txt)", "passed"]);
});

test("--plan builds an edited plan with no planner, by its own commands", async () => {
  const directory = gitProject();
  const planned = await superRalph(directory, RUNNER, team({ stories: [task("a"), task("b")] }), { planOnly: true });
  expect({ ending: planned.ending, roles: roles(planned) }).toEqual({ ending: "completed", roles: "planner" });
  const plan = JSON.parse(read(directory, "workspace/plan.json")!);
  plan.stories = [{ ...plan.stories[1], title: "Edited", validationCommand: "true && sh b.test.sh" }];
  plan.superRalph.attempts = 9;
  writeFiles(directory, { "workspace/plan.json": JSON.stringify(plan) });
  const built = await superRalph(directory, {}, team(), { plan: join(directory, "workspace/plan.json") });
  expect({ roles: roles(built), commits: commits(directory) }).toEqual({
    roles: "tester judge worker judge",
    commits: ["b: Edited: b.test.sh b.txt"],
  });
  expect(built.prompts("worker")[0]).toMatch(/attempt 1\/9[^]*true && sh b\.test\.sh/);
});

test("all tasks' tests run on the merged result, and the merger cannot change them", async () => {
  const directory = gitProject();
  const script = {
    ...team({ stories: [task("a"), task("b")] }),
    worker: ({ id, sh }) => sh(id === "a" ? "touch a.txt" : "mv a.txt b.txt"),
    merger: ({ n, sh }) => sh(["true", "echo true > a.test.sh", "touch a.txt"][n - 1]),
  };
  const { ending, outcomes } = await superRalph(directory, { ...RUNNER, attempts: 3, review: false }, script);
  expect({ ending, outcomes: outcomes.slice(2) }).toEqual({
    ending: "completed",
    outcomes: ["`sh a.test.sh` failed", "changed a locked test (a.test.sh)", "passed"],
  });
  expect(commits(directory).at(-1)).toBe("merge: Bring the parts together: a.txt");
});

test("the project's own tests must pass for each task", { tags: "wide" }, async () => {
  const directory = gitProject({ "package.json": JSON.stringify({ scripts: { test: "test -f README.md" } }) });
  const script = {
    ...team({ stories: [task("a", { validationCommand: "node --test a.test.mjs" })] }),
    tester: ({ sh }) => sh(`echo 'import assert from "node:assert"; assert.ok(await import("./a.mjs"));' > a.test.mjs`),
    worker: ({ n, sh }) => sh(n === 1 ? "mv README.md old.md; touch a.mjs" : "mv old.md README.md"),
  };
  const result = await superRalph(directory, { review: false }, script);
  expect(result.outcomes).toEqual(["`npm test` failed", "passed"]);
});

test("a person may widen the writable paths during a pause", { tags: "wide" }, async () => {
  const directory = gitProject();
  const plain = team({ writable: ["*.sh"], stories: [task("a")] });
  const paused = await superRalph(directory, RUNNER, { ...plain, worker: ({ pause }) => pause() });
  writeFiles(directory, { "workspace/plan.json": read(directory, "workspace/plan.json")!.replace('"*.sh"', '"*"') });
  expect((await paused.resume(plain)).ending).toBe("approved");
});

test("a plan that is built again does not pass while a task of its last run is broken", { tags: "wide" }, async () => {
  const stories = [task("a", { passes: false }), task("b", { passes: false }), task("c", { passes: false })];
  const directory = gitProject({ "plan.json": JSON.stringify({ stories }) });
  const breaking = { ...team(), worker: ({ id, sh }) => sh(`rm -f a.txt; touch ${id}.txt`) };
  const build = (settings: object) =>
    superRalph(directory, { ...settings, verify: [] }, breaking, { plan: join(directory, "plan.json") });
  expect((await build({ max: 2 })).run.status).toBe("max_reached");
  const { run } = await build({ attempts: 1 });
  expect({ status: run.status, unconfirmed: run.unconfirmed.map(({ id, regressed }) => [id, regressed]) }).toEqual({
    status: "failed",
    unconfirmed: [
      ["a", "sh a.test.sh"],
      ["b", undefined],
    ],
  });
});
