// The test scripts of JavaScript packages.
import { posix } from "node:path";
import { isInside } from "../../../proof/settings/project.ts";
import {
  type Action,
  listTargets,
  mayBeTests,
  needsBrowser,
  reachesOut,
  type Trace,
  traceCommand,
  watches,
} from "../actions.ts";
import { EXECUTE, findPackageManager, spellScript } from "../environments.ts";
import type { Layout } from "../layout.ts";
import { inFolder } from "../lines.ts";
import { FAN_OUT, mapWorkspaces, readManifest } from "../packages.ts";
import type { Found, Survey } from "../survey.ts";

type Suite = Found & Trace;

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
const RUNNER_SETTINGS = /^(?:vitest|vite|jest|ava)\.(?:config|workspace)\.|^\.mocharc/;
const PICKS_FILES = /\b(?:include|roots|rootDir|testMatch|testRegex|spec|dir|testPathIgnorePatterns|exclude)["']?\s*:/;

async function traceScript(layout: Layout, folder: string, script: string): Promise<Suite> {
  const line = await spellScript(layout, folder, script);
  const trace = await traceCommand(layout, inFolder(folder, line));
  return { ...trace, folder, name: `package.json ${script}`, line, kind: "tests" };
}

const fansOut = ({ actions, calls }: Trace): boolean =>
  [...calls, ...actions.map(({ step }) => step)].some(({ words }) => FAN_OUT.test(words.join(" ")));
const runsTests = ({ actions }: Trace): boolean => actions.some(mayBeTests) && !actions.some(watches);
const runsAnywhere = ({ actions }: Trace): boolean =>
  !actions.some((action) => needsBrowser(action) || reachesOut(action));

/** Turborepo and Nx build what a package needs before they test it, so they are better than the packages' scripts. */
async function findTaskRunner(layout: Layout, folder: string): Promise<Suite | undefined> {
  const execute = EXECUTE[await findPackageManager(layout, folder)];
  const suite = { folder, kind: "tests" } as const;
  const trace = (line: string): Promise<Trace> => traceCommand(layout, inFolder(folder, line));
  if (/"test"\s*:/.test(await layout.readIn(folder, "turbo.json", "turbo.jsonc"))) {
    return {
      ...suite,
      ...(await trace("turbo run test")),
      name: "turbo",
      line: `${execute} turbo run test --continue`,
    };
  }
  if (/"test"|jest|vitest/.test(await layout.readIn(folder, "nx.json"))) {
    return {
      ...suite,
      ...(await trace("nx run-many")),
      name: "nx",
      line: `${execute} nx run-many -t test --skip-nx-cache`,
    };
  }
  return undefined;
}

/** Bun's runner needs no script. */
async function findBunTests(layout: Layout, folder: string): Promise<Suite | undefined> {
  if (!layout.has(folder, "bun.lock", "bun.lockb", "bunfig.toml")) return undefined;
  const first = layout.filesUnder(folder).find((path) => /[._](?:test|spec)\.[jt]sx?$/.test(path));
  if (!first || !(await layout.read(first))?.includes("bun:test")) return undefined;
  const trace = await traceCommand(layout, inFolder(folder, "bun test"));
  return { ...trace, folder, name: "bun test", line: "bun test", kind: "tests" };
}

async function findMainSuite(layout: Layout, folder: string): Promise<Suite | undefined> {
  const { scripts } = await readManifest(layout, folder);
  for (const name of ["test", ...STAND_INS].filter((script) => script in scripts)) {
    const suite = await traceScript(layout, folder, name);
    if (runsTests(suite) && (name === "test" || runsAnywhere(suite))) return suite;
  }
  const runner = await findTaskRunner(layout, folder);
  return runner && runsTests(runner) ? runner : findBunTests(layout, folder);
}

/** Whether a runner that starts in a workspace's root also finds the tests of the member. */
async function looksInto(layout: Layout, runner: Action, member: string): Promise<boolean> {
  const root = runner.step.folder;
  const targets = listTargets(layout, runner).filter((path) => !RUNNER_SETTINGS.test(posix.basename(path)));
  if (targets.length > 0) return targets.some((target) => isInside(member, target));
  const settings = await layout.readIn(root, ...layout.namesIn(root).filter((name) => RUNNER_SETTINGS.test(name)));
  const top = posix.relative(root, member).split("/")[0] ?? "";
  return (
    settings.includes(`${top}/`) ||
    (/^(?:Vitest|Jest|node --test|bun)$/.test(runner.tool) && !PICKS_FILES.test(settings))
  );
}

async function coversMember(layout: Layout, root: Suite, member: Suite): Promise<boolean> {
  const isFollowed = root.scripts.some(({ folder }) => folder !== root.folder);
  if (fansOut(root) && !isFollowed) return true;
  for (const own of member.actions.filter(mayBeTests)) {
    const runner = root.actions.find(({ tool, step }) => tool === own.tool && step.folder === root.folder);
    if (own.role !== "tests" || !runner || !(await looksInto(layout, runner, member.folder))) return false;
  }
  return true;
}

/** Whether one of the suites already runs the runner on the same files. */
function isRun(layout: Layout, action: Action, suites: readonly Suite[]): boolean {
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

export async function findNodeSuites(survey: Survey): Promise<Found[]> {
  const { layout } = survey;
  const packages = survey.findProjects(/^package\.json$/);
  const roots = await mapWorkspaces(layout, packages);
  const suites: Suite[] = [];
  for (const folder of packages) {
    const isReached = suites.some(({ actions }) =>
      actions.some((action) => mayBeTests(action) && action.step.folder === folder),
    );
    const suite = isReached ? undefined : await findMainSuite(layout, folder);
    if (!suite) continue;
    const root = suites.find((outer) => outer.folder === roots.get(folder));
    if (root && (!runsAnywhere(suite) || (await coversMember(layout, root, suite)))) continue;
    suites.push(suite);
  }
  await addSuitesOfCi(survey, packages, suites);
  return suites;
}
