// What holds for every runner: the ways a command reaches it, and the conditions that it runs under.
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prepareCopyVariables } from "../../src/adapters/git/environment.ts";
import { parseEvents } from "../../src/proof/runners/events.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { program, repository } from "../support/programs.ts";
import { check, project } from "./check.ts";

const NODE = { "a.test.js": 'require("node:test")("a", () => {});' };
const PYTHON = { "test_b.py": "def test_b(): pass" };
const BOTH = ["passed a.test.js a", "passed test_b.py test_b"];
const script = (test: string) => ({ "package.json": JSON.stringify({ scripts: { test } }) });

test.concurrent("make, npm and npx lead to several runners, and nothing is written into the project", async () => {
  const directory = project({
    ...NODE,
    ...PYTHON,
    ...script("node --test a.test.js && npx mocha c.js"),
    "c.js": 'it("c", () => {});',
    Makefile: "test:\n\tnpm test\n\tPYTHONPATH=src python -B -m pytest -p no:cacheprovider\n",
  });
  const before = readdirSync(directory);
  const { tests, output } = await check(directory, "make test");
  expect(tests, output).toEqual([...BOTH, "passed c.js c"].sort());
  expect(readdirSync(directory)).toEqual(before);
});

test.concurrent.each(["cross-env NODE_OPTIONS=--no-deprecation", "NODE_OPTIONS=--no-deprecation"])(
  "a script with %s keeps its options and its list",
  async (prefix) => {
    const files = {
      ...script(`${prefix} jest`),
      "a.test.js": 'it("a", () => expect(process.noDeprecation).toBe(true));',
    };
    expect((await check(files, "npm test")).tests).toEqual(["passed a.test.js a"]);
  },
);

test.concurrent("a command without a runner has no ledger, and a missing one is still missing", async () => {
  expect(await check({}, "node -e 1 && python -c 1")).toMatchObject({ verdict: "passed", ledger: undefined });
  const variables = { PATH: scratch() };
  expect(await check({}, "command -v go || cargo test", { variables })).toMatchObject({
    verdict: "missing",
    ledger: undefined,
  });
});

test.concurrent("a version manager that looks along PATH does not loop", async () => {
  const folder = scratch();
  writeFiles(folder, { node: `#!/bin/sh\nPATH=$(echo "$PATH" | sed "s|${folder}:||") exec node "$@"\n` });
  const { tests } = await check(NODE, `chmod +x ${folder}/node && node --test`, {
    variables: { PATH: `${folder}:${process.env.PATH}` },
  });
  expect(tests).toEqual(["passed a.test.js a"]);
});

test.concurrent("a check inside another runner's test gets a list of its own", async () => {
  const variables = { RALPHPROOF_INSIDE: "vitest:1", RALPHPROOF_LEDGER: scratch(), NODE_TEST_CONTEXT: "child-v8" };
  expect((await check({ ...NODE, ...PYTHON }, "node --test && pytest", { variables })).tests).toEqual(BOTH);
});

test.concurrent("names are the same through a symlink", async () => {
  const link = join(scratch(), "link");
  symlinkSync(project({ ...NODE, ...PYTHON }), link);
  expect((await check(link, 'node --test && pytest "$PWD"')).tests).toEqual(BOTH);
});

test.concurrent.each(['"$RALPHPROOF_LEDGER"', '"$RALPHPROOF_LEDGER/records"'])(
  "the tests still run once %s is removed",
  async (folder) => {
    const { verdict, ledger, output } = await check(
      { ...NODE, ...PYTHON },
      `rm -r ${folder} && node --test --test-reporter=dot && pytest`,
    );
    expect({ verdict, ledger }, output).toEqual({ verdict: "passed", ledger: undefined });
  },
);

test.concurrent("Python runs our hook, the one for a scratch copy, and the user's sitecustomize.py", async () => {
  const [checkout, own] = [project({ "src/shelf.py": "value = 1" }), scratch()];
  const copy = project({
    "src/shelf.py": "value = 2",
    "test_b.py": "import shelf, sys\ndef test_b(): assert (shelf.value, sys.greeted) == (2, True)",
  });
  writeFiles(own, { "sitecustomize.py": "import sys\nsys.greeted = True" });
  const variables = prepareCopyVariables(checkout, copy, scratch());
  variables.PYTHONPATH += `:${own}:${checkout}/src`;
  const { tests, output } = await check(copy, "pytest", { variables });
  expect(tests, output).toEqual(["passed test_b.py test_b"]);
});

test.concurrent("secrets in messages are masked", async () => {
  const secret = "correct-horse-battery-staple";
  const files = { "a.test.js": `require("node:test")("a", () => { throw new Error("key ${secret}"); });` };
  expect((await check(files, "node --test", { secrets: [secret] })).ledger?.tests[0]?.message).toBe("key [secret]");
});

test.concurrent("a check that we stop did not end early", async () => {
  const stop = new AbortController();
  const source = `const test = require("node:test");
    test("a", () => {});
    test("b", () => new Promise(() => { console.log("waiting"); setInterval(() => {}, 1000); }));`;
  const onOutput = (_: string, text: string) => text.includes("waiting") && stop.abort();
  const { tests, ledger } = await check({ "a.test.js": source }, "node a.test.js", { signal: stop.signal, onOutput });
  expect({ tests, irregularities: ledger?.irregularities, gaps: ledger?.gaps.length }).toEqual({
    tests: ["passed a.test.js a"],
    irregularities: [],
    gaps: 1,
  });
});

test.concurrent("Node 24 lists the same, with and without isolation", async () => {
  const node = join(program("node-24"), ".bin/node");
  const directory = project({ ...NODE, "b.test.js": 'require("node:test")("b", () => {});' });
  for (const flags of ["", "--test-isolation=none"]) {
    const { tests, irregularities } = await check(directory, `"${node}" --test ${flags} --test-name-pattern=^a$`);
    expect({ tests, irregularities }, flags).toEqual({ tests: ["passed a.test.js a"], irregularities: [] });
  }
});

test.concurrent("tests are listed from within Bun, with a temporary folder whose name holds a space", async () => {
  const temporary = join(scratch(), "my temp");
  mkdirSync(temporary);
  const source = `import { check } from ${JSON.stringify(join(repository, "test/runners/check.ts"))};
    console.log(JSON.stringify((await check(process.cwd(), "node --test && pytest")).tests));`;
  const command = `TMPDIR="${temporary}" "${join(program("bun"), ".bin/bun")}" inner.ts`;
  // The outer ledger must neither take the inner tests nor keep them from the inner ledger.
  const { output, ledger } = await check({ ...NODE, ...PYTHON, "inner.ts": source }, command);
  expect(output).toContain(JSON.stringify(BOTH));
  expect(ledger).toBeUndefined();
});

test("a torn line is a gap, and never a pass", () => {
  const line = JSON.stringify({ event: "test", titles: ["a"], outcome: "passed" });
  expect(parseEvents("jest", `{"event":"start"}\n${line}\n${line.slice(0, -1)}`)).toEqual({
    tests: [{ runner: "jest", titles: ["a"], outcome: "passed" }],
    irregularities: [],
    gaps: [expect.stringContaining("could not be read")],
    units: [],
    leaking: [],
  });
});
