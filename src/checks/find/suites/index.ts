// Every test suite of a project, each once.
import { isInside, joinPath } from "../../../proof/settings/project.ts";
import { listTasks, TASK_RUNNERS } from "../../../proof/settings/scripts/tasks.ts";
import {
  type CommandTrace,
  canFailTests,
  mayRunTests,
  type ProgramCall,
  reachesOut,
  traceCommand,
  watches,
} from "../actions.ts";
import { keepOutermost, type Layout } from "../layout.ts";
import { spellInFolder } from "../lines.ts";
import type { FoundCheck, Survey } from "../survey.ts";
import { findCargoSuites, findCmakeSuites, findGoSuites, findJvmSuites, findMesonSuites } from "./compiled.ts";
import { findNodeSuites } from "./node.ts";
import { findOtherSuites } from "./others.ts";
import { findPythonSuites } from "./python.ts";

export type Traced = FoundCheck & CommandTrace;
type IsKnown = (suite: FoundCheck) => boolean;

const TEST_TARGETS = [
  { runner: TASK_RUNNERS.make, names: ["test", "tests", "check"] },
  { runner: TASK_RUNNERS.just, names: ["test"] },
];

const TEST_SCRIPTS = [
  "test.sh",
  "run_tests.sh",
  "run-tests.sh",
  "runtests.sh",
  "script/test",
  "scripts/test",
  "scripts/test.sh",
  "test/run.sh",
  "tests/run.sh",
];

export async function traceFound(layout: Layout, found: FoundCheck): Promise<Traced> {
  return { ...found, ...(await traceCommand(layout, spellInFolder(found.folder, found.line))) };
}

function isRunBy(suites: readonly Traced[], { tool, step }: ProgramCall): boolean {
  return suites.some(({ actions }) =>
    actions.some((other) => other.tool === tool && other.step.folder === step.folder),
  );
}

/** Whether the target tests something that the languages' own suites do not. */
function addsTests(layout: Layout, target: Traced, suites: readonly Traced[]): boolean {
  const near = suites.filter(({ folder, kind }) => kind === "tests" && isInside(folder, target.folder));
  if (near.length === 0) return true;
  if (target.actions.some(reachesOut)) return false;
  const runsOwnTest = ({ step }: ProgramCall): boolean =>
    step.words.slice(0, 2).some((word) => /test/.test(word) && layout.paths.has(joinPath(step.folder, word)));
  const knownTools = new Set(near.flatMap(({ actions }) => actions.map(({ tool }) => tool)));
  return target.actions.some((action) => {
    if (action.role === "tests") return !knownTools.has(action.tool);
    return action.role === "unknown" && runsOwnTest(action);
  });
}

/** The `test` targets of Makefiles and justfiles. */
async function findTargets(survey: Survey, suites: readonly Traced[], isKnown: IsKnown): Promise<Traced[]> {
  const { layout } = survey;
  const targets: Traced[] = [];
  for (const { runner, names } of TEST_TARGETS) {
    for (const folder of keepOutermost(survey.findProjects(runner.file))) {
      const tasks = await listTasks(runner, folder, layout);
      const name = names.find((own) => tasks.get(own)?.lines.length || tasks.get(own)?.needs.length);
      if (!name) continue;
      const line = `${runner.call} ${name}`;
      const target = await traceFound(layout, { folder, name: line, line, kind: "tests" });
      const isReal = canFailTests(target) && !target.actions.some(watches);
      if (isReal && (isKnown(target) || addsTests(layout, target, [...suites, ...targets]))) targets.push(target);
    }
  }
  return targets;
}

/** A script with a usual name, for a project in which nothing else shows how it is tested. */
async function findTestScript(layout: Layout): Promise<Traced[]> {
  const file = TEST_SCRIPTS.find((path) => layout.paths.has(path));
  if (!file) return [];
  const text = (await layout.read(file)) ?? "";
  const named = /^#!.*\b((?:ba|z)?sh)\b/.exec(text)?.[1];
  const shell = named ?? (file.endsWith(".sh") ? "sh" : "");
  const line = `${shell} ./${file}`.trim();
  const script = await traceFound(layout, { folder: ".", name: file, line, kind: "tests" });
  const isUsable = !script.actions.some((action) => watches(action) || reachesOut(action));
  return isUsable && script.actions.some(mayRunTests) ? [script] : [];
}

/** `known` are the commands of suites that were found earlier. A suite that the work adds does not replace those. */
export async function findSuites(survey: Survey, known: readonly string[]): Promise<Traced[]> {
  const isKnown: IsKnown = ({ folder, line }) => known.includes(spellInFolder(folder, line));
  const trace = (found: FoundCheck[]): Promise<Traced[]> =>
    Promise.all(found.map((one) => traceFound(survey.layout, one)));
  const scripts = await trace(await findNodeSuites(survey));
  const native = await trace([
    ...(await findPythonSuites(survey)),
    ...findGoSuites(survey),
    ...(await findCargoSuites(survey)),
    ...findJvmSuites(survey),
    ...(await findCmakeSuites(survey)),
    ...(await findMesonSuites(survey)),
    ...(await findOtherSuites(survey)),
  ]);
  const targets = await findTargets(survey, [...scripts, ...native], isKnown);
  const ownScript = await findTestScript(survey.layout);
  if (scripts.length + native.length + targets.length === 0) return ownScript;
  const isRepeated = ({ actions }: Traced, callers: readonly Traced[]): boolean => {
    const runners = actions.filter(mayRunTests);
    return runners.length > 0 && runners.every((runner) => isRunBy(callers, runner));
  };
  const isCalled = ({ scripts: [own] }: Traced): boolean =>
    targets.some((target) => target.scripts.some(({ file, name }) => file === own?.file && name === own.name));
  return [
    ...scripts.filter((suite) => !isCalled(suite)),
    ...native.filter((suite) => !isRepeated(suite, [...scripts, ...targets])),
    ...targets,
    ...ownScript.filter(isKnown),
  ];
}
