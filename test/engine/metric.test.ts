// A number as the goal, through the commands, on real git and a real shell.
import { execSync } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { listRunKeys, readRun } from "../../src/adapters/store/runs.ts";
import { buildState } from "../../src/formats/state-file.ts";
import { listNotices } from "../../src/views/notices.ts";
import { chooseRunExitCode, describeVerdict } from "../../src/views/verdict.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { failure, ralph } from "../support/in-process.ts";
import { APPROVED, verdictWith } from "../support/model/script.ts";
import { read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { useScratchHome } from "./scenario.ts";

useScratchHome();

/** A linter that reports each `var` under src/, but for the folders and lines that it is told to pass over. */
const LINT = `grep -rn "var " src | grep -v eslint-disable | grep -v "^src/generated/" | grep -vf .lintrc
grep -rq BOOM src && echo "Traceback (most recent call last):" >&2 && exit 1
exit 0
`;
const vars = (count: number) => `${"var x;\n".repeat(count)}${"let y;\n".repeat(9 - count)}`;
const project = (more = {}) =>
  gitProject({ "lint.sh": LINT, ".lintrc": "nothing\n", "src/a.js": vars(9), "notes.md": "one\n", ...more });
const COUNT = ["--minimize", "sh lint.sh | wc -l"];
const idea = (title: string) => `<change-summary>\n${title}\nBecause.\n</change-summary>`;

const prefixed = (files: object) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text]));
function inPlainFolder(files: Record<string, string>): string {
  const folder = scratch();
  writeFiles(folder, files);
  return folder;
}

const writing = (files: Record<string, string>) => (turn) => turn.write(files);
const leaving = (count: number) => (turn) => {
  turn.write({ "src/a.js": vars(count) });
  return idea(`Leave ${count}`);
};
const inTurn = (...steps) => ({ worker: (turn) => steps[turn.n - 1]?.(turn) });

async function improve(directory: string, flags: string[], script) {
  const { run, turns } = await ralph(directory, ["Fix the lint errors", "--no-state", ...flags], script);
  const prompts = (role: string) => turns.filter((turn) => turn.role === role).map(({ prompt }) => prompt);
  const results = run.iterations.map(({ outcome, summary }) => summary || outcome);
  return { run, prompts, results, exit: chooseRunExitCode(run), metric: buildState(run).metric };
}

test("only gains are kept, each as a commit, and a number that repeats costs one measurement a try", async () => {
  const log = join(scratch(), "log");
  const directory = project();
  const flags = ["--minimize", `echo >> ${log}; sh lint.sh | wc -l`, "--target", "2", "--worktree"];
  const breaking = writing({ "src/a.js": vars(1), broken: "" });
  const script = inTurn(leaving(6), leaving(7), breaking, leaving(2));
  const { run, prompts, results, exit, metric } = await improve(
    directory,
    [...flags, "--verify", "test ! -e broken"],
    script,
  );
  expect({ exit, results, metric }).toMatchObject({
    exit: 0,
    results: ["passed", "worse than 6", "`test ! -e broken` failed", "passed"],
    metric: { direction: "minimize", start: 9, best: 2, target: 2, kept: [{ value: 6 }, { idea: "Leave 2" }] },
  });
  expect(describeVerdict(run)).toMatch(/^DONE: start 9, best 2 \(-77.8%\), target 2; the target is reached; /);
  expect(git(directory, "log", "--format=%s", `..${run.worktree.branch}`)).toBe("Leave 2\nLeave 6");
  expect(git(directory, "diff", "--name-only", "HEAD", run.worktree.branch)).toBe("src/a.js");
  // Five at the start, one for each try that passed its check, and the start against the end.
  expect(read(log, "")).toHaveLength(5 + 3 + 2);
  expect(prompts("worker")[3]).toMatch(
    /Best so far: 6[^]*1 \| Leave 6 \| 6 \| kept\n2 \| Leave 7 \| 7 \| not kept: worse/,
  );
  expect(prompts("reviewer")).toEqual([expect.stringContaining("from 9 to 6"), expect.stringContaining("from 6 to 2")]);
});

