// What is done follows from the user's branch, whatever the story file says, and a report knows what became of its work.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { withRemote } from "../support/github.ts";
import { BUILDER, ralph, type Script, sh } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { commitFiles } from "../support/repositories.ts";
import { wideOnly } from "../support/wide.ts";
import { useScratchHome } from "./scenario.ts";

useScratchHome();

const QUICK = ["--no-state", "--no-verify", "--no-probes"];
const plan = (ids: string, more = {}) => JSON.stringify({ ...more, stories: [...ids].map((id) => story(id)) }, null, 2);

function user(directory: string, file = "prd.json") {
  async function build(flags: string[], script: Script = BUILDER) {
    const { run, turns, text } = await ralph(directory, ["stories", "run", file, ...QUICK, ...flags], script);
    return {
      run,
      text,
      built: turns.flatMap(({ id, role }) => (role === "worker" ? id : [])).join(""),
      branch: run?.worktree?.branch,
    };
  }
  return {
    build,
    night: (script?: Script) => build(["--worktree"], script),
    sh: (command: string) => sh(directory, command),
    /** A story that is done is in upper case, and one that waits for a merge in brackets. */
    async status() {
      const { stories } = (await ralph(directory, ["stories", "status", file])).json;
      return stories
        .map(({ id, passes, unmergedOn }) => (passes ? id.toUpperCase() : unmergedOn ? `(${id})` : id))
        .join("");
    },
    report: async (...args: string[]) => (await ralph(directory, ["report", ...args])).json.summary,
  };
}

const PRUNE = "git reflog expire --expire=now --all && git gc -q --prune=now";
const SQUASH = "git merge -q --squash $B && git commit -qm 'The shelf' && git branch -qD $B";

