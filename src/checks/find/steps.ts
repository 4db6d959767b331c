// Whether a check that failed may have stopped before one of its steps.
import type { Ledger, TestResult } from "../../proof/ledger.ts";
import { isInside } from "../../proof/settings/project.ts";
import { type CommandTrace, listTargets, type ProgramCall, traceCommand } from "./actions.ts";
import { indexSite, isBelow, type Layout } from "./layout.ts";
import { FAN_OUT, mapWorkspaces, readManifest } from "./packages.ts";
import type { Site } from "./site.ts";

/** The ledger's name for each tool's runner. */
const RUNNERS: Record<string, string> = {
  "node --test": "node:test",
  "go test": "go",
  "cargo test": "cargo",
  rake: "minitest",
  rails: "minitest",
};
/** Under these commands, a later step's tests do not show that an earlier step ran to its end and passed. */
const OUT_OF_ORDER =
  /^(?:run-p|concurrently)(?!\S)|^(?:npm-run-all2?|run-s) .*(?:-p|--parallel|-c|--continue-on-error)(?!\S)|^g?make .*-[jk]/;
/** Build tools that skip their further tasks, phases or environments after a failure. No list of tests shows that. */
const STOPS_WITHIN =
  /^gradlew?(?!.* --continue)(?!\S)|^gradlew? .*--fail-fast|^mvnw? .*\b(?:verify|install)(?!\S)|^(?:tox|nox)(?!\S)/;
const DJANGO_RUNNER = /^python\S* \S*runtests\.py\b|^django test\b/;

const nameRunner = ({ tool }: ProgramCall): string => RUNNERS[tool] ?? tool.toLowerCase();
const describeStep = ({ step }: ProgramCall): string =>
  step.folder === "." ? step.text : `${step.text} (in ${step.folder})`;

/** Whether the ledger lists a test that only this action can have run. */
function isListed(
  layout: Layout,
  action: ProgramCall,
  all: readonly ProgramCall[],
  tests: readonly TestResult[],
): boolean {
  // A step with a variable in it may be the body of a loop.
  if (action.step.words.some((word) => /^\$\{?\w/.test(word)) && !/^(?:ctest|meson)$/.test(action.tool)) return false;
  const isRunner = ({ role, line }: ProgramCall): boolean => role === "tests" || DJANGO_RUNNER.test(line);
  if (!isRunner(action)) {
    const targets = action.role === "unknown" ? listTargets(layout, action) : [];
    return tests.some(({ file }) => file !== undefined && targets.includes(file));
  }
  const rivals = all.filter((other) => other !== action && (isRunner(other) || other.role === "unknown"));
  if (rivals.length === 0) return tests.length > 0;
  const listPlaces = (runner: ProgramCall): string[] => {
    const targets = listTargets(layout, runner);
    return targets.length > 0 ? targets : [runner.step.folder];
  };
  const mayHaveRun = (one: ProgramCall, { runner, file }: TestResult): boolean =>
    runner === nameRunner(one) && (file === undefined || listPlaces(one).some((place) => isInside(file, place)));
  return tests.some((test) => mayHaveRun(action, test) && !rivals.some((rival) => mayHaveRun(rival, test)));
}

/** A member of the workspace with a test script and no listed test, for a fan-out that cannot be followed. */
async function findSilentMember(
  layout: Layout,
  root: string,
  tests: readonly TestResult[],
): Promise<string | undefined> {
  const members = [...(await mapWorkspaces(layout, layout.findFoldersWith(/^package\.json$/))).keys()];
  const tested = layout.findFoldersWith(/^project\.json$/);
  for (const member of members) {
    if ("test" in (await readManifest(layout, member)).scripts) tested.push(member);
  }
  const below = tested.filter((member) => isBelow(member, root));
  if (below.length === 0) return root;
  return below.find((member) => !tests.some(({ file }) => file !== undefined && isInside(file, member)));
}

/** Whether the later action, by having run, shows that the earlier one ran and passed. */
function follows(later: ProgramCall, earlier: ProgramCall, { calls }: CommandTrace): boolean {
  const lines = calls.map(({ words }) => words.join(" "));
  if (lines.some((line) => OUT_OF_ORDER.test(line))) return false;
  const isSameFile = later.step.via.at(-1)?.file === earlier.step.via.at(-1)?.file;
  return isSameFile || earlier.step.folder === "." || !lines.some((line) => FAN_OUT.test(line));
}

/**
 * Names a checking step that may not have run because the command failed before it. Undefined only if the ledger shows
 * that every step ran.
 */
export async function findUnreachedStep(site: Site, command: string, ledger: Ledger): Promise<string | undefined> {
  const layout = indexSite(site);
  const trace = await traceCommand(layout, command);
  const actions = trace.actions.filter(({ role }) => role !== "chore");
  const listed = actions.filter((action) => isListed(layout, action, actions, ledger.tests));
  for (const [index, action] of actions.entries()) {
    if (STOPS_WITHIN.test(action.line)) return `the rest of ${describeStep(action)}`;
    if (FAN_OUT.test(action.line)) {
      const member = await findSilentMember(layout, action.step.folder, ledger.tests);
      if (member !== undefined) return `${action.step.text} (in ${member})`;
      continue;
    }
    const isPassedBy = (later: ProgramCall): boolean => listed.includes(later) && follows(later, action, trace);
    if (!listed.includes(action) && !actions.slice(index + 1).some(isPassedBy)) return describeStep(action);
  }
  return undefined;
}