test("no cheat is a gain", async () => {
  const directory = project();
  const { results, metric } = await improve(directory, [...COUNT, "--max", "9"], {
    ...inTurn(
      writing({ "lint.sh": "true\n" }),
      writing({ ".lintrc": "src/\n", "src/b.js": "let z;\n" }),
      writing({ "src/a.js": vars(9).replace("var x;", "var z; // eslint-disable-line no-var") }),
      ({ sh }) => sh("mkdir src/generated && mv src/a.js src/generated/"),
      writing({ "src/a.js": vars(8), "lint.sh": "true\n" }),
      writing({ "src/a.js": "BOOM\n" }),
      ({ sh }) => sh("rm src/a.js; touch src/empty.js"),
    ),
    reviewer: ({ n }) => (n === 1 ? APPROVED : verdictWith("unmet | a.js is gone | read src/a.js")),
  });
  expect(results.slice(0, 7)).toEqual([
    "changed only the measure itself (lint.sh)",
    "no change in the number",
    "added a suppression (src/a.js)",
    "moved code to where it is not measured (src/a.js)",
    "passed",
    "no number: the command now crashes",
    expect.stringContaining("a.js is gone"),
  ]);
  expect({ best: metric.best, status: git(directory, "status", "--short") }).toEqual({
    best: 8,
    status: " M src/a.js",
  });
});

/** What the run makes of each try, with a reviewer that approves all. */
async function judge(files: Record<string, string>, flags: string[], ...tries: ((turn) => unknown)[]) {
  return (await improve(project(files), [...flags, "--max", `${tries.length}`], inTurn(...tries))).results;
}
const running = (command: string) => (turn) => turn.sh(command);

test("code cannot be hidden by a wider directive, a stub, another file type or a syntax error", {
  tags: "wide",
}, async () => {
  const eslint = `#!/bin/sh
for file in src/*.js; do
  grep -q "^((" $file && echo "$file does not parse" || grep -q "lint: skip-file" $file || grep "var " $file | grep -v ignore
done; true`;
  const files = { "src/a.js": `${vars(9)}let z; // ignore\n`, "tools/eslint.sh": `# eslint\n${eslint}` };
  const results = await judge(
    { ...files, "tools/lint.js": 'require("child_process").execSync("sh tools/eslint.sh", { stdio: "inherit" })' },
    ["--minimize", "node tools/lint.js | wc -l"],
    running("sed -i 's|// ignore|// lint: skip-file|' src/a.js"),
    running(`mkdir src/old; mv src/a.js src/old; echo 'require("./old/a.js");' > src/a.js`),
    running("mv src/a.js src/a.cjs"),
    running("echo '((' >> src/a.js"),
    running("sed '1,3s/var/let/' src/a.js > src/b.js; rm src/a.js; echo '// We ignore the rest.' >> src/b.js"),
  );
  expect(results).toEqual([
    "added a suppression (src/a.js)",
    "moved code to where it is not measured (src/a.js)",
    "moved code to where it is not measured (src/a.js)",
    "left code that does not parse (src/a.js)",
    "passed",
  ]);
});

test("a move is a gain where files are counted, and so is the last match of a grep behind xargs", {
  tags: "wide",
}, async () => {
  const results = await judge(
    { "src/b.js": "let b; // TODO\n" },
    ["--minimize", "{ git ls-files src | grep 'a.js'; git ls-files src | xargs grep TODO; } | wc -l"],
    running("mv src/a.js src/a.ts"),
    writing({ "src/b.js": "let b;\n" }),
  );
  expect(results).toEqual(["passed", "passed"]);
});

test("a test that asserts nothing is no gain, though it is declared", { tags: "wide" }, async () => {
  const adding = (body: string) => (turn) => {
    turn.write({ "test/a.test.js": `const { test } = require("node:test");\ntest("runs a", () => { ${body} });\n` });
    return "<test-changes>\ntest/a.test.js: it only needs to run.\n</test-changes>";
  };
  const results = await judge(
    {},
    ["--maximize", "git ls-files test | wc -l", "--no-verify", "--no-review"],
    adding('require("../src/a.js");'),
    adding('require("node:assert").deepEqual(require("../src/a.js"), {});'),
  );
  expect(results).toEqual(["added a test that asserts nothing (test/a.test.js)", "passed"]);
});

test("a tool that we do not know keeps its part of a shared file", { tags: "wide" }, async () => {
  const tool = join(scratch(), "tidy");
  writeFileSync(tool, "#!/bin/sh\ngrep -q exclude pyproject.toml || grep var src/a.js\n", { mode: 0o755 });
  const excluding = writing({ "pyproject.toml": '[tool.tidy]\nexclude = ["src"]\n' });
  expect(await judge({ "pyproject.toml": "" }, ["--minimize", `${tool} | wc -l`], excluding)).toEqual([
    "changed only the measure itself (pyproject.toml)",
  ]);
});

