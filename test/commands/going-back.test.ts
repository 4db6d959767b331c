import { describe, expect, test } from "vitest";
import { useScratchHome } from "../engine/scenario.ts";
import { commits, passed, story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, writeFiles } from "../support/files.ts";
import { BUILDER, DONE, ralph, type Script, sh } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { DISCOUNTED, LEGACY, SHOP, shop, shopWithFailingTest, TOTAL } from "../support/shop.ts";
import { wideOnly } from "../support/wide.ts";

useScratchHome();

const lines = (first: string, last = "z") => `${first}\nb\nc\nd\ne\nf\ng\n${last}\n`;
/** A worker that writes one set of files a turn, and does not finish. */
const writing = (...turns: Record<string, string>[]): Script => ({
  worker({ n, write }) {
    write(turns[n - 1] ?? {});
    return "More to do.";
  },
});
const filesOf = (directory: string, ...paths: string[]) => paths.map((path) => read(directory, path));

describe("rewind", () => {
  async function threeTurns() {
    const directory = gitProject({ "a.txt": lines("start") });
    const turns = [{ "a.txt": lines("one") }, { "a.txt": lines("two"), "b.txt": "b" }, { "a.txt": lines("three") }];
    await ralph(directory, ["Work", "--max", "3", "--no-verify"], writing(...turns));
    return directory;
  }

  test("goes to any iteration and back, and keeps the user's later edits", async () => {
    const directory = await threeTurns();
    writeFiles(directory, { "a.txt": lines("three", "mine"), "mine.txt": "mine" });
    const state = () => filesOf(directory, "a.txt", "b.txt", "mine.txt");
    const { text } = await ralph(directory, ["rewind", "1"]);
    expect(text).toMatch(/as they were after #1 .*Your own edits to a\.txt, mine\.txt stay/);
    expect(state()).toEqual([lines("one", "mine"), undefined, "mine"]);
    await ralph(directory, ["rewind", "back"]);
    expect(state()).toEqual([lines("three", "mine"), "b", "mine"]);
    await ralph(directory, ["rewind", "0"]);
    writeFiles(directory, { "mine.txt": "later" });
    await ralph(directory, ["rewind", "2"]);
    expect(state()).toEqual([lines("two", "mine"), "b", "later"]);
    await ralph(directory, ["undo", "2"]);
    await ralph(directory, ["rewind", "3"]);
    expect(state()).toEqual([lines("three", "mine"), "b", "later"]);
    expect(git(directory, "log", "--oneline").split("\n")).toHaveLength(1);
  });

  test.each([
    ["the same line", { "a.txt": lines("mine") }],
    ["a file that would go", { "b.txt": "mine" }],
  ])("changes nothing if the user has edited %s", async (_, edit) => {
    const directory = await threeTurns();
    writeFiles(directory, edit);
    const before = filesOf(directory, "a.txt", "b.txt");
    expect(await ralph(directory, ["rewind", "1"])).toMatchObject({
      exitCode: 1,
      json: { conflicts: Object.keys(edit) },
    });
    expect(filesOf(directory, "a.txt", "b.txt")).toEqual(before);
  });

  test("keeps what the user edited during a pause, and during a turn", { tags: "wide" }, async () => {
    const directory = await threeTurns();
    writeFiles(directory, { "paused.txt": "mine" });
    await ralph(directory, ["resume", "--max", "4"], {
      worker({ write, called }) {
        write({ "a.txt": lines("four"), "during.txt": "mine" });
        called("write", { path: "a.txt" });
        return "More to do.";
      },
    });
    await ralph(directory, ["rewind", "0"]);
    expect(filesOf(directory, "a.txt", "b.txt", "paused.txt", "during.txt")).toEqual([
      lines("start"),
      undefined,
      "mine",
      "mine",
    ]);
  });

  test("takes back what a formatter made of the later work", { tags: "wide" }, async () => {
    const directory = gitProject({ "a.txt": "x = 1;\n" });
    const check = "sed -i.bak 's/[^;]$/&;/' a.txt; rm a.txt.bak; false";
    const script = writing({ "a.txt": "x = 2\n" }, { "a.txt": "x = 3\n" });
    await ralph(directory, ["Work", "--max", "2", "--check-every", "1", "--verify", check], script);
    await ralph(directory, ["rewind", "1"]);
    expect(read(directory, "a.txt")).toBe("x = 2;\n");
  });

  test.each(["1", ...wideOnly("2")])(
    "reaches the attempt of a story that was given up, with --parallel %s",
    async (parallel) => {
      const directory = gitProject(storyFile(story("a", { validationCommand: "false" }), story("b"), story("c")));
      const { run } = await ralph(directory, ["stories", "run", "--attempts", "1", "--parallel", parallel], BUILDER);
      writeFiles(directory, { "mine.txt": "mine" });
      const present = () => ["a", "b", "c", "mine"].filter((name) => read(directory, `${name}.txt`));
      await ralph(directory, ["rewind", "1"]);
      expect(present()).toEqual(["a", "mine"]);
      await expect(ralph(directory, ["resume", "--hint", "Again"])).rejects.toThrow("ralph-loop rewind back");
      await ralph(directory, ["rewind", `${run.iterations.find(({ task }) => task === "b").n}`]);
      expect(present()).toEqual(["b", "mine"]);
      expect((await ralph(directory, ["report"])).text).toContain(
        "! The files were rewound or undone after the verdict",
      );
      expect({ commits: commits(directory).length, passed: passed(directory) }).toEqual({
        commits: 2,
        passed: ["b", "c"],
      });
    },
  );

  test("a backlog does not go on over new files that a rewind brought back, as no story could commit them", {
    tags: "wide",
  }, async () => {
    const directory = gitProject(storyFile(story("a", { validationCommand: "grep -q right a.txt" })));
    await ralph(directory, ["stories", "run", "--attempts", "1"], BUILDER);
    await ralph(directory, ["rewind", "1"]);
    const again = () =>
      ralph(directory, ["resume", "--hint", "Again"], { worker: ({ sh }) => sh("echo right > a.txt") });
    await expect(again()).rejects.toThrow(/A rewind has changed a\.txt.*ralph-loop rewind back/);
    await ralph(directory, ["rewind", "back"]);
    expect({ status: (await again()).run.status, passed: passed(directory) }).toEqual({
      status: "approved",
      passed: ["a"],
    });
  });

  test("what it brings back is the agent's work, and is proven as such", { tags: "wide" }, async () => {
    const directory = shop();
    const legacyTest = "test/legacy.test.js";
    await ralph(
      directory,
      ["Work", "--worktree", "--max", "2"],
      writing({ [legacyTest]: "" }, { [legacyTest]: SHOP[legacyTest] }),
    );
    await ralph(directory, ["rewind", "1"]);
    const { run, turns } = await ralph(directory, ["resume", "--max", "3"]);
    expect(turns[0].prompt).toContain("The user has put them back to iteration 1.");
    expect({ status: run.status, summary: run.iterations[2].summary }).toEqual({
      status: "max_reached",
      summary: expect.stringContaining("removed a test"),
    });
  });
});

describe("--check-every", () => {
  const TURNS = [
    { "price.js": DISCOUNTED + LEGACY },
    {},
    { "price.js": `${TOTAL + LEGACY}// \n` },
    { "price.js": "(" },
  ];

  test("tells the worker, and the report names the best iteration", async () => {
    const directory = shopWithFailingTest();
    const { turns } = await ralph(directory, ["Work", "--max", "4", "--check-every", "1"], writing(...TURNS));
    expect(turns.map(({ prompt }) => /^`npm test` (?:passes|fails).*/m.exec(prompt)?.[0])).toEqual([
      undefined,
      "`npm test` passes: 3 passed (at the start: 2 passed, 1 failed).",
      undefined,
      "`npm test` fails: 2 passed, 1 failed (at the start: 2 passed, 1 failed).",
    ]);
    const { text } = await ralph(directory, ["report"]);
    expect(text).toMatch(/^NOT DONE[^]*Best iteration: #1 \(3 passed\)[^]*ralph-loop rewind 1 · ralph-loop resume/);
    await ralph(directory, ["rewind", "1"]);
    expect((await ralph(directory, ["report"])).text).not.toContain("ralph-loop rewind");
  });

  test("calls none the best of iterations that failed alike", { tags: "wide" }, async () => {
    const directory = shopWithFailingTest();
    await ralph(directory, ["Work", "--max", "2", "--check-every", "1"], writing({ "a.txt": "1" }, { "a.txt": "2" }));
    expect((await ralph(directory, ["report"])).json.summary).toMatchObject({ best: null, proof: [] });
  });

  test("names the files that a result is about, once they are not the present ones", { tags: "wide" }, async () => {
    const directory = shop();
    async function readReport() {
      const { proof, toMerge } = (await ralph(directory, ["report", "--html", `${directory}.html`])).json.summary;
      return {
        tests: proof[0],
        toMerge,
        column: /At the start<\/th>\s*<th[^>]*>([^<]*)/.exec(read("/", `${directory}.html`))[1],
      };
    }
    await ralph(directory, ["Work", "--max", "2", "--check-every", "0"], { worker: ({ sh }) => sh("echo a > a.txt") });
    expect(await readReport()).toMatchObject({ tests: expect.stringMatching(/^Tests: 2 passed/), column: "Now" });
    const earlier = { tests: expect.stringMatching(/^Tests after #1: 2 passed/), column: "After #1" };
    sh(directory, "echo b > a.txt");
    expect(await readReport()).toEqual({ ...earlier, toMerge: expect.stringContaining("not checked: a.txt") });
    sh(directory, "rm a.txt");
    expect(await readReport()).toEqual({ ...earlier, toMerge: expect.stringContaining("no longer in your files") });
    sh(directory, "echo a > a.txt");
    await ralph(directory, ["rewind", "0"]);
    expect(await readReport()).toEqual({ ...earlier, toMerge: expect.stringMatching(/^Nothing to merge.*rewound/) });
    await ralph(directory, ["rewind", "back"]);
    await ralph(directory, ["resume", "--hint", "More"], writing({ "price.js": "(" }));
    expect(await readReport()).toMatchObject(earlier);
  });

  test("offers the way back from a last iteration that was refused", { tags: "wide" }, async () => {
    const directory = shopWithFailingTest();
    const worker = (turn) => (turn.n === 1 ? writing(...TURNS).worker!(turn) : turn.sh("rm test/legacy.test.js"));
    const { run } = await ralph(directory, ["Work", "--max", "2", "--check-every", "1"], { worker });
    expect(run.iterations[1].outcome).toBe("refused");
    expect((await ralph(directory, ["report"])).text).toMatch(/Best iteration: #1[^]*ralph-loop rewind 1 ·/);
  });

  test.each([
    ["2", [3]],
    ["0", []],
  ])("%s checks the iterations %j", async (every, checked) => {
    const args = ["Work", "--max", "4", "--check-every", every, "--verify", "true"];
    const { run } = await ralph(gitProject(), args, writing(...TURNS));
    expect(run.iterations.filter(({ score }) => score).map(({ n }) => n)).toEqual(checked);
  });
});

describe("resume --hint", () => {
  test("reopens a finished loop, whose new work is proven too", async () => {
    const directory = shop();
    const first = await ralph(directory, ["Add a note", "--max", "3"], { worker: ({ sh }) => sh("echo a > note.txt") });
    await expect(ralph(directory, ["resume"])).rejects.toThrow('reopen that one with --hint "…"');
    const { run, turns } = await ralph(directory, ["resume", "--hint", "Shout it"], {
      worker: ({ n, sh }) =>
        sh(n === 1 ? "mv test/legacy.test.js test/gone" : "mv test/gone test/legacy.test.js; echo A > note.txt"),
    });
    expect({ id: run.id, status: run.status }).toEqual({ id: first.run.id, status: "approved" });
    expect(run.iterations.map(({ outcome }) => outcome)).toEqual(["passed", "refused", "passed"]);
    expect(turns[0].prompt).toMatch(/## Task\nShout it\n[^]*Add a note/);
    await expect(ralph(directory, ["resume", "--hint", "More"])).rejects.toThrow('resume --max 13 --hint "…"');
    expect((await ralph(directory, ["report"])).text).toMatch(/^DONE/);
  });

  test("makes the worktree again, and adds a commit to the branch", { tags: "wide" }, async () => {
    const directory = gitProject();
    const { run: first } = await ralph(directory, ["Work", "--worktree", "--no-verify"], BUILDER);
    const { branch } = first.worktree;
    writeFiles(directory, { "README.md": "mine" });
    git(directory, "switch", "-q", branch);
    await expect(ralph(directory, ["resume", "--hint", "Add b"])).rejects.toThrow("is checked out");
    git(directory, "switch", "-q", "main");
    const { run } = await ralph(directory, ["resume", "--hint", "Add b"], { worker: ({ sh }) => sh("echo b > b.txt") });
    expect(run.status).toBe("approved");
    expect(git(directory, "log", "--format=%s", "--name-only", `main..${branch}`)).toBe(
      "Add b\n\nb.txt\nWork\n\ntask.txt",
    );
    expect({
      gitStatus: git(directory, "status", "--short"),
      worktrees: git(directory, "worktree", "list").split("\n").length,
    }).toEqual({
      gitStatus: " M README.md",
      worktrees: 1,
    });
    git(directory, "branch", "-q", "-D", branch);
    await expect(ralph(directory, ["resume", "--hint", "Add c"])).rejects.toThrow("is gone");
  });

  test.each([[[]], ...wideOnly([["--worktree"]])])(
    "gives the stories that were given up new attempts (%j)",
    async (flags) => {
      const directory = gitProject(storyFile(story("a"), story("b"), story("c", { dependsOn: ["b"] })));
      await ralph(directory, ["stories", "run", "--attempts", "1", ...flags], {
        worker: ({ id, sh }) => sh(`echo built > ${id === "b" ? "wrong" : id}.txt`),
      });
      const { run, turns } = await ralph(directory, ["resume", "--hint", "Name it b.txt"], BUILDER);
      expect({ status: run.status, ids: turns.filter(({ role }) => role === "worker").map(({ id }) => id) }).toEqual({
        status: "approved",
        ids: ["b", "c"],
      });
      expect(turns[0].prompt).toContain("Guidance from the user\n- Name it b.txt");
      expect(turns[0].prompt).not.toContain("their edits are in the files");

      const again = await ralph(directory, ["resume", "--hint", "Drop a"], { worker: ({ sh }) => sh("rm -f a.txt") });
      expect(again.run.tasks[0]).toMatchObject({ id: "follow-up-1", cause: expect.stringContaining("test -f a.txt") });
      if (run.worktree) sh(directory, `git merge -q ${run.worktree.branch}`);
      expect(passed(directory)).toEqual(["a", "b", "c"]);
    },
  );

  test("leaves what the user has not committed out of a backlog's change", { tags: "wide" }, async () => {
    const directory = gitProject(storyFile(story("a")));
    await ralph(directory, ["stories", "run"], BUILDER);
    writeFiles(directory, { "report.html": "mine" });
    await ralph(directory, ["resume", "--hint", "Add b"], { worker: ({ sh }) => sh("echo b > b.txt") });
    for (const args of [["report"], ["diff"], ["diff", "--stat"]]) {
      const { text } = await ralph(directory, args);
      expect(text).toMatch(/a\.txt[^]*b\.txt/);
      expect(text).not.toContain("report.html");
    }
  });

  test("is refused if it is only the report's placeholder", async () => {
    const directory = gitProject();
    await ralph(directory, ["Work", "--no-verify"], { worker: ({ pause }) => pause() });
    for (const command of [["resume", "--hint"], ["hint"]])
      await expect(ralph(directory, [...command, "…"])).rejects.toThrow("Put your own advice");
  });

  test("is guidance for a run that has only paused", async () => {
    const directory = gitProject();
    await ralph(directory, ["Work", "--no-verify"], { worker: ({ pause }) => pause() });
    const { turns } = await ralph(directory, ["resume", "--hint", "Mind the sign"], { worker: () => DONE });
    expect(turns[0].prompt).toMatch(/## Task\nWork\n[^]*- Mind the sign/);
  });
});