describe("after one night", () => {
  test("the status and the report follow each thing that the user does with the branch", async () => {
    const directory = gitProject();
    writeFiles(directory, { "prd.json": plan("abc") });
    const { night, status, report, sh } = user(directory);
    const { branch } = await night();
    const tip = git(directory, "rev-parse", branch);
    const ALL = "Merged into main: all of it.";
    const WITHOUT_B = "Merged into main: a, c. Reverted or rewound since: b.";
    const GONE = "Reverted or rewound since: all of it.";
    const CASES = [
      ["true", "(a)(b)(c)", `To merge: all of it, committed on ${branch}.`],
      ["git merge -q --squash $B && git commit -q --no-edit", "ABC", ALL],
      [`${SQUASH} && git mv a.txt z.txt && echo new > b.txt && git commit -qam Rework`, "ABC", ALL],
      [`${SQUASH} && git rm -q b.txt && echo x >> README.md && git commit -qam Oops`, "AbC", WITHOUT_B],
      [
        "git cherry-pick -n $B~1 && git commit -qm Mine",
        "(a)B(c)",
        `Merged into main: b. To merge: a, c, committed on ${branch}.`,
      ],
      ["git merge -q $B && git revert --no-edit HEAD~1", "AbC", WITHOUT_B],
      ["git merge -q $B && git revert --no-edit HEAD~1 && git revert --no-edit HEAD", "ABC", ALL],
      ["git merge -q --no-ff --no-edit $B && git revert --no-edit -m 1 HEAD", "abc", GONE],
      ["git merge -q $B && git reset -q --hard HEAD~1", "ABc", "Merged into main: a, b. Reverted or rewound since: c."],
      ["git branch -qD $B", "abc", "Deleted without a merge: all of it."],
      [`${SQUASH} && ${PRUNE}`, "ABC", ALL],
    ];
    for (const [command, stories, toMerge] of CASES) {
      sh(`git reset -q --hard ${tip}~3 && git branch -f ${branch} ${tip} && git reflog expire --expire=now --all`);
      sh(`B=${branch}; ${command}`);
      const found = await report();
      const offersMerge = found.next.some((step) => step.command.startsWith("git merge"));
      expect({ command, stories: await status(), toMerge: found.toMerge, offersMerge }).toEqual({
        ...{ command, stories, toMerge },
        offersMerge: stories.includes("("),
      });
    }
  });

  test("a story whose work a merge leaves out is not done, and one whose work it moves or reworks is", async () => {
    const lines = "one\ntwo\nthree\nfour\nfive\nsix\n";
    const directory = gitProject({ "b.txt": `${lines}old\n` });
    writeFiles(directory, { "prd.json": plan("ab") });
    const { night, status, sh } = user(directory);
    const { branch } = await night({
      worker: ({ id, write }) => write(id === "a" ? { "a.txt": "new a\n" } : { "b.txt": `${lines}new b\n` }),
    });
    const start = git(directory, "rev-parse", "HEAD");
    const OURS = "git merge -q --no-edit -s ours $B";
    const MINE = "echo mine > b.txt && git commit -qam Mine";
    const CASES = [
      [OURS, "ab"],
      [`${MINE} && ${OURS}`, "ab"],
      [`${MINE} && git merge -q --no-edit -X ours $B`, "Ab"],
      [`${MINE}; git merge -q $B; echo both > b.txt && git commit -qam Both`, "AB"],
      ["git mv b.txt z.txt && git commit -qm Move && git merge -q --no-edit $B", "AB"],
      [`git merge -q --squash $B && git commit -qm Shelf && ${MINE} && ${OURS}`, "AB"],
      [`${OURS} && git cherry-pick $B~1`, "Ab"],
    ];
    for (const [command, stories] of CASES) {
      sh(`git reset -q --hard ${start} && git reflog expire --expire=now --all`);
      sh(`B=${branch}; ${command}`);
      expect({ command, stories: await status() }).toEqual({ command, stories });
    }
    sh(`git reset -q --hard ${start} && git reflog expire --expire=now --all && B=${branch} && ${OURS}`);
    expect((await night()).built).toBe("ab");
  });

  test("a squash has the stories whose lines later ones have overwritten, and so has its revert", {
    tags: "wide",
  }, async () => {
    const directory = gitProject();
    writeFiles(directory, { "prd.json": plan("abc") });
    const { night, status, sh } = user(directory);
    // The last story is true already, and gets no commit.
    const { branch } = await night({
      worker: ({ id, write }) => write(id === "c" ? {} : { "value.txt": `is ${id}\n` }),
    });
    sh(`B=${branch}; ${SQUASH}`);
    const squashed = await status();
    sh("git revert --no-edit HEAD");
    expect({ squashed, reverted: await status() }).toEqual({ squashed: "ABC", reverted: "abc" });
  });

  test("stories that share most of their lines do not pass for each other", { tags: "wide" }, async () => {
    const directory = gitProject({ "routes.txt": "" });
    writeFiles(directory, { "prd.json": plan("ab") });
    const { night, status, sh } = user(directory);
    const { branch } = await night({
      worker: ({ id, sh }) => sh(`printf 'route ${id}\\nopen\\nread\\ncheck\\nwrite\\nclose\\n' >> routes.txt`),
    });
    sh(`git merge -q ${branch}~1`);
    const first = await status();
    sh(`git merge -q ${branch} && git revert --no-edit HEAD`);
    expect({ first, reverted: await status() }).toEqual({ first: "A(b)", reverted: "Ab" });
  });

  test("marks in a story file outside the repository do not count for work that is not merged", {
    tags: "wide",
  }, async () => {
    const file = join(scratch(), "plan.json");
    writeFiles("/", { [file]: plan("a") });
    const { night, status, sh } = user(gitProject(), file);
    const { branch } = await night();
    const waiting = await status();
    sh(`git branch -qD ${branch}`);
    expect({ waiting, deleted: await status(), again: (await night()).built }).toEqual({
      waiting: "(a)",
      deleted: "a",
      again: "a",
    });
  });

  test("a clone knows what is done by the commits alone, and no other story passes for one with its id", {
    tags: "wide",
  }, async () => {
    const directory = gitProject({ ".gitignore": "prd.json\n" });
    writeFiles(directory, { "prd.json": plan("ab") });
    git(directory, "merge", "-q", (await user(directory).night()).branch);
    const clone = scratch();
    git(clone, "clone", "-q", directory, ".");
    writeFiles(clone, { "prd.json": plan("ab").replace("Build b", "Another feature") });
    expect(await user(clone).status()).toBe("Ab");
  });

  test("a rewind of the files is named at once, and counts when it is committed", { tags: "wide" }, async () => {
    const directory = gitProject(storyFile(story("a"), story("b")));
    const { build, status, report, sh } = user(directory);
    await build([]);
    await ralph(directory, ["rewind", "1"]);
    expect((await ralph(directory, ["stories", "status"])).text).toContain("by your uncommitted edits: b.");
    sh("git add . && git commit -qm Back");
    expect({ status: await status(), toMerge: (await report()).toMerge }).toEqual({
      status: "Ab",
      toMerge: "Reverted or rewound since: b. To merge: a, committed on main.",
    });
  });

  test("stories edit has the last word, until the story is built again", { tags: "wide" }, async () => {
    const directory = gitProject(storyFile(story("a")));
    const { build, status, sh } = user(directory);
    await build([]);
    sh("git checkout -q prd.json");
    const unmarked = await build([]);
    expect(unmarked.text).toMatch(/nothing to run[^]*done on your branch: a\. .*--no-passes/);
    await ralph(directory, ["stories", "edit", "a", "--no-passes"]);
    const reopened = await status();
    await build([], { worker: ({ sh }) => sh("echo better > a.txt") });
    sh("git revert --no-edit HEAD");
    const reverted = await status();
    await ralph(directory, ["stories", "edit", "a", "--passes"]);
    expect({ reopened, reverted, vouched: await status() }).toEqual({ reopened: "a", reverted: "a", vouched: "A" });
  });
});