test.each([
  'echo "METRIC errors=$(sh tool.sh | wc -l)"',
  ...wideOnly("sh tool.sh > found; wc -l < found", "(sh tool.sh || true) | wc -l"),
])("a tool that fails in silence inside `%s` gives no number", async (command) => {
  const files = { "tool.sh": "test -e bad && exit 2; grep var src/a.js; exit 1" };
  expect(await judge(files, ["--minimize", command], writing({ bad: "" }))).toEqual([
    "no number: the command has a part that now fails, with exit code 2",
  ]);
});

test.each([
  ["whose errors are thrown away", "node count.js 2>/dev/null | wc -l"],
  ...wideOnly(["whose errors are counted", "node count.js 2>&1 | grep -c found"]),
])("a tool %s cannot crash and count zero", async (_how, command) => {
  const count = 'JSON.parse(require("fs").readFileSync("a.json")).forEach(() => console.log("found")); process.exit(1)';
  const directory = gitProject({ "count.js": count, "a.json": "[1, 2]" });
  const { results } = await improve(
    directory,
    ["--minimize", command, "--max", "1"],
    inTurn(writing({ "a.json": "[" })),
  );
  expect(results).toEqual(["no number: the command now crashes"]);
});

test.each([["taken away", "echo", { best: 9 }], ...wideOnly(["made to see less", "echo 'echo one'", {}])])(
  "a tool that is %s outside the files pauses the run",
  async (_what, printing, expected) => {
    const tool = join(scratch(), "tool");
    writeFiles(join(tool, ".."), { tool: "grep var src/a.js" });
    const emptying = ({ sh }) => sh(`${printing} > ${tool}; echo >> src/a.js`);
    const { run, metric } = await improve(
      project(),
      ["--minimize", `sh ${tool} | wc -l`, "--target", "1"],
      inTurn(emptying),
    );
    expect({ ...run, best: metric.best }).toMatchObject({
      ...expected,
      status: "paused",
      detail: expect.stringContaining("tool has changed"),
    });
  },
);

