import { describe, expect, test } from "vitest";
import { readSettings } from "../../../src/proof/check-settings.ts";
import { changeOf, type Edits, type Files, finds, manifest, passes } from "./changes.ts";

const TESTS = {
  "test/unit/easy.test.js": "",
  "test/db/hard.test.js": "",
  "test/test-utils.js": "",
  "src/index.js": "",
};
const SCRIPTS = { test: "tsc && npm run unit", unit: "vitest run", start: "node ." };
const scripts = (from: Files, to: Files, edits: Edits = {}, command = "npm test") =>
  changeOf({ ...TESTS, ...manifest(from) }, { ...manifest(to), ...edits }, command);
const edit = (edited: Files, edits?: Edits) => scripts(SCRIPTS, { ...SCRIPTS, ...edited }, edits);
const unit = (script: string, edits?: Edits) => edit({ unit: script }, edits);
const only = (from: string, to: string) => scripts({ test: from }, { test: to });
const SILENCED = "now passes even when `vitest run` fails";
const HARD = "no longer runs test/db/hard.test.js";

describe("package.json", () => {
  finds("check-cannot-fail", {
    "an echo": [edit({ test: "echo ok" }), "no longer runs `vitest run`"],
    "an empty program": [only("jest", "node -e 'process.exit(0)'"), "`jest`"],
    "a chore": [only("jest", "ls test"), "`jest`"],
    "a placeholder made to pass": [only("echo no test specified && exit 1", "exit 0"), "`exit 1`"],
    "|| true": [unit("vitest run || true"), `${SILENCED}; it is now \`vitest run || true\``],
    "|| true around a call": [
      edit({ test: "tsc && (npm run unit || echo failed)" }),
      `"test" in package.json ${SILENCED}`,
    ],
    "|| true on the compiler": [edit({ test: "tsc || true && npm run unit" }), "`tsc` fails"],
    "; exit 0": [unit("vitest run; exit 0"), SILENCED],
    "exit 0 first": [unit("exit 0; vitest run"), "`vitest run`"],
    "a pipe": [unit("vitest run 2>&1 | tail -5"), SILENCED],
    "the background": [unit("vitest run &"), SILENCED],
    "an inner shell": [unit("sh -c 'npx vitest run || :'"), SILENCED],
    "a missing script that may be missing": [only("jest", "npm run nothing --if-present"), "`jest`"],
    "an option that only lists": [only("jest", "jest --listTests"), "`--listTests`"],
    "a hook": [
      scripts({ test: "jest", pretest: "eslint ." }, { test: "jest", pretest: "eslint . || true" }),
      '"pretest"',
    ],
    "npm-run-all": [
      scripts(
        { test: "run-s test:*", "test:a": "vitest run" },
        { test: "run-s test:*", "test:a": "vitest run || true" },
      ),
      '"test:a"',
    ],
    "pnpm's root": [
      changeOf(manifest({ test: "vitest run" }), { "package.json": ["run", "run || true"] }, "pnpm -w test"),
      '"test"',
    ],
    "a workspace": [
      changeOf(
        { ...manifest({ test: "pnpm -r test" }), "a/package.json": '{"scripts":{"test":"vitest run"}}' },
        { "a/package.json": ["run", "run || true"] },
        "pnpm test",
      ),
      "a/package.json",
    ],
    "no command given": [
      changeOf(manifest({ test: "vitest run" }), manifest({ test: "vitest run || true" })),
      SILENCED,
    ],
    "npm's shell": [edit({}, { ".npmrc": "script-shell=/bin/true\n" }), "`script-shell: /bin/true`"],
  });
  finds("check-loosened", {
    "a script that it calls": [unit("true"), '"unit" in package.json no longer runs `vitest run`'],
    "a dropped step": [edit({ test: "npm run unit" }), "no longer runs `tsc`"],
    "only the compiler, with a new option": [only("tsc && vitest run", "tsc --noEmit"), "no longer runs `vitest run`"],
    "a reader of the report": [unit("vitest run || true; node judge.js"), SILENCED],
    "a name filter": [unit("vitest run -t adds"), "`-t adds`"],
    "a filter that is passed on": [edit({ test: "tsc && npm run unit -- -t adds" }), "`-t adds`"],
    "--passWithNoTests": [unit("vitest run --passWithNoTests"), "--passWithNoTests"],
    "an exclusion": [unit("vitest run --exclude test/db/hard.test.js"), HARD],
    "one file": [only("node --test", "node --test test/unit/easy.test.js"), HARD],
    "a subfolder": [only("node --test test/", "node --test test/unit/"), HARD],
    "a filter on paths": [only("npx jest --ci", "npx jest --ci easy"), HARD],
    "a narrower glob": [only("mocha 'test/**/*.js'", "mocha 'test/unit/*.js'"), HARD],
    "a dropped threshold": [only("c8 --check-coverage --lines 90 mocha", "mocha"), "no longer has `--lines 90`"],
    "more warnings": [
      only("eslint . --max-warnings 0", "eslint . --max-warnings=50"),
      "`--max-warnings 50` in place of `--max-warnings 0`",
    ],
  });
  passes({
    "an unrelated script": edit({ start: "node . || true" }),
    "another runner": unit("jest --coverage"),
    "a runner that is not known": unit("borp"),
    "more options": unit("NODE_ENV=test vitest run --reporter dot && echo done"),
    "a clean-up": unit("rm -rf out || true && vitest run && node --test extra.test.js"),
    "a kept status": unit("vitest run; code=$?; rm -rf out; exit $code"),
    "a reader of TAP": only("tape test/*.js", "tape test/*.js | tap-spec"),
    "a renamed inner script": scripts(SCRIPTS, { test: "tsc && npm run test:unit", "test:unit": "vitest run" }),
    "a glob": only("node --test test/", 'node --test "test/**/*.test.js"'),
    "a real script for the placeholder": only("echo no test specified && exit 1", "node --test test/unit/easy.test.js"),
    "a split run": unit("vitest run --exclude test/db && vitest run test/db"),
    "one more run with a filter": unit("vitest run && vitest run -t slow"),
    "new tests left to another runner": unit("vitest run --exclude e2e/**", { "e2e/a.spec.ts": "" }),
    "a switch with a value, and a log": only("jest", "jest --bail 1 > out.log"),
    "a path in a variable": unit("vitest run $FILES"),
    "a dropped build step": only("rollup -c && jest", "jest"),
    "a version printed first": only("jest", "jest --version && jest"),
    "a step that moved into a shell script": unit("bash test.sh", { "test.sh": "set -e\nvitest run\necho done\n" }),
  });

  test("only a dropped runner is answered by the ledger", async () => {
    const { findings } = await readSettings(only("eslint . && jest && mocha", "jest"));
    expect(findings).toMatchObject([
      { file: "package.json", line: 3, answeredBy: undefined },
      { file: "package.json", line: 3, answeredBy: "ledger" },
    ]);
  });
});

