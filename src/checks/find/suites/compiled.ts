// The suites of Go, Cargo, Maven, Gradle and CMake projects.

import { posix } from "node:path";
import { listValues } from "../../../proof/settings/scripts/script.ts";
import { spellBuildTool } from "../environments.ts";
import { isAside, isBelow, keepOutermost, type Layout, listOwnFiles } from "../layout.ts";
import { IS_WINDOWS, joinWords } from "../lines.ts";
import { type FoundCheck, readOption, type Survey } from "../survey.ts";

const MOST_FILES_READ = 300;
const JVM_TEST = /(?:^|\/)src\/(?:test|\w+Test)\/.*\.(?:java|kt|scala|groovy|clj)$|Tests?\.(?:java|kt)$/;
const RUST_TEST = /#\[(?:\w+::)*(?:test|rstest|test_case)\b|#\[cfg\(test\)\]|^\s*\/\/[/!] ```/m;
const CMAKE_TEST =
  /^\s*(?:add_test|\w+_discover_tests|gtest_add_tests|enable_testing)\s*\(|^\s*include\s*\(\s*CTest\s*\)/im;
/** A switch for the tests, whether it is declared as an option or only asked for. */
const CMAKE_TEST_OPTION =
  /^\s*(?:(?:cmake_dependent_)?option|if)\s*\(\s*((?:\w+_)?(?:(?:BUILD|ENABLE|WITH)_)(?:UNIT_?)?TEST(?:S|ING)?|[A-Z\d]+_TEST(?:S|ING)?)[\s)]/gim;
/** A switch with such a name turns the tests off. */
const NEGATED_OPTION = /(?:^|_)(?:NO|SKIP|DISABLE|WITHOUT)_/i;

/** The words of each run of the tool that CI makes in the folder. */
function listCiRuns({ ciTests }: Survey, tool: string, folder: string): string[][] {
  return ciTests
    .filter((action) => action.tool === tool && action.step.folder === folder)
    .map(({ step }) => step.words);
}

async function hasMatchingFile(layout: Layout, files: readonly string[], pattern: RegExp): Promise<boolean> {
  for (const file of files.slice(0, MOST_FILES_READ)) {
    if (pattern.test((await layout.read(file)) ?? "")) return true;
  }
  return false;
}

/** A tag or `-short` is taken over only if CI never runs the tests without it. */
function chooseGoOptions(runs: readonly string[][]): string[] {
  const tags = runs.map((words) => readOption(words, "-tags") ?? "");
  const isShort = runs.length > 0 && runs.every((words) => words.includes("-short"));
  const hasTags = runs.length > 0 && tags.every((tag) => /^[\w, ]+$/.test(tag));
  return [...(isShort ? ["-short"] : []), ...(hasTags ? [`-tags=${tags[0]}`] : [])];
}

export function findGoSuites(survey: Survey): FoundCheck[] {
  const { layout } = survey;
  const modules = layout.findFoldersWith(/^go\.mod$/);
  const projects = survey.findProjects(/^go\.mod$/);
  return projects.flatMap((folder): FoundCheck[] => {
    const own = listOwnFiles(layout, folder, modules).filter((path) => path.endsWith(".go"));
    const sources = own.filter((path) => !/(?:^|\/)(?:[._]|testdata\/|vendor\/)/.test(posix.relative(folder, path)));
    if (sources.some((path) => path.endsWith("_test.go"))) {
      const options = chooseGoOptions(listCiRuns(survey, "go test", folder));
      return [{ folder, name: "go test", kind: "tests", line: joinWords(["go", "test", ...options, "./..."]) }];
    }
    if (sources.every((path) => posix.basename(path) === "tools.go")) return [];
    return [{ folder, name: "go build", kind: "types", line: `go build -o ${IS_WINDOWS ? "NUL" : "/dev/null"} ./...` }];
  });
}

/** The widest set of features that CI tests with. */
function chooseCargoFeatures(runs: readonly string[][]): string[] {
  const whole = runs.filter(
    (words) => !words.some((word) => /^(?:\+|-p$|--package|--target\b|--manifest-path|--no-default)/.test(word)),
  );
  if (whole.some((words) => words.includes("--all-features"))) return ["--all-features"];
  const lists = whole.map((words) => readOption(words, "--features") ?? "");
  const features = lists.find((list) => /^[\w, /-]+$/.test(list) && !/nightly|unstable/.test(list));
  return features ? ["--features", features] : [];
}

/** A crate with more files than we read is taken to have tests. */
async function mayHaveRustTests(layout: Layout, sources: readonly string[]): Promise<boolean> {
  if (sources.length > MOST_FILES_READ) return true;
  if (sources.some((path) => /(?:^|\/)tests\/[^/]+$/.test(path))) return true;
  return hasMatchingFile(layout, sources, RUST_TEST);
}

export async function findCargoSuites(survey: Survey): Promise<FoundCheck[]> {
  const { layout } = survey;
  const suites: FoundCheck[] = [];
  const workspaces: string[] = [];
  const crates = survey.findProjects(/^Cargo\.toml$/);
  for (const folder of crates) {
    const manifest = await layout.readIn(folder, "Cargo.toml");
    const isWorkspace = /^\[workspace[\].]/m.test(manifest);
    if (!isWorkspace && workspaces.some((outer) => isBelow(folder, outer))) continue;
    if (isWorkspace) workspaces.push(folder);
    const runs = listCiRuns(survey, "cargo test", folder);
    const keepsToDefault = /^default-members\b/m.test(manifest) && !runs.some((words) => words.includes("--workspace"));
    const excluded = listValues(runs[0] ?? [], /^--exclude$/).map((name) => `--exclude=${name}`);
    const members = isWorkspace && !keepsToDefault ? ["--workspace", ...excluded] : [];
    const sources = listOwnFiles(layout, folder, isWorkspace ? [] : crates).filter((path) => path.endsWith(".rs"));
    const hasTests = await mayHaveRustTests(layout, sources);
    const words = hasTests
      ? ["test", ...members, ...chooseCargoFeatures(runs), "--no-fail-fast"]
      : ["check", ...members];
    suites.push({
      folder,
      name: `cargo ${words[0]}`,
      kind: hasTests ? "tests" : "types",
      line: `cargo ${joinWords(words)}`,
    });
  }
  return suites;
}

/** Where CI packages the modules, the tests of one may need the archive of another. */
function chooseMavenPhase(survey: Survey, folder: string): string {
  const hasModules = survey.layout
    .findFoldersWith(/^pom\.xml$/)
    .some((other) => isBelow(other, folder) && !isAside(other));
  const isPackaged = listCiRuns(survey, "Maven", folder).some(
    (words) => !words.includes("test") && !words.includes("-DskipTests"),
  );
  return hasModules && isPackaged ? "package" : "test";
}

function makeJvmSuite(survey: Survey, folder: string): FoundCheck {
  const { layout } = survey;
  const prefersGradle =
    listCiRuns(survey, "Gradle", folder).length > 0 && listCiRuns(survey, "Maven", folder).length === 0;
  if (layout.has(folder, "pom.xml") && !prefersGradle) {
    const args = ["-B", "-fae", chooseMavenPhase(survey, folder)];
    return { folder, name: "maven", kind: "tests", line: spellBuildTool(layout, folder, "mvn", args) };
  }
  const isMultiplatform = layout.listFilesUnder(folder).some((path) => /(?:^|\/)src\/(?:common|jvm)Test\//.test(path));
  const args = [isMultiplatform ? "jvmTest" : "test", "--continue", "--rerun-tasks"];
  return { folder, name: "gradle", kind: "tests", line: spellBuildTool(layout, folder, "gradle", args) };
}

export function findJvmSuites(survey: Survey): FoundCheck[] {
  const { layout } = survey;
  const isTested = (folder: string): boolean => layout.listFilesUnder(folder).some((path) => JVM_TEST.test(path));
  // React Native and Flutter generate such a folder, with a sample test.
  const isAndroidShell = (folder: string): boolean =>
    posix.basename(folder) === "android" && layout.has(posix.dirname(folder), "package.json", "pubspec.yaml");
  const builds = keepOutermost(survey.findProjects(/^pom\.xml$|^(?:build|settings)\.gradle(?:\.kts)?$/));
  const tested = builds.filter((folder) => isTested(folder) && !isAndroidShell(folder));
  return tested.map((folder) => makeJvmSuite(survey, folder));
}

/** Builds outside the project, so that no file is left in it and no copy answers from another's build. */
function spellFreshBuild(spellSteps: (build: string) => string[]): string {
  if (IS_WINDOWS) return spellSteps('"%TEMP%\\ralph-build%CD:~2%"').join(" && ");
  return ["build=$(mktemp -d)", `trap 'rm -rf "$build"' EXIT`, ...spellSteps('"$build"')].join(" && ");
}

function spellCmake(options: readonly string[]): string {
  return spellFreshBuild((build) => [
    ["cmake -S . -B", build, ...options.map((name) => `-D${name}=ON`)].join(" "),
    `cmake --build ${build} --parallel 4`,
    `ctest --test-dir ${build}${IS_WINDOWS ? " -C Debug" : ""} --output-on-failure --no-tests=error`,
  ]);
}

/** A folder that also has CMake or a Python manifest is left to those, which run the same tests. */
export async function findMesonSuites({ layout, findProjects }: Survey): Promise<FoundCheck[]> {
  const suites: FoundCheck[] = [];
  const line = spellFreshBuild((build) => [`meson setup ${build}`, `meson test -C ${build} --print-errorlogs`]);
  for (const folder of keepOutermost(findProjects(/^meson\.build$/))) {
    if (layout.has(folder, "CMakeLists.txt", "pyproject.toml")) continue;
    const files = layout.listFilesUnder(folder).filter((path) => posix.basename(path) === "meson.build");
    if (await hasMatchingFile(layout, files, /^\s*test\s*\(/m))
      suites.push({ folder, name: "meson", kind: "tests", line });
  }
  return suites;
}

export async function findCmakeSuites(survey: Survey): Promise<FoundCheck[]> {
  const { layout } = survey;
  const suites: FoundCheck[] = [];
  for (const folder of keepOutermost(survey.findProjects(/^CMakeLists\.txt$/))) {
    const lists = layout.listFilesUnder(folder).filter((path) => /(?:^|\/)CMakeLists\.txt$|\.cmake$/.test(path));
    // A subfolder of the tests usually holds fixtures, but in CMake it often declares tests.
    const findHome = (path: string): string =>
      posix.dirname(posix.relative(folder, path)).replace(/(?<=^|\/)(tests?)\/.*/, "$1");
    const own = lists.filter((path) => !isAside(findHome(path)));
    if (!(await hasMatchingFile(layout, own, CMAKE_TEST))) continue;
    const top = await layout.readIn(folder, "CMakeLists.txt");
    const switches = Array.from(top.matchAll(CMAKE_TEST_OPTION), (match) => match[1] ?? "");
    const options = switches.filter((name) => !NEGATED_OPTION.test(name));
    suites.push({ folder, name: "ctest", kind: "tests", line: spellCmake([...new Set(options)]) });
  }
  return suites;
}