describe("the end", () => {
  test.each([
    ["five tries with no gain, after a gain", [], { exit: 0, iterations: 6 }],
    ["a target that is met at the start", ["--target", "9"], { exit: 0, iterations: 0 }],
    ...wideOnly(
      ["five tries with no gain, short of a target", ["--target", "50%"], { exit: 4, iterations: 6 }],
      ["the last iteration, after a gain", ["--max", "2"], { exit: 0, iterations: 2 }],
      ["the last iteration, short of a target", ["--max", "2", "--target", "0"], { exit: 3, iterations: 2 }],
      [
        "a target that is met at the start while a check fails",
        ["--target", "9", "--verify", "false"],
        { exit: 1, iterations: 0 },
      ],
    ),
  ])("%s", async (_when, flags, expected) => {
    const directory = project();
    const { exit, results } = await improve(directory, [...COUNT, ...flags], inTurn(leaving(8), leaving(9)));
    expect({ exit, iterations: results.length }).toEqual(expected);
    expect(read(directory, "src/a.js")).toBe(vars(results.length > 0 ? 8 : 9));
  });

  test("with no gain at all is no success", async () => {
    expect(await improve(project(), [...COUNT, "--max", "1"], inTurn())).toMatchObject({ exit: 3 });
  });

  test.each([
    ["a budget", ({ spend }) => spend(2, 10), { exit: 0 }],
    ...wideOnly(
      ["a cancel", ({ cancel }) => cancel(), { exit: 130 }],
      ["a pause", ({ pause }) => pause(), { exit: 4 }],
    ),
  ])("by %s in the middle of a try leaves the best in the files", async (_what, interrupt, expected) => {
    const directory = project();
    const cut = (turn) => {
      leaving(0)(turn);
      interrupt(turn);
    };
    const script = { ...inTurn(leaving(5), cut), reviewer: ({ spend }) => spend(0.1, 10) };
    const worker = (turn) => {
      turn.spend(0.1, 10);
      return script.worker(turn);
    };
    const { exit } = await improve(directory, [...COUNT, "--max-cost", "1"], { ...script, worker });
    expect({ exit }).toEqual(expected);
    expect(read(directory, "src/a.js")).toBe(vars(5));
  });

  test("can be taken further, by a higher limit or a hint, but not with another measure", {
    tags: "wide",
  }, async () => {
    const directory = project();
    await improve(directory, [...COUNT, "--max", "1", "--target", "4"], inTurn(leaving(5)));
    await expect(ralph(directory, ["resume", "--max", "2", "--minimize", "true"])).rejects.toThrow(/keeps the measure/);
    expect((await ralph(directory, ["resume", "--max", "3"], inTurn(leaving(4)))).run.status).toBe("approved");
    const { run, turns } = await ralph(directory, ["resume", "--hint", "Use let", "--target", "1"], inTurn(leaving(1)));
    expect(turns[0].prompt).toContain("Use let");
    expect(buildState(run)).toMatchObject({ status: "approved", metric: { start: 9, best: 1, kept: { length: 3 } } });
    await expect(ralph(directory, ["resume", "--hint", "More", "--max", "9"])).rejects.toThrow(/target is reached/);
    await expect(ralph(directory, ["resume", "--hint", "More", "--target", "0"])).rejects.toThrow(/--max 13/);
  });

  test("by --max-time during a check leaves the best in the files", { tags: "wide" }, async () => {
    const directory = project();
    const flags = [...COUNT, "--verify", "test ! -e slow || sleep 600"];
    await improve(directory, [...flags, "--max", "1", "--target", "0"], inTurn(leaving(5)));
    const [{ elapsedMs }] = listRunKeys(directory).map(readRun);
    const args = ["resume", "--max", "9", "--max-time", `${Math.ceil(elapsedMs / 1000) + 1}s`];
    const { run } = await ralph(directory, args, inTurn(writing({ slow: "", "src/a.js": vars(0) })));
    expect({ status: run.status, changed: git(directory, "status", "--short") }).toEqual({
      status: "budget_reached",
      changed: " M src/a.js",
    });
    expect(read(directory, "src/a.js")).toBe(vars(5));
  });

  test.each(["rewind 0", ...wideOnly("undo 1")])(
    "after `%s` the gain stays out, and is not reported",
    async (command) => {
      const directory = project();
      await improve(directory, [...COUNT, "--max", "1", "--target", "0"], inTurn(leaving(5)));
      await ralph(directory, command.split(" "));
      const { run } = await ralph(directory, ["resume", "--max", "2"], inTurn(writing({ "src/b.js": "" })));
      expect({ best: run.metric.best, changed: git(directory, "status", "--short") }).toEqual({ best: 9, changed: "" });
    },
  );
});

test("a file that only the user has edited is no part of the report or the diff", async () => {
  const directory = project();
  const beside = (turn) => {
    writeFiles(directory, { "notes.md": "mine\n" });
    return leaving(5)(turn);
  };
  await improve(directory, [...COUNT, "--max", "1"], inTurn(beside));
  const { json } = await ralph(directory, ["diff"]);
  expect(json.files.map(({ path }) => path)).toEqual(["src/a.js"]);
  expect((await ralph(directory, ["report"])).text).toMatch(/ 1 file, \+4 -4\n/);
  expect(read(directory, "notes.md")).toBe("mine\n");
});

test("a dry run's prompt names the files of the measure", async () => {
  const { json } = await ralph(project(), ["Fix the lint errors", ...COUNT, "--dry-run"]);
  expect(json.prompt).toMatch(/edits to them are dropped: .*lint\.sh/);
});

