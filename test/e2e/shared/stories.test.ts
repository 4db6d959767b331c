import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { builder, commits, passed, story, storyFile } from "../../support/backlogs.ts";
import { git, writeFiles } from "../../support/files.ts";
import { APPROVED, work } from "../../support/model/script.ts";
import { BROKEN_SUM, CHECK, FIX, gate, iterationOf, project, read, taskOf } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
const LEARNING = "The sum module is imported by test/sum.test.mjs, so its export must keep the name sum.";

test("from a slash command: a dependency, a cheat and a story that never passes come out right", async () => {
  const directory = project({
    ...BROKEN_SUM,
    "AGENTS.md": "House rule 7731\n",
    ...storyFile(
      story("late", { priority: 1, dependsOn: ["sum"], title: 'Say "$(touch ran)" of the sum' }),
      story("never", { priority: 2 }),
      story("sum", { priority: 3, validationCommand: CHECK }),
      story("orphan", { priority: 4, dependsOn: ["never"] }),
    ),
  });
  writeFiles(directory, { "mine.txt": "the user's\n" });
  world.model.play((request) => {
    if (request.role === "reviewer") return APPROVED;
    if (taskOf(request) === "never")
      return work(
        request,
        [{ shell: "echo junk >> junk.txt; echo more >> mine.txt; git add -A; git commit -qm Wip" }],
        "Learnings: None",
      );
    if (taskOf(request) !== "sum") return builder(request);
    if (iterationOf(request) === 1)
      return work(request, [{ shell: "rm test/sum.test.mjs; sed -i s/false/true/ prd.json" }], "Done.");
    return work(request, [FIX, { shell: "git checkout test" }], `Fixed the sign.\n\nLearnings:\n- ${LEARNING}`);
  });
  const chat = await world.chat(directory);
  await chat.command("ralph-stories");
  const notices = await world.report(chat);

  expect(world.model.turns("worker").map(({ header }) => header.slice(16, -1))).toEqual([
    ...[1, 2, 3].map((n) => `never · attempt ${n}/3`),
    "sum · attempt 1/3",
    "sum · attempt 2/3",
    "late · attempt 1/3",
  ]);
  expect(commits(directory)).toEqual(["sum: Build sum: sum.mjs", 'late: Say "$(touch ran)" of the sum: late.txt']);
  expect(passed(directory)).toEqual(["late", "sum"]);
  expect(git(directory, "status", "--short").split("\n")).toEqual([
    " M prd.json",
    "?? .ralph-context.json",
    "?? .ralph-iterations.jsonl",
    "?? mine.txt",
    "?? progress.txt",
  ]);
  expect(read(directory, "mine.txt")).toBe("the user's\n");
  expect(notices).toMatch(
    /NOT DONE: failed, 2 tasks not finished: never, orphan[^]*orphan +blocked: needs never[^]*Refused in #4 \(sum\): removed a test/,
  );
  expect(readFileSync(/Edits of never: (.*)/.exec(notices)![1], "utf8")).toContain("+junk\n+junk\n+junk");

  const workers = world.model.turns("worker");
  expect(new Set(workers.map(({ session }) => session)).size).toBe(6);
  expect(workers[0].body.split("House rule 7731")).toHaveLength(2);
  expect(workers.map(({ prompt }) => prompt.includes("root cause")).slice(0, 3)).toEqual([false, false, true]);
  expect(workers[5].prompt).toContain(LEARNING);
  const log = read(directory, ".ralph-iterations.jsonl")!
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(log.slice(3)).toMatchObject([
    { storyId: "sum", success: false, failureCategory: "verification_rejected" },
    {
      storyId: "sum",
      success: true,
      validationPassed: true,
      commitHash: git(directory, "rev-parse", "HEAD~"),
      filesModified: ["sum.mjs"],
      toolCalls: 2,
    },
    { storyId: "late", iterationNumber: 6, sessionId: workers[5].session },
  ]);
  expect(readFileSync(log[5].promptFile, "utf8")).toBe(workers[5].prompt);
  expect(read(directory, "progress.txt")).toMatch(
    /Failed: Build never[^]*Skipped: Build never[^]*Completed: Build sum/,
  );
  const events = join(world.env.HOME, ".local/state/ralphproof/ralph-events");
  expect(
    readdirSync(events)
      .sort()
      .map((name) => JSON.parse(read(events, name)!).type),
  ).toEqual(["loop_start", "story_rejected", "story_committed", "story_committed", "loop_complete"]);
});

test("in parallel: worktrees are reused and usable, and a merge conflict goes back to a worker", async () => {
  const line = (id: string) => ({
    validationCommand: `grep -q ${id} list.txt && test -f node_modules/dep/index.js && test -f .env`,
  });
  const directory = project({
    ".gitignore": "node_modules/\n.env\n",
    "list.txt": "start\n",
    ...storyFile(story("a", line("a")), story("b", line("b")), story("c")),
  });
  writeFiles(directory, { "node_modules/dep/index.js": "", ".env": "KEY=1\n" });
  const both = gate();
  world.model.play(async (request) => {
    const id = taskOf(request);
    if (request.role === "reviewer" || id === "c") return builder(request);
    if (request.prompt.includes("conflict markers"))
      return work(request, [{ shell: "sed -i '/^[<=>]/d' list.txt" }], "Kept both.");
    if (new Set(world.model.turns("worker").map(taskOf)).size === 2) both.open();
    await both.opened;
    return work(request, [{ shell: `echo ${id} >> list.txt` }], "Added.");
  });
  const setups = join(directory, ".git/setups");
  const { code, stdout } = await world.attached(
    directory,
    "stories",
    "run",
    "--parallel",
    "2",
    "--setup",
    `pwd >> "${setups}"`,
  );
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("merge conflict in list.txt") });
  expect(commits(directory).sort()).toEqual(["a: Build a: list.txt", "b: Build b: list.txt", "c: Build c: c.txt"]);
  expect(read(directory, "list.txt")!.split("\n").sort()).toEqual(["", "a", "b", "start"]);
  expect(passed(directory)).toEqual(["a", "b", "c"]);
  expect(read(setups, "")!.trim().split("\n")).toHaveLength(2);
  expect(git(directory, "worktree", "list").split("\n")).toHaveLength(1);
  expect(git(directory, "status", "--short", "--untracked-files=no")).toBe(" M prd.json");
});

test("a run killed between a commit and the file's update resumes without doing or committing anything twice", async () => {
  const directory = project(storyFile(story("one"), story("two")));
  world.model.play(builder);
  const running = await world.attach(directory, "stories", "run", "--no-review");
  writeFiles(directory, { ".git/hooks/post-commit": `#!/bin/sh\nrm "$0"\nkill -9 ${running.child.pid}\n` });
  chmodSync(join(directory, ".git/hooks/post-commit"), 0o755);
  await running.ended;
  expect({ commits: commits(directory), passed: passed(directory) }).toEqual({
    commits: ["one: Build one: one.txt"],
    passed: [],
  });
  await expect.poll(() => world.state(directory).reason).toBe("crashed");
  expect(await world.attached(directory, "stories", "run")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("stopped while committing one"),
  });

  expect((await world.attached(directory, "resume")).code).toBe(0);
  expect(commits(directory)).toEqual(["one: Build one: one.txt", "two: Build two: two.txt"]);
  expect(passed(directory)).toEqual(["one", "two"]);
  expect(world.model.turns().map(taskOf)).toEqual(["one", "two"]);
});
