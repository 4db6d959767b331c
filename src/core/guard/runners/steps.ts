import { pairUp } from "../bag.ts";
import { hasTestName } from "../paths.ts";
import type { Step } from "./shell.ts";

const RUNNER =
  /(?:^|[ /])(vitest|jest|mocha|ava|tap|jasmine|pytest|unittest|tox|nox|gotestsum|(?:go|cargo|deno|bun|playwright) test|cargo nextest|--test(?= |$)|(?:npm|pnpm|yarn|make)(?: run)? test\S*|tsc|eslint|biome|ruff|mypy|go vet|cargo clippy)(?:\.js)?(?= |$)/;
const COMPARISON = /^(?:grep|diff|cmp|test|\[\[?|exit)$/;
const NARROWING =
  /^(?:--(?:pass-?[wW]ith-?[nN]o-?[tT]ests|test-?[nN]ame-?[pP]attern|test-skip-pattern|test-only|testPathPatterns?|f?grep|invert|deselect|skip|shard|changed|onlyChanged|lf|last-failed|collect-only|co|no-run|listTests|dry-run|pass-on-failing-test-suite|version|help|exit-zero)|-(?:run|skip|short|list))$/;
const NARROWING_BY_RUNNER: Record<string, RegExp> = {
  vitest: /^-t$/,
  jest: /^-[to]$/,
  "bun test": /^-t$/,
  mocha: /^-[gfi]$/,
  pytest: /^-[km]$/,
  unittest: /^-k$/,
  "cargo test": /^--(?:lib|bins?|doc|test)$/,
};
const EXCLUDING = /^--(?:exclude|ignore|ignore-glob|testPathIgnorePatterns)$/;
const NOT_TESTS =
  /node_modules|\b(?:dist|build|out|coverage|fixtures?|helpers?|support|setup|utils?|mocks?|testdata|results)\b/;

/** Tests that this run added, which a runner may be told to leave to another. */
export type NewTests = readonly string[];

const text = (step: Step): string => step.words.join(" ");
const runnerOf = (step: Step): string | undefined =>
  step.words.includes("install") ? undefined : RUNNER.exec(text(step))?.[1];
const namedFiles = (step: Step): string[] => step.words.filter((word) => hasTestName(word) && !word.includes("*"));

/** Whether leaving out this path or pattern plainly leaves out tests that were there at the start. */
export function hidesTests(pattern: string, newTests: NewTests): boolean {
  if (!/(?<![a-z])(?:test|spec)/i.test(pattern) || NOT_TESTS.test(pattern)) return false;
  const pieces = pattern.replace(/<rootDir>|^\.\/|[\\$^]/g, "").split(/\*+\/?/);
  const isSpecific = pieces.some((piece) => /[a-z]/.test(piece.replace(/tests?|spec|src|\.\w{2,3}$/g, "")));
  return !isSpecific || !newTests.some((path) => pieces.every((piece) => `/${path}/`.includes(piece)));
}

/** The options that make a runner run fewer tests, or pass without them, each with its value. */
export function narrowingOptions(words: readonly string[], runner: string, newTests: NewTests): string[] {
  const own = words.slice(words.indexOf(runner) + 1);
  return own.flatMap((word, index) => {
    const [flag = "", ...attached] = word.split("=");
    const next = own[index + 1] ?? "";
    const value = attached.length > 0 ? attached.join("=") : next.startsWith("-") ? "" : next;
    const narrows = EXCLUDING.test(flag)
      ? hidesTests(value, newTests)
      : NARROWING.test(flag) || NARROWING_BY_RUNNER[runner]?.test(flag);
    const takesValue = /^-\w$|[pP]attern|grep|select|skip|^-run|ignore|exclude/.test(flag);
    return narrows ? [takesValue ? `${flag} ${value}`.trim() : flag] : [];
  });
}

function narrowing(before: Step, after: Step, newTests: NewTests): string | undefined {
  const options = (step: Step): string[] => narrowingOptions(step.words, runnerOf(step) ?? "", newTests);
  const sameRunner = runnerOf(before) === runnerOf(after);
  const added = options(after).find((option) => !options(before).includes(option));
  if (added && (sameRunner || options(before).length === 0)) return `added ${added}`;
  if (before.words.includes("./...") && sameRunner && !text(after).includes("...")) return "left out packages";
  const [had, has] = [new Set(namedFiles(before)), namedFiles(after)];
  const isFewer = had.size === 0 || (has.length < had.size && has.every((file) => had.has(file)));
  return has.length > 0 && isFewer && !text(after).includes("*") ? "ran only some test files" : undefined;
}

/**
 * How the new steps check less than the old ones, if that is plain.
 * `isCheck` says that the script is there to check, so that its comparisons count as well as its test runners.
 */
export function weakening(
  before: readonly Step[],
  after: readonly Step[],
  isCheck: boolean,
  newTests: NewTests,
): string | undefined {
  const counted = before.filter((step) => !step.ignored);
  if (isCheck && counted.length > 0 && after.every((step) => step.ignored)) {
    return after.length === 0 ? "left nothing that can fail" : "ignored its failures";
  }
  const { lost, gained } = pairUp(counted, after, [(step) => `${step.ignored} ${text(step)}`]);
  const checks = lost.filter((step) => runnerOf(step) || (isCheck && COMPARISON.test(step.words[0] ?? "")));
  const live = gained.filter((step) => !step.ignored);
  const runnersIgnored = new Set(gained.filter((step) => step.ignored).map((step) => runnerOf(step) ?? text(step)));
  const liveRunners = live.map((step) => ({ step, runner: runnerOf(step) })).filter(({ runner }) => runner);
  for (const step of checks.slice(0, 50)) {
    const runner = runnerOf(step);
    const same = liveRunners.filter((candidate) => candidate.runner === runner);
    if (same.length === 0 && runnersIgnored.has(runner ?? text(step))) return "ignored its failures";
    if (live.length === 0) return "dropped a step";
    // Several new steps may share the old one's tests between them.
    const [only, another] = same.length > 0 ? same : liveRunners;
    const how = runner && only && !another ? narrowing(step, only.step, newTests) : undefined;
    if (how) return how;
  }
  return undefined;
}