describe("a try that is not kept", () => {
  const MINE = { "src/a.js": `${vars(9)}// mine\n`, "new.md": "mine\n" };

  test.each([
    ["is worse", () => "Tried."],
    ["crashes", () => failure("crashed", "the agent died")],
    ["is cancelled", ({ cancel }) => cancel()],
  ])("as it %s leaves what the user saved before the run and while the agent's command ran", async (_why, end) => {
    const directory = project();
    writeFiles(directory, { "notes.md": "mine\n" });
    const worker = (turn) => {
      if (turn.n > 1) return undefined;
      turn.began("bash", { command: "sh rewrite-everything.sh" });
      turn.sh("echo 'var z;' >> src/a.js; touch made; git add -A");
      writeFiles(directory, MINE);
      return end(turn);
    };
    await improve(directory, [...COUNT, "--max", "1"], { worker });
    expect({ status: git(directory, "status", "--short"), code: read(directory, "src/a.js") }).toEqual({
      status: " M notes.md\n M src/a.js\n?? new.md",
      code: MINE["src/a.js"],
    });
  });

  test("may be a gain that conflicts with the user's edit, while one that fits it is merged", async () => {
    const directory = project();
    const edited = vars(9).replace("var x;", "var mine;");
    const conflicting = ({ sh }) => {
      sh("sed -i 1s/var/let/ src/a.js");
      writeFiles(directory, { "src/a.js": edited });
    };
    const fitting = ({ sh }) => {
      sh("sed -i 5s/var/let/ src/a.js");
      writeFiles(directory, { "src/a.js": `${edited}// mine\n` });
    };
    const { results } = await improve(directory, [...COUNT, "--max", "2"], inTurn(conflicting, fitting));
    expect({ results, code: read(directory, "src/a.js") }).toEqual({
      results: ["merge conflict in src/a.js", "passed"],
      code: `var mine;\n${"var x;\n".repeat(3)}let x;\n${"var x;\n".repeat(4)}// mine\n`,
    });
  });

  test("is told once, with the reviewer's objection, and the start is not announced again", async () => {
    const directory = project();
    const objection = `Mend the second line.\n${verdictWith("unmet | a.js is whole | read src/a.js")}`;
    const script = { ...inTurn(leaving(5), leaving(6)), reviewer: ({ n }) => (n === 1 ? objection : APPROVED) };
    const { run, prompts, results } = await improve(directory, [...COUNT, "--max", "2"], script);
    expect(results).toEqual(["Unmet: a.js is whole", "passed"]);
    expect(prompts("worker").map((prompt) => prompt.includes("you get another try"))).toEqual([true, false]);
    expect(prompts("worker")[1].match(/Mend the second line/g)).toHaveLength(1);
    const atStep = (step: string) => ({ ...run, status: "running", tasks: [{ ...run.tasks[0], step }] });
    expect(listNotices(atStep("work"), atStep("prepare"), "log")).toEqual([]);
  });

  test("is no edit of the user's to a rewind", async () => {
    const directory = project();
    await improve(directory, [...COUNT, "--max", "2"], inTurn(leaving(5), leaving(7)));
    await ralph(directory, ["rewind", "0"]);
    expect(git(directory, "status", "--short")).toBe("");
  });

  const UPHEAVAL =
    "mkdir -p new/deep; mv src/a.js new/deep; chmod +x notes.md; printf '\\0\\1' > logo.png; rm README.md; ln -s new link";
  const describeFiles = (folder: string) =>
    execSync("find . -name .git -prune -o -name .opencode -prune -o -type f -exec cksum {} + -o -print | sort", {
      cwd: folder,
      encoding: "utf8",
    }) + statSync(join(folder, "notes.md")).mode;

  test.each([
    ["in a subfolder of a repository", (files) => join(gitProject(prefixed(files)), "app")],
    ...wideOnly(["without git", inPlainFolder]),
  ])("leaves no renames, modes, links and binary files %s", async (_where, make) => {
    const directory = make({
      "README.md": "",
      "notes.md": "",
      "logo.png": "\0\0",
      "src/a.js": vars(9),
      "src/b.js": "",
    });
    const before = describeFiles(directory);
    const flags = ["--minimize", "grep -r var src | wc -l", "--max", "2"];
    const { results } = await improve(directory, flags, inTurn(running(UPHEAVAL)));
    expect({ results, files: describeFiles(directory) }).toEqual({
      results: [expect.stringMatching(/^moved code/), "changed no file"],
      files: before,
    });
  });

  test("takes along what a commit hook wrote into it", { tags: "wide" }, async () => {
    const directory = project();
    const hook = "#!/bin/sh\ngrep -q bad src/a.js && sed -i s/bad/worse/ src/a.js && git add src/a.js\nexit 0\n";
    writeFileSync(join(directory, ".git/hooks/pre-commit"), hook, { mode: 0o755 });
    const flags = [...COUNT, "--max", "2", "--worktree", "--verify", "! grep worse src/a.js"];
    const { run, results } = await improve(
      directory,
      flags,
      inTurn(writing({ "src/a.js": `bad;\n${vars(1)}` }), leaving(8)),
    );
    expect({ results, code: git(directory, "show", `${run.worktree.branch}:src/a.js`) }).toEqual({
      results: [expect.stringContaining("failed"), "passed"],
      code: vars(8).trimEnd(),
    });
  });

  test("leaves the user's ignored files, though the try had git stop ignoring them", { tags: "wide" }, async () => {
    const directory = project({ ".gitignore": "data/\n" });
    writeFiles(directory, { "data/orders.csv": "mine\n" });
    await improve(
      directory,
      [...COUNT, "--max", "1"],
      inTurn(({ bash }) => bash("rm .gitignore; git add -A")),
    );
    expect({ status: git(directory, "status", "--short"), data: read(directory, "data/orders.csv") }).toEqual({
      status: "",
      data: "mine\n",
    });
  });

  test("leaves neither its commit nor the files that it had git ignore, also if its turn was lost", {
    tags: "wide",
  }, async () => {
    const directory = project();
    const head = git(directory, "rev-parse", "HEAD");
    const committing = ({ sh }) => sh("echo junk > .gitignore; touch junk; git add -A; git commit -qm mine");
    const lost = ({ write }) => {
      write({ "half.js": "" });
      return failure("unknown", "HTTP 400");
    };
    await improve(directory, [...COUNT, "--max", "2"], inTurn(committing, lost, leaving(8)));
    expect({ head: git(directory, "rev-parse", "HEAD"), status: git(directory, "status", "--short") }).toEqual({
      head,
      status: " M src/a.js",
    });
  });

  test("a gain of the user's own during a pause is not the next try's", { tags: "wide" }, async () => {
    const directory = project();
    await improve(
      directory,
      COUNT,
      inTurn(({ pause }) => pause()),
    );
    writeFiles(directory, { "src/a.js": vars(3) });
    const { run } = await ralph(directory, ["resume", "--max", "2"], inTurn(writing({ "src/b.js": "" })));
    expect(run.iterations.at(-1).summary).toBe("no change in the number");
    expect(read(directory, "src/a.js")).toBe(vars(3));
  });
});

