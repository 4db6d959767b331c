import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { renderRunReport } from "../../src/report/report.ts";
import { describeVerdict } from "../../src/views/verdict.ts";
import { commits, passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, writeFiles } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { gate, read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { BLOCKED, BUILDER, doing, sh, status, stories, useScratchHome } from "./scenario.ts";

useScratchHome();

test.each([
  [
    "an empty change, with no check of its own and no review,",
    { validationCommand: undefined },
    ["true", "touch a.txt"],
    "changed nothing",
  ],
  ...wideOnly(
    [
      "a target file left alone",
      { targetFiles: ["README.md"] },
      ["touch a.txt", "echo x >> README.md"],
      "left a target file unchanged (README.md)",
    ],
    [
      "a test under noTestWrites",
      { noTestWrites: true },
      ["touch a.txt a.test.js", "rm a.test.js"],
      "changed a test (a.test.js)",
    ],
  ),
])("%s is refused, and the last story's files do not hide it", async (_, more, commands, refusal) => {
  const directory = gitProject(storyFile(story("first"), story("a", more)));
  const worker = ({ id, n, sh }) => sh(id === "a" ? commands[n - 1] : "touch first.txt; echo y >> README.md");
  expect((await stories(directory, { review: false }, { worker })).outcomes).toEqual(["passed", refusal, "passed"]);
});

test("a BLOCKED story leaves a patch and a clean tree, and blocks only its dependents", async () => {
  const directory = gitProject(storyFile(story("a"), story("b", { dependsOn: ["a"] }), story("c")));
  const { run, ending } = await stories(
    directory,
    {},
    { worker: (turn) => BUILDER.worker(turn) ?? (turn.id === "a" && BLOCKED) },
  );
  expect({ ending, causes: run.tasks.map(({ cause }) => cause) }).toEqual({
    ending: "failed: 2 tasks not finished: a, b",
    causes: ["blocked: I need a key.", "needs a", undefined],
  });
  expect({ commits: commits(directory), passed: passed(directory), gitStatus: status(directory) }).toEqual({
    commits: ["c: Build c: c.txt"],
    passed: ["c"],
    gitStatus: [],
  });
  expect(readFileSync(run.tasks[0].patch!, "utf8")).toContain("+built");
});

test.each([1, ...wideOnly(2)])(
  "a story that breaks an earlier one's check keeps the run from being done, %i at a time",
  async (parallel) => {
    const directory = gitProject(storyFile(story("a"), story("b", { dependsOn: ["a"] })));
    const worker = ({ id, sh }) => sh(id === "a" ? "touch a.txt" : "mv a.txt b.txt");
    const { run } = await stories(directory, { parallel }, { worker });
    expect(renderRunReport(run)).toMatch(
      /^NOT DONE: failed, `test -f a.txt` passed for a, but fails on the final files\.[^]*stories edit a --no-passes/,
    );
  },
);

test.each([2, ...wideOnly(1)])(
  "the last look at all stories changes no file, and has what --setup adds, %i at a time",
  async (parallel) => {
    const validationCommand = `echo formatted > README.md${parallel > 1 ? "; test -f built" : ""}`;
    const files = storyFile(story("a", { validationCommand }), story("b", { dependsOn: ["a"] }));
    const directory = gitProject({ ...files, ".gitignore": "built\n" });
    const worker = ({ id, sh }) => sh(`touch ${id}.txt; echo ${id} > README.md`);
    const { ending } = await stories(directory, { parallel, setup: "touch built" }, { worker });
    expect({ ending, "README.md": read(directory, "README.md"), gitStatus: status(directory) }).toEqual({
      ending: "approved",
      "README.md": "b\n",
      gitStatus: [],
    });
  },
);

test("a story cannot empty the script that is an earlier one's check", async () => {
  const files = {
    "lint.sh": "grep -q . README.md\n",
    ...storyFile(story("a", { validationCommand: "sh lint.sh" }), story("b")),
  };
  const worker = ({ id, sh }) => sh(id === "a" ? "touch a.txt" : "touch b.txt; echo true > lint.sh");
  const { outcomes } = await stories(gitProject(files), { attempts: 1 }, { worker });
  expect(outcomes).toEqual(["passed", "made the check unable to fail (lint.sh)"]);
});

test("the verdict says which stories the reviewer did not see", { tags: "wide" }, async () => {
  const directory = gitProject(storyFile(story("a"), story("b")));
  const first = await stories(directory, { max: 1, review: false }, BUILDER);
  const { run } = await first.resume(BUILDER, { max: 2, review: true });
  expect(describeVerdict(run)).toMatch(/the reviewer approved all but a, which it did not see\.$/);
});

test("the detected test command outlasts a pause, though the agent has emptied it", { tags: "wide" }, async () => {
  const manifest = (script: string) => JSON.stringify({ scripts: { test: script } });
  const directory = gitProject({
    "package.json": manifest("test -f a.txt"),
    ...storyFile(story("a", { validationCommand: undefined })),
  });
  const worker = ({ pause }) => writeFiles(directory, { "package.json": manifest("true") }) ?? pause();
  const paused = await stories(directory, { attempts: 1 }, { worker });
  const { run, outcomes } = await paused.resume(doing("true"));
  expect({
    commands: run.projectChecks.map(({ command }) => command),
    outcomes: outcomes.at(-1),
    passed: passed(directory),
  }).toEqual({
    commands: ["npm test"],
    outcomes: "made the check unable to fail (package.json)",
    passed: [],
  });
});

describe("the story file", () => {
  const FILE = storyFile(story("a"));
  const edit = (directory: string, change) =>
    writeFiles(directory, storyFile(...change(JSON.parse(read(directory, "prd.json")!).stories)));

  test.each([
    ["is broken", '{"stories": [\n  {"id": }\n]}', /prd\.json\D*2\D+\d+/],
    ["is empty", "", /prd\.json.*empty/],
    ["has an unknown shape", '{"things": []}', /stories.*userStories/],
  ])("starts nothing if it %s", async (_, text, message) => {
    await expect(stories(gitProject({ "prd.json": text }), {}, BUILDER)).rejects.toThrow(message);
  });

  test.each([
    ["marks its story", "s/false/true/", "a mark in prd.json was taken back"],
    ...wideOnly(
      ["edits its check", "s/test -f a.txt/true/", "has been put back"],
      ["corrupts it", "3d", "has been put back"],
      ["empties it", "d", "has been put back"],
    ),
  ])("is put back when the agent %s", async (_, script, warning) => {
    const directory = gitProject(FILE);
    const { run } = await stories(
      directory,
      { attempts: 1 },
      doing(`sed '${script}' prd.json > other; cp other prd.json`),
    );
    expect({ status: run.status, "prd.json": read(directory, "prd.json"), warnings: run.warnings }).toEqual({
      status: "failed",
      "prd.json": FILE["prd.json"],
      warnings: [expect.stringContaining(warning)],
    });
  });

  test("an edit in a turn that is cut short is not taken for the user's", async () => {
    const directory = gitProject(FILE);
    const { run } = await stories(directory, {}, { worker: ({ sh, pause }) => sh("rm prd.json") ?? pause() });
    expect({ "prd.json": read(directory, "prd.json"), warnings: run.warnings }).toEqual({
      "prd.json": FILE["prd.json"],
      warnings: [expect.stringContaining("put back")],
    });
  });

  test("keeps stories that a person adds, and their order, while the agent edits and then corrupts it", async () => {
    const directory = gitProject(FILE);
    function worker({ n, sh }) {
      const added = [story("z", { dependsOn: ["y", "a"] }), story("y")];
      if (n === 1) edit(directory, ([first]) => [{ ...first, validationCommand: "true" }, ...added]);
      else sh("touch a.txt; echo '{' > prd.json");
    }
    const { ending } = await stories(directory, {}, { worker });
    const [a, y, z] = JSON.parse(read(directory, "prd.json")!).stories;
    expect({ ending, a }).toEqual({ ending: "approved", a: story("a", { passes: true }) });
    expect({ y, z }).toMatchObject({
      y: { title: "Build y", passes: false },
      z: { title: "Build z", dependsOn: [y.id, "a"] },
    });
  });

  test("keeps a story that is added during the review exactly as it was written", async () => {
    const directory = gitProject(FILE);
    const added = story("b", { owner: "Sam" });
    const { run } = await stories(
      directory,
      {},
      { ...BUILDER, reviewer: () => edit(directory, (all) => [...all, added]) },
    );
    expect({ "prd.json": read(directory, "prd.json"), warnings: run.warnings }).toEqual({
      "prd.json": storyFile(story("a", { passes: true }), added)["prd.json"],
      warnings: [],
    });
  });

  test.each([
    ["marked done", 1, [story("a", { passes: true })], ["?? a.txt"], /^a was marked done.*stay in the files/],
    ...wideOnly(
      ["marked done", 2, [story("a", { passes: true })], [], /^a is no longer pending.*taken out.*a\.patch$/],
      ["removed", 1, [], [], /^a is no longer pending.*taken out.*a\.patch$/],
    ),
  ])("loses the story under way if that is %s during a pause, %i at a time", async (_, parallel, kept, left, note) => {
    const directory = gitProject(FILE);
    const paused = await stories(directory, { parallel }, { ...BUILDER, reviewer: ({ pause }) => pause() });
    edit(directory, () => [...kept, story("b")]);
    const { run, turns, ending } = await paused.resume(BUILDER);
    expect({
      ending,
      ids: turns.map(({ id }) => id),
      commits: commits(directory),
      gitStatus: status(directory),
      warnings: run.warnings,
    }).toEqual({
      ending: "approved",
      ids: ["b", "b"],
      commits: ["b: Build b: b.txt"],
      gitStatus: left,
      warnings: [expect.stringMatching(note)],
    });
  });

  test("with nothing left pending after a pause, the report claims no work", async () => {
    const directory = gitProject(FILE);
    const paused = await stories(directory, {}, { worker: ({ pause }) => pause() });
    edit(directory, () => [story("a", { passes: true })]);
    expect(describeVerdict((await paused.resume()).run)).toBe("NOTHING TO DO: prd.json has no pending story.");
  });

  test("is the user's during a pause: a stricter check applies, and a new story is built", {
    tags: "wide",
  }, async () => {
    const directory = gitProject(FILE);
    const paused = await stories(directory, {}, { ...BUILDER, reviewer: ({ pause }) => pause() });
    edit(directory, () => [story("a", { validationCommand: "test -f more.txt" }), story("b")]);
    const { outcomes } = await paused.resume(doing("touch more.txt; echo x >> b.txt"));
    expect({ outcomes, passed: passed(directory) }).toEqual({
      outcomes: ["`test -f more.txt` failed", "passed", "passed"],
      passed: ["a", "b"],
    });
  });
});

describe("in parallel", () => {
  /** Story b's first turn ends only once story a has landed. `b` holds a command for each of its turns. */
  async function race(files, a: string, b: string[], settings = {}) {
    const directory = gitProject(files);
    const started = gate();
    async function worker({ id, n, sh }) {
      if (id === "a") return started.opened.then(() => sh(a));
      started.open();
      await expect.poll(() => passed(directory)).toEqual(["a"]);
      return sh(b[n - 1]);
    }
    return {
      directory,
      ...(await stories(directory, { parallel: 2, attempts: 1, review: false, ...settings }, { worker })),
    };
  }
  const BOTH = storyFile(story("a"), story("b"));

  test("two stories that pass alone and fail together do not both land as they are", async () => {
    const files = storyFile(story("a", { validationCommand: "test ! -f clash" }), story("b"));
    const { directory, outcomes } = await race(files, "touch a.txt", ["touch b.txt clash", "rm clash"]);
    expect(outcomes.sort()).toEqual(["`test ! -f clash` failed after merging", "passed", "passed"]);
    expect(commits(directory)).toEqual(["a: Build a: a.txt", "b: Build b: b.txt"]);
  });

  test("one story cannot gut the script that is the other's check", { tags: "wide" }, async () => {
    const files = {
      "check.sh": "test -f a.txt\n",
      ...storyFile(story("a", { validationCommand: "sh check.sh" }), story("b")),
    };
    const { directory, run } = await race(files, "touch a.txt", ["touch b.txt; echo 'exit 0' > check.sh", "true"]);
    expect({ cause: run.tasks[1].cause, passed: passed(directory) }).toEqual({
      cause: expect.stringContaining("check.sh"),
      passed: ["a"],
    });
  });

  test("a conflict that is left unresolved never lands, and its work is kept", async () => {
    const { directory, run } = await race(BOTH, "echo a | tee a.txt >> README.md", [
      "echo b | tee b.txt >> README.md",
      "true",
    ]);
    expect({ cause: run.tasks[1].cause, "README.md": read(directory, "README.md") }).toEqual({
      cause: "left conflict markers (README.md)",
      "README.md": "# Project\na\n",
    });
    expect(readFileSync(run.tasks[1].patch!, "utf8")).toContain("\n+b\n");
  });

  test("a story whose change has landed with another passes without a commit", { tags: "wide" }, async () => {
    const { directory, ending } = await race(BOTH, "touch a.txt b.txt", ["touch b.txt"]);
    expect({ ending, commits: commits(directory) }).toEqual({
      ending: "completed",
      commits: ["a: Build a: a.txt b.txt"],
    });
  });

  test("a worktree has the project's dependencies and what --setup adds, and is gone afterwards", {
    tags: "wide",
  }, async () => {
    const validationCommand = "test -f node_modules/dep/index.js -a -f .env -a -f built/ok";
    const directory = gitProject({
      ".gitignore": "node_modules\n.env\nbuilt\n",
      ...storyFile(story("a", { validationCommand })),
    });
    sh(directory, "mkdir -p node_modules/dep; touch node_modules/dep/index.js .env");
    const failed = await stories(directory, { parallel: 2, setup: "echo no network; false" }, BUILDER);
    expect(failed.ending).toMatch(/^failed: --setup failed \(no network/);
    await failed.resume(BUILDER, { setup: "mkdir built; touch built/ok stray.txt" });
    expect({ commits: commits(directory), worktrees: git(directory, "worktree", "list").split("\n").length }).toEqual({
      commits: ["a: Build a: a.txt"],
      worktrees: 1,
    });
  });
});

test("a story gets what the stories that it builds on have learned, though it shares no word with that", async () => {
  const lesson = "Quaternions inside geometry.rs need normalising whenever gimbals wobble noticeably.";
  const directory = gitProject(storyFile(story("a"), story("b"), story("c", { dependsOn: ["a"] })));
  const { turns } = await ralph(directory, ["stories", "run", "--no-review"], {
    worker: ({ id, sh }) => sh(`touch ${id}.txt`) ?? (id === "a" ? `Done.\n\nLearnings:\n- ${lesson}` : "Done."),
  });
  expect(turns.at(-1)).toMatchObject({ id: "c", prompt: expect.stringContaining(lesson) });
});
