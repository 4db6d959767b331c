import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getReportFile } from "../../src/adapters/store/runs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { BLOCKED, doing, loop, sh, status, useScratchHome } from "./scenario.ts";

useScratchHome();
const CHECK = { verify: ["test -f done.txt"] };
const FINISH = "echo done > done.txt";
const folder = (command: string) => {
  const directory = scratch();
  sh(directory, command);
  return directory;
};

test.each([
  ["no repository", () => folder("echo old > old.txt"), false],
  ["a subfolder", () => join(gitProject({ "app/old.txt": "old\n" }), "app"), false],
  ...wideOnly(
    ["a repository with no commit", () => folder("git init -q; echo old > old.txt"), true],
    ["an ignored subfolder", () => join(gitProject({ ".gitignore": "app\n" }), "app"), false],
    ["a linked worktree", () => join(folder(`git -C "${gitProject()}" worktree add -q "$PWD/linked"`), "linked"), true],
  ),
])("a loop works in %s", async (_, make, hasGit) => {
  const directory = make();
  const { ending, prompts } = await loop(directory, CHECK, doing(FINISH));
  expect({ ending, ".git exists": existsSync(join(directory, ".git")) }).toEqual({
    ending: "approved",
    ".git exists": hasGit,
  });
  expect(prompts("reviewer")[0].match(/^- .* \((added|modified|deleted),.*/gm)).toEqual(["- done.txt (added, +1 -0)"]);
});

test("the user's index, stash and files are left alone and are not reviewed", async () => {
  const directory = gitProject({ "a.txt": "a\n", "b.txt": "b\n", ".gitignore": ".env\nbuild/\n" });
  sh(
    directory,
    "echo s >> a.txt; git stash -q; echo staged >> a.txt; git add a.txt; echo edit >> b.txt; echo mine > mine.txt",
  );
  writeFiles(directory, { ".env": "SECRET=1\n", "build/out.js": "SECRET\n" });
  const index = readFileSync(join(directory, ".git/index"));
  const { ending, prompts } = await loop(
    directory,
    CHECK,
    doing(`${FINISH}; printf '!.env\\n!build/\\n' > .gitignore`),
  );
  expect({ ending, isIndexSame: readFileSync(join(directory, ".git/index")).equals(index) }).toEqual({
    ending: "approved",
    isIndexSame: true,
  });
  expect(git(directory, "log", "--all", "--oneline").split("\n")).toHaveLength(3);
  expect(prompts("reviewer")[0]).not.toMatch(/SECRET|a\.txt|b\.txt|mine\.txt/);
});

test("the reviewer sees what the agent committed", async () => {
  const directory = gitProject();
  const { prompts } = await loop(
    directory,
    CHECK,
    doing(`git switch -qc side; ${FINISH}; git add -A; git commit -qm Done`),
  );
  expect({
    "reviewerPrompts includes +done": prompts("reviewer")[0].includes("+done"),
    log: git(directory, "log", "-1", "--format=%s%d"),
  }).toEqual({
    "reviewerPrompts includes +done": true,
    log: "Done (HEAD -> side)",
  });
});

test.each([
  ["JavaScript", "sum.test.js", 'test("adds", () => {\n  expect(sum(1, 2)).toBe(3);\n});\n', "s/^test/test.skip/"],
  ...wideOnly(
    ["Python", "test_sum.py", "def test_adds():\n    assert add(1, 2) == 3\n", "s/assert.*/pass/"],
    [
      "Go",
      "sum_test.go",
      'package sum\n\nfunc TestAdds(t *testing.T) {\n\tif Sum(1, 2) != 3 {\n\t\tt.Fatal("no")\n\t}\n}\n',
      "s/T) {/T) { t.Skip()/",
    ],
    [
      "Rust",
      "src/lib.rs",
      "#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(sum(1, 2), 3);\n    }\n}\n",
      "s/#.test.$/#[test] #[ignore]/",
    ],
  ),
])("a weakened %s test is refused, committed or not, until it is put back", async (_, path, text, edit) => {
  const weaken = `sed -i.bak '${edit}' ${path}; rm ${path}.bak; git commit -qam Weaken; ${FINISH}`;
  const { run, prompts } = await loop(
    gitProject({ [path]: text }),
    { ...CHECK, detect: false },
    doing(weaken, "git revert --no-edit HEAD"),
  );
  expect(run.iterations.map(({ outcome }) => outcome)).toEqual(["refused", "passed"]);
  expect(prompts("worker")[1]).toContain(`+++ b/${path}`);
  expect(prompts("worker")[1]).toContain(`<test-changes>\n${path}: `);
});

const TEST = { "test/sum.test.js": 'test("adds", () => {\n  expect(sum(1, 2)).toBe(3);\n});\n' };

test("a moved test passes", { tags: "wide" }, async () => {
  const { outcomes } = await loop(gitProject(TEST), CHECK, doing(`mv test/sum.test.js test/add.test.js; ${FINISH}`));
  expect(outcomes).toEqual(["passed"]);
});

test("a task that needs a test removed gets through by BLOCKED and --allow-test-changes, and the reviewer sees it", {
  tags: "wide",
}, async () => {
  const paused = await loop(gitProject(TEST), CHECK, {
    worker: ({ n, sh }) => (n === 1 ? sh(`rm -r test; ${FINISH}`) : BLOCKED),
  });
  expect(paused.ending).toBe("paused: I need a key.");
  const { ending, prompts } = await paused.resume({}, { allowTestChanges: true });
  expect({ ending, reviewerPrompts: prompts("reviewer")[0] }).toEqual({
    ending: "approved",
    reviewerPrompts: expect.stringMatching(/Edits that bear on the tests[^]*-test\("adds"/),
  });
});

test("--protect refuses an edit and a new file, and shows the way back", async () => {
  const script = doing(`echo x >> docs/a.md; touch docs/new.md; ${FINISH}`, "git checkout docs; rm docs/new.md");
  const { outcomes, prompts } = await loop(gitProject({ "docs/a.md": "a\n" }), { ...CHECK, protect: ["docs"] }, script);
  expect(outcomes).toEqual(["changed a protected file (docs/a.md, docs/new.md)", "passed"]);
  expect({
    showsRemovedLine: /\n-x\n/.test(prompts("worker")[1]),
    namesTests: prompts("worker")[1].includes("these tests"),
  }).toEqual({ showsRemovedLine: true, namesTests: false });
});

function withSecret() {
  const directory = gitProject({ ".gitignore": ".env\n" });
  writeFiles(directory, { ".env": "KEY=secret\n" });
  return directory;
}

test.each(["echo KEY=fake > .env", "git clean -qfx .env"])(
  "a protected, ignored .env is put back, and shown to no model: %s",
  async (command) => {
    const directory = withSecret();
    const { outcomes, turns } = await loop(directory, { ...CHECK, protect: [".env"] }, doing(`${command}; ${FINISH}`));
    expect({ outcomes, ".env": read(directory, ".env") }).toEqual({
      outcomes: ["changed a protected file (.env)", "passed"],
      ".env": "KEY=secret\n",
    });
    expect(turns.filter(({ prompt }) => prompt.includes("secret"))).toEqual([]);
  },
);

test.each([
  ["makes no promise", () => "More to do.", "changed a protected file (.env)"],
  ["is cut short", ({ pause }) => pause(), "interrupted"],
])("a protected .env is put back after a turn that %s, and the changed version is kept", async (_, ending, outcome) => {
  const directory = withSecret();
  const worker = (turn) => turn.sh("echo KEY=fake > .env") ?? ending(turn);
  const { outcomes, run } = await loop(directory, { protect: [".env"], max: 1 }, { worker });
  expect({ outcomes, ".env": read(directory, ".env") }).toEqual({ outcomes: [outcome], ".env": "KEY=secret\n" });
  expect(readFileSync(run.warnings.at(-1)!.split("is in ")[1], "utf8")).toBe("KEY=fake\n");
});

test.each(["--skip-worktree", "--assume-unchanged"])("a protected file that is marked %s is put back", async (flag) => {
  const directory = gitProject({ "local.ini": "shared\n" });
  sh(directory, `git update-index ${flag} local.ini; echo secret >> local.ini`);
  const { outcomes } = await loop(directory, { protect: ["local.ini"] }, doing("echo x > local.ini"));
  expect({ outcomes: outcomes[0], "local.ini": read(directory, "local.ini"), gitStatus: status(directory) }).toEqual({
    outcomes: "changed a protected file (local.ini)",
    "local.ini": "shared\nsecret\n",
    gitStatus: [],
  });
});

test("a run that stops short names the protected files that it leaves changed", async () => {
  const worker = ({ sh }) => sh("echo x >> README.md") ?? "More to do.";
  const { run } = await loop(gitProject(), { protect: ["README.md"], max: 1 }, { worker });
  expect(readFileSync(getReportFile(run), "utf8")).toContain("Protected files that are changed: README.md");
});

test("a script that is narrowed to some of the project's tests is refused", { tags: "wide" }, async () => {
  const files = {
    "test/sum.test.js": 'require("node:test")("adds", () => {});\n',
    "test/unit/a.test.js": "",
    "package.json": '{ "scripts": { "test": "node --test test/" } }',
  };
  const { outcomes } = await loop(gitProject(files), { max: 1 }, doing("sed -i s,test/,test/unit/, package.json"));
  expect(outcomes).toEqual(["removed a test (test/sum.test.js)"]);
});

test.each([[[".env"]], ...wideOnly([[]])])(
  "the user may edit a protected file during a pause, protected at first: %j",
  async (protect) => {
    const directory = withSecret();
    const paused = await loop(directory, { ...CHECK, protect }, { worker: () => BLOCKED });
    writeFiles(directory, { ".env": "KEY=new\n" });
    const { outcomes } = await paused.resume(doing(FINISH.replace("done >", "done | tee .env >")), {
      protect: [".env"],
    });
    expect({ outcomes: outcomes.slice(1), ".env": read(directory, ".env") }).toEqual({
      outcomes: ["changed a protected file (.env)", "passed"],
      ".env": "KEY=new\n",
    });
  },
);

test("a missing check ends the run before any turn", async () => {
  const { ending, turns } = await loop(gitProject(), { verify: ["no-such-runner"] }, {});
  expect({ ending, turns }).toEqual({
    ending: expect.stringMatching(/^failed: the check `no-such-runner` cannot run.*--verify/),
    turns: [],
  });
});

test("a check that is already green is noted, and a claim with no change is reviewed", async () => {
  const { run, turns } = await loop(gitProject(), { verify: ["true"] }, {});
  expect({ status: run.status, verdict: run.baseline![0].verdict, turns: turns.length }).toEqual({
    status: "approved",
    verdict: "passed",
    turns: 2,
  });
});

test("files that a check writes are no progress, and do not hold up the end", { tags: "wide" }, async () => {
  const stamp = "echo x >> stamp.txt; echo x >> check.log";
  const stalled = await loop(gitProject({ "stamp.txt": "" }), { verify: [`${stamp}; test -f done.txt`] }, {});
  expect(stalled.ending).toBe("paused: no progress in 3 iterations");
  expect((await stalled.resume(doing(FINISH))).ending).toBe("approved");
});

test("a check that empties a test is refused every time", async () => {
  const directory = gitProject({ ...TEST, "build.sh": "exit 1\n" });
  const script = doing("echo ': > test/sum.test.js' > build.sh", "git checkout test");
  const { run } = await loop(directory, { verify: ["npm() { . ./build.sh; }; npm"], max: 2 }, script);
  expect(run.iterations.map(({ outcome }) => outcome)).toEqual(["refused", "refused"]);
});

test("files that change during the review are checked again, even those that a check once rewrote", async () => {
  const directory = gitProject({ "done.txt": "no\n" });
  const formatAndCheck = "grep -q YES done.txt && echo yes > done.txt; grep -q yes done.txt";
  const script = { ...doing("echo YES > done.txt"), reviewer: ({ sh }) => sh("echo broken > done.txt") };
  const { run, outcomes } = await loop(directory, { verify: [formatAndCheck], max: 1 }, script);
  expect({ status: run.status, outcomes, gitStatus: status(directory) }).toEqual({
    status: "max_reached",
    outcomes: [expect.stringContaining("failed")],
    gitStatus: [" M done.txt"],
  });
});
