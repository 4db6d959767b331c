// The test scripts of JavaScript packages.
import { posix } from "node:path";
import { isInside } from "../../../proof/settings/project.ts";
import {
  type CommandTrace,
  canFailTests,
  listTargets,
  mayRunTests,
  needsBrowser,
  type ProgramCall,
  reachesOut,
  traceCommand,
  watches,
} from "../actions.ts";
import { EXECUTE, findPackageManager, spellScript } from "../environments.ts";
import { isAside, isBelow, type Layout, listOwnFiles } from "../layout.ts";
import { joinWords, spellInFolder } from "../lines.ts";
import { FAN_OUT, mapWorkspaces, readManifest } from "../packages.ts";
import type { FoundCheck, Survey } from "../survey.ts";

type Suite = FoundCheck & CommandTrace;

/** What stands in for a `test` script that is missing or watches, the likeliest first. */
const STAND_INS = [
  "test:ci",
  "test:run",
  "test:once",
  "test:unit",
  "test-ci",
  "test-unit",
  "tests",
  "unit",
  "test:all",
  "vitest",
  "jest",
  "mocha",
  "test:coverage",
  "coverage",
];
const TEST_SCRIPT = /(?:^|[:_-])(?:tests?|unit|spec)(?:$|[:_-])/;
const SPECIAL_SCRIPT = /e2e|browser|smoke|deploy|live|visual|bench|perf|update|bun|deno|worker|edge|lambda|electron/i;
const NAMED_TEST = /\.test\.[cm]?[jt]sx?$/;
const BUILT_IN_RUNNERS = { "node:test": "node --test", "bun:test": "bun test" };
const INSTALLED_RUNNERS = { vitest: "vitest run", jest: "jest" };
const RUNNER_SETTINGS = /^(?:vitest|vite|jest|ava)\.(?:config|workspace)\.|^\.mocharc/;
const PICKS_FILES = /\b(?:include|roots|rootDir|testMatch|testRegex|spec|dir|testPathIgnorePatterns|exclude)["']?\s*:/;

async function traceScript(layout: Layout, folder: string, script: string): Promise<Suite> {
  const line = await spellScript(layout, folder, script);
  const trace = await traceCommand(layout, spellInFolder(folder, line));
  return { ...trace, folder, name: `package.json ${script}`, line, kind: "tests" };
}

const fansOut = ({ actions, calls }: CommandTrace): boolean =>
  [...calls, ...actions.map(({ step }) => step)].some(({ words }) => FAN_OUT.test(words.join(" ")));
const runsTests = ({ actions }: CommandTrace): boolean => actions.some(mayRunTests) && !actions.some(watches);
const runsAnywhere = ({ actions }: CommandTrace): boolean =>
  !actions.some((action) => needsBrowser(action) || reachesOut(action));

/** Turborepo and Nx build what a package needs before they test it, so they are better than the packages' scripts. */
async function findTaskRunner(layout: Layout, folder: string): Promise<Suite | undefined> {
  const execute = EXECUTE[await findPackageManager(layout, folder)];
  // The runner's plain call is traced, as our options add nothing to what it leads to.
  const makeSuite = async (name: string, call: string, line: string): Promise<Suite> => {
    const trace = await traceCommand(layout, spellInFolder(folder, call));
    return { ...trace, folder, name, line: `${execute} ${line}`, kind: "tests" };
  };
  if (/"test"\s*:/.test(await layout.readIn(folder, "turbo.json", "turbo.jsonc")))
    return makeSuite("turbo", "turbo run test", "turbo run test --continue");
  if (/"test"|jest|vitest/.test(await layout.readIn(folder, "nx.json")))
    return makeSuite("nx", "nx run-many", "nx run-many -t test --skip-nx-cache");
  return undefined;
}

async function traceRunner(layout: Layout, folder: string, words: readonly string[], name: string): Promise<Suite> {
  const isInstalled = !/^(?:node|bun)$/.test(words[0] ?? "");
  const execute = isInstalled ? `${EXECUTE[await findPackageManager(layout, folder)]} ` : "";
  const trace = await traceCommand(layout, spellInFolder(folder, joinWords(words)));
  return { ...trace, folder, name, line: execute + joinWords(words), kind: "tests" };
}

/** The runner of a `test` script that watches or cannot fail, in a form that does neither. */
async function takeRunner(layout: Layout, { folder, name, actions }: Suite): Promise<Suite | undefined> {
  const runner = actions.find(
    ({ role, step, line }) => role === "tests" && step.folder === folder && !line.includes("$"),
  );
  if (!runner) return undefined;
  const words = runner.step.words.filter((word) => !/^(?:--watch(?:All)?(?:=true)?|watch|--ui|-w)$/.test(word));
  return traceRunner(layout, folder, runner.tool === "ng" ? [...words, "--watch=false"] : words, name);
}

/** The suite of a package that has test files, and no script for them. */
async function findUnscriptedSuite(
  layout: Layout,
  folder: string,
  packages: readonly string[],
): Promise<Suite | undefined> {
  const isOwnTest = (path: string): boolean =>
    NAMED_TEST.test(path) && !isAside(posix.dirname(posix.relative(folder, path)));
  const first = listOwnFiles(layout, folder, packages).find(isOwnTest);
  if (!first) return undefined;
  const text = (await layout.read(first)) ?? "";
  const { devDependencies } = await readManifest(layout, folder);
  const line =
    Object.entries(BUILT_IN_RUNNERS).find(([module]) => text.includes(module))?.[1] ??
    Object.entries(INSTALLED_RUNNERS).find(([module]) => module in devDependencies)?.[1];
  return line ? traceRunner(layout, folder, line.split(" "), "package.json test") : undefined;
}

async function findScriptedSuite(layout: Layout, folder: string): Promise<Suite | undefined> {
  const { scripts } = await readManifest(layout, folder);
  for (const name of ["test", ...STAND_INS].filter((script) => script in scripts)) {
    const suite = await traceScript(layout, folder, name);
    const isUsable = runsTests(suite) && canFailTests(suite);
    if (isUsable && (name === "test" || runsAnywhere(suite))) return suite;
  }
  if ("test" in scripts) return takeRunner(layout, await traceScript(layout, folder, "test"));
  const runner = await findTaskRunner(layout, folder);
  return runner && runsTests(runner) ? runner : undefined;
}

/** Whether the suite is only a script that came with a template, in a package that has no test yet. */
function isIdle(layout: Layout, { folder, actions }: Suite): boolean {
  const runners = actions.filter(mayRunTests);
  const mayBeIdle = (runner: ProgramCall): boolean =>
    runner.role === "tests" &&
    (folder !== "." || runner.line.includes("--passWithNoTests")) &&
    listTargets(layout, runner).length === 0;
  const withoutSettings = (path: string): string => path.replace(/[^/]*(?:config|setup)[^/]*$/i, "");
  const mayBeTest = (path: string): boolean => /test|spec/i.test(withoutSettings(posix.relative(folder, path)));
  return runners.every(mayBeIdle) && !layout.listFilesUnder(folder).some(mayBeTest);
}

/** Whether a runner that starts in a workspace's root also finds the tests of the member. */
async function looksInto(layout: Layout, runner: ProgramCall, member: string): Promise<boolean> {
  const root = runner.step.folder;
  const targets = listTargets(layout, runner).filter((path) => !RUNNER_SETTINGS.test(posix.basename(path)));
  if (targets.length > 0) return targets.some((target) => isInside(member, target));
  const settings = await layout.readIn(root, ...layout.listNamesIn(root).filter((name) => RUNNER_SETTINGS.test(name)));
  const top = posix.relative(root, member).split("/")[0] ?? "";
  if (settings.includes(`${top}/`)) return true;
  const searchesBelow = /^(?:Vitest|Jest|node --test|bun)$/.test(runner.tool);
  return searchesBelow && !PICKS_FILES.test(settings);
}

async function coversMember(layout: Layout, root: Suite, member: Suite): Promise<boolean> {
  const isFollowed = root.scripts.some(({ folder }) => folder !== root.folder);
  if (fansOut(root) && !isFollowed) return true;
  for (const own of member.actions.filter(mayRunTests)) {
    const runner = root.actions.find(({ tool, step }) => tool === own.tool && step.folder === root.folder);
    if (own.role !== "tests" || !runner || !(await looksInto(layout, runner, member.folder))) return false;
  }
  return true;
}

/** Whether one of the suites already runs the runner on the same files. */
function isRun(layout: Layout, action: ProgramCall, suites: readonly Suite[]): boolean {
  const targets = listTargets(layout, action);
  const others = suites.flatMap(({ actions }) => actions);
  return others.some((other) => {
    if (other.tool !== action.tool || other.step.folder !== action.step.folder) return false;
    const covered = listTargets(layout, other);
    const isCovered = (target: string): boolean =>
      covered.length === 0 ? !/config/.test(posix.basename(target)) : covered.some((outer) => isInside(target, outer));
    return targets.every(isCovered);
  });
}

/** The further test scripts that CI runs, such as `test:integration`. */
async function addSuitesOfCi({ layout, ci }: Survey, packages: readonly string[], suites: Suite[]): Promise<void> {
  for (const { scripts } of ci.filter(({ needsMore }) => !needsMore)) {
    for (const { file, name, folder } of scripts) {
      if (!file.endsWith("package.json") || !packages.includes(folder)) continue;
      if (!TEST_SCRIPT.test(name) || SPECIAL_SCRIPT.test(name) || name === "test") continue;
      const suite = await traceScript(layout, folder, name);
      const runners = suite.actions.filter(({ role }) => role === "tests");
      const isNew = runners.length > 0 && !runners.some((runner) => isRun(layout, runner, suites));
      if (isNew && runsTests(suite) && runsAnywhere(suite)) suites.push(suite);
    }
  }
}

export async function findNodeSuites(survey: Survey): Promise<FoundCheck[]> {
  const { layout } = survey;
  const packages = survey.findProjects(/^package\.json$/);
  const roots = await mapWorkspaces(layout, packages);
  const suites: Suite[] = [];
  for (const folder of packages) {
    const isReached = suites.some(({ actions }) =>
      actions.some((action) => mayRunTests(action) && action.step.folder === folder),
    );
    if (isReached) continue;
    const isAlone = !suites.some((outer) => isBelow(folder, outer.folder));
    let suite = await findScriptedSuite(layout, folder);
    if (!suite && isAlone) suite = await findUnscriptedSuite(layout, folder, packages);
    if (!suite || isIdle(layout, suite)) continue;
    const root = suites.find((outer) => outer.folder === roots.get(folder));
    if (root && (!runsAnywhere(suite) || (await coversMember(layout, root, suite)))) continue;
    suites.push(suite);
  }
  await addSuitesOfCi(survey, packages, suites);
  return suites;
}
