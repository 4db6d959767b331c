// A run stops only when a person is needed, and then at once, in the other program's own words.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listCommitMessages } from "../../src/formats/commit-message.ts";
import { commits, passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch } from "../support/files.ts";
import { isAlive, read } from "../support/projects.ts";
import { addHook, CONVENTIONAL_HOOK, commitFiles } from "../support/repositories.ts";
import { wideOnly } from "../support/wide.ts";
import { BLOCKED, BUILDER, doing, loop, sh, status, stories, useScratchHome } from "./scenario.ts";

useScratchHome();
const ONE = storyFile(story("a"));

describe("commit messages", () => {
  test.each([
    [[], "List the books", "US-1: List the books"],
    [["Add a shelf", "Start"], "US-1 List the books", "US-1 List the books"],
    [["feat: a", "fix: b", "Start"], "List the books.", "feat: list the books"],
    [["feat(ui): a", "fix(db)!: b"], "US-1: Fix the order", "fix(us-1): fix the order"],
    [["chore: a"], "docs(api): explain it", "docs(api): explain it"],
    [["chore: a"], "API for books", "feat: api for books"],
    [["[AB-1] Add", "[AB-2] Fix"], "List the books", "[US-1] List the books"],
    [["net: fix a leak", "mm: tidy"], "List the books", "US-1: List the books"],
  ])("after %j, %j is %j", (recent, title, subject) => {
    expect(listCommitMessages({ id: "US-1", title }, recent)[0].subject).toBe(subject);
  });

  test.each([1, ...wideOnly(2)])(
    "satisfy a Conventional Commits hook that the history does not show, %i at a time",
    async (parallel) => {
      const directory = gitProject(ONE);
      addHook(directory, "commit-msg", CONVENTIONAL_HOOK);
      const { outcomes } = await stories(directory, { parallel }, BUILDER);
      expect({ outcomes, log: git(directory, "log", "-1", "--format=%B") }).toEqual({
        outcomes: ["passed"],
        log: expect.stringMatching(/^feat: build a\n\nStory: a\nRalph-Task: /),
      });
    },
  );

  test("follow the history, sign-off included", async () => {
    const directory = gitProject(ONE);
    for (const name of ["x", "y"])
      commitFiles(directory, { [name]: "" }, `fix: ${name}\n\nSigned-off-by: Test <t@example.invalid>`);
    await stories(directory, {}, BUILDER);
    expect(git(directory, "log", "-1", "--format=%B")).toMatch(/^feat: build a\n[^]*\nSigned-off-by: Test/);
  });
});

