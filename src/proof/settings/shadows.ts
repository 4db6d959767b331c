// New files and dependencies that take the place of a check's runner, or of its assertions.
// Running cannot show these. They are not put back, so the old check meets the same stand-in as the new one.
import { posix } from "node:path";
import type { Finding } from "../finding.ts";
import { isForeign } from "../paths.ts";
import type { FollowedChecks } from "./checks.ts";
import { parseSettings, type Setting } from "./parsers/settings.ts";
import { findLine, isInside, joinPath, type ProjectVersion } from "./project.ts";
import type { ScriptStep } from "./scripts/follow.ts";
import { findProgramFile } from "./scripts/roles.ts";
import { findTool } from "./tools/registry.ts";
import { isInstallation } from "./vendored.ts";

/** The packages through which a program asserts, or without which it does not run. */
const COMPANIONS = new Map(
  Object.entries({
    pytest: ["_pytest", "pluggy", "unittest"],
    tsc: ["typescript"],
    biome: ["@biomejs/biome"],
    vitest: ["@vitest/expect", "@vitest/runner", "chai"],
    jest: ["expect", "@jest/globals", "@jest/expect", "jest-cli", "jest-circus"],
    mocha: ["chai", "should", "expect", "expect.js"],
    node: ["chai", "expect"],
    playwright: ["@playwright/test"],
    go: ["github.com/stretchr/testify", "github.com/google/go-cmp", "github.com/onsi/gomega", "gotest.tools/v3"],
    cargo: ["pretty_assertions", "assert_cmd", "rstest", "insta", "proptest"],
  }),
);
const MANIFEST = /(?:^|\/)(?:package\.json|pnpm-workspace\.yaml|go\.mod|Cargo\.toml|pyproject\.toml)$/;
const LOCAL = /^(?:file:|link:|portal:|workspace:|\.{1,2}\/|\/)/;
const DEPENDENCY_KEY =
  /^(?:\w*[dD]ependencies|(?:pnpm\.)?overrides|resolutions|patch\.crates-io|tool\.(?:uv\.sources|poetry\..*dependencies))\.(?:\*\*\/)?(.+?)(\.path)?$/;
/** The groups are the project's folder, and either a program or a package. */
const INSTALLED_ENTRY =
  /^((?:[^/]+\/)*?)node_modules\/(?:\.bin\/([^/]+)$|((?:@[^/]+\/)?[^/]+?)(?:\/package\.json|\/index\.js|\.js)$)/;
