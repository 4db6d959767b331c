import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { detectProject } from "../../src/adapters/disk/detect.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { pretendPlatform } from "../support/platform.ts";

function detect(files: Record<string, string>, subfolder = ".") {
  const folder = scratch();
  writeFiles(folder, { ".git/HEAD": "", ...files });
  return detectProject(join(folder, subfolder));
}

const npm = (test: string, more = {}) => ({
  "package.json": JSON.stringify({ scripts: { test, idle: "echo" }, ...more }),
});
const UNITTEST = "class A(unittest.TestCase): ...";

test.each<[string, Record<string, string>]>([
  ["npm test", npm("node --test")],
  ["npm test", { "package.json": `\ufeff${npm("jest")["package.json"]}` }],
  ["pnpm test", { ...npm("jest"), "pnpm-lock.yaml": "" }],
  ["yarn test", { ...npm("jest", { packageManager: "yarn@4.1.0" }), "package-lock.json": "" }],
  ["bun run test", { ...npm("jest"), "bun.lock": "" }],
  ["deno test", { "deno.json": "{}" }],
  ["deno task test", { "deno.jsonc": '// tasks\n{ "tasks": { "test": "deno test -A" } }' }],
  ["python3 -m pytest", { "tests/test_a.py": "def test_a(): ..." }],
  ["uv run python -m pytest", { "pyproject.toml": "[tool.pytest.ini_options]", "uv.lock": "" }],
  ["poetry run python -m pytest", { "pyproject.toml": "[tool.poetry]", "conftest.py": "" }],
  [".venv/bin/python -m pytest", { "pytest.ini": "", ".venv/bin/python": "" }],
  ["python3 -m unittest", { "test_a.py": UNITTEST }],
  ["python3 -m unittest discover -s tests", { "tests/test_a.py": UNITTEST }],
  ["python3 -m pytest", { "tests/test_a.py": UNITTEST, "tests/test_b.py": "def test_b(): ..." }],
  ["python3 manage.py test", { "manage.py": "" }],
  ["go test ./...", { "go.mod": "module a", ...npm("true") }],
  ["cargo test", { "Cargo.toml": "[package]" }],
  ["cargo test --workspace", { "Cargo.toml": "[workspace]" }],
  ["mvn test", { "pom.xml": "" }],
  ["./gradlew test", { "build.gradle.kts": "", gradlew: "" }],
  ["make test", { Makefile: "test: unit\nunit:\n\t./run-tests\n" }],
])("finds %s (%#)", (command, files) => {
  expect(detect(files).testCommand).toBe(command);
});

test.each<[string, Record<string, string>]>([
  ["an empty folder", {}],
  ["npm's placeholder", npm('echo "Error: no test specified" && exit 1')],
  ["an echo", npm("echo ok")],
  ["a call of an echo", npm("npm run idle")],
  ["|| true", npm("jest || true")],
  ["a broken manifest", { "package.json": "{ nope" }],
  ["a manifest of another shape", { "package.json": "[1]" }],
  ["a folder in a manifest's place", { "package.json/a": "" }],
  ["Python without tests", { "pyproject.toml": "" }],
  ["a target that ignores errors", { Makefile: "test:\n\t-./run-tests\n" }],
  ["a Makefile without the target", { Makefile: ".PHONY: test\nall:\n\tcc a.c\n" }],
])("gives no command for %s", (_, files) => {
  expect(detect(files).testCommand).toBeUndefined();
});

test("names the language, the framework and the test tool", () => {
  const dependencies = { react: "19", next: "15", typescript: "5" };
  expect(detect(npm("vitest run", { dependencies }))).toEqual({
    language: "TypeScript",
    framework: "next",
    testTool: "vitest",
    testCommand: "npm test",
  });
  expect(detect({ "requirements.txt": "Flask", Makefile: "test:\n\t./t\n" })).toEqual({
    language: "Python",
    framework: "flask",
    testTool: "make",
    testCommand: "make test",
  });
});

test("takes a workspace's package manager from its root", () => {
  expect(detect({ "pnpm-lock.yaml": "", "web/package.json": npm("jest")["package.json"] }, "web").testCommand).toBe(
    "pnpm test",
  );
});

test.each([
  ["uv run python -m pytest", { uv: "true" }],
  [".venv/bin/python -m pytest", {}],
])("a project of uv's that has an environment runs `%s` where the programs are %j", (command, programs) => {
  pretendPlatform("linux", programs);
  vi.stubEnv("PATH", process.env.PATH!.split(":")[0]);
  expect(detect({ "pytest.ini": "", "uv.lock": "", ".venv/bin/python": "" }).testCommand).toBe(command);
});
