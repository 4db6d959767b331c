import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import { parseToml } from "../../lib/toml.ts";
import { canFail, makeTargets, packageTargets } from "../../proof/settings/targets.ts";
import { findProgram } from "../process/find-program.ts";
import { ifExists, listFolder, readText } from "./files.ts";

interface ProjectKind {
  language?: string;
  framework?: string;
  testTool?: string;
  testCommand?: string;
}

interface Folder {
  path: string;
  has(...names: string[]): boolean;
  /** The files' text, joined. What is missing or not a file reads as empty. */
  read(...names: string[]): string;
}

const LOCK_FILES = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json"],
};
const NODE_FRAMEWORKS = [
  "next",
  "nuxt",
  "astro",
  "@angular/core",
  "@nestjs/core",
  "svelte",
  "vue",
  "react",
  "fastify",
  "hono",
  "express",
];
const NODE_TEST_TOOLS = ["vitest", "jest", "mocha", "ava", "playwright"];
const PYTHON_FILES = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "requirements.txt",
  "requirements-dev.txt",
  "Pipfile",
  "tox.ini",
];
const PYTHON_TEST = /^test.*\.py$|_test\.py$/;
const WINDOWS = process.platform === "win32";

const table = z.record(z.string(), z.unknown()).catch({});
const manifest = z
  .object({ packageManager: z.string().catch(""), dependencies: table, devDependencies: table, tasks: table })
  .catch({ packageManager: "", dependencies: {}, devDependencies: {}, tasks: {} });

const poetryProject = z.object({ tool: z.object({ poetry: z.object({}) }) });
const cargoWorkspace = z.object({ workspace: z.object({}) });

function folderAt(path: string): Folder {
  const read = (file: string): string | undefined =>
    ifExists(() => statSync(file))?.isFile() ? readText(file) : undefined;
  return {
    path,
    has: (...names) => names.some((name) => existsSync(join(path, name))),
    read: (...names) => names.map((name) => read(join(path, name))?.replace(/^\ufeff/, "") ?? "").join("\n"),
  };
}

const firstWord = (text: string, words: readonly string[]): string | undefined =>
  words.find((word) => new RegExp(`\\b${word}\\b`, "i").test(text));

/** A package of a workspace has its lock file further up, so the search goes up to the top of the repository. */
function packageManager(folder: Folder): string {
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(manifest.parse(parse(folder.read("package.json"))).packageManager)?.[1];
  const found = declared ?? Object.entries(LOCK_FILES).find(([, files]) => folder.has(...files))?.[0];
  const parent = dirname(folder.path);
  return found ?? (folder.has(".git") || parent === folder.path ? "npm" : packageManager(folderAt(parent)));
}

function node(folder: Folder): ProjectKind | undefined {
  if (!folder.has("package.json")) return undefined;
  const text = folder.read("package.json");
  const { dependencies, devDependencies } = manifest.parse(parse(text));
  const uses = (name: string): boolean => name in dependencies || name in devDependencies;
  const kind = {
    language: folder.has("tsconfig.json") || uses("typescript") ? "TypeScript" : "JavaScript",
    framework: NODE_FRAMEWORKS.find(uses)?.replace(/^@|\/core$/g, ""),
  };
  const targets = packageTargets(text);
  if (!targets || !canFail("test", targets)) return kind;
  const script = targets.byName.get("test")?.text ?? "";
  const manager = packageManager(folder);
  const builtIn = /--test\b/.test(script) ? "node:test" : /\bbun test\b/.test(script) ? "bun" : undefined;
  const testTool = firstWord(script, NODE_TEST_TOOLS) ?? builtIn ?? NODE_TEST_TOOLS.find(uses);
  // `bun test` is Bun's own runner, not the script.
  return { ...kind, testTool, testCommand: manager === "bun" ? "bun run test" : `${manager} test` };
}

function deno(folder: Folder): ProjectKind | undefined {
  if (!folder.has("deno.json", "deno.jsonc")) return undefined;
  const task = manifest.parse(parse(folder.read("deno.json", "deno.jsonc"))).tasks.test;
  const targets = packageTargets(JSON.stringify({ scripts: { test: task } }));
  const hasTask = targets !== undefined && canFail("test", targets);
  return { language: "TypeScript", testTool: "deno", testCommand: hasTask ? "deno task test" : "deno test" };
}

