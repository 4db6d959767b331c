// What the checks' lists of tests say, for the reviewer and about its citations.
import { type CitedTests, normalizeWords, readCitedTest } from "../core/review/evidence.ts";
import type { RequirementLine } from "../core/review/reply.ts";
import type { TestResult } from "../proof/ledger.ts";
import { identifyTest, listWithOutcome, spellFullName } from "../proof/names.ts";
import type { ActionContext } from "./context.ts";
import { openChecker } from "./run-checks.ts";

/** The tests that pass now and did not exist when the task began. A check with no list from then adds none. */
export function listNewTests(context: ActionContext): string[] {
  const { run, task, store } = context;
  const { remembered } = openChecker(context).forProof;
  return task.verdicts.lastChecks.flatMap(({ id, command }) => {
    const atStart = run.baseline?.find((check) => check.command === command);
    const before = remembered(task.files.base, command) ?? (atStart && store.testRuns.load(atStart.id));
    if (!before) return [];
    const old = new Set(before.ledger?.tests.map(identifyTest));
    const passed = listWithOutcome(store.testRuns.load(id)?.ledger, "passed");
    return passed.filter((test) => !old.has(identifyTest(test))).map(spellFullName);
  });
}

/** A test is cited by its own title, with or without its file and its groups. Its file alone cites all its tests. */
function isCited(words: string, test: TestResult): boolean {
  const { file, titles } = test;
  const title = normalizeWords(titles.at(-1) ?? "");
  const names = [
    title,
    normalizeWords(titles.join(" ")),
    normalizeWords(spellFullName(test)),
    normalizeWords(file ?? ""),
  ];
  if (names.includes(words)) return true;
  const surroundings = normalizeWords(`${test.scope ?? ""} ${spellFullName(test)}`);
  const others = words.replace(title, " ").trim().split(" ");
  return title.trim() !== "" && words.includes(title) && others.every((word) => surroundings.includes(` ${word} `));
}

export function lookUpCitedTests({ task, store }: ActionContext, lines: readonly RequirementLine[]): CitedTests {
  const cited = lines.flatMap((line) => {
    const words = normalizeWords(readCitedTest(line) ?? "");
    return words.trim() === "" ? [] : { evidence: line.evidence, words };
  });
  const checks = cited.length > 0 ? task.verdicts.lastChecks.filter(({ tree }) => tree === task.files.tree) : [];
  const tests = checks.flatMap(({ id }) => store.testRuns.load(id)?.ledger?.tests ?? []);
  const outcomes: CitedTests = {};
  for (const { evidence, words } of cited) {
    const found = new Set(tests.filter((test) => isCited(words, test)).map(({ outcome }) => outcome));
    const isPassedCheck = checks.some(
      ({ command, standing }) => standing === "passed" && normalizeWords(command) === words,
    );
    if (found.has("passed") !== found.has("failed")) outcomes[evidence] = found.has("passed") ? "passed" : "failed";
    else if (isPassedCheck) outcomes[evidence] = "passed";
  }
  return outcomes;
}
