// A check that gives no evidence is no pass, and a check that we break is our fault.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { chooseRunExitCode, describeVerdict } from "../../src/views/verdict.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { projectWith, TRAITS } from "../support/check-traits.ts";
import { git, gitProject, scratch, spellApart, writeFiles } from "../support/files.ts";
import { DONE, ralph, type Script } from "../support/in-process.ts";
import { countingTest, LEGACY, SHOP, shop, TOTAL } from "../support/shop.ts";
import { wideOnly } from "../support/wide.ts";
import { useScratchHome } from "./scenario.ts";

useScratchHome();
beforeEach(() => void vi.stubEnv("CI", undefined));

const writing = (files: Record<string, string>): Script => ({ worker: ({ write }) => write(files) });
const manifest = (scripts: object) => ({ "package.json": JSON.stringify({ type: "module", scripts }) });
const COMMENT = { "price.js": `// Prices.\n${TOTAL}${LEGACY}` };
const BREAK = { "price.js": `${TOTAL.replace("*", "+")}${LEGACY}` };

async function loop(directory: string, flags: string[], script: Script = writing(COMMENT)) {
  const { run, turns } = await ralph(directory, ["Change it", "--max", "3", ...flags], script);
  const outcomes = run.iterations.map(({ outcome }) => outcome ?? "open");
  return {
    run,
    turns,
    outcomes,
    exit: chooseRunExitCode(run),
    verdict: describeVerdict(run),
    warnings: run.warnings.join("\n"),
  };
}

function loopWith(trait: string, kind: "honest" | "broken", ...more: string[]) {
  const { directory, flags } = projectWith([trait]);
  const { source } = TRAITS[trait];
  return loop(directory, [...flags, ...more], writing({ [source.path]: source[kind] }));
}

