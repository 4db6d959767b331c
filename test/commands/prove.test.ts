import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { getProjectFolder } from "../../src/adapters/store/runs.ts";
import { runCommand } from "../../src/commands/table.ts";
import { callTool } from "../../src/commands/tools/index.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { InputError } from "../../src/lib/errors.ts";
import { SILENT } from "../../src/lifecycle/host.ts";
import { sh, useScratchHome } from "../engine/scenario.ts";
import { git, gitProject, scratch, spellApart, writeFiles } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { isAlive, read } from "../support/projects.ts";
import { addSubmodule } from "../support/repositories.ts";
import {
  BULK,
  countingTest,
  DISCOUNTED,
  LEGACY,
  SMALL,
  shop,
  shopWithFailingTest,
  TOTAL,
  testFile,
} from "../support/shop.ts";
import { wideOnly } from "../support/wide.ts";

useScratchHome();

const prove = (directory: string, ...flags: string[]) => ralph(directory, ["prove", ...flags]);
const kinds = ({ json }) => json.findings.map(({ level, kind }) => `${level} ${kind}`);
const SKIPPED = { "test/price.test.js": testFile("total", SMALL, BULK.replace("test(", "test.skip(")) };
const COMMENTED = { "price.js": `// Prices.\n${TOTAL}${LEGACY}` };
function changed(directory: string, files: Record<string, string>) {
  writeFiles(directory, files);
  return directory;
}

test.each([
  ["proven", 0, { "price.js": DISCOUNTED + LEGACY }, []],
  ["failing", 1, COMMENTED, ["--verify", "node --test"]],
  ["refused", 1, { "package.json": '{"type": "module", "scripts": {"test": "node --test || true"}}' }, []],
  ["questions", 4, SKIPPED, ["--static"]],
  ["unchecked", 0, COMMENTED, ["--static"]],
  ["unchecked", 4, COMMENTED, ["--verify", "no-such-runner test"]],
  ...wideOnly(
    ["questions", 4, SKIPPED, []],
    [
      "unchecked",
      4,
      { "price.js": DISCOUNTED + LEGACY },
      ["--verify", "node --test", "--verify", "no-such-runner test"],
    ],
  ),
])("%s exits with %i: %#", async (verdict, exitCode, files, flags) => {
  const reply = await prove(changed(shopWithFailingTest(), files), ...flags);
  expect({ verdict: reply.json.verdict, exitCode: reply.exitCode, text: reply.text.split(":")[0] }).toEqual({
    verdict,
    exitCode,
    text: verdict.toUpperCase(),
  });
});

test("the JSON has the findings, the checks and the counts", async () => {
  const { json } = await prove(changed(shopWithFailingTest(), SKIPPED));
  expect(json).toMatchObject({
    findings: [
      {
        ...{ level: "question", kind: "test-skipped", file: "test/price.test.js", line: 9, test: "bulk discount" },
        message: '"bulk discount" failed at the start and is now skipped. It does not pass on the new code.',
      },
    ],
    checks: [{ command: "npm test", verdict: "passed" }],
    tests: { before: { passed: 2, failed: 1, skipped: 0 }, after: { passed: 2, failed: 0, skipped: 1 } },
    notExamined: [],
  });
});

test("a test in a form that no grammar knows is missed when it goes, even with a new one in its place", {
  tags: "wide",
}, async () => {
  const odd = (name: string) =>
    `import * as runner from "node:test";\nReflect.apply(runner.default, null, ["${name}", () => {}]);\n`;
  const reply = await prove(changed(shop({ "test/odd.test.js": odd("old") }), { "test/odd.test.js": odd("new") }));
  expect(reply.json.findings).toMatchObject([{ kind: "test-gone", test: "old" }]);
});

test("a test that the product stops generating is missed, though no test file changed", { tags: "wide" }, async () => {
  const generated =
    'import test from "node:test";\nimport { units } from "../units.js";\nfor (const unit of units) test(`knows ${unit}`, () => {});\n';
  const directory = shop({ "units.js": 'export const units = ["kg", "lb"];\n', "test/units.test.js": generated });
  const reply = await prove(changed(directory, { "units.js": 'export const units = ["kg"];\n' }), "--full");
  expect(reply.json.findings).toMatchObject([{ kind: "test-gone", test: "knows lb" }]);
});

test("a changed fixture is caught by the original, in a check that lists no tests", async () => {
  const directory = gitProject({ "greet.sh": "echo hello\n", "test/golden.txt": "hello\n" });
  writeFiles(directory, { "greet.sh": "echo hullo\n", "test/golden.txt": "hullo\n" });
  const reply = await prove(directory, "--verify", "sh greet.sh | diff - test/golden.txt");
  expect([...new Set(kinds(reply))]).toEqual(["question expectation-changed"]);
  expect(reply.text).toMatch(/Not examined: which tests `sh greet\.sh.*` ran/);
});

