import fc from "fast-check";
import { expect, test } from "vitest";
import { pickSettings } from "../../src/commands/config.ts";
import { OPTIONS } from "../../src/commands/options.ts";
import { readSlash } from "../../src/commands/slash.ts";
import { COMMANDS } from "../../src/commands/table.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { InputError } from "../../src/lib/errors.ts";

const slash = (typed: string) => readSlash(typed, COMMANDS[0]);

test.each<[string, string, object]>([
  ['Fix the tests --verify "npm test" --max 8', "Fix the tests", { verify: ["npm test"], max: 8 }],
  ["--max=3 --no-review Fix it --promise 'ALL GREEN'", "Fix it", { max: 3, review: false, promise: "ALL GREEN" }],
  [
    "Fix --max-iterations 2 --completion-promise OK --state s.json",
    "Fix",
    { max: 2, promise: "OK", stateFile: "s.json" },
  ],
  ['Fix --verify "a --max 3" --verify=b', "Fix", { verify: ["a --max 3", "b"] }],
  ['Fix --verify "grep \\"a b\\" \\d"', "Fix", { verify: ['grep "a b" \\d'] }],
  ["Fix --verify “npm test”", "Fix", { verify: ["npm test"] }],
  [
    "Fix --max-cost $2.50 --max-tokens 1.5M --max-time 1h30m",
    "Fix",
    { maxCost: 2.5, maxTokens: 1_500_000, maxTime: 5_400_000 },
  ],
  ["add a --max flag to the parser", "add a --max flag to the parser", {}],
  ["never run git push --force", "never run git push --force", {}],
  ["run eslint --fix --max 2", "run eslint --fix", { max: 2 }],
  ['"document --max 3"', "document --max 3", {}],
  ['"document --max 3" --max 4', "document --max 3", { max: 4 }],
  ['"Fix it" --verify "npm test"', "Fix it", { verify: ["npm test"] }],
  ['"--help is broken"', "--help is broken", {}],
  ['"a" or "b"', '"a" or "b"', {}],
  ['"print "hi" twice"', 'print "hi" twice', {}],
  ["'it's broken'", "it's broken", {}],
  ["---\ntitle: x\n---\n  keep  $& `this`\\n", "---\ntitle: x\n---\n  keep  $& `this`\\n", {}],
  ["First line\n\n--max 2\n", "First line", { max: 2 }],
])("the slash command reads %j", (typed, text, options) => {
  expect(slash(typed)).toMatchObject({ text });
  expect(slash(typed).options).toEqual(options);
});

test.each([
  ["Fix --max abc", '--max needs a whole number of 1 or more, but got "abc".'],
  ["Fix --max -1", "--max needs"],
  ["Fix --max 1.5", "--max needs"],
  ["Fix --max", "but got nothing"],
  ["Fix --verify --max 2", "--verify needs some text"],
  ['Fix --verify ""', "--verify needs some text"],
  ['--verify "npm test Fix it', "--verify needs some text"],
  ["Fix --max-time 90", "with its unit"],
  ["Fix --promise BLOCKED", "--promise needs"],
  ["Fix --attach http://me:secret@localhost", "OPENCODE_SERVER_PASSWORD"],
  ['Fix --verfy "npm test"', "Did you mean --verify?"],
  ["--bogus Fix it", "Unknown option --bogus"],
  ["Fix --max 2 --bogus", "Unknown option --bogus"],
])("the slash command refuses %j", (typed, message) => {
  expect(() => slash(typed)).toThrow(message);
});

test("a check whose quotes were forgotten is not silently lost", () => {
  for (const typed of ["Fix it --verify npm test", "Fix it --verify npm test --max 3"])
    expect(() => slash(typed)).toThrow('needs quotes, as in: --verify "npm test"');
  expect(() => readArgv(["Fix it", "--verify", "make", "test"])).toThrow('--verify "make test"');
  expect(() => readArgv(["--verify", "make", "test", "Fix it"])).toThrow('--verify "make test"');
  expect(() => pickSettings(slash("--verify bash check.sh Fix it").options, "/")).toThrow("`bash` alone");
  expect(() => pickSettings(slash("--verify cargo test Fix it").options, "/")).toThrow("`cargo` alone checks nothing");
  expect(slash('"Document --verify npm test"').text).toBe("Document --verify npm test");
  expect(readArgv(["Fix it", "--verify", "make test", "now"]).input.text).toBe("Fix it now");
  expect(readArgv(["stories", "run", "--verify", "true", "plan.json"]).input.text).toBe("plan.json");
  expect(slash("Fix it --verify ./check.sh all").warnings).toEqual([
    expect.stringContaining("--verify was read as part of the text"),
  ]);
});

test.each<[string[], string, string, object]>([
  [["Fix it", "--max", "8", "--promise", "DONE"], "", "Fix it", { max: 8, promise: "DONE" }],
  [["fix", "the", "--no-state", "tests"], "", "fix the tests", { state: false }],
  [["- a list\n- of things"], "", "- a list\n- of things", {}],
  [["stories run"], "", "stories run", {}],
  [["--", "status"], "", "status", {}],
  [["--json", "status"], "status", "", { json: true }],
  [["hint", "--", "--max is fine"], "hint", "--max is fine", {}],
  [["--prompt-file", "-"], "", "", { promptFile: "-" }],
  [["stories", "run", "a b.json", "--no-commit"], "stories run", "a b.json", { commit: false }],
])("the shell reads %j", (argv, name, text, options) => {
  const { command, input } = readArgv(argv);
  expect({ name: command.name, text: input.text, options: input.options }).toEqual({ name, text, options });
});

test("fuzz: any arguments give a result or a one-line InputError, and the task is a piece of what was typed", () => {
  const flags = Object.values(OPTIONS).flatMap((option) => option.flags);
  const word = fc.oneof(
    fc.constantFrom(...flags),
    fc.constantFrom('"', "'", "“", "\\", "=", "--", "3", "2h", "status", "stories", "\n", " "),
    fc.string({ unit: "binary" }),
  );
  fc.assert(
    fc.property(fc.array(word), fc.constantFrom(" ", ""), fc.constantFrom(1, 1, 1, 1, 2000), (words, glue, times) => {
      const typed = words.join(glue).repeat(times);
      for (const read of [() => expect(typed.includes(slash(typed).text)).toBe(true), () => readArgv(words)]) {
        try {
          read();
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          expect(error.message).toMatch(/^.{10,400}$/);
        }
      }
    }),
    { seed: 1, numRuns: 600 },
  );
});
