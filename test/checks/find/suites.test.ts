import { execSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findChecks } from "../../../src/checks/find/index.ts";
import { scratch, writeFiles } from "../../support/files.ts";
import { type Files, listChecks, makeSite, npm, workflow } from "./site.ts";

const UNITTEST = "class A(unittest.TestCase): ...";
const PYTEST = { "tests/test_a.py": "def test_a(): ..." };
const GO = { "go.mod": "module a", "a_test.go": "" };
const CRATE = { "Cargo.toml": "[package]", "src/lib.rs": "#[test] fn a() {}" };
const JAVA = { "src/test/java/ATest.java": "" };
const WORKSPACES = { workspaces: ["packages/*"] };
const MEMBERS = { ...npm({ test: "jest" }, "packages/a", { name: "a" }), ...npm({ test: "mocha" }, "packages/b") };
const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

async function listSuites(files: Files): Promise<string[]> {
  return (await listChecks(files)).map((line) => line.replace("tests: ", ""));
}

test.each<[string, Files]>([
  ["npm test", npm({ test: "node --test" })],
  ["npm test", { "package.json": '\ufeff{"scripts":{"test":"jest"}}' }],
  ["pnpm test", { ...npm({ test: "jest" }), "pnpm-lock.yaml": "" }],
  ["yarn test", { ...npm({ test: "jest" }, "", { packageManager: "yarn@4.1.0" }), "package-lock.json": "" }],
  ["bun run test", { ...npm({ test: "jest" }), "bun.lock": "" }],
  ["npm run test:ci", npm({ test: "jest --watch", "test:ci": "jest --ci" })],
  ["npm run test:unit", npm({ "test:e2e": "playwright test", "test:unit": "vitest" })],
  ["npx --no-install jest", npm({ test: "jest --watchAll" })],
  ["npx --no-install jest", npm({ test: "jest || true" })],
  ["npx --no-install ng test --watch=false", npm({ test: "ng test" })],
  ["node --test", { "package.json": "{}", "a.test.js": 'require("node:test")' }],
  ["deno test --allow-all", { "deno.json": "{}", "a_test.ts": "" }],
  ["deno task test", { "deno.jsonc": '// tasks\n{ "tasks": { "test": "deno test -A" } }', "a.test.ts": "" }],
  ["python3 -m pytest", PYTEST],
  ["uv run --frozen python -m pytest", { ...PYTEST, "pyproject.toml": "", "uv.lock": "" }],
  [
    "uv run --frozen --extra test python -m pytest",
    { ...PYTEST, "pyproject.toml": '[project.optional-dependencies]\ntest = ["pytest>=8"]', "uv.lock": "" },
  ],
  ["poetry run python -m pytest", { ...PYTEST, "pyproject.toml": "[tool.poetry]" }],
  ["python3 -m unittest", { "test_a.py": UNITTEST }],
  ["python3 -m unittest discover -s tests", { "tests/test_a.py": UNITTEST }],
  ["python3 -m pytest", { ...PYTEST, "tests/test_b.py": UNITTEST }],
  ["python3 manage.py test", { "manage.py": "", "shop/tests.py": UNITTEST }],
  [
    "PYTHONPATH=src python3 -m pytest tests -m 'not slow'",
    { ...PYTEST, ...workflow(['PYTHONPATH=src pytest --cov -m "not slow" tests']) },
  ],
  ["go test ./...", { ...GO, ...npm({ test: "true" }) }],
  ["go test -short ./...", { ...GO, ...workflow(["go test -race -short ./..."]) }],
  ["types: go build -o /dev/null ./...", { "go.mod": "", "main.go": "" }],
  ["cargo test --no-fail-fast", CRATE],
  ["cargo test --all-features --no-fail-fast", { ...CRATE, ...workflow(["cargo test", "cargo test --all-features"]) }],
  ["cargo test --workspace --no-fail-fast", { "Cargo.toml": "[workspace]", ...under("crates/a", CRATE) }],
  ["types: cargo check", { ...CRATE, "src/lib.rs": "" }],
  ["mvn -B -fae test", { "pom.xml": "", "a/pom.xml": "", ...under("a", JAVA) }],
  ["./gradlew test --continue --rerun-tasks", { "build.gradle.kts": "", gradlew: "", ...JAVA }],
  ["bundle exec rspec", { Gemfile: "", "spec/a_spec.rb": "" }],
  ["bundle exec rake test", { Gemfile: "", Rakefile: "Rake::TestTask.new", "test/a_test.rb": "" }],
  ["vendor/bin/phpunit", { "composer.json": "{}", "phpunit.xml.dist": "", "tests/ATest.php": "" }],
  ["dotnet test", { "Shop.sln": "", "Shop.Tests/Shop.Tests.csproj": "" }],
  ["make test", { Makefile: "test: unit\nunit:\n\t./run-tests\n" }],
  ["bash ./test.sh", { "test.sh": "#!/usr/bin/env bash\n./shop | diff - expected" }],
])("finds `%s` (%#)", async (command, files) => {
  expect(await listSuites(files)).toEqual([command]);
});

