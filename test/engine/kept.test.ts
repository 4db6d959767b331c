// What exists nowhere else is saved before it is destroyed, and the report's command gets it back.
import { existsSync, readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { pruneRuns } from "../../src/adapters/keep/prune.ts";
import { getRecordFile, getRunFolder } from "../../src/adapters/store/runs.ts";
import { commits, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { BUILDER, ralph, type Turn } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { runIn, stored } from "../support/records.ts";
import { addSubmodule, commitFiles, stateOf } from "../support/repositories.ts";
import { wideOnly } from "../support/wide.ts";
import { BLOCKED, doing, loop, sh, status, stories, useScratchHome } from "./scenario.ts";

useScratchHome();
const ONE = storyFile(story("a"));
const IGNORED = { ".gitignore": "results/\ndata/\nout/\ngen/\ndist/\nnode_modules/\n*.sqlite*\n" };
const worktrees = (directory: string) => git(directory, "worktree", "list").split("\n").length;

const listKept = async (directory: string) => (await ralph(directory, ["report"])).json.summary.kept;
const keptPaths = async (directory: string) => (await listKept(directory)).flatMap(({ paths }) => paths).sort();

/** Runs each command of the report, as a user who agrees to every question. */
async function getAllBack(directory: string) {
  for (const { command } of await listKept(directory)) sh(scratch(), `yes | ${command}`);
}

test("a copy that a crash deleted without telling git is taken off its list, and the user's worktree is not", async () => {
  const directory = gitProject(ONE);
  const unplugged = join(scratch(), "mine");
  sh(directory, `git worktree add -q --detach "${unplugged}"; rm -rf "${unplugged}"`);
  const worker = (turn: Turn) => turn.sh("git worktree add -q --detach ../../9/lost; rm -rf ../../9; touch a.txt");
  await ralph(directory, ["stories", "run", "--parallel", "2"], { worker });
  expect(readdirSync(join(directory, ".git/worktrees"))).toEqual(["mine"]);
});

describe.each([
  ["the run's worktree", ["--worktree"]],
  ...wideOnly(["a parallel worker's worktree", ["--parallel", "2"]]),
])("%s", (_, flags) => {
  const run = (directory: string, worker: (turn: Turn) => unknown) =>
    ralph(directory, ["stories", "run", "--no-state", ...flags], { worker });

  test("gives up what only it has, and nothing that can be made again", async () => {
    const build = "mkdir -p gen out; date > gen/client.json; date > out/build.txt; echo check >> dev.sqlite";
    const directory = gitProject({ ...IGNORED, ...storyFile(story("a", { validationCommand: build })) });
    writeFiles(directory, { "data/mine.csv": "mine\n", "data/same.csv": "same\n", "dev.sqlite": "rows\n" });
    const night = `touch a.txt; mkdir -p results out dist node_modules/dep ../beside
      echo 0.93 > results/scores.csv; printf '\\0\\377' > "results/it's a model"; echo loss > out/train.log
      echo more >> data/mine.csv; echo night >> dev.sqlite; touch data/same.csv; echo note > ../beside/note
      echo built > dist/main.js; echo dep > node_modules/dep/index.js
      git init -q results/lab; git -C results/lab -c user.email=a@b -c user.name=a commit -q --allow-empty -m Lab`;
    const ended = await run(directory, ({ sh }) => sh(night));
    expect({ status: ended.run.status, worktrees: worktrees(directory), kept: await keptPaths(directory) }).toEqual({
      status: "approved",
      worktrees: 1,
      kept: [
        "beside/note",
        "data/mine.csv",
        "dev.sqlite",
        "out/train.log",
        "results/it's a model",
        "results/lab/.git",
        "results/scores.csv",
      ],
    });
    const { mode } = statSync(directory);
    await getAllBack(directory);
    expect({
      mode: statSync(directory).mode,
      scores: read(directory, "results/scores.csv"),
      changed: read(directory, "data/mine.csv"),
      beside: read(directory, "../beside/note"),
      history: git(join(directory, "results/lab"), "log", "--format=%s"),
    }).toEqual({ mode, scores: "0.93\n", changed: "mine\nmore\n", beside: "note\n", history: "Lab" });
  });

  test("keeps a stash and a commit on no branch, and not the commits that were folded", async () => {
    const directory = gitProject(ONE);
    const night = `start=$(git symbolic-ref -q --short HEAD || git rev-parse HEAD)
      git checkout -q --detach; echo idea > idea.txt; git add idea.txt; git commit -qm Idea; git checkout -q $start
      echo stashed >> README.md; git stash -q -- README.md; touch a.txt; git add a.txt; git commit -qm Wip`;
    await run(directory, ({ sh }) => sh(night));
    await getAllBack(directory);
    expect({
      branches: git(directory, "branch", "--list", "kept-*", "--format=%(subject)"),
      report: (await ralph(directory, ["report"])).text,
    }).toEqual({ branches: "Idea", report: expect.stringContaining("a stash was made (`git stash apply") });
  });

  test("of a submodule with extensions.worktreeConfig leaves the user's branch and git's folder alone", {
    tags: "wide",
  }, async () => {
    const top = gitProject();
    addSubmodule(top, "lib", storyFile(story("a"), story("b")));
    const directory = join(top, "lib");
    sh(directory, "git switch -qC mine; git config extensions.worktreeConfig true");
    const { run: ended } = await run(
      directory,
      (turn) => BUILDER.worker(turn) ?? (turn.id === "b" ? BLOCKED : undefined),
    );
    const branch = ended.worktree?.branch ?? "mine";
    expect({
      head: git(directory, "branch", "--show-current"),
      files: git(directory, "ls-tree", "--name-only", branch, "a.txt", "b.txt", "HEAD"),
      inGitFolder: readdirSync(join(top, ".git/modules/lib")).filter((name) => /\.(txt|json)$/.test(name)),
      kept: await keptPaths(directory),
    }).toEqual({ head: "mine", files: "a.txt", inGitFolder: [], kept: ["b.txt"] });
  });
});

test("every form of the report names what was kept, with the command", async () => {
  const directory = gitProject(IGNORED);
  await ralph(directory, ["Work", "--worktree"], doing("touch a; mkdir results; echo 1 > results/scores.csv"));
  const page = join(scratch(), "report.html");
  await ralph(directory, ["report", "--html", page]);
  const texts = [(await ralph(directory, ["report"])).text, (await ralph(directory, ["report", "--markdown"])).text];
  for (const text of [...texts, read(page, "")]) expect(text).toMatch(/results\/scores\.csv.* back:.*cp -RPi /);
});

test("the edits of a parallel turn that is cancelled are saved", async () => {
  const directory = gitProject(ONE);
  await stories(directory, { parallel: 2 }, { worker: ({ sh, cancel }) => sh("echo half > a.txt") ?? cancel() });
  await getAllBack(directory);
  expect(read(directory, "a.txt")).toBe("half\n");
});

describe("the user's ignored files", () => {
  test("come back after `git clean`, at any size and as they last were", async () => {
    const directory = gitProject(IGNORED);
    writeFiles(directory, { "data/a/notes.md": "mine\n", "dev.sqlite-wal": "log" });
    sh(directory, "dd if=/dev/null of=dev.sqlite bs=1 seek=60000000 2>/dev/null; chmod 600 data/a/notes.md");
    const script = doing("printf row >> dev.sqlite; git clean -qxfd", "git clean -qxfd; touch a.txt");
    const { run } = await loop(directory, { verify: ["test -f a.txt -a -f dev.sqlite"] }, script);
    const { size, nlink } = statSync(join(directory, "dev.sqlite"));
    expect({ size, nlink, notes: stateOf(directory, "data/a/notes.md"), warnings: run.warnings }).toEqual({
      size: 60_000_003,
      nlink: 1,
      notes: "600 mine\n",
      warnings: [expect.stringMatching(/^Put back dev\.sqlite, dev\.sqlite-wal, data\/a\/notes\.md,/)],
    });
  });

  test("do not come back where a program replaces its own, and are saved or named if they are no output", async () => {
    const directory = gitProject(IGNORED);
    const files = { "dist/old.html": "", "dev.sqlite-wal": "", "data/1.db": "first", "results/notes": "mine" };
    writeFiles(directory, { ...files, "dev.sqlite": "x".repeat(2 << 20) });
    sh(directory, "dd if=/dev/null of=results/huge bs=1 seek=300000000 2>/dev/null");
    const turn = "rm dist/* data/* dev.sqlite-wal; touch dist/new.html data/2.db; echo x | tee dev.sqlite results/*";
    await loop(directory, {}, doing(turn));
    expect({
      present: Object.keys(files).filter((path) => existsSync(join(directory, path))),
      kept: await listKept(directory),
    }).toMatchObject({
      present: ["results/notes"],
      kept: [
        { kind: "files", paths: ["dev.sqlite", "data/1.db", "results/notes"] },
        { kind: "lost", paths: ["results/huge"] },
      ],
    });
    const [{ place }] = await listKept(directory);
    expect(statSync(join(place, "dev.sqlite")).size).toBe(2 << 20);
  });

  test("stay deleted when the user deletes them during a pause", { tags: "wide" }, async () => {
    const directory = gitProject(IGNORED);
    writeFiles(directory, { "dev.sqlite": "rows" });
    const paused = await loop(directory, {}, { worker: () => BLOCKED });
    sh(directory, "rm dev.sqlite");
    await paused.resume(BUILDER);
    expect({ file: read(directory, "dev.sqlite"), kept: await listKept(directory) }).toEqual({ kept: [] });
  });
});

describe("a commit that the user makes during a story's turn", () => {
  const commitMine = (directory: string) => {
    writeFiles(directory, { "mine.txt": "mine\n" });
    sh(directory, "git add mine.txt; git commit -qm Mine mine.txt");
  };
  const WIP = "echo wip > wip.txt; git add wip.txt; git commit -qm Wip";
  const BACK = "a: Take back the unfinished work: wip.txt";

  test.each([
    { before: "true", after: "echo agent >> mine.txt", reply: BLOCKED, history: ["Mine: mine.txt"] },
    ...wideOnly(
      { before: "true", after: WIP, reply: BLOCKED, history: ["Mine: mine.txt"] },
      { before: WIP, after: "true", reply: BLOCKED, history: ["Wip: wip.txt", "Mine: mine.txt", BACK] },
      { before: "true", after: WIP, reply: undefined, history: ["Mine: mine.txt", "a: Build a: a.txt wip.txt"] },
    ),
  ])("stays on the branch: $history", async ({ before, after, reply, history }) => {
    const directory = gitProject(ONE);
    function worker({ sh }: Turn) {
      sh(`echo built > a.txt; ${before}`);
      commitMine(directory);
      sh(after);
      return reply;
    }
    await stories(directory, {}, { worker });
    expect({ history: commits(directory), status: status(directory), mine: read(directory, "mine.txt") }).toEqual({
      history,
      status: [],
      mine: "mine\n",
    });
  });

  test("is told from that of an agent whose host drops our variables", { tags: "wide" }, async () => {
    const directory = gitProject(ONE);
    function worker({ called }: Turn) {
      commitMine(directory);
      called("bash", { command: WIP });
      sh(directory, WIP);
      return BLOCKED;
    }
    await stories(directory, {}, { worker });
    expect(commits(directory)).toEqual(["Mine: mine.txt"]);
  });

  test("is kept if it is on a detached HEAD", async () => {
    const directory = gitProject(ONE);
    function worker() {
      git(directory, "switch", "-q", "--detach");
      commitFiles(directory, { "mine.txt": "mine\n" }, "Mine");
      return BLOCKED;
    }
    await stories(directory, {}, { worker });
    expect(git(directory, "for-each-ref", "--format=%(subject)", "refs/ralph")).toBe("Mine");
  });
});

test.each(["rewind 0", ...wideOnly("undo 1")])(
  "`%s` saves an edit that the user made during the turn",
  async (command) => {
    const directory = gitProject();
    await loop(directory, {}, { worker: () => writeFiles(directory, { "README.md": "Mine\n" }) });
    await ralph(directory, command.split(" "));
    expect(read(directory, "README.md")).toBe("# Project\n");
    await getAllBack(directory);
    expect(read(directory, "README.md")).toBe("Mine\n");
  },
);

test("pruning leaves a given-up story's patch where the report said, and a paused worker's checkpoints", async () => {
  const directory = gitProject(ONE);
  const givenUp = await stories(directory, {}, { worker: ({ sh }) => sh("echo half > a.txt") ?? BLOCKED });
  const paused = await stories(directory, { parallel: 2 }, { ...BUILDER, reviewer: ({ pause }) => pause() });
  for (const { run } of [givenUp, paused]) utimesSync(getRecordFile(run), 1, 1);
  for (let id = 0; id < 20; id++) stored(runIn(directory, `${id}`), Date.now());
  expect({
    notes: await pruneRuns(directory, Date.now()),
    left: readdirSync(getRunFolder(givenUp.run)).sort(),
    patch: read(givenUp.run.tasks[0].patch!, ""),
    isPausedThere: existsSync(getRecordFile(paused.run)),
  }).toEqual({
    notes: [expect.stringContaining(`stays in ${getRunFolder(givenUp.run)}`)],
    left: ["patches", "report.txt", "saved"],
    patch: expect.stringContaining("+half"),
    isPausedThere: true,
  });
});