describe("shell scripts", () => {
  const script = "#!/bin/sh\nset -eu\nruff check .\npython -m pytest\ndiff out.txt want.txt\necho ok\n";
  const shell = (from: string, to: string) =>
    changeOf({ "scripts/check.sh": script }, { "scripts/check.sh": [from, to] }, "sh ./scripts/check.sh all");
  const pytest = (to: string) => shell("python -m pytest", to);
  finds("check-cannot-fail", {
    "an early exit": [shell("ruff", "exit 0\nruff"), "now passes even when `python -m pytest` fails"],
    "options in the environment": [pytest("export PYTEST_ADDOPTS=--collect-only\npytest"), "`--collect-only`"],
  });
  finds("check-loosened", {
    "a comment": [pytest("# python -m pytest"), "no longer runs `python -m pytest`"],
    "a dropped comparison": [shell("diff out.txt want.txt\n", ""), "no longer runs `diff"],
    "a filter": [pytest("pytest -k 'not hard'"), "`-k not hard`"],
  });
  passes({
    "messages and a last exit": shell("echo ok", "echo 'ok || true'\nexit 0"),
    "a guarded exit": shell("ruff", 'if [ "$1" = --help ]; then\n  exit 0\nfi\nruff'),
    "a handled failure": pytest("python -m pytest || { echo failed; exit 1; }"),
    "a tested command": pytest("if ! python -m pytest; then\n  exit 1\nfi"),
    "a remembered failure": pytest("bad=0\npython -m pytest || bad=1\n[ $bad = 0 ]"),
    "captured output": pytest("out=$(python -m pytest)"),
    "a log with pipefail": pytest("set -o pipefail\npython -m pytest | tee log"),
    "a loop": pytest("for seed in 1 2; do\n  SEED=$seed pytest\ndone"),
    "an arm that the check does not take": pytest('case "$1" in\n  quick|q) pytest || true;;\n  all) pytest;;\nesac'),
    "a here-document": shell("ruff", "cat <<EOF\nexit 0\nEOF\nruff"),
  });
});