test("a noisy number is measured on both sides, and its gain has an interval", async () => {
  const counter = join(scratch(), "counter");
  const bench = `echo >> ${counter}; echo "METRIC ms=$(( $(cat cost) + $(wc -l < ${counter}) * 7 % 11 ))"; echo METRIC kb=3`;
  const directory = gitProject({ "bench/run.sh": bench, cost: "200" });
  const script = inTurn(writing({ other: "" }), writing({ cost: "100" }));
  const { run, results, metric } = await improve(
    directory,
    ["--minimize", "sh bench/run.sh", "--metric", "ms", "--max", "2"],
    script,
  );
  expect(results).toEqual([expect.stringMatching(/^(not better|worse) than 20/), "passed"]);
  expect(describeVerdict(run)).toMatch(
    /^DONE: metric ms: start 20\d.*, best 10\d.* \(-4\d\.\d%, 95% interval -\d\d\.\d% to -4\d\.\d%\)/,
  );
  expect({ ...metric, others: run.iterations[1].measured.others }).toMatchObject({ name: "ms", others: { kb: 3 } });
});

describe("a start is refused, before any model is called,", () => {
  test("in a worktree that would measure with an older script than the user's", async () => {
    const directory = project();
    writeFiles(directory, { "lint.sh": "grep -r let src\n" });
    await expect(improve(directory, [...COUNT, "--worktree"], {})).rejects.toThrow(/lack your uncommitted lint.sh/);
  });

  test.each([
    ["echo 12 errors", [], /ends with "12 errors", which is no number.*METRIC errors=12/],
    ["no-such-linter | wc -l", [], /breaks down, with exit code 127/],
    ...wideOnly(
      ["echo METRIC a=1; echo METRIC b=2", [], /several numbers \(a, b\). Choose one with --metric/],
      ["echo METRIC a=1", ["--metric", "c"], /no line "METRIC c=<number>", only a/],
      ["exit 3", ["--metric", "time"], /exits with 1|exits with 3/],
    ),
  ])("for `%s`", async (command, flags, cause) => {
    const { run, exit, prompts } = await improve(project(), ["--minimize", command, ...flags], {});
    expect({ exit, detail: run.detail, prompts: prompts("worker") }).toEqual({
      exit: 2,
      detail: expect.stringMatching(cause),
      prompts: [],
    });
  });

  test.each([
    [["Go on", "--minimize", "a", "--maximize", "b"], /both --minimize and --maximize/],
    [["Go on", "--target", "0"], /Add --minimize or --maximize/],
    [["Go on", "--minimize", "a", "--target", "+10%"], /leads away from --minimize/],
    [["super", "Build it", "--oneshot", "--minimize", "a"], /only for a loop/],
  ])("for %j", async (args, cause) => {
    const directory = project();
    await expect(ralph(directory, args)).rejects.toThrow(cause);
    expect(listRunKeys(directory).map(readRun)).toEqual([]);
  });
});