test.each<[string, Files]>([
  ["an empty folder", {}],
  ["npm's placeholder", npm({ test: 'echo "Error: no test specified" && exit 1' })],
  ["a call of an echo", npm({ test: "npm run idle", idle: "echo" })],
  ["a broken manifest", { "package.json": "{ nope" }],
  ["Python without tests", { "pyproject.toml": "[tool.pytest.ini_options]" }],
  ["a target that ignores errors", { Makefile: "test:\n\t-./run-tests\n" }],
  ["a Makefile without the target", { Makefile: ".PHONY: test\nall:\n\tcc a.c\n" }],
  [
    "a template's script in a package without tests",
    { "web/package.json": '{"scripts":{"test":"react-scripts test"}}' },
  ],
  [
    "a browser suite that no test script runs",
    { ...npm({ "test:e2e": "playwright test" }), ...workflow(["npm run test:e2e"]) },
  ],
])("finds no suite in %s", async (_, files) => {
  expect(await listSuites(files)).toEqual([]);
});

test.each([
  "pnpm -r test",
  "pnpm -r run test",
  "pnpm --recursive --parallel test",
  "pnpm --filter './packages/*' test",
  "npm test --workspaces",
  "npm run test -ws --if-present",
  "yarn workspaces run test",
  "yarn workspaces foreach -A run test",
  "bun run --filter '*' test",
  "turbo run test",
  "turbo test --filter=./packages/*",
  "lerna run test --stream",
  "nx run-many -t test",
  "npm -w packages/a test && npm -w packages/b test",
])("a root script of `%s` is the one check of its workspace", async (script) => {
  expect(await listSuites({ ...npm({ test: script }, "", WORKSPACES), ...MEMBERS })).toEqual(["npm test"]);
});

test.each<[string, Files, string[]]>([
  [
    "the members of a workspace with no root script",
    { "package.json": "{}", "pnpm-workspace.yaml": "packages: [packages/*]", ...MEMBERS },
    ["cd packages/a && pnpm test", "cd packages/b && pnpm test"],
  ],
  [
    "a member that the root's script leaves out",
    { ...npm({ test: "npm -w packages/a test" }, "", WORKSPACES), ...MEMBERS },
    ["npm test", "cd packages/b && npm test"],
  ],
  [
    "a member with another runner than the root's",
    { ...npm({ test: "jest" }, "", WORKSPACES), ...MEMBERS },
    ["npm test", "cd packages/b && npm test"],
  ],
  [
    "a package outside the workspace",
    { ...npm({ test: "pnpm -r test" }, "", WORKSPACES), ...MEMBERS, ...npm({ test: "ava" }, "tool") },
    ["npm test", "cd tool && npm test"],
  ],
  [
    "the scripts that a pattern of pnpm's runs, once",
    { ...npm({ test: 'pnpm run "/^test:.*/"', "test:spec": "vitest" }), ...workflow(["pnpm run test:spec"]) },
    ["npm test"],
  ],
  [
    "Turborepo's task",
    { ...npm({}, "", WORKSPACES), "turbo.json": '{"tasks":{"test":{}}}', ...MEMBERS },
    ["npx --no-install turbo run test --continue"],
  ],
  ["each language", { ...npm({ test: "jest" }), ...PYTEST, ...GO }, ["npm test", "python3 -m pytest", "go test ./..."]],
  [
    "each subfolder",
    { ...npm({ test: "vitest" }, "front end"), ...under("backend", { ...PYTEST, "requirements.txt": "" }) },
    ["cd 'front end' && npm test", "cd backend && python3 -m pytest"],
  ],
  [
    "a Python project within another",
    { ...PYTEST, "setup.py": "", ...under("plugin", { ...PYTEST, "setup.py": "" }) },
    ["python3 -m pytest --ignore=plugin", "cd plugin && python3 -m pytest"],
  ],
  ["each Go module", { ...GO, ...under("v2", GO) }, ["go test ./...", "cd v2 && go test ./..."]],
  [
    "Go once, beside a Makefile that only calls it",
    { ...GO, Makefile: "test:\n\tgo test -v ./...\n" },
    ["go test ./..."],
  ],
  ["pytest once, where npm's script calls it", { ...PYTEST, ...npm({ test: "jest && pytest" }) }, ["npm test"]],
  [
    "a further script that CI runs",
    {
      ...npm({ test: "mocha test", "test:cover": "c8 mocha test", "test:api": "mocha api" }),
      "api/a.js": "",
      ...workflow(["npm run test:cover", "npm run test:api"]),
    },
    ["npm test", "npm run test:api"],
  ],
  [
    "no further script that needs a service",
    {
      ...npm({ test: "mocha test", "test:api": "mocha api" }),
      "api/a.js": "",
      ...workflow(["npm run test:api"], { services: { db: {} } }),
    },
    ["npm test"],
  ],
  [
    "an example only if CI tests it",
    { ...under("examples/a", GO), ...under("examples/b", GO), ...workflow(["cd examples/b\ngo test ./..."]) },
    ["cd examples/b && go test ./..."],
  ],
])("finds %s", async (_, files, commands) => {
  expect(await listSuites(files)).toEqual(commands);
});