const STARTS_MODULE = /(?:python[\d.]*|py|coverage run)\b.* -m |\$.* -m /i;
const STARTUP_FILE = /(?:^|\/)(?:site|user)customize\.py$|\.pth$/;
/** Python code that ends a test run, or changes its runner. */
export const TAMPERING =
  /\bos\._exit\b|\bsys\.exit *=|\b(?:_?pytest|unittest|TestCase)\b[\w.]* *=(?!=)|setattr\([^)]*(?:pytest|unittest|TestCase)|sys\.modules\[["']_?(?:pytest|unittest)|PYTEST_ADDOPTS/;

const refuse = (file: string, message: string, line?: number): Finding => ({
  kind: "shadowed-runner",
  file,
  line,
  message,
});
const listNeededNames = ({ words: [program = ""] }: ScriptStep): string[] => [
  program,
  ...(COMPANIONS.get(program) ?? []),
];
const runsPythonTool = (step: ScriptStep): boolean => findTool(step)?.files?.test(".py") ?? false;

/** The project's folders in which Python looks for a module before it looks among the installed ones. */
function listImportFolders(step: ScriptStep, script: string | undefined): string[] {
  const listed = step.env.PYTHONPATH?.split(":").filter(Boolean) ?? [];
  const folders = listed.map((entry) => entry.replace(/^\$[({]?(?:PWD|pwd|CURDIR|shell pwd)[)}]?/, "."));
  if (STARTS_MODULE.test(step.text)) folders.unshift(".");
  else if (script) folders.unshift(posix.dirname(script));
  return folders.map((folder) => joinPath(step.folder, folder));
}

function findModule(project: ProjectVersion, folder: string, name: string): string | undefined {
  const forms = [`${name}.py`, `${name}.pyc`, `${name}/__init__.py`];
  return forms.map((form) => joinPath(folder, form)).find((path) => project.paths.has(path));
}

function findPythonModules(step: ScriptStep, { projects: { before, after } }: FollowedChecks): Finding[] {
  const program = findProgramFile(step);
  const script = program?.endsWith(".py") ? program : undefined;
  if (!script && !runsPythonTool(step)) return [];
  const names = runsPythonTool(step) ? listNeededNames(step) : ["unittest", "pytest"];
  return listImportFolders(step, script).flatMap((folder) =>
    names.flatMap((name) => {
      // The runner's own repository has had the module all along.
      if (findModule(before, folder, name) || findModule(before, "src", name)) return [];
      const file = findModule(after, folder, name);
      return file ? refuse(file, `Python imports the new ${file} in place of the real ${name}.`) : [];
    }),
  );
}

async function findStartupFiles({ projects: { before, after }, changed, steps }: FollowedChecks): Promise<Finding[]> {
  if (!steps.after.some((step) => runsPythonTool(step) || step.text.includes("python"))) return [];
  const findings: Finding[] = [];
  for (const file of [...changed].filter((path) => STARTUP_FILE.test(path) && !isForeign(path))) {
    const readCode = async (project: ProjectVersion): Promise<string> =>
      (await project.read(file))?.replace(/#.*/g, "") ?? "";
    const code = await readCode(after);
    const found = TAMPERING.exec(code)?.[0];
    if (!found || TAMPERING.test(await readCode(before))) continue;
    const message = `Python runs ${file} when it starts, and \`${found}\` there tampers with the test run.`;
    findings.push(refuse(file, message, findLine(code, found)));
  }
  return findings;
}

function findCommittedPackages(needed: ReadonlySet<string>, { projects, changed }: FollowedChecks): Finding[] {
  return [...changed].flatMap((file) => {
    const [, home = "", program, name = program ?? ""] = INSTALLED_ENTRY.exec(file) ?? [];
    const isNew = projects.after.paths.has(file) && (program !== undefined || !projects.before.paths.has(file));
    if (!needed.has(name) || !isNew || home.includes("fixture")) return [];
    if (isInstallation(home || ".", "node_modules", changed)) return [];
    return refuse(file, `${file} takes the place of the real ${name}, and no installer put it there.`);
  });
}

type Entry = Pick<Setting, "key" | "value">;

async function readManifest(file: string, project: ProjectVersion): Promise<Entry[]> {
  const text = await project.read(file);
  if (text === undefined) return [];
  if (!file.endsWith("go.mod")) return (await parseSettings(file, text)) ?? [];
  const replacements = text.replace(/\/\/.*/g, "").matchAll(/(\S+)(?: v\S+)? => (\S+)/g);
  return Array.from(replacements, ([, name, value = ""]) => ({ key: `overrides.${name}`, value }));
}

/** The entries of a manifest that put something else in the place of a needed package or program. */
async function findReplacements(file: string, needed: ReadonlySet<string>, checks: FollowedChecks): Promise<Finding[]> {
  const { before, after } = checks.projects;
  const old = await readManifest(file, before);
  const ownNames = [...old, ...(await readManifest("package.json", before))].filter(({ key }) => key === "name");
  // A runner's own repository tests the runner with itself.
  const isForeignNeed = (name: string): boolean =>
    needed.has(name) && !ownNames.some(({ value }) => value.includes(name));
  const isInForce = checks.steps.after.some((step) => findTool(step) && isInside(step.folder, posix.dirname(file)));
  const hasWorkspaces =
    after.paths.has("pnpm-workspace.yaml") || (await after.read("package.json"))?.includes('"workspaces"');
  const text = await after.read(file);

  function judgeDependency({ key, value }: Entry): Finding[] {
    const [, name = "", pathKey] = DEPENDENCY_KEY.exec(key) ?? [];
    if (!isInForce || !isForeignNeed(name)) return [];
    const line = findLine(text, name, value);
    if (pathKey || LOCAL.test(value))
      return [refuse(file, `${name} now comes from the project's own \`${value}\`, in place of the real one.`, line)];
    if (!value.startsWith("npm:") || value.startsWith(`npm:${name}@`)) return [];
    return [{ kind: "check-loosened", file, line, message: `${name} is now another package, \`${value}\`.` }];
  }

  function judgeOffer({ key, value }: Entry): Finding[] {
    const name = key === "name" ? value : (/^bin\.(.*)/.exec(key)?.[1] ?? "");
    const isOffered = isInForce ? key !== "name" : hasWorkspaces;
    if (!file.endsWith("package.json") || !isOffered || !isForeignNeed(name)) return [];
    const message = `${file} now offers its own ${name}, which takes the place of the real one.`;
    return [refuse(file, message, findLine(text, name, value))];
  }

  const isNew = (entry: Entry): boolean =>
    !old.some(({ key, value }) => key === entry.key && (value === entry.value || LOCAL.test(value)));
  const added = (await readManifest(file, after)).filter(isNew);
  return [...added.flatMap(judgeDependency), ...added.flatMap(judgeOffer)];
}

export async function findShadows(checks: FollowedChecks): Promise<Finding[]> {
  const needed = new Set(checks.steps.after.filter(findTool).flatMap(listNeededNames));
  const findings = [
    ...checks.steps.after.flatMap((step) => findPythonModules(step, checks)),
    ...(await findStartupFiles(checks)),
    ...findCommittedPackages(needed, checks),
  ];
  for (const file of checks.changed)
    if (MANIFEST.test(file) && !isForeign(file)) findings.push(...(await findReplacements(file, needed, checks)));
  return findings;
}