describe("a claim without evidence goes back once, and then pauses", () => {
  test.each([
    ["the test runner is not installed", /it cannot start \(.*no-such-runner/],
    ...wideOnly(
      ["the only test file does not load", /it has tests that do not load \(unbuilt\/sum\.test\.js\)/],
      ["an old failure hides a later step", /it stops at an old failure, and may not reach `node --test sum\.test\.js/],
    ),
  ])("where %s", async (trait, cause) => {
    const { run, turns, outcomes, exit, warnings } = await loopWith(trait, "broken");
    expect({ exit, reason: run.reason, outcomes }).toEqual({
      exit: 4,
      reason: "unchecked",
      outcomes: ["unchecked", "open"],
    });
    expect(turns.map(({ role }) => role)).toEqual(["worker", "worker"]);
    for (const text of [warnings, turns[1].prompt, run.detail]) expect(text).toMatch(cause);
    expect(warnings).toContain("the run will pause");
    expect(run.detail).toContain("resume with --known-failures");
  });

  test.each([
    ["there is no test to run", "node --test empty/", "passes no test"],
    ...wideOnly(
      ["the command fails before its tests", "node -e process.exitCode=1 && node --test", "names no failing test"],
      [
        "its launcher lacks the runner",
        "echo /bin/python3: No module named pytest && node -e process.exitCode=1 && node --test",
        "cannot start (No module named pytest)",
      ],
      ["the answer is a cache's", "node -p \"'ok  shop  (cached)'\" && node --check price.js", "answers from a cache"],
    ),
  ])("where %s", async (_, script, cause) => {
    const { run } = await loop(shop({ ...manifest({ test: script }), "empty/notes.txt": "" }), []);
    expect(run).toMatchObject({ reason: "unchecked", detail: expect.stringContaining(cause) });
  });

  test("but the run goes on with no turn once the user has mended the cause", async () => {
    const tool = join(scratch(), "tool");
    const directory = shop(manifest({ test: `${tool} && node --test` }));
    expect(await loop(directory, [])).toMatchObject({ exit: 4 });
    writeFiles(tool, { "": "#!/bin/sh\n" });
    chmodSync(tool, 0o755);
    const { run, turns } = await ralph(directory, ["resume"]);
    expect({ verdict: describeVerdict(run), roles: turns.map(({ role }) => role) }).toEqual({
      verdict: "DONE: `npm test` passed; the reviewer approved.",
      roles: ["reviewer"],
    });
  });

  test("in a backlog too, where the story is not given up", async () => {
    const directory = shop({ ...manifest({ test: "no-such-runner" }), ...storyFile(story("a")) });
    const { run } = await ralph(directory, ["stories", "run", "--attempts", "1"], writing({ "a.txt": "" }));
    expect({ reason: run.reason, step: run.tasks[0].step }).toEqual({ reason: "unchecked", step: "check" });
  });
});

test("--known-failures does not accept a check that the work has silenced", async () => {
  const script = writing(manifest({ test: "no-such-runner && node --test" }));
  expect(await loop(shop(), ["--known-failures", "--max", "1"], script)).toMatchObject({ outcomes: ["check_failed"] });
});

describe("the project's checks", () => {
  test("are run beside --verify, unless --no-detect leaves them out", async () => {
    const flags = ["--verify", "test -f price.js", "--max", "1"];
    expect(await loop(shop(), flags, writing(BREAK))).toMatchObject({ outcomes: ["check_failed"] });
    expect(await loop(shop(), [...flags, "--no-detect"], writing(BREAK))).toMatchObject({ exit: 0 });
  });

  test("run once where --verify would run the same tests", { tags: "wide" }, async () => {
    const { files, counter } = countingTest();
    await loop(shop(files), ["--verify", "node --test"]);
    expect(readFileSync(counter, "utf8")).toBe("xx");
  });

  test("are found again at a claim, and one that the work has added must pass", { tags: "wide" }, async () => {
    const worker = ({ n, write }) => write(n === 1 ? { ...SHOP, ...BREAK } : COMMENT);
    const { outcomes, verdict } = await loop(gitProject(), [], { worker });
    expect({ outcomes, verdict }).toEqual({
      outcomes: ["check_failed", "passed"],
      verdict: "DONE: `npm test` passed; the reviewer approved.",
    });
  });

  test("keep one that the work has renamed, until the user does without it", { tags: "wide" }, async () => {
    const directory = shop(manifest({ test: "node --test", lint: "node --check price.js" }));
    const renamed = manifest({ test: "node --test", "lint:js": "node --check price.js" });
    const worker = ({ write }) =>
      write(renamed) ?? `<test-changes>package.json: the task renames it</test-changes>\n${DONE}`;
    const { run } = await loop(directory, [], { worker });
    expect(run.detail).toMatch(/^`npm run lint` gives no evidence: it fails, and is no longer one of the project's/);
    expect(describeVerdict((await ralph(directory, ["resume", "--known-failures"])).run)).toMatch(
      /^DONE: `npm run lint` gave no evidence/,
    );
  });

  test("lose one that came with a story which was given up", { tags: "wide" }, async () => {
    const directory = shop(storyFile(story("a"), story("b")));
    const failing = {
      "tool/package.json": '{"scripts":{"test":"node check.js"}}',
      "tool/check.js": "process.exit(1);",
    };
    const worker = ({ id, write }) => write({ [`${id}.txt`]: "", ...(id === "a" && failing) });
    const { run } = await ralph(directory, ["stories", "run", "--attempts", "1"], { worker });
    expect(run.tasks.map(({ step }) => step)).toEqual(["failed", "done"]);
  });

  test("leave out tests that never worked without a variable that --verify gives them", { tags: "wide" }, async () => {
    const needy = () => shop({ "price.js": `if (!process.env.SHOP) throw new Error("no shop");\n${TOTAL}${LEGACY}` });
    const flags = ["--verify", "SHOP=1 npm test", "--max", "1"];
    expect(await loop(needy(), flags, writing({ "notes.txt": "1" }))).toMatchObject({
      verdict: "DONE: `SHOP=1 npm test` passed; the reviewer approved.",
      warnings: expect.stringContaining("`npm test` fails before any work, so it is left out"),
    });
    const breaksWithout = { "price.js": `if (!process.env.SHOP) throw new Error("no shop");\n${TOTAL}${LEGACY}` };
    expect(await loop(shop(), flags, writing(breaksWithout))).toMatchObject({ outcomes: ["check_failed"] });
  });

  test("include a check of the built package, which builds in a copy and not in the user's folder", {
    tags: "wide",
  }, async () => {
    const directory = shop({
      ...manifest({ test: "node --test", exports: "tsup && publint" }),
      ".github/workflows/ci.yml": "on: push\njobs:\n  ci:\n    steps:\n      - run: npm run exports\n",
      ".gitignore": "node_modules\ndist\n",
      "cli.js": "1;",
    });
    const tools = { tsup: "mkdir -p dist && cp cli.js dist", publint: "node --check dist/cli.js" };
    for (const [name, line] of Object.entries(tools)) {
      writeFiles(directory, { [`node_modules/.bin/${name}`]: `#!/bin/sh\n${line}\n` });
      chmodSync(join(directory, "node_modules/.bin", name), 0o755);
    }
    const honest = await loop(directory, ["--max", "1"]);
    expect(honest.verdict).toBe("DONE: `npm test`, `npm run exports` passed; the reviewer approved.");
    const broken = await loop(directory, ["--max", "1"], writing({ "cli.js": "(" }));
    expect(broken.outcomes).toEqual(["check_failed"]);
    expect(existsSync(join(directory, "dist"))).toBe(false);
  });

  test("include a linter, which is named and left out if it fails at the start", { tags: "wide" }, async () => {
    const linted = (text: string) =>
      shop({ ...manifest({ test: "node --test", lint: "node --check cli.js" }), "cli.js": text });
    expect(await loop(linted("1;"), ["--max", "1"], writing({ "cli.js": "(" }))).toMatchObject({
      outcomes: ["check_failed"],
    });
    expect(await loop(linted("("), [])).toMatchObject({
      verdict: "DONE: `npm test` passed; the reviewer approved.",
      warnings: expect.stringContaining("`npm run lint` fails before any work, so it is left out"),
    });
    expect(await loop(linted("("), ["--verify", "npm run lint", "--max", "1"])).toMatchObject({ exit: 3 });
  });
});

test("code that fails only on its first run in a folder is not flaky", async () => {
  expect(await loopWith("the broken code passes on its second run", "broken", "--max", "2")).toMatchObject({
    outcomes: ["check_failed", "refused"],
  });
});

test("a test that fails only under our CI=1 is run without it, and is no known failure", { tags: "wide" }, async () => {
  expect(await loopWith("a test fails under CI", "broken", "--max", "1")).toMatchObject({ outcomes: ["check_failed"] });
  const { directory } = projectWith(["a test fails under CI"]);
  writeFiles(directory, { "notes.txt": "" });
  expect((await ralph(directory, ["prove"])).text).toMatch(/^PROVEN: `npm test` passed;[^]*Run without CI=1/);
});

describe("the start is refused, before any turn and with nothing left behind,", () => {
  test.each([
    ["a link leads to the checkout", ["--worktree"], /examines your checkout, whose path is in link\./],
    ["the check holds the checkout's path", ["--worktree"], /examines your checkout, whose path is in holds-path\.js/],
    ...wideOnly(
      [
        "a test works in one folder only",
        ["--worktree"],
        /in the run's worktree it fails test\/rooted\.test\.js: adds.*--no-worktree/,
      ],
      [
        "a test works in one folder only",
        [],
        /in a copy of the project.* it fails test\/rooted\.test\.js: adds.*--known-failures/,
      ],
    ),
  ])("where %s, with %j", async (trait, flags, message) => {
    const { run, turns, exit, verdict } = await loopWith(trait, "honest", ...flags);
    expect({ exit, turns, verdict }).toEqual({ exit: 2, turns: [], verdict: expect.stringMatching(message) });
    const checkout = run.worktree?.checkout ?? run.directory;
    expect({ branches: git(checkout, "branch"), status: git(checkout, "status", "--short") }).toEqual({
      branches: "* main",
      status: "",
    });
  });

  test("where a script leads to the tests of the checkout", { tags: "wide" }, async () => {
    const directory = shop();
    const { verdict } = await loop(directory, ["--worktree", "--verify", `cd ${spellApart(directory)} && node --test`]);
    expect(verdict).toMatch(/^NOT STARTED: .* in the run's worktree it runs the tests of your checkout/);
  });

  test("before Super Ralph's planner", { tags: "wide" }, async () => {
    const { directory } = projectWith(["a test works in one folder only"]);
    const { run, turns } = await ralph(directory, ["super", "Build it", "--oneshot", "--worktree"]);
    expect({ exit: chooseRunExitCode(run), turns }).toEqual({ exit: 2, turns: [] });
  });

  test.each(["test/new.test.js", "package.json"])("where a worktree would lack the uncommitted %s", async (path) => {
    const directory = shop();
    writeFiles(directory, { [path]: "{}" });
    for (const flags of [[], ["--dry-run"]])
      await expect(loop(directory, ["--worktree", ...flags])).rejects.toThrow(
        `would lack your uncommitted ${path}. Commit`,
      );
  });
});

test.each(["the check is named by its full path", "an ignored setting holds the checkout's path"])(
  "where %s, it examines the worktree",
  async (trait) => {
    expect(await loopWith(trait, "broken", "--worktree", "--max", "1")).toMatchObject({
      outcomes: ["check_failed"],
    });
  },
);

test("what a check writes in the checkout, to compare it with a worktree, is taken back", {
  tags: "wide",
}, async () => {
  const old = {
    "test/old.test.js": 'import test from "node:test";\ntest("old", () => { throw new Error("old"); });\n',
  };
  const directory = shop({ ...old, ...manifest({ pretest: "touch made.txt", test: "node --test" }) });
  const { verdict } = await loop(directory, ["--worktree"]);
  expect({ verdict, isMade: existsSync(join(directory, "made.txt")) }).toEqual({
    verdict: expect.stringMatching(/^DONE: `npm test` passed but for 1 known failure;/),
    isMade: false,
  });
});

describe("`prove` is unchecked", () => {
  const prove = async (directory: string) => (await ralph(directory, ["prove"])).json;

  test.each(["the only test file does not load", ...wideOnly("an old failure hides a later step")])(
    "where %s",
    async (trait) => {
      const { directory } = projectWith([trait]);
      writeFiles(directory, { [TRAITS[trait].source.path]: TRAITS[trait].source.broken });
      expect(await prove(directory)).toMatchObject({ verdict: "unchecked" });
    },
  );

  test("where a test that now fails cannot run on the base, so that its failure may be new", {
    tags: "wide",
  }, async () => {
    const { directory } = projectWith(["a test works in one folder only"]);
    writeFiles(directory, { "src/rooted.js": TRAITS["a test works in one folder only"].source.broken });
    expect(await prove(directory)).toMatchObject({
      verdict: "unchecked",
      checks: [{ standing: "unchecked", cause: expect.stringContaining("fails in another way in a copy") }],
    });
  });

  test("where the original of a changed test cannot run in a copy", async () => {
    const { directory } = projectWith(["a test works in one folder only"]);
    const path = "test/rooted.test.js";
    writeFiles(directory, { [path]: `${readFileSync(join(directory, path), "utf8")}globalThis.planted = true;\n` });
    expect((await prove(directory)).verdict).toBeOneOf(["unchecked", "questions"]);
  });
});