test.each([
  "examples/a",
  "test/cases/a",
  "src/__fixtures__/a",
  "vendor/a",
  "third_party/a",
  "docs",
  "templates/app",
  "e2e",
])("leaves out a project in %s", async (folder) => {
  expect(await listSuites({ ...npm({ test: "jest" }, folder), ...under(folder, { ...GO, ...CRATE }) })).toEqual([]);
});

test("takes the package manager from a lock file above the work folder", async () => {
  const ignored = ["../.git", "../pnpm-lock.yaml"];
  expect(await listChecks(npm({ test: "jest" }), { ignored })).toEqual(["tests: pnpm test"]);
});

test("the command depends on what is installed, and the key does not", async () => {
  const files = { "uv.lock": "", ...under("api", { ...PYTEST, "pyproject.toml": "" }) };
  const machines = [{ programs: ["uv"] }, { programs: [], ignored: [".venv/bin/python"] }, { programs: [] }];
  const found = await Promise.all(machines.map((machine) => findChecks(makeSite(files, machine), [])));
  expect(found.flat()).toEqual(
    ["uv run --frozen python", "../.venv/bin/python", "python3"].map((python) => ({
      command: `cd api && ${python} -m pytest`,
      kind: "tests",
      key: "python in api",
    })),
  );
});

test.each(["it's $(touch x) `y`; &", "-rf", "a\nb"])("the folder %j stays text in the shell", async (name) => {
  const folder = realpathSync(scratch());
  writeFiles(folder, under(name, GO));
  const [check] = await findChecks(makeSite(under(name, GO)), []);
  const entered = execSync(check!.command.replace("go test ./...", "pwd"), { cwd: folder, encoding: "utf8" });
  expect(entered).toBe(`${join(folder, name)}\n`);
});

test("no content of a project's files makes the search fail", async () => {
  const keys = fc.constantFrom(
    "scripts",
    "test",
    "lint",
    "workspaces",
    "packages",
    "jobs",
    "steps",
    "run",
    "repos",
    "hooks",
    "toString",
  );
  const words = fc.constantFrom(
    "",
    "!",
    "jest",
    "npm test",
    "bun bun",
    "cd ..",
    "eslint $(",
    "[",
    "test:\n\tmake test",
    "a: *b",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      words,
      fc.constant(null),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(keys, tie("value")),
    ),
  }));
  const names = [
    "package.json",
    "a/package.json",
    "pnpm-workspace.yaml",
    "composer.json",
    "deno.json",
    "Makefile",
    "tox.ini",
    "pyproject.toml",
    ".pre-commit-config.yaml",
    ".github/workflows/ci.yml",
    ".gitlab-ci.yml",
  ];
  const text = fc.oneof(
    words,
    value.map((json) => JSON.stringify(json)),
  );
  const property = fc.asyncProperty(fc.dictionary(fc.constantFrom(...names), text), async (files) => {
    const checks = await findChecks(makeSite({ ...files, ...PYTEST }), ["npm test"]);
    expect(new Set(checks.map(({ key }) => key)).size).toBe(checks.length);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("turns on a switch for CMake's tests that is no declared option, and none that turns them off", async () => {
  const lists = "if(ENABLE_TESTS)\n  enable_testing()\nendif()\nif(SKIP_TESTS)\nendif()\n";
  expect(await listChecks({ "CMakeLists.txt": lists })).toEqual([
    expect.stringContaining('-B "$build" -DENABLE_TESTS=ON && '),
  ]);
});

test("takes unittest where only tox installs pytest", async () => {
  const files = { "tox.ini": "[testenv]\ncommands = pytest test.py\n", "test.py": "class A(TestCase): pass" };
  const bare = [".git", ".venv/bin/python"];
  expect({
    without: await listChecks(files, { ignored: bare }),
    with: await listChecks(files, { ignored: [...bare, ".venv/bin/pytest"] }),
  }).toEqual({
    without: ["tests: .venv/bin/python -m unittest"],
    with: ["tests: .venv/bin/python -m pytest test.py"],
  });
});