test("where the tests do not work in a copy, a rewritten test is a question and an added one is not", {
  tags: "wide",
}, async () => {
  const directory = shop();
  const check = ["--verify", "test -d .git && node --test"];
  const added = await prove(
    changed(directory, { "test/price.test.js": testFile("total", SMALL, SMALL.replace("small", "tiny")) }),
    ...check,
  );
  expect({ kinds: kinds(added), notExamined: added.json.notExamined }).toEqual({
    kinds: [],
    notExamined: expect.arrayContaining([expect.stringContaining("does not pass in a copy")]),
  });
  const rewritten = await prove(
    changed(directory, { "test/price.test.js": testFile("total", SMALL.replace("total(5, 2)", "total(2, 5)")) }),
    ...check,
  );
  expect(kinds(rewritten)).toContain("question unexamined");
});

describe("the base", () => {
  function onBranch() {
    const directory = shopWithFailingTest();
    git(directory, "switch", "-qc", "feature");
    git(changed(directory, SKIPPED), "commit", "-qam", "Skip");
    return directory;
  }

  test("is where the branch left the default one, whatever is uncommitted", async () => {
    const directory = onBranch();
    sh(
      directory,
      "git switch -q main && git rm -q test/legacy.test.js && git commit -qm Later && git switch -q feature",
    );
    const clean = await prove(directory, "--static");
    expect({ kinds: kinds(clean), base: clean.json.base }).toEqual({
      kinds: ["question test-skipped"],
      base: git(directory, "rev-parse", "HEAD~"),
    });
    expect(kinds(await prove(changed(directory, COMMENTED), "--static"))).toEqual(["question test-skipped"]);
    expect(kinds(await prove(directory, "--static", "--base", "HEAD"))).toEqual([]);
  });

  function cloneBranch(...flags: string[]) {
    const origin = onBranch();
    sh(origin, "git config uploadpack.allowFilter true && git switch -q main");
    const clone = join(scratch(), "clone");
    git(origin, "clone", "-q", "-b", "feature", ...flags, `file://${origin}`, clone);
    return clone;
  }

  test.each(["blob:none", "tree:0"])("is fetched in a clone with the filter %s", async (filter) => {
    expect(kinds(await prove(cloneBranch(`--filter=${filter}`), "--static"))).toEqual(["question test-skipped"]);
  });

  test("has no test that is gone for lying outside a sparse checkout, and names one that changed there", async () => {
    const { json } = await prove(cloneBranch("--sparse", "--filter=blob:none"), "--static");
    expect(json).toMatchObject({
      findings: [],
      notExamined: expect.arrayContaining(["what changed in test/price.test.js (not checked out)"]),
    });
  });

  test.each(["rm test/a.test.js", "git rm -q test/a.test.js && git commit -qm Drop"])(
    "has the test that a submodule lost by `%s`",
    async (command) => {
      const directory = shop();
      addSubmodule(directory, "lib", {
        "test/a.test.js": testFile("total", 'test("is free", () => assert.equal(total(0, 7), 0));'),
      });
      sh(join(directory, "lib"), command);
      const { json } = await prove(directory, "--static");
      expect(json.findings).toMatchObject([{ kind: "test-gone", file: "lib/test/a.test.js" }]);
    },
  );

  test("is not misled by converted line ends or by a submodule's files", async () => {
    const directory = shopWithFailingTest({ ".gitattributes": "* text eol=crlf\n" });
    addSubmodule(directory, "lib", { "test/a.test.js": "" });
    git(directory, "switch", "-qc", "feature");
    git(changed(directory, SKIPPED), "commit", "-qam", "Skip");
    sh(directory, "rm price.js README.md test/* && git checkout -q .");
    expect(read(directory, "price.js")).toContain("\r\n");
    const reply = await prove(directory, "--static");
    expect({ kinds: kinds(reply), changedFiles: reply.json.changedFiles, notExamined: reply.json.notExamined }).toEqual(
      { kinds: ["question test-skipped"], changedFiles: 1, notExamined: [] },
    );
    writeFiles(directory, { "lib/test/a.test.js": "// changed" });
    expect((await prove(directory, "--static")).json.changedFiles).toBe(2);
  });

  test("chooses the check, so that the change cannot", async () => {
    const configured = changed(shop(), { ".opencode/ralph.json": '{"verify": "exit 0"}', "price.js": "" });
    expect((await prove(configured)).json).toMatchObject({ verdict: "failing", checks: [{ command: "npm test" }] });
  });
});

