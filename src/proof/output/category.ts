export type FailureCategory =
  "timeout" | "type_error" | "lint_error" | "test_failure" | "build_error" | "verification_rejected" | "unknown";

/**
 * The shapes of tools' own messages, the most telling first. Bare words would mislead: a failing test may be called
 * "timeout" or throw a TypeError, and a passing linter may have printed warnings before the tests failed.
 */
const SIGNS: [FailureCategory, RegExp][] = [
  [
    "timeout",
    /^(?:Error: (?:Test|Hook) timed out in|Error: Timeout of \d+ms exceeded|thrown: "Exceeded timeout of|failureType: 'testTimeoutFailure'|'test timed out after|panic: test timed out|E +Failed: Timeout)/,
  ],
  ["type_error", /\berror:? TS\d+:|^\S+\.pyi?:\d+(?::\d+)?(?::| -) error: |^error\[E0(?:308|277)\]/],
  ["build_error", /^FAIL\s.*\[(?:build|setup) failed\]$/],
  [
    "test_failure",
    /^(?:not ok \d|--- FAIL: |FAIL\s|FAILED |test result: FAILED|[#ℹ] fail [1-9]|[1-9]\d* failing$|\(fail\) |ERROR \S+\.py|AssertionError\b)/,
  ],
  [
    "lint_error",
    /^✖ \d+ problems? \([1-9]|^ESLint found too many|^(?:lint|check|format|ci) ━|^\S+\.py:\d+:\d+: [A-Z]{1,4}\d+ |^[A-Z]{1,4}\d{3} (?:\[\*\] )?[A-Z`]|rust-clippy\/|Code style issues found/,
  ],
  [
    "build_error",
    /^(?:error during build|[✗x] Build failed|[✘X] \[ERROR\]|error: could not compile|error\[E\d+\]|\S+\.go:\d+:\d+: |\S+:\d+:\d+: (?:fatal )?error: |Failed to compile|ERROR in |SyntaxError: )|COMPILATION ERROR/,
  ],
];

/** The category of a check's trimmed lines. It is never "verification_rejected", which is for rejected work. */
export function categorise(lines: readonly string[], failing: number | undefined): FailureCategory {
  const shows = ([category, sign]: [FailureCategory, RegExp]): boolean =>
    (category === "test_failure" && Boolean(failing)) || lines.some((line) => sign.test(line));
  return SIGNS.find(shows)?.[0] ?? "unknown";
}