describe.each([1, ...wideOnly(2)])("a commit that git refuses, %i at a time,", (parallel) => {
  const hook = (name: string, body: string) => (directory: string) => addHook(directory, name, body);

  test.each([
    ["its message", hook("commit-msg", "echo 'name a ticket' >&2; exit 1"), /commit-msg hook says: name a ticket/],
    [
      "signing",
      (directory) => sh(directory, "git config commit.gpgSign true; git config gpg.program false"),
      /gpg failed to sign/,
    ],
    ...wideOnly(
      [
        "the branch",
        hook("pre-commit", '[ $(git branch --show-current) != main ] || { echo "not on main"; exit 1; }'),
        /not on main/,
      ],
      ["a missing program", hook("pre-commit", "no-such-linter"), /no-such-linter.*not found/],
      [
        "a lock that was left behind",
        (directory) => sh(directory, "touch -d '1 hour ago' .git/index.lock"),
        /Unable to create.*index\.lock/,
      ],
    ),
  ])("for %s pauses at once, quotes git and keeps the work", async (_, obstruct, words) => {
    const directory = gitProject(storyFile(story("a"), story("b", { dependsOn: ["a"] })));
    const paused = await stories(
      directory,
      { parallel },
      { worker: (turn) => obstruct(directory) ?? BUILDER.worker(turn) },
    );
    expect({ status: paused.run.status, detail: paused.run.detail, prompts: paused.prompts("worker").length }).toEqual({
      status: "paused",
      detail: expect.stringMatching(words),
      prompts: 1,
    });
    sh(directory, "rm -f .git/hooks/* .git/index.lock; git config commit.gpgSign false");
    const { turns } = await paused.resume(BUILDER);
    expect({ ids: turns.map(({ id }) => id), commits: commits(directory), gitStatus: status(directory) }).toEqual({
      ids: ["b", "b"],
      commits: ["a: Build a: a.txt", "b: Build b: b.txt"],
      gitStatus: [],
    });
  });

  test("for its files is quoted when the story is given up, and pauses if the agent is blocked by it", async () => {
    const [directory, other] = [gitProject(ONE), gitProject(ONE)];
    for (const each of [directory, other])
      addHook(each, "pre-commit", "if [ -f a.txt ]; then echo 'a.txt is ugly'; exit 1; fi");
    const { run } = await stories(directory, { parallel, attempts: 1 }, BUILDER);
    expect(run.tasks[0].cause).toBe("git refused the commit (the pre-commit hook says: a.txt is ugly)");
    const { ending } = await stories(
      other,
      { parallel },
      { worker: (turn) => (turn.n === 1 ? BUILDER.worker(turn) : BLOCKED) },
    );
    expect(ending).toMatch(/^paused: git refused the commit.*a\.txt is ugly.*The agent says: I need a key/);
  });

  test("for a lock that is then released goes through", async () => {
    const directory = gitProject(ONE);
    const [lock, seen] = [join(directory, ".git/index.lock"), join(scratch(), "trace")];
    const reviewer = () => {
      sh(directory, "touch .git/index.lock");
      // Git's own trace shows that it has met the lock.
      git(directory, "config", "--file", process.env.GIT_CONFIG_GLOBAL!, "trace2.normalTarget", seen);
    };
    const running = stories(directory, { parallel }, { ...BUILDER, reviewer });
    await expect.poll(() => read(seen, "") ?? "").toMatch(/index\.lock[^]*index\.lock/);
    rmSync(lock);
    rmSync(process.env.GIT_CONFIG_GLOBAL!);
    expect({ outcomes: (await running).outcomes, commits: commits(directory) }).toEqual({
      outcomes: ["passed"],
      commits: ["a: Build a: a.txt"],
    });
  });

  test("or that a slow hook holds up, stops at a cancel", async () => {
    const [directory, folder] = [gitProject(ONE), scratch()];
    addHook(directory, "pre-commit", `echo $$ > ${folder}/pid; exec sleep 600`);
    let cancel;
    const running = stories(
      directory,
      { parallel },
      {
        ...BUILDER,
        reviewer(turn) {
          cancel = turn.cancel;
        },
      },
    );
    await expect.poll(() => read(folder, "pid")).toMatch(/\n/);
    cancel();
    const { ending } = await running;
    expect({
      ending,
      isAlive: isAlive(Number(read(folder, "pid"))),
      commits: commits(directory),
      ".git/index.lock exists": existsSync(join(directory, ".git/index.lock")),
    }).toEqual({ ending: "cancelled", isAlive: false, commits: [], ".git/index.lock exists": false });
    expect(status(directory)).toEqual(parallel === 1 ? ["?? a.txt"] : []);
  });
});

describe("a story that is already true", () => {
  test.each([
    ["its check and a review", { validationCommand: undefined }, { verify: ["true"] }, "approved", 1],
    ["those, though it names target files", { targetFiles: ["a.txt"] }, { parallel: 2 }, "approved", 1],
    ["a check of its own, with no review", {}, { review: false }, "completed", 0],
  ])("passes on %s", async (_, more, settings, expected, reviews) => {
    const directory = gitProject({ "a.txt": "", ...storyFile(story("a", more)) });
    const { ending, prompts } = await stories(directory, settings, {});
    expect({
      ending,
      reviewerPrompts: prompts("reviewer").length,
      passed: passed(directory),
      commits: commits(directory),
    }).toEqual({
      ending: expected,
      reviewerPrompts: reviews,
      passed: ["a"],
      commits: [],
    });
  });

  test("does not pass on the project's check alone", async () => {
    const directory = gitProject(storyFile(story("a", { validationCommand: undefined })));
    const { outcomes } = await stories(directory, { verify: ["true"], review: false, attempts: 1 }, {});
    expect({ outcomes, passed: passed(directory) }).toEqual({ outcomes: ["changed nothing"], passed: [] });
  });
});

test.each([
  [undefined, "1"],
  ["false", "false"],
])("with CI=%s checks get CI=%s, so that no runner waits for changes unless the user says so", async (given, seen) => {
  const before = process.env.CI;
  vi.stubEnv("CI", given);
  onTestFinished(() => void vi.stubEnv("CI", before));
  const { ending } = await loop(gitProject(), { verify: [`test "$CI" = ${seen}`] }, doing("touch a"));
  expect(ending).toBe("approved");
});
