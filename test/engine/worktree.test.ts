// --worktree on real git: the run has a branch and a folder of its own, and the user keeps theirs.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planned, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { BUILDER, DONE, ralph, type Script, type Turn } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { addSubmodule, commitFiles } from "../support/repositories.ts";
import { wideOnly } from "../support/wide.ts";
import { BLOCKED, sh, useScratchHome } from "./scenario.ts";

useScratchHome();

async function run(directory: string, args: string[], script: Script) {
  const { run } = await ralph(directory, [...args, "--worktree", "--no-state"], script);
  return { run, ...run.worktree, report: (await ralph(directory, ["report"])).text };
}
const subjects = (directory: string, branch: string) =>
  git(directory, "log", "--reverse", "--format=%s", branch).split("\n").slice(1);
const worktrees = (directory: string) => git(directory, "worktree", "list").split("\n").length;

test.each(["1", ...wideOnly("2")])(
  "a backlog, %s at a time, lands on its branch while the user works on",
  async (parallel) => {
    const directory = gitProject(storyFile(story("a"), story("b")));
    function worker(turn: Turn) {
      if (turn.id === "a")
        sh(directory, "git switch -qc mine && echo mine > a.txt && git add a.txt && git commit -qm Mine");
      writeFiles(directory, { "README.md": "Half done\n" });
      BUILDER.worker(turn);
    }
    const { run: ended, branch, report } = await run(directory, ["stories", "run", "--parallel", parallel], { worker });
    expect({ status: ended.status, branch }).toEqual({
      status: "approved",
      branch: expect.stringMatching(/^ralph\/shelf-\w{4}$/),
    });
    expect(subjects(directory, branch).sort()).toEqual([
      "Mark the finished stories in prd.json",
      "a: Build a",
      "b: Build b",
    ]);
    expect(git(directory, "show", `${branch}:prd.json`)).not.toContain('"passes": false');
    expect({
      gitStatus: git(directory, "status", "--short", "--branch", "--ignored"),
      worktrees: worktrees(directory),
    }).toEqual({
      gitStatus: "## mine\n M README.md",
      worktrees: 1,
    });
    expect(report).toMatch(new RegExp(`committed on ${branch}.\\n.*git merge ${branch}$`));
    expect((await ralph(directory, ["status"])).json).toMatchObject({ directory, branch });
    expect((await ralph(directory, ["diff"])).json.files).toMatchObject([{ path: "a.txt" }, { path: "b.txt" }]);
    await expect(ralph(directory, ["undo", "1"])).rejects.toThrow(`on the branch ${branch}`);
  },
);

test("a loop in a subfolder gets dependencies, settings, hooks, documents and submodules, and no work in progress", async () => {
  const top = gitProject({ ".gitignore": "node_modules\n.env\nbuild\n.hooks\n", "app/main.js": "1\n" });
  addSubmodule(top, "lib", { "lib.sh": "true\n" });
  git(top, "config", "core.hooksPath", ".hooks/_");
  const hookRan = join(scratch(), "ran");
  writeFiles(top, {
    ...{ "app/node_modules/dep/index.js": "old", "app/.env": "A=1", "app/SPEC.md": "Spec", "opencode.json": "{}" },
    ...{ "app/wip.js": "(", "app/main.js": "2\n", "build/out.txt": "", ".hooks/_/pre-commit": `touch '${hookRan}'` },
  });
  sh(top, "chmod +x .hooks/_/pre-commit");
  const [directory, before] = [join(top, "app"), git(top, "status", "--short")];
  const has = "sh ../lib/lib.sh && ls node_modules/dep/index.js .env SPEC.md ../opencode.json && grep 1 main.js";
  const worker = ({ sh }: Turn) =>
    sh(`${has} && ! ls wip.js && ls ../build && echo new > node_modules/dep/index.js && touch done.txt`);
  const { run: ended, branch } = await run(directory, ["Finish the app", "--verify", "test -f done.txt"], { worker });
  expect({ status: ended.status, warnings: ended.warnings }).toEqual({
    status: "approved",
    warnings: [expect.stringContaining("uncommitted app/main.js, app/wip.js")],
  });
  expect(git(top, "show", "--name-only", "--format=%s", branch)).toMatch(/^(feat: f|F)inish the app\n\napp\/done.txt$/);
  expect({
    "node_modules/dep/index.js": read(directory, "node_modules/dep/index.js"),
    gitStatus: git(top, "status", "--short"),
  }).toEqual({ "node_modules/dep/index.js": "old", gitStatus: before });
  expect({ hookRanExists: existsSync(hookRan), worktrees: worktrees(top) }).toEqual({
    hookRanExists: true,
    worktrees: 1,
  });
});

