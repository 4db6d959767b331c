import fc from "fast-check";
import { expect, test } from "vitest";
import { formatControl, parseControl } from "../../src/formats/control-file.ts";
import { InputError } from "../../src/lib/errors.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";

const fixture = (name: string) => read(repository, `test/fixtures/control/${name}.md`)!;
const parse = (text: string) => parseControl(text, "control.md");

test("version 1 opens whole, and is what we write", () => {
  const control = {
    active: false,
    iteration: 3,
    maxIterations: 8,
    sessionId: "ses_1a2B",
    completionPromise: "ALL GREEN",
    phase: "fix",
    runId: "20260102-030405-a1b2",
    task: "Fix the failing tests",
  };
  expect(parse(fixture("v1"))).toEqual(control);
  expect(formatControl(control)).toBe(fixture("v1"));
});

test("other tools' files are read", () => {
  expect(parse(fixture("plain"))).toEqual({
    active: true,
    iteration: 2,
    maxIterations: 10,
    task: "Rename the button: 保存\n\n---\nKeep its shortcut.",
  });
  expect(parse(fixture("snake-case").replaceAll("\n", "\r\n"))).toEqual({
    active: true,
    iteration: 1,
    maxIterations: 0,
    completionPromise: "ALL GREEN",
    task: "Get the linter to pass.",
  });
  expect(parse('---\nActive: "No"\nMax-Iterations: "4"\n---')).toEqual({ active: false, maxIterations: 4, task: "" });
});

test("damage is named by its line, the second time too", () => {
  for (const _ of [1, 2])
    expect(() => parse(fixture("status-report"))).toThrow(/^control\.md, line [5-7]: the front matter is not YAML/);
  expect(() => parse("---\nactive: true\nmax_iterations: lots\n---\nTask")).toThrow(
    "line 3: maxIterations must be a whole number",
  );
});

test.each([
  "---js\n{ a: globalThis.evaluated = true }\n---\nTask",
  "---\n---js\n{ a: globalThis.evaluated = true }\n---\nTask",
  "---\nactive: !!js/function 'function () { globalThis.evaluated = true }'\n---\nTask",
])("front matter is never evaluated: %j", (text) => {
  expect(() => parse(text)).toThrow(InputError);
  expect(globalThis.evaluated).toBeUndefined();
});

test("fuzz: any task and promise survive a round trip", () => {
  const text = fc
    .array(
      fc.oneof(fc.constantFrom("---", "\n", "null", "no", "1e3", ": ", "#", '"'), fc.string({ unit: "grapheme" })),
      { minLength: 1 },
    )
    .map((parts) => parts.join("").trim());
  fc.assert(
    fc.property(text, text.filter(Boolean), (task, completionPromise) => {
      expect(parse(formatControl({ task, completionPromise }))).toEqual({ task, completionPromise });
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("fuzz: any file gives a result or a one-line InputError", () => {
  const piece = fc.oneof(
    fc.constantFrom(
      "---\n",
      "\r\n",
      "\n",
      " ",
      "active: ",
      "iteration: ",
      "[",
      "{",
      "&a ",
      "*a ",
      "<<: ",
      "- ",
      "|",
      "!!",
      "true",
      "7",
    ),
    fc.string(),
  );
  fc.assert(
    fc.property(fc.array(piece), fc.constantFrom(1, 1, 1, 5000), fc.boolean(), (pieces, times, closed) => {
      try {
        expect(parse(`---\n${pieces.join("").repeat(times)}${closed ? "\n---\nTask" : ""}`).task).toBeTypeOf("string");
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        expect(error.message).toMatch(/^control\.md, line \d+: .*$/);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
