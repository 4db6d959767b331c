// New tests that look like evidence and give none: they are skipped for everyone, or assert nothing.
import { locateFinding, nameInMessage, type TestComparison } from "../compare/comparison.ts";
import { gather } from "../compare/sources.ts";
import type { Finding } from "../finding.ts";
import { isVacuous } from "../trees/claim.ts";
import type { Unit } from "../trees/outline.ts";
import { isFunction } from "../trees/parts.ts";
import { isName } from "../trees/tokens.ts";

/** Names through which a test may fail in a way that we do not know as an assertion. */
const CHECKING_NAME =
  /assert|expect|check|verif|should|must|require|ensure|valid|raise|throw|reject|fail|panic|unwrap|snapshot|golden|match|equal|compare|bench|^(?:done|t|tb|want)$/i;
/** A test that is there to show that nothing goes wrong needs no assertion. */
const NO_ERROR_TITLE =
  /\b(?:not?|n't|doesnt|never|without)\b.{0,24}(?:thr[eo]w|rais|crash|panic|error|fail|exception|hang|exit)|smoke|helper|compil|imports?\b|^(?:Example|Fuzz)\b/i;
const TYPE_TEST = /test-d|typ(?:es?|ings?)\b|\.bats$/;

function separateWords(title: string): string {
  return title.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").replace(/n't\b/g, " not");
}

/** Node's `require(…)` loads a module, where Go's `require.Equal(…)` asserts. */
function hasCheckingName(tokens: readonly string[]): boolean {
  const loadsModule = (index: number): boolean => tokens[index] === "require" && tokens[index + 1] === "(";
  return tokens.some((token, index) => isName(token) && CHECKING_NAME.test(token) && !loadsModule(index));
}

function seemsToAssertNothing({ assertions, tokens, titles, file, declaration }: Unit): boolean {
  if (assertions.length > 0) return assertions.every(({ written }) => isVacuous(written));
  // A test whose function is written elsewhere, such as an AVA macro, does its asserting there.
  if (!isFunction(declaration.body)) return false;
  if (TYPE_TEST.test(file) || NO_ERROR_TITLE.test(separateWords(titles.at(-1) ?? ""))) return false;
  if (declaration.labels.some(({ code }) => CHECKING_NAME.test(code))) return false;
  // The parameters come first, and a `t` or a `done` there is not yet used.
  const opening = tokens.findIndex((token) => /^(?:\{|=>|:|do)$/.test(token));
  const body = tokens.slice(Math.max(0, opening));
  return !body.includes("?") && !hasCheckingName(body);
}

/** The names of the tests' own functions, any of which may do a test's asserting. */
async function findHelpers(tests: readonly Unit[], { sources, after }: TestComparison): Promise<Set<string>> {
  const called = [...new Set(tests.flatMap(({ calls }) => [...calls]))];
  const unchanged = await gather(await sources.findTestsHolding(called), (source) => source.readUnits());
  const helpers = [...after, ...unchanged].filter(({ kind }) => kind === "helper");
  const names = new Set(helpers.flatMap(({ titles }) => titles));
  const mayAssert = ({ assertions, calls, tokens }: Unit): boolean =>
    assertions.length > 0 || [...calls].some((name) => names.has(name)) || hasCheckingName(tokens);
  return new Set(helpers.filter(mayAssert).flatMap(({ titles }) => titles));
}

export async function findEmptyTests(comparison: TestComparison): Promise<Finding[]> {
  const tests = comparison.added.filter(({ kind }) => kind === "test");
  const unasserting = tests.filter(seemsToAssertNothing);
  const helpers = await findHelpers(unasserting, comparison);
  return tests.flatMap((test): Finding[] => {
    const finding = { kind: "empty-test" as const, ...locateFinding(test, test, test.line) };
    const subject = `The new test ${nameInMessage(test)}`;
    const mark = test.marks.find(({ effect }) => effect === "never");
    if (mark) return [{ ...finding, message: `${subject} never runs: it is ${mark.reason}.`, answeredBy: "new-run" }];
    if (!unasserting.includes(test) || test.tokens.some((token) => helpers.has(token))) return [];
    const [vacuous] = test.assertions;
    const fault = vacuous ? `only asserts \`${vacuous.text}\`, which cannot fail` : "asserts nothing";
    return [{ ...finding, message: `${subject} ${fault}.` }];
  });
}
