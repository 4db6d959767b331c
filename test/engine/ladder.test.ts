// One failure costs at most one story, in whole runs on real git.
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../src/adapters/process/find-program.ts";
import { commits, passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { addHook } from "../support/repositories.ts";
import { wideOnly } from "../support/wide.ts";
import { BUILDER, doing, failure, loop, type Script, status, stories, useScratchHome } from "./scenario.ts";

useScratchHome();

const BAD_IMAGE = failure("unknown", "Bad image (HTTP 400).");
const backlog = () => gitProject(storyFile(story("a"), story("b")));

/** Story a is built, and then its turn ends as `end` says. */
const failingAtA = (end: () => unknown): Script => ({
  worker(turn) {
    BUILDER.worker(turn);
    return turn.id === "a" ? end() : undefined;
  },
});

function throwError(): never {
  throw new Error("a fault of ours");
}

test.each([
  ["gets 400 each time", 2, failingAtA(() => BAD_IMAGE), /Bad image/],
  ...wideOnly(
    ["throws each time", 1, failingAtA(throwError), /a fault of ours/],
    ["gets no verdict", 2, { ...BUILDER, reviewer: ({ id }) => (id === "a" ? "Hm." : undefined) }, /no verdict/],
  ),
])(
  "a story that %s is set aside with its work kept, and the next run builds it",
  async (_, parallel, script, cause) => {
    const directory = backlog();
    const { run, ending } = await stories(directory, { parallel }, script);
    const { summary } = (await ralph(directory, ["report", "--json"])).json;
    expect({ ending, passed: passed(directory), status: status(directory) }).toEqual({
      ending: "failed: 1 task not finished: a",
      passed: ["b"],
      status: [],
    });
    expect(read("/", run.tasks[0].patch!)).toContain("+built");
    expect({ result: summary.tasks[0].result, last: summary.failures.at(-1), next: summary.next.at(-1) }).toMatchObject(
      {
        next: { command: "ralph-loop stories run prd.json" },
        result: expect.stringMatching(/^set aside: /),
        last: { task: "a", rung: "set_aside", cause: expect.stringMatching(cause) },
      },
    );

    await stories(directory, {}, BUILDER);
    expect(commits(directory)).toEqual(["b: Build b: b.txt", "a: Build a: a.txt"]);
  },
);

test("a turn that is lost keeps its edits and its commit, the next is told of them, and the report names the rung", async () => {
  const directory = gitProject(storyFile(story("a")));
  const { ending, prompts } = await stories(
    directory,
    { attempts: 1 },
    {
      worker(turn) {
        if (turn.n > 1) return BUILDER.worker(turn);
        turn.sh("touch half.txt; git add half.txt; git commit -qm Wip");
        return failure("crashed", "`codex` was killed during the turn.");
      },
    },
  );
  expect({ ending, commits: commits(directory), subject: git(directory, "log", "-1", "--format=%s", "HEAD^") }).toEqual(
    {
      ending: "approved",
      commits: ["a: Build a: a.txt half.txt"],
      subject: "Start",
    },
  );
  expect(prompts("worker")[1]).toContain("Changed so far: half.txt");
  expect((await ralph(directory, ["report"])).text).toContain(
    "! a: the agent died (`codex` was killed during the turn). Ralph tried again.",
  );
});

test("a git without `git hook run` sends a hook's refusal to the worker", async () => {
  const bin = scratch();
  const older =
    'case "$*" in *--list-cmds=builtins) exit 0;; *" hook run "*) echo "no such command" >&2; exit 1;; esac';
  writeFiles(bin, { git: `#!/bin/sh\n${older}\nexec "${findProgram("git")}" "$@"\n` });
  chmodSync(join(bin, "git"), 0o755);
  const path = process.env.PATH;
  vi.stubEnv("PATH", `${bin}:${path}`);
  onTestFinished(() => void vi.stubEnv("PATH", path));
  const directory = gitProject(storyFile(story("a")));
  addHook(directory, "pre-commit", "if grep -qs ugly a.txt; then echo 'lint failed'; exit 1; fi");
  const { outcomes } = await stories(directory, { review: false }, doing("echo ugly > a.txt", "echo fine > a.txt"));
  expect(outcomes).toEqual(["git refused the commit (the pre-commit hook says: lint failed)", "passed"]);
});

test("an ignored file with a line of over 32 KB stops no run, and is still not to be copied", async () => {
  const directory = gitProject({ ".gitignore": ".pnp.cjs\nprivate.txt\n" });
  const line = Array.from({ length: 6000 }, (_, index) => `p${index}();`).join("");
  writeFiles(directory, { ".pnp.cjs": `// Generated\n${line}\n`, "private.txt": line });
  const script = doing("cp private.txt copy.txt", "rm copy.txt; touch a.txt");
  const { outcomes } = await loop(directory, { review: false }, script);
  expect(outcomes).toEqual(["copied content of private.txt (copy.txt)", "passed"]);
});

test.each([
  ["deletes its worktree", 2, 'folder=$PWD; cd ..; rm -rf "$folder"'],
  ["puts a named pipe in a file's place", 1, "rm notes.txt; mkfifo notes.txt"],
])("an agent that %s costs only its own story", async (_, parallel, command) => {
  const directory = gitProject({ "notes.txt": "Mine", ...storyFile(story("a"), story("b")) });
  const worker = (turn) => (turn.id === "a" ? turn.sh(command) : BUILDER.worker(turn));
  const { ending } = await stories(directory, { parallel, attempts: 1, review: false }, { worker });
  expect({ passed: passed(directory), status: status(directory) }, ending).toEqual({ passed: ["b"], status: [] });
});
