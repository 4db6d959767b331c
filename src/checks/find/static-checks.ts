// The type and lint checks that a project's CI and scripts name.
import { posix } from "node:path";
import { isInside } from "../../proof/settings/project.ts";
import { type Action, listTargets, reachesOut, rewritesFiles, type Trace, traceCommand, watches } from "./actions.ts";
import {
  EXECUTE,
  findPackageManager,
  findPython,
  spellBuildTool,
  spellPhp,
  spellRuby,
  spellScript,
} from "./environments.ts";
import { isAside, isBelow, type Layout } from "./layout.ts";
import { quote } from "./lines.ts";
import { BUILD_LINT_TASK, type Linter } from "./linters.ts";
import { mapWorkspaces } from "./packages.ts";
import { LINT_NAME, listBuildCommands, listHookCommands, listScriptCommands, TYPES_NAME } from "./scripts.ts";
import { type Traced, traceFound } from "./suites/index.ts";
import type { Found, Survey } from "./survey.ts";

const COMPILER = /^(?:tsc|tsgo|vue-tsc)$/;
/** Options that a check does without: they rewrite files, write reports, or answer from a cache. */
const DROPPED_OPTION =
  /^--(?:fix|unsafe-fixes|exit-non-zero-on-fix|write|cache|emitDeclarationOnly|install-types|non-interactive)$|^--(?:output-format|out-format|error-format|reporter)=/;
