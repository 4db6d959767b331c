import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commits, passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { BLOCKED, BUILDER, doing, sh, status, stories, useScratchHome } from "./scenario.ts";

useScratchHome();
const ONE = storyFile(story("a"));
const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const hook = (directory: string, body: string) =>
  sh(directory, `printf '#!/bin/sh\\n%s\\n' '${body}' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`);
const givingUp = (command: string) => ({ worker: ({ sh }) => sh(command) ?? BLOCKED });

describe("where stories run", () => {
  test("outside a repository nothing is committed, and a give-up is still taken out", async () => {
    const directory = scratch();
    writeFiles(directory, storyFile(story("a"), story("b", { validationCommand: "false" })));
    const { run } = await stories(directory, { attempts: 1 }, BUILDER);
    expect(["a.txt", "b.txt", ".git/HEAD"].map((path) => read(directory, path))).toEqual([
      "built\n",
      undefined,
      undefined,
    ]);
    expect({ passed: passed(directory), warnings: run.warnings }).toEqual({
      passed: ["a"],
      warnings: [expect.stringContaining("nothing is committed")],
    });
  });

  test("before the first commit, with no identity, the agent's own commit is folded", { tags: "wide" }, async () => {
    const directory = scratch();
    writeFiles(directory, { ...ONE, "mine.txt": "mine\n" });
    sh(directory, "git init -qb main; git config user.useConfigOnly true");
    await stories(directory, {}, doing("touch a.txt; git add -A; git -c user.name=A -c user.email=a@b commit -qm Wip"));
    expect({ log: git(directory, "log", "--format=%an %s", "--name-only"), gitStatus: status(directory) }).toEqual({
      log: "Ralph a: Build a\n\na.txt",
      gitStatus: ["?? mine.txt"],
    });
  });

  test("a branch with no commit never costs the branch that the agent switched to", { tags: "wide" }, async () => {
    const directory = gitProject();
    const main = git(directory, "rev-parse", "main");
    sh(directory, "git switch -q --orphan fresh");
    writeFiles(directory, ONE);
    await stories(directory, {}, givingUp("git switch -q main"));
    expect({
      revision: git(directory, "rev-parse", "main"),
      branch: git(directory, "branch", "--show-current"),
      gitStatus: status(directory),
    }).toEqual({ revision: main, branch: "fresh", gitStatus: [] });
  });

  test.each([2, ...wideOnly(1)])("in a subfolder of a linked worktree, %i at a time", async (parallel) => {
    const linked = join(scratch(), "linked");
    git(gitProject({ "app/prd.json": ONE["prd.json"] }), "worktree", "add", "-q", linked);
    await stories(join(linked, "app"), { parallel }, doing("touch a.txt ../top.txt"));
    expect({ commits: commits(linked), gitStatus: status(linked) }).toEqual({
      commits: ["a: Build a: app/a.txt top.txt"],
      gitStatus: [],
    });
  });

  test("on the file's branchName, which must be one", { tags: "wide" }, async () => {
    const named = (branchName: string) =>
      gitProject({ "prd.json": JSON.stringify({ branchName, stories: [story("a")] }) });
    const directory = named("ralph/shelf");
    await stories(directory, {}, BUILDER);
    expect(git(directory, "log", "--format=%D")).toBe("HEAD -> ralph/shelf\nmain");
    const other = named("ralph/shelf");
    const paused = await stories(other, {}, { worker: ({ pause }) => pause() });
    git(other, "switch", "-q", "main");
    await expect(paused.resume(BUILDER)).rejects.toThrow("branch is ralph/shelf");
    git(other, "switch", "-q", "ralph/shelf");
    expect((await paused.resume(BUILDER)).ending).toBe("approved");
    await expect(stories(named("--force"), {}, BUILDER)).rejects.toThrow("not a valid git branch name");
  });
});

