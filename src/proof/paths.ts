// What a file is, as far as its path tells.
import { posix } from "node:path";
import { listPossiblePaths } from "../lib/shell-line.ts";
import { findLanguage } from "./languages/registry.ts";

const TEST_FOLDER = /^(?:[tT]ests?|specs?|__tests__|e2e|test-d|[a-z]+Test|[\w.]+Tests|[\w.]+\.Test)$/;
const INSTALLED_FOLDER = /^(?:node_modules|vendor|site-packages|\.?venv)$/;
const SAMPLE_FOLDER = /^(?:testdata|__fixtures__|__mocks__)$/;
const SUPPORT_FOLDER = /^(?:__snapshots__|__image_snapshots__|test[-_]?(?:data|fixtures|helpers|support)|goldens?)$/i;
const SUPPORT_FILE =
  /^conftest\.py$|^(?:jest|vitest|mocha|tests?)[._-]?setup\b|^setup[._-]?(?:tests?|jest|vitest)\b|^(?:test|spec)_helper\.|\.(?:snap|golden|ambr)$|\.(?:approved|verified)\.\w+$/i;
const PARKING_FOLDER = /^(?:\.\w|_[a-z])|^(?:disabled|skip|skipped|ignored?|old|bak|backup|archived?|quarantined?)$/;
const OTHER_SOURCE =
  /\.(?:c|cc|cpp|cxx|m|mm|scala|groovy|clj[sc]?|dart|lua|pl|t|r|jl|hs|ml|erl|zig|nim|cr|fs|vb|sh|bash|zsh|ps1|sol|elm|coffee|feature|robot)$/i;
const OTHER_TEST_NAME = /^tests?[._-]|[._-](?:tests?|spec|unittest|SUITE)\.\w+$|[a-z](?:Tests?|Spec|Suite)\.\w+$/;

const splitFolders = (path: string): string[] => path.split("/").slice(0, -1);
const isInTestFolder = (path: string): boolean => splitFolders(path).some((folder) => TEST_FOLDER.test(folder));

/** The name of the file's language, if it is one that we can read. */
export const nameLanguage = (path: string): string | undefined => findLanguage(path)?.name;

const isInstalled = (path: string): boolean => splitFolders(path).some((folder) => INSTALLED_FOLDER.test(folder));

/** Whether the path is installed code or sample data of the tests, which the project's runner does not run. */
export function isForeign(path: string): boolean {
  const folders = splitFolders(path);
  const tests = folders.findIndex((folder) => TEST_FOLDER.test(folder));
  const isSample = tests >= 0 && folders.includes("fixtures", tests);
  return isSample || isInstalled(path) || folders.some((folder) => SAMPLE_FOLDER.test(folder));
}

export const hasTestName = (path: string): boolean => findLanguage(path)?.testFiles.test(posix.basename(path)) ?? false;

/** Source that is named like a test, or lies in a folder of tests. */
export function isTestFile(path: string): boolean {
  const language = findLanguage(path);
  if (!language || isForeign(path)) return false;
  return hasTestName(path) || (language.testsLive !== "by-name" && isInTestFolder(path));
}

/** A test file, or a checking script that a check names. */
export function isTestCode(path: string, commands: readonly string[]): boolean {
  return isTestFile(path) || (nameLanguage(path) !== undefined && hasCheckName(path) && isNamedBy(path, commands));
}

/** Source of tests in a language that we have no grammar for. */
export function isUnreadableTest(path: string): boolean {
  if (!OTHER_SOURCE.test(path) || isForeign(path)) return false;
  return isInTestFolder(path) || OTHER_TEST_NAME.test(posix.basename(path));
}

/**
 * Whether the path is test data. Source in a `fixtures` folder below the top is not, as it may be part of the product.
 */
const isFixture = (path: string): boolean =>
  /^fixtures?\//.test(path) || (!nameLanguage(path) && /\/(?:fixtures?|snapshots)\//.test(`/${path}`));

/** Tests and all that serves only them: helpers, set-up files, mocks, fixtures, snapshots and golden files. */
export function isTestSide(path: string, commands: readonly string[]): boolean {
  if (isInstalled(path)) return false;
  return (
    isTestCode(path, commands) ||
    isUnreadableTest(path) ||
    SUPPORT_FILE.test(posix.basename(path)) ||
    isFixture(path) ||
    splitFolders(path).some((folder) => [TEST_FOLDER, SAMPLE_FOLDER, SUPPORT_FOLDER].some((kind) => kind.test(folder)))
  );
}

/** Whether tests that arrive at `path`, perhaps by a rename, are where runners do not look. */
export function isOutOfSight(path: string, from: string | undefined): boolean {
  const known = from === undefined ? [] : splitFolders(from);
  if (splitFolders(path).some((folder) => PARKING_FOLDER.test(folder) && !known.includes(folder))) return true;
  if (from === undefined || !hasTestName(from) || hasTestName(path)) return false;
  const language = nameLanguage(path) ?? "";
  if (language === "javascript") return posix.dirname(path) === posix.dirname(from);
  return ["python", "java", "ruby", "php"].includes(language);
}

/** Whether a check command has the path as one of its words, perhaps after a `cd`. */
export function isNamedBy(path: string, commands: readonly string[]): boolean {
  return commands.some((command) => {
    const words = listPossiblePaths(command);
    const isAfterCd = (word: string): boolean => words.includes("cd") && path.endsWith(`/${word}`);
    return words.some((word) => word === path || isAfterCd(word)) || (path.includes(" ") && command.includes(path));
  });
}

/** Whether a script is named like a check. A check command may also start the product, which is no test. */
export function hasCheckName(path: string): boolean {
  return /(?:^|[._-])(?:tests?|checks?|verify|validate|ci|smoke|runtests)(?:$|[._-])/i.test(posix.basename(path));
}