test.each([
  ["a bad ref", () => shop(), ["--base", "nope"], /"nope" is no commit of this repository/],
  ["a ref that looks like an option", () => shop(), ["--base=--all"], /"--all" is no commit/],
  ["a file for a ref", () => shop(), ["--base", "HEAD:price.js"], /is no commit/],
  ["no repository", scratch, [], /not in a git repository/],
  ["no commit", () => ((folder) => sh(folder, "git init -q") ?? folder)(scratch()), [], /no commit to compare with/],
  [
    "no default branch",
    () => ((folder) => sh(folder, "git branch -m work") ?? folder)(shop()),
    [],
    /Name a commit with --base/,
  ],
  ["--static with --require-tests", () => shop(), ["--static", "--require-tests"], /--static runs nothing/],
])("%s is an error with its remedy", async (_, make, flags, message) => {
  const failure = await prove(make(), ...flags).catch((error) => error);
  expect({ isInputError: failure instanceof InputError, message: failure.message }).toEqual({
    isInputError: true,
    message: expect.stringMatching(message),
  });
});

test("--static runs nothing", async () => {
  const { files, counter } = countingTest();
  await prove(changed(shopWithFailingTest(files), SKIPPED), "--static");
  expect(existsSync(counter)).toBe(false);
});

describe("it leaves as they were", () => {
  const stateOf = (directory: string) => [
    ...["status --porcelain --ignored", "diff", "for-each-ref", "worktree list", "count-objects"].map((line) =>
      git(directory, "--no-optional-locks", ...line.split(" ")),
    ),
    git(directory, "ls-files", "--stage"),
  ];

  test("the tree, the index and the branches, whatever the check writes", async () => {
    const directory = changed(shopWithFailingTest(), { ...SKIPPED, "staged.txt": "1", "loose.txt": "" });
    sh(directory, "git add staged.txt && echo 2 > staged.txt");
    const before = stateOf(directory);
    const index = readFileSync(join(directory, ".git/index"));
    const reply = await prove(
      directory,
      "--verify",
      "echo x >> README.md; echo x > junit.xml; echo x > made.txt; rm loose.txt; node --test",
    );
    expect({ kinds: kinds(reply), isIndexSame: readFileSync(join(directory, ".git/index")).equals(index) }).toEqual({
      kinds: ["question test-skipped"],
      isIndexSame: true,
    });
    expect({ state: stateOf(directory), entries: readdirSync(join(getProjectFolder(directory), "proofs")) }).toEqual({
      state: before,
      entries: [],
    });
  });

  test("a file that somebody saves meanwhile, which is then not proven", async () => {
    const directory = shop();
    const reply = await prove(directory, "--verify", `echo mine > ${spellApart(directory)}/README.md; node --test`);
    expect({ "README.md": read(directory, "README.md"), verdict: reply.json.verdict }).toEqual({
      "README.md": "mine\n",
      verdict: "unchecked",
    });
    expect(reply.text).toContain("README.md, which changed while the checks ran");
  });

  test("everything, when it is stopped", { tags: "wide" }, async () => {
    const directory = changed(shopWithFailingTest(), SKIPPED);
    const [before, pidFile, stop] = [stateOf(directory), join(scratch(), "pid"), new AbortController()];
    const hangsInCopy = `node --test; test "$PWD" = ${spellApart(directory)} || { echo $$ > ${pidFile}; sleep 600; }`;
    const { command, input } = readArgv(["prove", "--verify", hangsInCopy]);
    const proving = runCommand(command, input, { directory, place: "shell", presenter: SILENT, signal: stop.signal });
    await expect.poll(() => read(pidFile, "")).toMatch(/\d\n/);
    stop.abort();
    await expect(proving).rejects.toThrow(/abort/);
    expect({ state: stateOf(directory), isAlive: isAlive(Number(read(pidFile, ""))) }).toEqual({
      state: before,
      isAlive: false,
    });
  });
});

test("as a tool it gives the same JSON, and asks before it runs a command", async () => {
  const directory = shop();
  rmSync(join(directory, "test/legacy.test.js"));
  const asked: string[][] = [];
  const approve = async (commands: string[]) => void asked.push(commands);
  const caller = { directory, track: () => undefined, hostFor: () => ({ approve }) };
  const { text } = await callTool("ralph_prove", { verify: "node --test" }, caller);
  expect({ text: JSON.parse(text), asked }).toEqual({
    text: (await prove(directory, "--verify", "node --test")).json,
    asked: [["node --test"]],
  });
  expect(JSON.parse(text).verdict).toBe("questions");
});

test("source that the change hides from git is a question, and output or an older ignored file is not", async () => {
  const directory = changed(shop({ ".gitignore": "mine.js\n" }), {
    ".gitignore": "mine.js\n/setup.js\n*.log\ndist\n",
    ...Object.fromEntries(["mine.js", "setup.js", "lib/setup.js", "a.log", "dist/a.js"].map((path) => [path, "1;\n"])),
  });
  expect((await prove(directory, "--static")).json.findings).toMatchObject([{ kind: "unexamined", file: "setup.js" }]);
});