describe("the user's files", () => {
  function usersProject() {
    const directory = gitProject({ ...ONE, ".gitignore": ".env\nbuild/\n", "list.txt": LINES });
    writeFiles(directory, { "mine.txt": "mine\n", ".env": "KEY=1\n", "build/out.js": "out\n" });
    return directory;
  }
  const theirs = (directory: string) => ["mine.txt", ".env", "build/out.js"].map((path) => read(directory, path));
  const INTACT = ["mine\n", "KEY=1\n", "out\n"];

  test("staged and unstaged edits are a refusal that names them", async () => {
    const directory = usersProject();
    sh(directory, "echo x >> README.md; git add mine.txt; echo >> prd.json");
    await expect(stories(directory, {}, BUILDER)).rejects.toThrow("uncommitted edits: README.md, mine.txt.");
  });

  test.each([
    ["empties .gitignore and commits everything", ": > .gitignore; git add -A; git commit -qm Wip"],
    ...wideOnly(["un-ignores everything", "echo '!*' > .gitignore"]),
  ])("are neither committed nor lost when the agent %s", async (_, command) => {
    const [kept, givenUp] = [usersProject(), usersProject()];
    await stories(kept, {}, doing(`touch a.txt; ${command}`));
    await stories(givenUp, {}, givingUp(command));
    expect({ commits: commits(kept), theirs: theirs(kept) }).toEqual({
      commits: ["a: Build a: .gitignore a.txt"],
      theirs: INTACT,
    });
    expect({ commits: commits(givenUp), theirs: theirs(givenUp), gitStatus: status(givenUp) }).toEqual({
      commits: [],
      theirs: INTACT,
      gitStatus: ["?? mine.txt"],
    });
  });

  test.each([1, ...wideOnly(2)])("come back when the agent cleans the repository, %i at a time", async (parallel) => {
    const directory = usersProject();
    const { run } = await stories(directory, { parallel }, doing("git clean -qfd; touch a.txt"));
    expect({ commits: commits(directory), theirs: theirs(directory) }).toEqual({
      commits: ["a: Build a: a.txt"],
      theirs: INTACT,
    });
    expect(run.warnings).toEqual([expect.stringContaining("a wiped your uncommitted work in mine.txt")]);
  });

  test.each([1, ...wideOnly(2)])(
    "with --no-commit, their edits outlast the agent's reset, %i at a time",
    async (parallel) => {
      const directory = usersProject();
      sh(directory, "echo user >> list.txt");
      await stories(directory, { commit: false, parallel }, doing("git reset -q --hard; git clean -qfd; touch a.txt"));
      expect({ "list.txt": read(directory, "list.txt"), theirs: theirs(directory), passed: passed(directory) }).toEqual(
        {
          "list.txt": `${LINES}user\n`,
          theirs: INTACT,
          passed: ["a"],
        },
      );
    },
  );

  test("with --no-commit, a story may remove what an earlier one made", { tags: "wide" }, async () => {
    const directory = gitProject(storyFile(story("a"), story("b")));
    const worker = ({ id, sh }) => sh(id === "a" ? "touch a.txt draft.txt" : "mv draft.txt b.txt");
    await stories(directory, { commit: false }, { worker });
    expect(status(directory)).toEqual(["?? a.txt", "?? b.txt"]);
  });

  test("with --no-commit, a story whose task it is can remove their file, once it has been told whose that is", {
    tags: "wide",
  }, async () => {
    const directory = gitProject(storyFile(story("a", { validationCommand: "test ! -f mine.txt" })));
    writeFiles(directory, { "mine.txt": "mine\n" });
    const { ending, prompts, run } = await stories(
      directory,
      { commit: false },
      doing("mv mine.txt a.txt", "rm mine.txt"),
    );
    expect(prompts("worker")[1]).toMatch(/has been put back: mine\.txt/);
    expect({ ending, gitStatus: status(directory), warnings: run.warnings[1] }).toEqual({
      ending: "approved",
      gitStatus: ["?? a.txt"],
      warnings: expect.stringContaining("again, so that stands"),
    });
  });

  test("a run that commits puts their file back every time", async () => {
    const directory = usersProject();
    await stories(directory, {}, doing("git clean -qfd; touch b.txt", "git clean -qfd; touch a.txt"));
    expect({ passed: passed(directory), theirs: theirs(directory) }).toEqual({ passed: ["a"], theirs: INTACT });
  });

  test("the history in the logs outlasts the agent's clean", { tags: "wide" }, async () => {
    const directory = gitProject(ONE);
    writeFiles(directory, { "progress.txt": "# Progress\nA year of notes\n" });
    await stories(directory, {}, doing("touch b.txt", "git clean -qfd; touch a.txt"));
    expect(read(directory, "progress.txt")).toMatch(/A year of notes[^]*Failed: Build a[^]*Completed: Build a/);
    expect(read(directory, ".ralph-iterations.jsonl")!.trim().split("\n")).toHaveLength(2);
  });

  test("an edit to an untracked file stays out of the commit, and that is said", async () => {
    const directory = usersProject();
    const { run } = await stories(directory, {}, doing("touch a.txt; echo more >> mine.txt"));
    expect({ commits: commits(directory), warnings: run.warnings }).toEqual({
      commits: ["a: Build a: a.txt"],
      warnings: [expect.stringContaining("a changed mine.txt")],
    });
  });

  const EDIT_TOP = "sed 1s/1/agent/ list.txt > a.txt; cp a.txt list.txt";
  async function pausedAndEdited(parallel: number) {
    const directory = usersProject();
    const paused = await stories(directory, { parallel }, { worker: ({ sh, pause }) => sh(EDIT_TOP) ?? pause() });
    sh(
      directory,
      "echo ours > ours.txt; git add ours.txt; git commit -qm Ours; echo user >> list.txt; touch later.txt",
    );
    sh(directory, "echo staged >> README.md; git add README.md; echo unstaged >> README.md");
    return { directory, paused };
  }
  const USERS = ["MM README.md", " M list.txt", "?? later.txt", "?? mine.txt"];

  test.each([1, ...wideOnly(2)])(
    "what they edit, stage and commit during a pause stays theirs, in the story's own file too, %i at a time",
    async (parallel) => {
      const { directory, paused } = await pausedAndEdited(parallel);
      expect((await paused.resume({})).ending).toBe("approved");
      expect({ commits: commits(directory), gitStatus: status(directory) }).toEqual({
        commits: ["Ours: ours.txt", "a: Build a: a.txt list.txt"],
        gitStatus: USERS,
      });
      expect(git(directory, "diff", "-U0", "list.txt").match(/^[+-]\w+/gm)).toEqual(["+user"]);
      expect(git(directory, "show", ":README.md")).toBe("# Project\nstaged");
    },
  );

  test("what they change during a pause outlasts a give-up", { tags: "wide" }, async () => {
    const { directory, paused } = await pausedAndEdited(1);
    await paused.resume({ worker: () => BLOCKED });
    expect({
      commits: commits(directory),
      gitStatus: status(directory),
      "list.txt": read(directory, "list.txt"),
    }).toEqual({
      commits: ["Ours: ours.txt"],
      gitStatus: USERS,
      "list.txt": `${LINES}user\n`,
    });
  });

  test("what they change during a pause outlasts the agent's checkout", { tags: "wide" }, async () => {
    const { directory, paused } = await pausedAndEdited(1);
    await paused.resume(doing("git checkout -q -- list.txt"));
    expect({ commits: commits(directory), "list.txt": read(directory, "list.txt") }).toEqual({
      commits: ["Ours: ours.txt", "a: Build a: a.txt"],
      "list.txt": `${LINES}user\n`,
    });
  });

  test("an edit next to the agent's costs them only those lines", { tags: "wide" }, async () => {
    const { directory, paused } = await pausedAndEdited(1);
    sh(directory, "sed -i 2s/2/near/ list.txt");
    await paused.resume({ worker: () => BLOCKED });
    expect(read(directory, "list.txt")).toBe(`${LINES}user\n`);
  });

  test("a merge that they have not finished is a refusal, at a start and at a resume", async () => {
    const directory = gitProject(ONE);
    const paused = await stories(directory, {}, { worker: ({ pause }) => pause() });
    sh(directory, "git switch -qc side; git commit -q --allow-empty -m Side; git switch -q main");
    sh(directory, "git merge -q --no-ff --no-commit side");
    await expect(paused.resume(BUILDER)).rejects.toThrow("git merge --abort");
    await expect(stories(directory, { commit: false }, BUILDER)).rejects.toThrow("git merge --abort");
  });

  test.each([1, ...wideOnly(2)])(
    "--no-commit commits nothing and keeps what they staged, %i at a time",
    async (parallel) => {
      const directory = gitProject(
        storyFile(story("a"), story("b", { validationCommand: "false" }), story("c", { dependsOn: ["a"] })),
      );
      sh(directory, "echo staged >> README.md; git add README.md; echo unstaged >> README.md");
      const worker = ({ id, sh }) =>
        sh(`touch ${id}.txt; ${id === "c" ? "test -f a.txt && git add c.txt && git commit -qm Wip" : ""}`);
      await stories(directory, { commit: false, attempts: 1, parallel }, { worker });
      expect({ commits: commits(directory), passed: passed(directory), gitStatus: status(directory) }).toEqual({
        commits: [],
        passed: ["a", "c"],
        gitStatus: ["MM README.md", "?? a.txt", "?? c.txt"],
      });
    },
  );
});

