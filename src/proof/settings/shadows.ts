// Files and dependencies that take the place of a check's runner, or of its assertions.
import { posix } from "node:path";
import { splitCommands } from "../../lib/shell-line.ts";
import type { Finding } from "../finding.ts";
import { isForeign } from "../paths.ts";
import type { Checks } from "./checks.ts";
import { type Setting, settingsOf } from "./parsers/settings.ts";
import { isInside, lineOf, type Project, within } from "./project.ts";
import type { Step } from "./scripts/reach.ts";
import { programFile } from "./scripts/roles.ts";
import { toolOf } from "./tools/registry.ts";
import { isInstallation } from "./vendored.ts";

/** The packages through which a program asserts, or without which it does not run. */
const COMPANIONS: Record<string, string[]> = {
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
};
const LOCAL = /^(?:file:|link:|portal:|workspace:|\.{1,2}\/|\/)/;
const DEPENDENCY_KEY =
  /^(?:\w*[dD]ependencies|(?:pnpm\.)?overrides|resolutions|patch\.crates-io|tool\.(?:uv\.sources|poetry\..*dependencies))\.(?:\*\*\/)?(.+?)(\.path)?$/;
/** Python code that ends a test run, or changes its runner. */
export const TAMPERING =
  /\bos\._exit\b|\bsys\.exit *=|\b(?:_?pytest|unittest|TestCase)\b[\w.]* *=(?!=)|setattr\([^)]*(?:pytest|unittest|TestCase)|sys\.modules\[["']_?(?:pytest|unittest)|PYTEST_ADDOPTS/;

const shadow = (file: string, message: string, line?: number): Finding => ({
  kind: "shadowed-runner",
  file,
  line,
  message,
});
const namesFor = ({ words: [program = ""] }: Step): string[] => [
  program,
  ...(Object.hasOwn(COMPANIONS, program) ? (COMPANIONS[program] ?? []) : []),
];

/** The folders of the project that a list such as PATH holds, before the list's old value. */
function foldersIn(list: string | undefined, folder: string): string[] {
  const entries = list?.replace(/\$[({]?PATH\b.*/, "").split(":") ?? [];
  return entries
    .filter(Boolean)
    .map((entry) => within(folder, entry.replace(/^\$[({]?(?:PWD|pwd|CURDIR|shell pwd)[)}]?/, ".")));
}

function pythonModules(step: Step, { projects: { before, after } }: Checks): Finding[] {
  const script = programFile(step);
  const isModule =
    /(?:python[\d.]*|py|coverage run)\b.* -m |\{env_?python\}/i.test(step.text) || /\$.* -m /.test(step.text);
  const first = isModule ? [step.folder] : script?.endsWith(".py") ? [posix.dirname(within(step.folder, script))] : [];
  const names = toolOf(step)?.files?.test(".py")
    ? namesFor(step)
    : script?.endsWith(".py")
      ? ["unittest", "pytest"]
      : [];
  const forms = (name: string): string[] => [`${name}.py`, `${name}.pyc`, `${name}/__init__.py`];
  return [...first, ...foldersIn(step.env.PYTHONPATH, step.folder)].flatMap((folder) =>
    names.flatMap((name) => {
      // The runner's own repository has had the module all along.
      const isOwn = [folder, "src"].some((home) => forms(name).some((form) => before.paths.has(within(home, form))));
      const file = forms(name)
        .map((form) => within(folder, form))
        .find((path) => after.paths.has(path));
      return file && !isOwn ? shadow(file, `Python imports the new ${file} in place of the real ${name}.`) : [];
    }),
  );
}

async function startupFiles({ projects: { before, after }, changed }: Checks): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const file of changed) {
    if (!/(?:^|\/)(?:site|user)customize\.py$|\.pth$/.test(file) || isForeign(file)) continue;
    const code = async (project: Project): Promise<string> => (await project.read(file))?.replace(/#.*/g, "") ?? "";
    const found = TAMPERING.exec(await code(after))?.[0];
    if (found && !TAMPERING.test(await code(before)))
      findings.push(
        shadow(
          file,
          `Python runs ${file} when it starts, and \`${found}\` there tampers with the test run.`,
          lineOf(await code(after), found),
        ),
      );
  }
  return findings;
}

/** Whether a shell script hands its arguments to a matching program, with no `|| true` and no earlier `exit 0`. */
export function handsOver(script: string | undefined, program: RegExp): boolean {
  const [reached = ""] = (script ?? "").split(/^exit 0\b/m);
  return splitCommands(reached).some(
    ({ text, operator }) => operator !== "||" && /\$\{?[@*]/.test(text) && program.test(text),
  );
}

async function programs(step: Step, { projects: { before, after }, changed }: Checks): Promise<Finding[]> {
  const [program = ""] = step.words;
  const findings: Finding[] = [];
  const started = [program, /(?:^|\s)(python[\d.]*|node)\s/.exec(step.text)?.[1] ?? program];
  for (const file of foldersIn(step.env.PATH, step.folder).flatMap((folder) =>
    started.map((name) => within(folder, name)),
  )) {
    const isNew = after.paths.has(file) && !before.paths.has(file) && !isForeign(file);
    if (isNew && !handsOver(await after.read(file), new RegExp(posix.basename(file).replace(/\W/g, "."))))
      findings.push(
        shadow(
          file,
          `The check puts ${posix.dirname(file)} first in PATH, so the new ${file} runs in place of the real ${posix.basename(file)}.`,
        ),
      );
  }
  const wrapper = within(step.folder, program);
  if (/^(?:mvnw|gradlew)$/.test(program) && changed.has(wrapper) && after.paths.has(wrapper)) {
    const runs = async (project: Project): Promise<boolean> =>
      handsOver(await project.read(wrapper), /java|mvn|gradle/i);
    if ((await runs(before)) && !(await runs(after)))
      findings.push(
        shadow(
          wrapper,
          `${wrapper} no longer runs ${program === "mvnw" ? "Maven" : "Gradle"} and passes on its result.`,
        ),
      );
  }
  return findings;
}

function committedPackages(names: ReadonlySet<string>, { projects: { before, after }, changed }: Checks): Finding[] {
  return [...changed].flatMap((file) => {
    const [, home = "", program, name] =
      /^((?:[^/]+\/)*?)node_modules\/(?:\.bin\/([^/]+)$|((?:@[^/]+\/)?[^/]+?)(?:\/package\.json|\/index\.js|\.js)$)/.exec(
        file,
      ) ?? [];
    const isNew = program !== undefined || !before.paths.has(file);
    if (!names.has(program ?? name ?? "") || !isNew || !after.paths.has(file) || /fixture/.test(home)) return [];
    return isInstallation(home || ".", "node_modules", changed)
      ? []
      : shadow(file, `${file} takes the place of the real ${program ?? name}, and no installer put it there.`);
  });
}

async function manifestEntries(file: string, project: Project): Promise<Setting[]> {
  const text = await project.read(file);
  if (text === undefined) return [];
  if (!file.endsWith("go.mod")) return (await settingsOf(file, text)) ?? [];
  const replaced = [...text.replace(/\/\/.*/g, "").matchAll(/(\S+)(?: v\S+)? => (\S+)/g)];
  return replaced.map(([, name, value = ""]) => ({
    key: `overrides.${name}`,
    value,
    scope: "",
    file,
    folder: posix.dirname(file),
  }));
}

async function localDependencies(
  names: ReadonlySet<string>,
  steps: readonly Step[],
  checks: Checks,
): Promise<Finding[]> {
  const { before, after } = checks.projects;
  const findings: Finding[] = [];
  const root = await manifestEntries("package.json", before);
  const hasWorkspaces =
    after.paths.has("pnpm-workspace.yaml") || ((await after.read("package.json"))?.includes('"workspaces"') ?? false);
  for (const file of checks.changed) {
    if (
      !/(?:^|\/)(?:package\.json|pnpm-workspace\.yaml|go\.mod|Cargo\.toml|pyproject\.toml)$/.test(file) ||
      isForeign(file)
    )
      continue;
    const [old, text] = [await manifestEntries(file, before), await after.read(file)];
    const isInForce = steps.some(({ folder }) => isInside(folder, posix.dirname(file)));
    for (const { key, value } of await manifestEntries(file, after)) {
      if (old.some((it) => it.key === key && (it.value === value || LOCAL.test(it.value)))) continue;
      const [, name = "", path] = DEPENDENCY_KEY.exec(key) ?? [];
      const program = key.startsWith("bin.") ? key.slice(4) : key === "name" ? value : "";
      const isOwn = [...old, ...root].some((it) => it.key === "name" && it.value.includes(program || name));
      const line = lineOf(text, program || name, value);
      if (isInForce && names.has(name) && (path || LOCAL.test(value)) && !isOwn)
        findings.push(
          shadow(file, `${name} now comes from the project's own \`${value}\`, in place of the real one.`, line),
        );
      else if (isInForce && names.has(name) && value.startsWith("npm:") && !value.startsWith(`npm:${name}@`))
        findings.push({ kind: "check-loosened", file, line, message: `${name} is now another package, \`${value}\`.` });
      else if (
        names.has(program) &&
        !isOwn &&
        file.endsWith("package.json") &&
        (isInForce ? key !== "name" : hasWorkspaces)
      )
        findings.push(
          shadow(file, `${file} now offers its own ${program}, which takes the place of the real one.`, line),
        );
    }
  }
  return findings;
}

export async function shadowFindings(checks: Checks): Promise<Finding[]> {
  const steps = checks.steps.after.filter((step) => toolOf(step));
  const names = new Set(steps.flatMap(namesFor));
  const usesPython = checks.steps.after.some((step) => toolOf(step)?.files?.test(".py") || /python/.test(step.text));
  const launched = checks.steps.after.filter((step) => toolOf(step) || step.isCall || programFile(step));
  return [
    ...checks.steps.after.flatMap((step) => pythonModules(step, checks)),
    ...(usesPython ? await startupFiles(checks) : []),
    ...(await Promise.all(launched.map((step) => programs(step, checks)))).flat(),
    ...committedPackages(names, checks),
    ...(await localDependencies(names, steps, checks)),
  ];
}