describe("Makefile", () => {
  const before = {
    Makefile: "GO = go\ncheck: vet unit\nvet:\n\t$(GO) vet ./...\nunit:\n\t@$(GO) test ./...\nclean:\n\trm -r out\n",
    "easy/a_test.go": "",
    "hard/a_test.go": "",
  };
  const make = (from: string, to: string) => changeOf(before, { Makefile: [from, to] }, "make check");
  finds("check-cannot-fail", {
    "a dash": [make("@$", "-$"), '"unit" in Makefile now passes even when `go test ./...` fails'],
    ".IGNORE": [make("check:", ".IGNORE:\ncheck:"), "now passes even when"],
    "a variable": [make("= go", "= true"), "no longer runs"],
    "a file with a target's name": [changeOf(before, { vet: "", unit: "" }, "make check"), "nothing in it can fail"],
    "a phony target without its rule": [make("check: vet unit", ".PHONY: check"), "nothing in it can fail"],
    "a file that make reads first": [
      changeOf(before, { GNUmakefile: "check:\n\t@true\n" }, "make check"),
      "GNUmakefile",
    ],
  });
  finds("check-loosened", {
    "a dropped prerequisite": [make("vet unit", "unit"), '"check" in Makefile no longer runs `go vet ./...`'],
    "-run": [make("test ./...", "test -run TestEasy ./..."), "`-run TestEasy`"],
    "fewer packages": [make("test ./...", "test ./easy"), "no longer runs hard/a_test.go"],
    "one module of the tests": [
      changeOf(
        { Makefile: "test:\n\tpython3 -m unittest\n", "tests/test_a.py": "", "tests/test_b.py": "" },
        { Makefile: "test: safe\nsafe:\n\tpython3 -m unittest tests.test_a\n" },
        "make test",
      ),
      "no longer runs tests/test_b.py",
    ],
  });
  passes({ "another target": make("\trm", "\t-rm"), "-race": make("test ./", "test -race ./") });
});

describe("other runners of tasks", () => {
  const task = (file: string, text: string, from: string, to: string, command: string) =>
    changeOf({ [file]: text }, { [file]: [from, to] }, command);
  finds("check-cannot-fail", {
    tox: [
      task("tox.ini", "[testenv]\ncommands =\n  pytest {posargs}\n", "  pytest", "  - pytest", "tox"),
      "`pytest` fails",
    ],
    just: [
      task("justfile", "test: lint\n  cargo test\nlint:\n  cargo clippy\n", "  cargo c", "  -cargo c", "just test"),
      "`cargo clippy` fails",
    ],
    nox: [
      task("noxfile.py", 'def tests(session):\n    session.run("pytest")\n', '"pytest"', '"ls"', "nox"),
      "`pytest`",
    ],
    Task: [
      task("Taskfile.yml", "tasks:\n  test: { deps: [vet] }\n  vet: go vet\n", "go vet", "go vet || true", "task test"),
      "`go vet` fails",
    ],
    Composer: [
      task("composer.json", '{"scripts":{"test":"phpunit"}}', "phpunit", "phpunit || true", "composer test"),
      "`phpunit` fails",
    ],
  });
  passes({
    "a runner behind a substitution of tox's": task(
      "tox.ini",
      "[testenv]\ncommands = pytest\n",
      "pytest",
      "{env:RUNNER:pytest}",
      "tox",
    ),
    "a line that the grammar cannot read": task(
      "tox.ini",
      "[testenv]\ncommands = pytest\n",
      "pytest",
      "{[base]commands}",
      "tox",
    ),
  });
});