describe("a second night", () => {
  test("builds on one that is not merged, and on the user's new commits", async () => {
    const directory = gitProject({ "prd.json": plan("a") });
    const { night, build, status, sh } = user(directory);
    await night();
    const stories = [story("a", { priority: 1 }), story("b", { dependsOn: ["a"] })];
    commitFiles(directory, { "prd.json": JSON.stringify({ stories }), "mine.txt": "mine\n" });
    expect((await build([])).text).toMatch(/waiting for a merge[^]*not merged yet: a\./);
    const second = await night({ worker: ({ sh }) => sh("cat a.txt mine.txt > b.txt") });
    sh(`git merge -q ${second.branch}`);
    expect({ built: second.built, status: await status(), b: read(directory, "b.txt") }).toEqual({
      built: "b",
      status: "AB",
      b: "built\nmine\n",
    });
  });

  test("starts from the unmerged one, with the new plan, where the user's commits conflict with it", {
    tags: "wide",
  }, async () => {
    const directory = gitProject({ "prd.json": plan("a") });
    const { night } = user(directory);
    await night();
    commitFiles(directory, { "prd.json": plan("ab"), "a.txt": "mine\n" });
    const { built, run } = await night();
    expect({ built, warnings: run.warnings.join("\n") }).toEqual({
      built: "b",
      warnings: expect.stringMatching(/conflicts with ralph\/\S+ in a\.txt.*without your later commits/),
    });
  });

  test.each([
    ["in a worktree", "git merge -q feature", ["--worktree"], /^feature-\w{4}$/],
    ...wideOnly(
      ["in place", "git merge -q feature", [], /^feature$/],
      ["in place", "git merge -q --squash feature && git commit -qm Shelf", [], /^feature-\w{4}$/],
      ["in place", "true", [], /^feature$/],
    ),
  ])("%s, after `%s`, builds the new story of a plan with a branchName", async (_, merge, flags, name) => {
    const directory = gitProject({ "prd.json": plan("a", { branchName: "feature" }) });
    const { night, build, sh } = user(directory);
    await night();
    sh(merge);
    await ralph(directory, ["stories", "add", "Build b"]);
    sh("echo mine > mine.txt && git add . && git commit -qm Mine");
    const { built, branch = git(directory, "branch", "--show-current") } = await build(flags);
    expect({ built, branch, files: git(directory, "ls-tree", "--name-only", branch, "a.txt", "mine.txt") }).toEqual({
      built: expect.stringMatching(/^[^a]\S+$/),
      branch: expect.stringMatching(name),
      files: "a.txt\nmine.txt",
    });
  });

  test.each([[["--worktree"]], ...wideOnly([[]])])(
    "with %j goes on from a branchName that only the remote has",
    async (flags) => {
      const directory = gitProject({ "prd.json": plan("a", { branchName: "feature" }) });
      withRemote(directory);
      const { build, sh } = user(directory);
      sh(
        "git switch -qc feature && touch theirs.txt && git add . && git commit -qm Theirs && git push -q origin feature",
      );
      sh("git switch -q main && git branch -qD feature");
      await build(flags);
      expect(git(directory, "log", "--format=%s", "--grep=Build", "origin/feature..feature")).toBe("a: Build a");
      expect(git(directory, "log", "--format=%s", "feature..origin/feature")).toBe("");
    },
  );
});

test("a dry run is refused where a worktree cannot be made", async () => {
  const directory = scratch();
  git(directory, "init", "-q");
  const dryRun = ralph(directory, ["Work", "--overnight", "--max-time", "1h", "--dry-run"]);
  await expect(dryRun).rejects.toThrow("needs a git repository that has a commit");
});

test("a night that stops in mid-story offers only what is proven, and the next builds on nothing else", async () => {
  const directory = gitProject({ "prd.json": plan("ab") });
  const { night, report } = user(directory);
  const first = await night({
    worker(turn) {
      if (turn.id === "a") return BUILDER.worker(turn);
      turn.sh("echo half > half.txt && git add half.txt && git commit -qm Half");
      turn.pause();
    },
  });
  const proven = first.run.tasks[0].commit;
  const { files, unproven, toMerge, next } = await report();
  expect({ files, unproven, toMerge, next }).toMatchObject({
    files: [{ path: "a.txt" }],
    unproven: { task: "b", files: [{ path: "half.txt" }] },
    toMerge: expect.stringContaining(`up to ${proven.slice(0, 7)}`),
    next: expect.arrayContaining([expect.objectContaining({ command: `git merge ${proven.slice(0, 12)}` })]),
  });
  expect((await ralph(directory, ["diff", "--stat"])).text).toMatch(/a\.txt[^]*Unproven edits of b[^]*half\.txt/);
  const second = await night();
  expect(git(directory, "diff", "--name-only", "main", second.branch)).toBe("a.txt\nb.txt\nprd.json");
  const resumed = await ralph(directory, ["resume", "--run", first.run.id], BUILDER);
  expect(resumed.turns).toEqual([]);
});
