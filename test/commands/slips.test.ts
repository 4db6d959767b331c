import { join } from "node:path";
import { expect, test } from "vitest";
import { readSlash } from "../../src/commands/slash.ts";
import { COMMANDS } from "../../src/commands/table.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { InputError } from "../../src/lib/errors.ts";
import { gitProject } from "../support/files.ts";
import { inProcess, ralph } from "../support/in-process.ts";
import { useScratchState } from "../support/records.ts";

useScratchState();

test.each([
  ["stop all", "ralph-loop pause"],
  ["stop the loop now", "ralph-loop pause"],
  ["list runs", "ralph-loop runs"],
  ["merge", "ralph-loop report"],
  ["approve it", "ralph-loop report"],
  ["frobnicate --max 3", "ralph-loop help"],
  ["cherry-pick", "ralph-loop help"],
  ["shwo", "ralph-loop show"],
  ["prd.json", "ralph-loop stories run"],
])("`ralph-loop %s` suggests %s", (line, suggestion) => {
  expect(() => readArgv(line.split(" "))).toThrow(`Did you mean "${suggestion}"`);
});

test.each([
  [["stop", "the", "crash"]],
  [["stop all"]],
  [["--", "stop", "all"]],
  [["fix", "it"]],
  [["--", "merge"]],
  [["show the totals"]],
  [["--", "show", "the", "totals"]],
])("%j is a task", (argv) => {
  expect(readArgv(argv).command.name).toBe("");
});

test.each([
  ["show two", /no Ralph run/i],
  ["show the totals", /takes only <n> and options.*put them all in quotes/],
  ["rewind the tape", /put them all in quotes/],
  ["report the bug", /put them all in quotes/],
  ["prove the theorem", /takes only options.*put them all in quotes/],
  ["pr template needs a checklist", /put them all in quotes/],
  ["logs 3", /takes only options/],
])("`ralph-loop %s` is that command with wrong arguments, and starts no run", async (line, message) => {
  const directory = gitProject();
  const error = await inProcess(directory, ...line.split(" ")).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
  expect(await inProcess(directory, "runs")).toContain("No Ralph run");
});

test("in a slash command too, a single lower-case word is a task only in quotes", () => {
  expect(() => readSlash("frobnicate --max 3", COMMANDS[0])).toThrow('Did you mean "/ralph-help"');
  expect(readSlash('"frobnicate" --max 3', COMMANDS[0]).text).toBe("frobnicate");
});

test("a config key that spells a flag gets the name of its setting", async () => {
  const directory = gitProject({ ".opencode/ralph.json": '{"maxIterations": 1}' });
  await expect(ralph(directory, ["Do the work", "--dry-run"])).rejects.toThrow('Did you mean "max"?');
});

test.each([
  [".opencode/ralph.json", "pkg", /The settings in .*ralph\.json do not apply here/],
  [".opencode/ralph.jsonc", ".", /ralph\.jsonc is not read/],
])("%s gets a notice in %s", async (file, folder, notice) => {
  const directory = gitProject({ [file]: '{"max": 1}', "pkg/a": "" });
  const { json } = await ralph(join(directory, folder), ["Do the work", "--no-verify", "--dry-run"]);
  expect(json.warnings).toEqual([expect.stringMatching(notice)]);
});
