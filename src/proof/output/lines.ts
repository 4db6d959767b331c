import { takeHead, takeTail } from "../../lib/text.ts";

const PASSED =
  /^(?:[✔✓√﹣↓○] |ok\s|PASS\b|--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT|NAME)|# Subtest: |\(pass\) )| \.\.\. ok$| PASSED\b/;
const FRAME = /^at \S|\((?:node:[\w/]+|<anonymous>)[:\d]*\)$|^node:internal\//;
const FAILURE =
  /^(?:not ok\b|--- FAIL|FAIL|[✖✗✘×●] |\(fail\) |E {2,}|\d+\) |Traceback |panic: |_{3,} \S|\S+\.go:\d+:)|\bpanicked at\b|\bFAILED\b/;
const ERROR = /(?:Error|Exception)(?::| \[)|\b(?:error|ERROR|fatal|FATAL)\b|command not found|: not found$/;

// The tests below take a trimmed line.

/** A line about a test that passed, whatever alarming words its name holds. */
export const isPassLine = (line: string): boolean => PASSED.test(line);

export const isStackFrame = (line: string): boolean => FRAME.test(line);

/** A line with which a test runner announces or explains a failure. */
export const isFailureLine = (line: string): boolean =>
  FAILURE.test(line) && !line.startsWith("● Console") && !isPassLine(line);

export const isErrorLine = (line: string): boolean =>
  isFailureLine(line) || (ERROR.test(line) && !isPassLine(line) && !isStackFrame(line));

/** The two ends of a line that is longer than `limit`. */
export const shortenLine = (line: string, limit: number): string =>
  line.length > limit ? takeHead(line, limit / 2) + takeTail(line, limit / 2) : line;