function pythonManager(folder: Folder): string | undefined {
  if (folder.has("uv.lock")) return "uv";
  if (folder.has("poetry.lock") || parseToml(poetryProject, folder.read("pyproject.toml"))) return "poetry";
  return folder.has("Pipfile") ? "pipenv" : undefined;
}

/** How to run a module in the project's own environment. A person may have made that without the project's manager. */
function interpreter(folder: Folder): string {
  const manager = pythonManager(folder);
  const local = [".venv", "venv"]
    .map((name) => (WINDOWS ? `${name}\\Scripts\\python.exe` : `${name}/bin/python`))
    .find((path) => folder.has(path));
  if (manager && (!local || findProgram(WINDOWS ? `${manager}.exe` : manager))) return `${manager} run python`;
  return local ?? (WINDOWS ? "python" : "python3");
}

function python(folder: Folder): ProjectKind | undefined {
  const tests = [".", "tests", "test"].flatMap((home) =>
    listFolder(join(folder.path, home))
      .filter((name) => PYTHON_TEST.test(name))
      .map((name) => ({ home, name })),
  );
  const hasPytestFile = folder.has("pytest.ini", "conftest.py", "tests/conftest.py");
  if (!folder.has(...PYTHON_FILES, "manage.py") && !hasPytestFile && tests.length === 0) return undefined;
  const settings = folder.read(...PYTHON_FILES);
  const kind = { language: "Python", framework: firstWord(settings, ["django", "fastapi", "flask"]) };
  const run = interpreter(folder);
  const pytest = { ...kind, testTool: "pytest", testCommand: `${run} -m pytest` };
  if (hasPytestFile || /\bpytest\b/.test(settings)) return pytest;
  if (folder.has("manage.py")) return { ...kind, testTool: "unittest", testCommand: `${run} manage.py test` };
  const [first] = tests;
  if (!first) return kind;
  // unittest passes when it finds nothing, so it is chosen only if it will find every file.
  const isFound = ({ home, name }: typeof first): boolean =>
    home === first.home && name.startsWith("test") && folder.read(join(home, name)).includes("TestCase");
  if (!tests.every(isFound)) return pytest;
  const isReached = first.home === "." || folder.has(join(first.home, "__init__.py"));
  return {
    ...kind,
    testTool: "unittest",
    testCommand: `${run} -m unittest${isReached ? "" : ` discover -s ${first.home}`}`,
  };
}

function go(folder: Folder): ProjectKind | undefined {
  if (!folder.has("go.mod")) return undefined;
  const framework = firstWord(folder.read("go.mod"), ["gin", "echo", "fiber", "chi"]);
  return { language: "Go", framework, testTool: "go test", testCommand: "go test ./..." };
}

function rust(folder: Folder): ProjectKind | undefined {
  if (!folder.has("Cargo.toml")) return undefined;
  const text = folder.read("Cargo.toml");
  const framework = firstWord(text, ["axum", "actix-web", "rocket", "tauri"]);
  const testCommand = parseToml(cargoWorkspace, text) ? "cargo test --workspace" : "cargo test";
  return { language: "Rust", framework, testTool: "cargo test", testCommand };
}

function jvm(folder: Folder): ProjectKind | undefined {
  const isMaven = folder.has("pom.xml");
  if (!isMaven && !folder.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"))
    return undefined;
  const [testTool, program, wrapper] = isMaven ? ["maven", "mvn", "mvnw"] : ["gradle", "gradle", "gradlew"];
  return {
    language: folder.has("src/main/kotlin") ? "Kotlin" : "Java",
    framework: folder.read("pom.xml", "build.gradle", "build.gradle.kts").includes("springframework")
      ? "spring"
      : undefined,
    testTool,
    testCommand: `${folder.has(wrapper) ? `${WINDOWS ? "" : "./"}${wrapper}` : program} test`,
  };
}

function make(folder: Folder): ProjectKind | undefined {
  const name = ["GNUmakefile", "makefile", "Makefile"].find((file) => folder.has(file));
  return name && canFail("test", makeTargets(folder.read(name)))
    ? { testTool: "make", testCommand: "make test" }
    : undefined;
}

/** What kind of project lies in the directory, by its files alone. A test command that cannot fail is left out. */
export function detectProject(directory: string): ProjectKind {
  const folder = folderAt(directory);
  const kinds = [node, deno, go, rust, python, jvm, make].flatMap((detect) => detect(folder) ?? []);
  const tested = kinds.find((kind) => kind.testCommand);
  return tested?.language ? tested : { ...kinds[0], ...tested };
}
