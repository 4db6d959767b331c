// Files over the size limit stay out of the run's record, are named, and are never lost in silence.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openKeeper } from "../../src/adapters/keep/keeper.ts";
import { getReportFile, getRunFolder } from "../../src/adapters/store/runs.ts";
import type { Run } from "../../src/core/run.ts";
import { commits, passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { BLOCKED, doing, loop, type Script, sh, status, stories, useScratchHome } from "./scenario.ts";

useScratchHome();
const LIMIT = 50 << 20;
/** Makes a sparse file, or lengthens one. */
const grow = (path: string, size = LIMIT + 1) => `dd if=/dev/null of=${path} bs=1 seek=${size} 2>/dev/null`;
const isLarge = (path: string) => `test "$(wc -c < ${path})" -gt ${LIMIT}`;
const sizeOf = (directory: string, path: string) => statSync(join(directory, path), { throwIfNoEntry: false })?.size;
const checkedBy = (validationCommand: string) => storyFile(story("a", { validationCommand }));
const BUILD = "echo built > a.txt";
const givingUp = (command: string): Script => ({
  worker({ sh }) {
    sh(command);
    return BLOCKED;
  },
});

const named = (run: Run) => readFileSync(getReportFile(run), "utf8").match(/(?<=^! Over 50 MB, ).*/gm) ?? [];
const leftOut = (paths: string) => `so left out of checkpoints and commits: ${paths}`;
const saved = (run: Run) =>
  openKeeper(getRunFolder(run))
    .list()
    .flatMap(({ kind, paths, place }) =>
      (kind === "files" ? paths : []).filter((path) => sizeOf(place, path)! > LIMIT),
    );
const changed = (paths: string) => `yours, and changed or removed with no copy kept: ${paths}`;

/** Zeros compress well, so this also looks at the true size of each object that the record itself stores. */
function largeInRecord(run: Run) {
  const command = `find . -type f -size +100k ! -path "./saved/*"; cd git; find objects -type f -path 'objects/??/*' | sed 's|objects/||; s|/||' |
    git --git-dir=. cat-file --batch-check | awk '$3 > ${LIMIT}'`;
  return execFileSync("sh", ["-c", command], { cwd: getRunFolder(run), encoding: "utf8" });
}

function withTracked(files: Record<string, string>) {
  const directory = gitProject(files);
  sh(directory, `${grow("big.bin")} && git add big.bin && git commit -q --amend --no-edit`);
  return directory;
}

describe("a large file that the agent writes", () => {
  test("is named, and stays out of the record and of undo", async () => {
    const directory = gitProject();
    const script = doing(`${BUILD}; ${grow("big.bin", 500 << 20)}`);
    const { run, ending } = await loop(directory, { verify: ["test -f a.txt"] }, script);
    expect({ ending, named: named(run), largeInRecord: largeInRecord(run) }).toEqual({
      ending: "approved",
      named: [leftOut("big.bin")],
      largeInRecord: "",
    });
    expect(await inProcess(directory, "undo", "1")).toContain("(1 file, +0 -1): a.txt.");
    expect(sizeOf(directory, "big.bin")).toBe(500 << 20);
  });

  test("is work like any other at exactly the limit", async () => {
    const directory = gitProject(checkedBy("test -f big.bin"));
    const { run } = await stories(directory, {}, doing(grow("big.bin", LIMIT)));
    expect({ commits: commits(directory), named: named(run) }).toEqual({ commits: ["a: Build a: big.bin"], named: [] });
  });

  test("is not committed, though the agent has staged it", async () => {
    const directory = gitProject(storyFile(story("a")));
    const { run } = await stories(directory, {}, doing(`${BUILD}; ${grow("big.bin")}; git add -A`));
    expect({ commits: commits(directory), gitStatus: status(directory) }).toEqual({
      commits: ["a: Build a: a.txt"],
      gitStatus: ["?? big.bin"],
    });
    expect(named(run)).toEqual([leftOut("big.bin")]);
  });

  test.each([1, 2])(
    "is not done while the check needs it, and lands once it is small, %i at a time",
    async (parallel) => {
      const directory = gitProject(checkedBy("test -f big.bin"));
      const { run, outcomes, prompts } = await stories(
        directory,
        { parallel },
        doing(grow("big.bin"), "echo 1 > big.bin"),
      );
      expect(outcomes).toEqual(["passes only with files that would not be kept (big.bin)", "passed"]);
      expect(prompts("worker")[1]).toContain(
        "Over the limit of 50 MB for one file, so neither reviewed nor committed: big.bin",
      );
      expect({ commits: commits(directory), named: named(run), largeInRecord: largeInRecord(run) }).toEqual({
        commits: ["a: Build a: big.bin"],
        named: [],
        largeInRecord: "",
      });
    },
  );

  test("is examined in a folder that looks like a cache too", async () => {
    const script = doing(`mkdir .cache; ${grow(".cache/big.bin")}`);
    const { outcomes } = await loop(gitProject(), { verify: ["test -f .cache/big.bin"], max: 1 }, script);
    expect(outcomes).toEqual(["passes only with files that would not be kept (.cache/big.bin)"]);
  });

  test("may be one that the check makes", async () => {
    const directory = gitProject(checkedBy(`${grow("big.bin")} && test -f a.txt`));
    const { run, outcomes } = await stories(directory, {}, doing("true", BUILD));
    expect({ outcomes: outcomes.at(-1), commits: commits(directory), named: named(run) }).toEqual({
      outcomes: "passed",
      commits: ["a: Build a: a.txt"],
      named: [leftOut("big.bin")],
    });
  });

  test("is saved when its worktree is reused or removed", async () => {
    const after = (id: string) => ({ dependsOn: [id] });
    const directory = gitProject(storyFile(story("a"), story("b", after("a")), story("c", after("b"))));
    const script: Script = { worker: ({ id, sh }) => sh(`echo > ${id}.txt; ${grow(`${id}.bin`)}`) };
    const { run } = await stories(directory, { parallel: 2 }, script);
    expect({ passed: passed(directory), largeInRecord: largeInRecord(run) }).toEqual({
      passed: ["a", "b", "c"],
      largeInRecord: "",
    });
    expect(saved(run)).toEqual(["a.bin", "b.bin", "c.bin"]);
  });
});

describe("a file that grows past the limit", () => {
  const OUTGROWN = "left a changed file over 50 MB (data.txt)";
  const project = () => gitProject({ "data.txt": "mine\n", ...storyFile(story("a")) });

  test.each([1, 2])("is refused until it is under it again, %i at a time", async (parallel) => {
    const directory = project();
    const script = doing(`${BUILD}; ${grow("data.txt")}`, "echo more > data.txt");
    const { run, outcomes } = await stories(directory, { parallel }, script);
    expect({ outcomes, named: named(run), largeInRecord: largeInRecord(run) }).toEqual({
      outcomes: [OUTGROWN, "passed"],
      named: [],
      largeInRecord: "",
    });
    expect({ commits: commits(directory), "data.txt": read(directory, "data.txt") }).toEqual({
      commits: ["a: Build a: a.txt data.txt"],
      "data.txt": "more\n",
    });
  });

  test("is not deleted by the commit after a pause has removed its worktree", async () => {
    const directory = project();
    const paused = await stories(
      directory,
      { parallel: 2 },
      {
        worker: ({ n, sh, pause }) => (n === 1 ? sh(`${BUILD}; ${grow("data.txt")}`) : pause()),
      },
    );
    expect(saved(paused.run)).toEqual(["data.txt"]);
    const { outcomes } = await paused.resume(doing("true", "git checkout data.txt"));
    expect({ outcomes: outcomes.slice(-2), commits: commits(directory) }).toEqual({
      outcomes: [OUTGROWN, "passed"],
      commits: ["a: Build a: a.txt"],
    });
  });

  test("is saved by a give-up, which brings back the original", async () => {
    const directory = project();
    const { run } = await stories(directory, {}, givingUp(grow("data.txt")));
    expect({ text: read(directory, "data.txt"), saved: saved(run) }).toEqual({ text: "mine\n", saved: ["data.txt"] });
  });

  test.each([
    ["untracked", {}],
    ["protected", { protect: ["notes.txt"] }],
  ])("is put back if it is the user's and %s", async (_, settings) => {
    const directory = project();
    sh(directory, "echo mine > notes.txt");
    const { run } = await stories(directory, settings, doing(`${BUILD}; ${grow("notes.txt")}`));
    expect({ "notes.txt": read(directory, "notes.txt"), commits: commits(directory) }).toEqual({
      "notes.txt": "mine\n",
      commits: ["a: Build a: a.txt"],
    });
    expect({ named: named(run), largeInRecord: largeInRecord(run) }).toEqual({
      named: [leftOut("notes.txt.set-aside-1")],
      largeInRecord: "",
    });
  });

  test("is not overwritten by undo", async () => {
    const directory = project();
    await loop(directory, {}, doing("echo edited > data.txt"));
    sh(directory, grow("data.txt"));
    expect(await inProcess(directory, "undo", "1")).toContain("Nothing was changed");
    expect(sizeOf(directory, "data.txt")).toBe(LIMIT + 1);
  });

  test("stays in the branch if the user made it grow during a pause", async () => {
    const directory = project();
    const paused = await stories(
      directory,
      {},
      {
        worker: ({ sh }) => sh(`${BUILD}; echo edited > data.txt`),
        reviewer: ({ pause }) => pause(),
      },
    );
    sh(directory, grow("data.txt"));
    await paused.resume({});
    expect({ commits: commits(directory), size: sizeOf(directory, "data.txt") }).toEqual({
      commits: ["a: Build a: a.txt"],
      size: LIMIT + 1,
    });
  });
});

describe("a large file of the user's", () => {
  const NEEDS_IT = checkedBy(`test -f a.txt && ${isLarge("big.bin")}`);
  /** The ignored file has the check run in a scratch copy too. */
  const FILES = { ".gitignore": "*.log\n", ...NEEDS_IT };
  const WORK = `${BUILD}; echo > a.log`;
  function withUntracked() {
    const directory = gitProject(FILES);
    sh(directory, grow("big.bin"));
    return directory;
  }
  function withLfs() {
    const directory = gitProject({ ...FILES, ".gitattributes": "*.bin filter=lfs\n" });
    // Like Git LFS, this gives git a short pointer in place of the content, which here is all zeros.
    git(directory, "config", "filter.lfs.clean", "wc -c");
    git(directory, "config", "filter.lfs.smudge", 'head -c "$(cat)" /dev/zero');
    sh(directory, `${grow("big.bin")} && git add big.bin && git commit -q --amend --no-edit`);
    return directory;
  }
  const KINDS = [
    ["untracked", withUntracked, [leftOut("big.bin")]],
    ["tracked", () => withTracked(FILES), []],
    ["under Git LFS", withLfs, []],
  ] as const;

  describe.each(KINDS)("that is %s", (_, make, names) => {
    test.each([1, 2])("is there for every check, and as it was after landing, %i at a time", async (parallel) => {
      const directory = make();
      const { run, outcomes } = await stories(directory, { parallel }, doing(WORK));
      expect({ outcomes, commits: commits(directory) }).toEqual({
        outcomes: ["passed"],
        commits: ["a: Build a: a.txt"],
      });
      expect({ size: sizeOf(directory, "big.bin"), named: named(run), largeInRecord: largeInRecord(run) }).toEqual({
        size: LIMIT + 1,
        named: names,
        largeInRecord: "",
      });
    });

    test("outlasts a give-up and an undo, though the agent has staged everything", async () => {
      const directory = make();
      await stories(directory, {}, givingUp(`${WORK}; git add -A`));
      await loop(directory, {}, doing(`${WORK}; git add -A`));
      expect(await inProcess(directory, "undo", "1")).toContain(": a.txt.");
      expect(sizeOf(directory, "big.bin")).toBe(LIMIT + 1);
    });
  });

  test("cannot be changed from a worktree", async () => {
    const directory = withUntracked();
    const { run } = await stories(directory, { parallel: 2 }, givingUp("echo more >> big.bin"));
    expect({ size: sizeOf(directory, "big.bin"), saved: saved(run) }).toEqual({ size: LIMIT + 1, saved: ["big.bin"] });
  });

  test("stays the user's when the agent shrinks it, and that is reported", async () => {
    const directory = withUntracked();
    const { run } = await stories(directory, {}, givingUp("echo small > big.bin"));
    expect({ "big.bin": read(directory, "big.bin"), named: named(run) }).toEqual({
      "big.bin": "small\n",
      named: [leftOut("big.bin"), changed("big.bin")],
    });
  });

  test("stops the run if it is protected and changed, as no copy is kept", async () => {
    const { run, ending } = await loop(withUntracked(), { protect: ["big.bin"] }, doing("echo more >> big.bin"));
    expect({ ending, largeInRecord: largeInRecord(run) }).toEqual({
      ending: expect.stringContaining("failed: big.bin is protected and was changed"),
      largeInRecord: "",
    });
  });

  test.each(["rm big.bin", "echo small > big.bin", "echo more >> big.bin"])(
    "that is tracked comes back after `%s` and a give-up, and the patch does not hold it",
    async (command) => {
      const directory = withTracked(FILES);
      const { run } = await stories(directory, {}, givingUp(`${BUILD}; ${command}`));
      expect({
        diff: git(directory, "diff", "--name-only", "--", "big.bin"),
        largeInRecord: largeInRecord(run),
      }).toEqual({ diff: "", largeInRecord: "" });
      expect(readFileSync(run.tasks[0].patch!, "utf8").match(/^diff .*/gm)).toEqual(["diff --git a/a.txt b/a.txt"]);
    },
  );

  test("that is tracked can be moved by a story", async () => {
    const directory = withTracked(checkedBy(isLarge("moved.bin")));
    const { run } = await stories(directory, {}, doing("mv big.bin moved.bin"));
    expect({ commits: commits(directory), "big.bin exists": existsSync(join(directory, "big.bin")) }).toEqual({
      commits: ["a: Build a: moved.bin"],
      "big.bin exists": false,
    });
    expect({ named: named(run), largeInRecord: largeInRecord(run) }).toEqual({ named: [], largeInRecord: "" });
  });
});