/** A value that only the script's own surroundings can fill in, or a run that cannot fail or that writes a report. */
const UNUSABLE =
  /[$`]|\{\w+\}|\{\{| --(?:exit-zero|init|help|showConfig|generate-baseline|output-file|new-from-\S+)\b| -o /;

const isStatic = ({ linter }: Action): boolean => linter !== undefined;
const emitsFiles = ({ tool, line }: Action): boolean => COMPILER.test(tool) && !/ --noEmit\b/i.test(line);

/** What the action looks at. A compiler's project does not take in the projects below it. */
function isCoveredBy(layout: Layout, action: Action, other: Action): boolean {
  if (!isStatic(action)) return action.line === other.line && action.step.folder === other.step.folder;
  const family = ({ tool }: Action): string => tool.replace(/^biome \w+/, "biome").replace(COMPILER, "tsc");
  if (family(action) !== family(other)) return false;
  const look = (one: Action): string[] => {
    const targets = listTargets(layout, one).filter((path) =>
      COMPILER.test(one.tool)
        ? path !== posix.join(one.step.folder, "tsconfig.json")
        : !/\.(?:toml|ini|cfg|json|ya?ml|neon|xml)$|ignore$|rc$/.test(path),
    );
    return targets.length > 0 ? targets : [one.step.folder];
  };
  const covered = look(other);
  const isFlat = COMPILER.test(action.tool) || /^(?:go|golangci|staticcheck|cargo)/.test(action.tool);
  if (!COMPILER.test(action.tool) && action.step.folder === other.step.folder && look(action)[0] === action.step.folder)
    return true;
  return look(action).every((path) =>
    covered.some((outer) =>
      (isFlat && action.step.folder !== other.step.folder) || COMPILER.test(action.tool)
        ? path === outer
        : isInside(path, outer),
    ),
  );
}

async function spellProgram(layout: Layout, folder: string, { home }: Linter, program: string): Promise<string> {
  if (home === "node") return `${EXECUTE[await findPackageManager(layout, folder)]} ${program}`;
  if (home === "python") return (await findPython(layout, folder)).spellTool(program);
  if (home === "ruby") return spellRuby(layout, folder, program);
  return home === "php" ? spellPhp(layout, folder, program) : program;
}

/** A linter's step on its own, in a form that only reads. */
async function takeStep(layout: Layout, action: Action): Promise<Found | undefined> {
  const { step, linter, tool } = action;
  const { folder } = step;
  const tasks = /^(?:mvn|gradle)w?$/.test(step.words[0] ?? "")
    ? step.words.filter((word) => BUILD_LINT_TASK.test(word))
    : [];
  if (tasks.length > 0) {
    const line = spellBuildTool(layout, folder, step.words[0]?.replace(/w$/, "") ?? "", tasks);
    return { folder, name: tasks.join(" "), kind: "lint", line };
  }
  if (!linter) return undefined;
  const program = action.line.split(" ")[0] ?? "";
  const given = step.words.slice(1).map((word) => word.replace(/^\{tox_?(?:inidir|root)\}/, "."));
  const args = given.filter((word) => !DROPPED_OPTION.test(word) && !word.startsWith("+"));
  if (emitsFiles(action) && !args.some((word) => /^(?:-b|--build)$/.test(word))) args.push("--noEmit");
  const plain = { ...action, line: [program, ...args].join(" ") };
  if (UNUSABLE.test(plain.line) || rewritesFiles(plain) || watches(plain)) return undefined;
  // A pattern that the script left to the shell is left to the shell again.
  const spell = (word: string): string =>
    /^[\w./*-]+$/.test(word) && step.text.includes(` ${word}`) ? word : quote(word);
  const line = [await spellProgram(layout, folder, linter, program), ...args.map(spell)].join(" ");
  return { folder, name: [tool, ...listTargets(layout, action)].join(" "), kind: linter.kind, line };
}

async function spellCall(
  layout: Layout,
  { file, name, folder }: Trace["scripts"][number],
): Promise<string | undefined> {
  const fileName = posix.basename(file);
  if (fileName === "package.json") return spellScript(layout, folder, name);
  if (fileName === "composer.json") return `composer ${quote(name)}`;
  if (fileName.startsWith("deno.json")) return `deno task ${quote(name)}`;
  return undefined;
}

/** A whole script, if it only checks. One with a step that we do not know must say so by its name. */
async function takeScript(layout: Layout, script: Trace["scripts"][number]): Promise<Traced | undefined> {
  const { file, name, folder } = script;
  const isNamed = TYPES_NAME.test(name) || LINT_NAME.test(name);
  const isTarget = isNamed && /makefile$/i.test(file);
  const line = isTarget ? `make ${name}` : await spellCall(layout, script);
  if (!line) return undefined;
  const traced = await traceFound(layout, { folder, name: `${posix.basename(file)} ${name}`, line, kind: "lint" });
  const actions = traced.actions.filter(({ role }) => role !== "chore");
  if (actions.length === 0) return undefined;
  if (
    actions.some((action) => action.role === "tests" || rewritesFiles(action) || watches(action) || reachesOut(action))
  )
    return undefined;
  if (!isNamed && !traced.actions.every((action) => isStatic(action) && !emitsFiles(action))) return undefined;
  // A Makefile expects its tools on the PATH, so they are better started one by one, in the project's environment.
  if (isTarget && actions.some(isStatic)) return undefined;
  const isTypes = TYPES_NAME.test(name) || actions.every(({ role }) => role === "types");
  return { ...traced, kind: isTypes ? "types" : "lint" };
}

const runsHooks = ({ actions }: Trace): boolean =>
  actions.some(({ line }) => /^(?:pre[-_]commit|prek) run\b/.test(line));

export async function findStaticChecks(survey: Survey, suites: readonly Traced[]): Promise<Traced[]> {
  const { layout } = survey;
  const roots = await mapWorkspaces(layout, survey.findProjects(/^package\.json$/));
  const checks: Traced[] = [];
  const done = suites.flatMap(({ actions }) => actions);
  const isDone = (action: Action): boolean => done.some((other) => isCoveredBy(layout, action, other));
  const isTaken = ({ folder, name }: Found): boolean =>
    checks.some((other) => other.folder === folder && other.name === name);
  /** A workspace's root speaks for its members. */
  const isSpokenFor = ({ folder, kind }: Found): boolean =>
    checks.some(
      (other) => other.folder === roots.get(folder) && other.kind === kind && other.name.startsWith("package.json"),
    );
  const isWanted = (folder: string): boolean => !isAside(folder) || suites.some((suite) => suite.folder === folder);

  async function take(trace: Trace, isFromCi: boolean): Promise<void> {
    const isNew = (found: Found): boolean =>
      isWanted(found.folder) && !isTaken(found) && (isFromCi || !isSpokenFor(found));
    for (const script of trace.scripts) {
      const check = await takeScript(layout, script);
      if (!check || !isNew(check)) continue;
      const own = check.actions.filter(({ role }) => role !== "chore" && role !== "build");
      if (own.some(isDone)) continue;
      checks.push(check);
      done.push(...own);
    }
    for (const action of trace.actions) {
      const found = isStatic(action) && isDone(action) ? undefined : await takeStep(layout, action);
      if (!found || !isNew(found)) continue;
      checks.push(await traceFound(layout, found));
      done.push(action);
    }
  }

  const traceAll = (commands: string[]): Promise<Trace[]> =>
    Promise.all(commands.map((line) => traceCommand(layout, line)));
  const scripts = await traceAll(await listScriptCommands(survey));
  const hasHooks =
    [...survey.ci, ...scripts].some(runsHooks) || /^ci:/m.test(await layout.readIn(".", ".pre-commit-config.yaml"));
  const isBuild = ({ actions }: Trace): boolean =>
    actions.some(emitsFiles) &&
    !actions.some(({ step }) => step.via.some(({ name }) => TYPES_NAME.test(name ?? "") || LINT_NAME.test(name ?? "")));
  for (const trace of survey.ci.filter((one) => !isBuild(one))) await take(trace, true);
  for (const trace of scripts) await take(trace, false);
  for (const trace of hasHooks ? await traceAll(await listHookCommands(layout)) : []) await take(trace, false);
  for (const trace of [...survey.ci.filter(isBuild), ...(await traceAll(await listBuildCommands(survey)))]) {
    const hasTypes = (folder: string): boolean =>
      done.some(
        ({ tool, step }) =>
          COMPILER.test(tool) && (step.folder === folder || (isBelow(folder, step.folder) && roots.has(folder))),
      );
    await take(
      {
        ...trace,
        scripts: [],
        actions: trace.actions.filter((action) => !emitsFiles(action) || !hasTypes(action.step.folder)),
      },
      false,
    );
  }
  return checks;
}
