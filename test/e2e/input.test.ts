import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { scratchEnv } from "../support/opencode.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";

const { root } = inject("package") as { root: string };
const CONTROL = ".opencode/ralph-loop.local.md";
const fixture = (name: string) => read(repository, `test/fixtures/control/${name}`)!;

/** The executable with no `opencode` on the PATH, so nothing here can reach a model. */
function offline(files: Record<string, string> = {}, programs: string[] = []) {
  const [env, directory] = [scratchEnv(programs), gitProject(files)];
  return { env, directory, ralph: (...args: string[]) => spawnRalph(root, env, directory, args).ended };
}

test.each<[string[], Record<string, string>, number, RegExp]>([
  [[], {}, 2, /The task is empty/],
  [["Fix", "--max", "0"], {}, 2, /--max needs a whole number of 1 or more, but got "0"/],
  [["Fix", "--verfy", "x"], {}, 2, /Unknown option --verfy\. Did you mean --verify\?/],
  [["stauts"], {}, 2, /Did you mean "ralph-loop status"/],
  [["status", "of", "the", "build"], {}, 2, /put them all in quotes/],
  [["--prompt-file", "missing.md"], {}, 2, /no file .*missing\.md/],
  [["Fix", "--verify", "auto"], {}, 2, /found no test command/],
  [["Fix", "--model", "opus"], {}, 2, /provider\/model/],
  [["Fix", "--state-file", "README.md/state.json"], {}, 2, /cannot be written.*--no-state/],
  [["Fix", "--state-file", "README.md"], {}, 2, /would be overwritten/],
  [
    ["Fix"],
    { ".opencode/ralph.json": '{"maxCots": 1}' },
    2,
    /ralph\.json: unknown setting "maxCots"\. Did you mean "maxCost"/,
  ],
  [["Fix"], { ".opencode/ralph.json": '{\n"max": }' }, 2, /ralph\.json, line 2, column 8/],
  [["Fix"], {}, 1, /opencode is not on the PATH\. Install it/],
  [["resume"], { [CONTROL]: fixture("no-task.md") }, 2, /has no task/],
  [["resume"], { [CONTROL]: fixture("status-report.md") }, 2, /ralph-loop\.local\.md, line [5-7]:/],
  [
    ["resume"],
    { [CONTROL]: "---js\n{ x: require('fs').writeFileSync('ran', '') }\n---\nTask" },
    2,
    /line 1: expected YAML front matter/,
  ],
  [["stories", "run"], { "prd.json": '{"stories": []}' }, 2, /prd\.json.*no stories/],
  [["super", "Build", "--brainstorm"], {}, 2, /no terminal/],
  [["undo", "1"], {}, 2, /no Ralph run/],
])("%j gets one line, starts nothing and loses nothing", async (args, files, code, message) => {
  const { ralph, directory } = offline(files);
  const result = await ralph(...args);
  expect(result).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(message) });
  expect(result.stderr).toMatch(/^ralph-loop: .*\n$/);
  expect(git(directory, "status", "--short", "--ignored")).toBe("");
  expect((await ralph("runs", "--json")).json).toEqual([]);
});

test("an unsupported OpenCode fails the doctor", async () => {
  const bin = scratch();
  writeFiles(bin, { opencode: "#!/bin/sh\necho 0.15.3\n" });
  chmodSync(join(bin, "opencode"), 0o755);
  expect(await offline({}, [bin]).ralph("doctor")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +opencode +OpenCode 0\.15\.3 is not supported/),
  });
});

test("the doctor names a fault in the settings once", async () => {
  const { json } = await offline({}).ralph("doctor", "--runtime", "acp", "--json");
  const naming = json.checks.filter(({ detail }) => detail.includes("--agent-command"));
  expect(naming).toMatchObject([{ name: "settings", result: "FAIL" }]);
});

test("a dry run shows the settings and the prompt of each mode, and writes nothing", async () => {
  const { ralph, directory, env } = offline({
    "package.json": '{"scripts":{"test":"vitest"}}',
    [CONTROL]: fixture("snake-case.md"),
    ...storyFile(story("b", { priority: 1, dependsOn: ["a"] }), story("a", { priority: 2 })),
  });
  expect((await ralph("Fix it", "--verify=auto", "--max-time", "1h30m", "--dry-run", "--json")).json).toMatchObject({
    settings: { verify: ["npm test"], maxTime: 5_400_000, max: 20 },
    prompt: expect.stringMatching(/^\[Ralph worker · iteration 1\/20\]\n\n## Task\nFix it\n/),
  });
  expect((await ralph("resume", "--dry-run")).stdout).toMatch(
    /promise: ALL GREEN\n.*no limit \(0\)[^]*iteration 2\/20/,
  );
  expect((await ralph("stories", "run", "--dry-run", "--json")).json).toMatchObject({
    order: ["a", "b"],
    prompt: expect.stringContaining("a · attempt 1/3"),
  });
  expect((await ralph("super", "Build it", "--dry-run")).stdout).toContain("[Ralph planner · plan]");
  expect((await ralph("super", "--plan", "prd.json", "--dry-run")).stdout).toContain("[Ralph tester · a]");
  expect(git(directory, "status", "--short", "--ignored")).toBe("");
  expect(existsSync(join(env.HOME, ".local"))).toBe(false);
});

test("stories init, add, edit and status keep a story file", async () => {
  const { ralph } = offline();
  await ralph("stories", "init", "Shelf");
  const { storyId: first } = (await ralph("stories", "add", "List books", "--criteria", "Sorted", "--json")).json;
  const { storyId: second } = (
    await ralph("stories", "add", "Lend a book", "--depends-on", first, "--priority", "1", "--json")
  ).json;
  expect((await ralph("stories", "status", "--json")).json).toMatchObject({
    projectName: "Shelf",
    pending: 2,
    nextStory: { id: first },
  });
  await ralph("stories", "edit", first, "--passes");
  expect((await ralph("stories", "status")).stdout).toMatch(
    new RegExp(`^Shelf · 1 of 2 done\\n[^]*Next: ${second} Lend a book\\n$`),
  );
  expect((await ralph("stories", "init")).code).toBe(2);
});

test("install and uninstall keep the user's config, comments and options", async () => {
  const { ralph, env } = offline();
  const file = ".config/opencode/opencode.jsonc";
  const original =
    '{\r\n\t// Mine\r\n\t"plugin": [\r\n\t\t// Keep this\r\n\t\t"other"\r\n\t],\r\n\t"model": "a/b", // best\r\n}\r\n';
  writeFiles(env.HOME, { [file]: original });
  await ralph("install");
  const installed = read(env.HOME, file);
  expect(installed).toMatch(/\/\/ Keep this\r\n\t\t"other",\r\n\t\t"file:.*ralphproof"\r\n/);
  await ralph("install");
  expect(read(env.HOME, file)).toBe(installed);
  await ralph("uninstall");
  expect(read(env.HOME, file)).toBe(original);

  writeFiles(env.HOME, { [file]: '{ "plugin": [["ralphproof@0.0.1", { "max": 3 }]] }' });
  await ralph("install");
  expect(JSON.parse(read(env.HOME, file)!).plugin).toEqual([[expect.stringMatching(/^file:/), { max: 3 }]]);
  writeFiles(env.HOME, { [file]: "{ oops" });
  expect(await ralph("install")).toMatchObject({ code: 2, stderr: expect.stringContaining("line 1") });
  expect(read(env.HOME, file)).toBe("{ oops");
});
