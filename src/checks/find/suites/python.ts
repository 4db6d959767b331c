// The suites of Python projects.
import { posix } from "node:path";
import { isInside } from "../../../proof/settings/project.ts";
import { listTargets, type ProgramCall, traceCommand } from "../actions.ts";
import { findPython } from "../environments.ts";
import { isAside, isBelow, type Layout, listOwnFiles } from "../layout.ts";
import { IS_WINDOWS, joinWords, quote, spellInFolder } from "../lines.ts";
import { type FoundCheck, readOption, type Survey } from "../survey.ts";

const MANIFEST =
  /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements[\w-]*\.txt|Pipfile|tox\.ini|pytest\.(?:ini|toml)|manage\.py)$/;
const PYTEST_SETTINGS = ["pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];
const PYTEST_FILES = ["pytest.ini", "conftest.py", "tests/conftest.py"];
const OWN_ENVIRONMENT = ["uv.lock", "poetry.lock", "pdm.lock", "Pipfile", "requirements.txt", "manage.py"];
const TEST_FILE = /(?:^|\/)(?:test[^/]*|[^/]*_tests?)\.py$/;
const IN_TEST_FOLDER = /(?:^|\/)tests?\/.*\.py$/;
const PASSED_ON = ["PYTHONPATH", "DJANGO_SETTINGS_MODULE"];
const MOST_FILES_READ = 40;

interface PythonProject {
  folder: string;
  /** The test files, by their paths from the folder. */
  tests: string[];
  /** The projects in the folder that have a suite or an environment of their own. */
  inner: string[];
}

const leaveTestFolder = (path: string): string => posix.dirname(path).replace(/(?:^|\/)tests?(?:\/.*)?$/, "") || ".";

/** How the project itself starts the runner: in CI, or else by its Makefile or tox. */
async function findOwnRuns({ layout, ciTests }: Survey, folder: string, runner: RegExp): Promise<ProgramCall[]> {
  const isOwn = ({ line, step }: ProgramCall): boolean => runner.test(line) && step.folder === folder;
  if (ciTests.some(isOwn)) return ciTests.filter(isOwn);
  for (const [file, line] of Object.entries({ Makefile: "make test", "tox.ini": "tox -e py" })) {
    const trace = layout.has(folder, file) ? await traceCommand(layout, spellInFolder(folder, line)) : undefined;
    if (trace?.actions.some(isOwn)) return trace.actions.filter(isOwn);
  }
  return [];
}

/** The options by which the project's own runs choose their tests. If one run chooses none, all tests are run. */
function chooseTests(layout: Layout, { folder, inner }: PythonProject, runs: readonly ProgramCall[]): string[] {
  const listed = runs.map((run) => listTargets(layout, run).filter((path) => !/\.(?:ini|toml|cfg)$/.test(path)));
  const all = listed.some((paths) => paths.length === 0) ? [] : [...new Set(listed.flat())];
  const paths = all.filter((path) => !all.some((outer) => isBelow(path, outer)));
  const ignored = inner.filter((other) => paths.length === 0 || paths.some((path) => isInside(other, path)));
  const markers = runs.map(({ step }) => readOption(step.words, "-m") ?? "");
  const marker = markers.includes("") ? undefined : markers.find((text) => /^not [\w ()]+$/.test(text));
  return [
    ...paths.map((path) => posix.relative(folder, path)),
    ...ignored.map((other) => `--ignore=${posix.relative(folder, other)}`),
    ...(marker ? ["-m", marker] : []),
  ];
}

function spellVariables(runs: readonly ProgramCall[]): string {
  const env = IS_WINDOWS ? {} : (runs[0]?.step.env ?? {});
  const names = PASSED_ON.filter((name) => /^[\w.:/-]+$/.test(env[name] ?? ""));
  return names.map((name) => `${name}=${env[name]} `).join("");
}

/** unittest passes when it finds nothing, so it is chosen only if it will find every file. */
async function spellUnittest(layout: Layout, { folder, tests }: PythonProject): Promise<string | undefined> {
  const texts = await Promise.all(tests.slice(0, MOST_FILES_READ).map((path) => layout.readIn(folder, path)));
  if (!texts.every((text) => text.includes("TestCase") && !/^(?:import|from) pytest|^def test/m.test(text)))
    return undefined;
  if (!tests.every((path) => posix.basename(path).startsWith("test"))) return undefined;
  const isReached = (home: string, start: string): boolean =>
    home === start ||
    (home !== "." && layout.has(folder, `${home}/__init__.py`) && isReached(posix.dirname(home), start));
  const homes = tests.map((path) => posix.dirname(path));
  const start = [".", ...homes].find((top) => homes.every((home) => isReached(home, top)));
  if (start === undefined) return undefined;
  return start === "." ? "-m unittest" : `-m unittest discover -s ${quote(start)}`;
}

/** What follows `python` to run a suite, and the project's own runs whose variables it needs. */
interface Launch {
  args: string;
  runs?: readonly ProgramCall[];
}

/** Django's runner, the project's own script, or unittest. */
async function chooseOtherRunner(survey: Survey, project: PythonProject): Promise<Launch | undefined> {
  const { layout } = survey;
  const { folder } = project;
  if (layout.has(folder, "manage.py")) return { args: "manage.py test" };
  const runs = await findOwnRuns(survey, folder, /^django(?:-admin)? test\b/);
  if (runs[0]) {
    const settings = readOption(runs[0].step.words, "--settings");
    const options = settings ? [`--settings=${settings}`] : [];
    return { args: joinWords(["-m", "django", "test", ...options]), runs };
  }
  const script = ["runtests.py", "tests/runtests.py"].find((name) => layout.has(folder, name));
  const args = script ?? (await spellUnittest(layout, project));
  return args ? { args } : undefined;
}

async function chooseRunner(survey: Survey, project: PythonProject, lacksPytest: boolean): Promise<Launch | undefined> {
  const { layout } = survey;
  const { folder, tests } = project;
  const runs = await findOwnRuns(survey, folder, /^py\.?test\b/);
  const manifests = layout.listNamesIn(folder).filter((name) => MANIFEST.test(name));
  const settings = await layout.readIn(folder, ...manifests);
  const namesOwnFiles =
    /^python_files\b/m.test(settings) && layout.listFilesUnder(folder).some((path) => IN_TEST_FOLDER.test(path));
  if (tests.length === 0 && !namesOwnFiles) return undefined;

  // A project may name pytest for tox alone, which installs it for itself.
  const canDoWithout = lacksPytest && tests.length > 0 && !layout.has(folder, "manage.py", ...PYTEST_FILES);
  const plainArgs = canDoWithout ? await spellUnittest(layout, project) : undefined;
  if (plainArgs) return { args: plainArgs, runs };

  const usesPytest = runs.length > 0 || /\bpytest\b/.test(settings) || layout.has(folder, ...PYTEST_FILES);
  const other = usesPytest ? undefined : await chooseOtherRunner(survey, project);
  if (other) return other;

  // pytest does not look for files named `test.py` or `tests.py`, so they must be given to it.
  const areUnseen = runs.length === 0 && !namesOwnFiles && tests.every((path) => /(?:^|\/)tests?\.py$/.test(path));
  const files = areUnseen ? tests : [];
  return { args: joinWords(["-m", "pytest", ...files, ...chooseTests(layout, project, runs)]), runs };
}

async function findSuite(survey: Survey, project: PythonProject): Promise<FoundCheck | undefined> {
  const { folder } = project;
  const environment = await findPython(survey.layout, folder);
  const launch = await chooseRunner(survey, project, environment.lacks?.("pytest") ?? false);
  if (!launch) return undefined;
  const line = `${spellVariables(launch.runs ?? [])}${environment.spellPython("pytest")} ${launch.args}`;
  return { folder, name: "python", kind: "tests", line };
}

/** Whether pytest, started in the outer folder, is meant to collect the tests of the inner one. */
async function collects(layout: Layout, outer: string, inner: string): Promise<boolean> {
  const settings = await layout.readIn(outer, ...PYTEST_SETTINGS);
  const paths = /^testpaths\s*=\s*(\[[^\]]*\]|.*(?:\n[ \t]+.*)*)/m.exec(settings)?.[1];
  if (paths !== undefined) return paths.includes(posix.relative(outer, inner).split("/")[0] ?? "");
  const hasOwnSettings = /^\[(?:tool[.:])?pytest/m.test(await layout.readIn(inner, ...PYTEST_SETTINGS));
  return !hasOwnSettings && !layout.has(inner, ...OWN_ENVIRONMENT, "pyproject.toml", "setup.py");
}

export async function findPythonSuites(survey: Survey): Promise<FoundCheck[]> {
  const { layout } = survey;
  const declared = survey
    .findProjects(MANIFEST)
    .filter((folder) => !/(?:^|\/)tests?$/.test(folder) || layout.has(folder, "manage.py"));
  const folders: string[] = [];
  for (const folder of declared) {
    const outer = folders.findLast((other) => isBelow(folder, other));
    if (outer === undefined || !(await collects(layout, outer, folder))) folders.push(folder);
  }
  const isTestedInCi = survey.ciTests.some(
    ({ tool, step }) => /^(?:pytest|unittest)$/.test(tool) && step.folder === ".",
  );
  const suites: FoundCheck[] = [];
  for (const folder of new Set([".", ...folders])) {
    const own = listOwnFiles(layout, folder, folders).filter((path) => TEST_FILE.test(path));
    const relative = own.map((path) => posix.relative(folder, path));
    // With no manifest, a script elsewhere that is named like a test does not make a Python project.
    const counts = (path: string): boolean =>
      folders.includes(folder) || isTestedInCi ? !isAside(leaveTestFolder(path)) : /^(?:tests?\/)?[^/]+$/.test(path);
    const hasTests = (other: string): boolean => layout.listFilesUnder(other).some((path) => TEST_FILE.test(path));
    const inner = folders.filter((other) => isBelow(other, folder) && hasTests(other));
    const tests = relative.filter(counts);
    if (tests.length === 0 && !folders.includes(folder)) continue;
    const suite = await findSuite(survey, { folder, tests, inner });
    if (suite) suites.push(suite);
  }
  return suites;
}