test("Super Ralph leaves nothing in the checkout, and its plan and report in the record", {
  tags: "wide",
}, async () => {
  const directory = gitProject();
  const {
    run: ended,
    branch,
    report,
  } = await run(directory, ["super", "Build a value", "--oneshot"], {
    planner: () => JSON.stringify({ stories: [planned("a", { validationCommand: "node --test a.test.mjs" })] }),
    tester: ({ sh }) => sh(`echo 'import assert from "node:assert"; assert.ok(await import("./a.mjs"));' > a.test.mjs`),
    worker: ({ sh }) => sh("touch a.mjs"),
  });
  expect({ status: ended.status, subjects: subjects(directory, branch) }).toEqual({
    status: "approved",
    subjects: ["a: The a function"],
  });
  expect({ gitStatus: git(directory, "status", "--short", "--ignored"), worktrees: worktrees(directory) }).toEqual({
    gitStatus: "",
    worktrees: 1,
  });
  expect(read(/the run's logs: (.*)/.exec(report)![1], "workspace/final/REPORT.md")).toContain("DONE");
});

test("a paused run keeps its worktree, is found from there too, and goes on in it", async () => {
  const directory = gitProject();
  const first = await run(directory, ["Work", "--no-verify"], { worker: ({ sh }) => sh("touch half.txt") ?? BLOCKED });
  expect({ status: first.run.status, runId: (await ralph(first.top, ["status"])).json.runId }).toEqual({
    status: "paused",
    runId: first.run.id,
  });
  await expect(ralph(first.top, ["Other work"])).rejects.toThrow("your own checkout");
  await expect(ralph(directory, ["resume", "--no-worktree"])).rejects.toThrow("began in");
  const { run: ended } = await ralph(directory, ["resume"], { worker: () => DONE });
  expect({ status: ended.status, tree: git(directory, "ls-tree", "--name-only", first.branch) }).toEqual({
    status: "approved",
    tree: "README.md\nhalf.txt",
  });
});

test.each([
  ["an edit", "echo x >> README.md", "README.md"],
  ...wideOnly(
    ["a new file", "echo x > new.txt", "new.txt"],
    ["a commit on no branch", "git switch -q --detach && git commit -q --allow-empty -m Mine", "HEAD"],
    ["only a log", "echo x > run.log", undefined],
  ),
])("the worktree of a cancelled run that holds %s", async (_, command, named) => {
  const directory = gitProject({ ".gitignore": ".env\n*.log\n" });
  const { top, branch, report } = await run(directory, ["Work"], {
    worker: ({ sh, cancel }) => sh(command) ?? cancel(),
  });
  expect({ worktreeExists: existsSync(top), branchExists: git(directory, "branch", "--list", branch) !== "" }).toEqual({
    worktreeExists: Boolean(named),
    branchExists: Boolean(named),
  });
  expect(report).toContain(named ? `nothing else has its ${named}.` : "the branch was removed");
});

test("an untracked story file stays as it is, and its marks are kept", { tags: "wide" }, async () => {
  const directory = gitProject();
  const files = storyFile(story("a"));
  writeFiles(directory, files);
  const { branch, report } = await run(directory, ["stories", "run"], BUILDER);
  expect({ "prd.json": read(directory, "prd.json"), subjects: subjects(directory, branch) }).toEqual({
    "prd.json": files["prd.json"],
    subjects: ["a: Build a"],
  });
  expect(read(/with its marks and the run's logs: (.*)/.exec(report)![1], "prd.json")).toContain('"passes": true');
});

test("a story file's branch is made if it is new, and built on if it is not", { tags: "wide" }, async () => {
  const named = (...stories: object[]) => ({ "prd.json": JSON.stringify({ branchName: "feature", stories }) });
  const directory = gitProject(named(story("a"), story("b")));
  const first = await run(directory, ["stories", "run"], {
    worker: (turn) => (turn.id === "a" ? BUILDER.worker(turn) : BLOCKED),
  });
  const second = await run(directory, ["stories", "run"], BUILDER);
  expect({ first: first.branch, second: second.branch }).toEqual({
    first: "feature",
    second: expect.stringMatching(/^feature-/),
  });
  expect(second.run.tasks.map(({ id }) => id)).toEqual(["b"]);
});

test("--setup runs in the new worktree, and its failure leaves nothing behind", { tags: "wide" }, async () => {
  const directory = gitProject({ ".gitignore": "built\n" });
  await expect(run(directory, ["Work", "--setup", "echo No luck; false"], {})).rejects.toThrow(
    "--setup failed (No luck)",
  );
  expect({ worktrees: worktrees(directory), branch: git(directory, "branch", "--list") }).toEqual({
    worktrees: 1,
    branch: "* main",
  });
  const flags = ["--setup", "touch built; echo x >> README.md", "--verify", "test -f built"];
  const { run: ended, branch } = await run(directory, ["Work", ...flags], BUILDER);
  expect({
    status: ended.status,
    diff: git(directory, "diff", "--name-only", "main", branch),
    worktrees: worktrees(directory),
  }).toEqual({
    status: "approved",
    diff: "task.txt",
    worktrees: 1,
  });
});

test("a run in the checkout and one in a worktree go side by side, but not two on one story file", {
  tags: "wide",
}, async () => {
  const directory = gitProject(storyFile(story("a")));
  commitFiles(directory, { "other.json": storyFile(story("b"))["prd.json"] });
  const others: unknown[] = [];
  async function worker(turn: Turn) {
    others.push((await ralph(directory, ["stories", "run", "other.json", "--no-state"], BUILDER)).run.status);
    others.push(await run(directory, ["stories", "run"], BUILDER).catch(({ message }) => message));
    BUILDER.worker(turn);
  }
  expect((await run(directory, ["stories", "run"], { worker })).run.status).toBe("approved");
  expect(others).toEqual(["approved", expect.stringContaining("working through prd.json")]);
});

test.each([
  [["--overnight"], /--max-time, --max-cost or --max-tokens/],
  [["--overnight", "--max-cost", "1"], /needs a process of its own/],
  [["--sandbox", "workspace-write"], /cannot be put in a sandbox|needs bwrap/],
  [["--worktree"], /needs a git repository/],
])("%j is refused where it cannot be had", async (flags, message) => {
  await expect(ralph(scratch(), ["Work", ...flags])).rejects.toThrow(message);
});

test("--overnight stands for five options, and a flag takes each back", async () => {
  const settings = async (...flags: string[]) =>
    (await ralph(gitProject(), ["Work", "--overnight", "--max-time", "8h", "--dry-run", ...flags])).json.settings;
  expect(await settings()).toMatchObject({ worktree: true, sandbox: "workspace-write", auto: true, fresh: true });
  const back = ["--no-worktree", "--sandbox", "danger-full-access", "--no-auto", "--no-fresh"];
  expect(await settings(...back)).toMatchObject({
    worktree: false,
    sandbox: "danger-full-access",
    auto: false,
    fresh: false,
  });
});