describe("a story's commit", () => {
  test("takes in the agent's commits, on another branch and before a pause too", async () => {
    const directory = gitProject(ONE);
    const worker = ({ sh, pause }) => sh("git switch -qc side; touch a.txt; git add -A; git commit -qm Wip") ?? pause();
    await (await stories(directory, {}, { worker })).resume(doing("touch b.txt"));
    expect({
      branch: git(directory, "branch", "--show-current"),
      commits: commits(directory),
      gitStatus: status(directory),
    }).toEqual({
      branch: "main",
      commits: ["a: Build a: a.txt b.txt"],
      gitStatus: [],
    });
  });

  test("says so when the agent's commits stay, under one that a person made during a pause", {
    tags: "wide",
  }, async () => {
    const directory = gitProject(ONE);
    const worker = ({ sh, pause }) => sh("touch wip.txt; git add wip.txt; git commit -qm Wip") ?? pause();
    const paused = await stories(directory, {}, { worker });
    sh(directory, "echo x >> README.md; git commit -qam Mine");
    const { run } = await paused.resume(BUILDER);
    expect({ commits: commits(directory), warnings: run.warnings }).toEqual({
      commits: ["Wip: wip.txt", "Mine: README.md", "a: Build a: a.txt"],
      warnings: [expect.stringContaining("The commits that the agent made for a stay")],
    });
  });

  test("holds a tracked file that the agent deleted for the check to make anew", { tags: "wide" }, async () => {
    const validationCommand = "test -f made.txt || cp in.txt made.txt; cmp in.txt made.txt";
    const directory = gitProject({
      ...storyFile(story("a", { validationCommand })),
      "in.txt": "old",
      "made.txt": "old",
    });
    await stories(directory, {}, doing("echo new > in.txt; rm made.txt"));
    expect({ commits: commits(directory), gitStatus: status(directory) }).toEqual({
      commits: ["a: Build a: in.txt made.txt"],
      gitStatus: [],
    });
  });

  const ODD = ["-rf", "*", ":(top)x", "new\nline", 'q"uo\\te $(x)', "tab\tü 😀"];
  const FILES = {
    "old.txt": LINES,
    "was-file": "x\n",
    "was-dir/x": "x\n",
    "run.sh": "",
    "logo.bin": Buffer.from([0, 1, 255]),
  };
  const names = ODD.map((name) => `'./${name}'`).join(" ");
  const RESHAPE = `touch a.txt ${names}; mv old.txt new.txt; printf '\\000\\376' >> logo.bin; ln -s nowhere link; chmod +x run.sh; rm -r was-*; mkdir was-file; echo y > was-file/y; echo y > was-dir`;
  const treeOf = (directory: string) =>
    git(directory, "add", "-A", ".", ":!prd.json", ":!progress.txt", ":!.ralph-*") + git(directory, "write-tree");

  test.each([2, ...wideOnly(1)])(
    "holds renames, binary files, links, modes and odd names, %i at a time; so does a give-up's patch",
    async (parallel) => {
      const [kept, givenUp, byHand] = [1, 2, 3].map(() => gitProject({ ...ONE, ...FILES }));
      sh(byHand, RESHAPE);
      await stories(kept, { parallel }, doing(RESHAPE));
      expect({ revision: git(kept, "rev-parse", "HEAD^{tree}"), gitStatus: status(kept) }).toEqual({
        revision: treeOf(byHand),
        gitStatus: [],
      });

      const { run } = await stories(givenUp, { parallel }, givingUp(RESHAPE));
      expect(status(givenUp)).toEqual([]);
      git(givenUp, "apply", run.tasks[0].patch!);
      expect(treeOf(givenUp)).toBe(treeOf(byHand));
    },
  );

  test("leaves out what the check wrote, and keeps its title as text", async () => {
    const title = '#1 "$(touch ran)" `x`';
    const directory = gitProject(storyFile(story("a", { title, validationCommand: "date > coverage.out" })));
    await stories(directory, {}, BUILDER);
    expect({ commits: commits(directory), gitStatus: status(directory) }).toEqual({
      commits: [`a: ${title}: a.txt`],
      gitStatus: ["?? coverage.out"],
    });
  });

  test.each([1, ...wideOnly(2)])(
    "that a hook rejects goes back with the hook's words, and its work is kept, %i at a time",
    async (parallel) => {
      const directory = gitProject(storyFile(story("a"), story("b", { dependsOn: ["a"] })));
      hook(directory, "! git diff --cached | grep TODO");
      const worker = ({ id, n, sh }) => sh(`echo ${id === "a" && n === 2 ? "fine" : "TODO"} > ${id}.txt`);
      const { run, prompts } = await stories(directory, { attempts: 2, parallel }, { worker });
      expect(prompts("worker")[1]).toMatch(/git refused to commit[^]*\+TODO/);
      expect({ commits: commits(directory), passed: passed(directory), gitStatus: status(directory) }).toEqual({
        commits: ["a: Build a: a.txt"],
        passed: ["a"],
        gitStatus: [],
      });
      expect(readFileSync(run.tasks[1].patch!, "utf8")).toContain("+TODO");
    },
  );

  test("that a hook reformats leaves a clean tree", { tags: "wide" }, async () => {
    const directory = gitProject(ONE);
    hook(directory, "echo tidy > a.txt; git add a.txt");
    await stories(directory, {}, BUILDER);
    expect({ "HEAD:a.txt": git(directory, "show", "HEAD:a.txt"), gitStatus: status(directory) }).toEqual({
      "HEAD:a.txt": "tidy",
      gitStatus: [],
    });
  });
});
