import { expect, test } from "vitest";
import { resolveSettings } from "../../src/commands/config.ts";
import { SETTING_NAMES } from "../../src/commands/options.ts";
import { readSlash } from "../../src/commands/slash.ts";
import { COMMANDS, runCommand } from "../../src/commands/table.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { InputError } from "../../src/lib/errors.ts";
import { type Host, SILENT } from "../../src/lifecycle/host.ts";
import { MODE_SETTINGS } from "../../src/modes/settings.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { dryWarnings } from "../support/dry-run.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { inProcess } from "../support/in-process.ts";
import { useScratchState } from "../support/records.ts";

useScratchState();

const project = (config?: object) =>
  gitProject({
    "package.json": '{ "scripts": { "test": "node --test" } }',
    ...storyFile(story("one")),
    ...(config && { ".opencode/ralph.json": JSON.stringify(config) }),
  });
const words = (line: string) => line.split(" ");

test.each([
  ["Work --commit", "--commit"],
  ["Work --no-commit", "--no-commit"],
  ["Work --setup true", "--setup"],
  ["Work --parallel 2", "--parallel"],
  ["Work --attempts 2", "--attempts"],
  ["Work --light-model a/b", "--light-model"],
  ["Work --no-review --review-model a/b", "--review-model"],
  ["Work --no-review --max-reviews 2", "--max-reviews"],
  ["Work --no-verify --verify-timeout 1m", "--verify-timeout"],
  ["Work --no-verify --allow-test-changes", "--allow-test-changes"],
  ["Work --ask-timeout 1m", "--ask-timeout"],
  ["Work --no-state --state-file s.json", "--state-file"],
  ["Work --sandbox-allow /", "--sandbox-allow"],
  ["Work --max 1 --escalate-model a/b", "--escalate-model"],
  ["Work --runtime codex --sandbox read-only --auto", "--auto"],
  ["Work --runtime codex --max-cost 5 --max-tokens 1M", "--max-cost"],
  ["Work --silence-timeout 1m", "--silence-timeout"],
  ["stories run --check-every 2", "--check-every"],
  ["stories run --promise OK", "--promise"],
  ["stories run --no-fresh", "--no-fresh"],
  ["stories run --setup true", "--setup"],
  ["stories run --light-model a/b", "--light-model"],
  ["Work --no-detect --known-failures", "--known-failures"],
  ["super Build --promise OK", "--promise"],
  ["super Build --plan-only --parallel 2", "--parallel"],
  ["super --plan prd.json --oneshot", "--oneshot"],
])("`%s` gets a notice of %s", async (line, flag) => {
  expect(await dryWarnings(project(), words(line))).toEqual([expect.stringMatching(`^${flag} has no effect: .+\\.$`)]);
});

test.each([
  "Work --verify true --verify-timeout 1m --allow-test-changes --promise OK --no-fresh --max-cost 1 --auto",
  "Work --runtime codex --sandbox workspace-write --auto --max-tokens 1M",
  "Work --runtime codex --max-cost none",
  "Work --runtime claude --max-cost 1 --review-model opus --max-reviews 2",
  "stories run --verify true",
  "stories run --no-detect --require-tests",
  "Work --no-detect --verify true --require-tests",
  "super Build --no-detect --require-tests",
  "stories run --parallel 2 --setup true --attempts 2 --commit --fresh",
  "super Build --light-model a/b --verify true --verify-timeout 1m --no-commit",
])("all of `%s` takes effect", async (line) => {
  expect(await dryWarnings(project(), words(line))).toEqual([]);
});

test.each<[string, object | undefined, RegExp]>([
  ["Work --sandbox read-only", undefined, /^--sandbox cannot take effect: OpenCode has no sandbox of its own\. Use/],
  ["stories run --runtime claude --sandbox read-only", undefined, /Claude Code has no sandbox/],
  [
    "super Build --attach http://127.0.0.1:1",
    { sandbox: "workspace-write" },
    /^The setting "sandbox" cannot take effect/,
  ],
  ["Work --runtime claude", { runtime: "codex", sandbox: "read-only" }, /"sandbox" cannot take effect/],
  ["Work --runtime codex --max-cost 5", undefined, /Codex reports no price\. Add a budget such as --max-tokens/],
  ["Work --runtime codex --max-cost 5 --max-time 1h", undefined, /limit only the time: --max-cost none\.$/],
  ["Work --review-runtime codex --max-cost 5", undefined, /Codex reports no price/],
  ["Work", { maxCost: null }, /"maxCost" needs US dollars.*or none, but got null/],
  ["Work --runtime codex", { maxCost: 5 }, /"maxCost" cannot take effect/],
  ["Work --runtime gemini --max-cost 5", undefined, /Gemini CLI reports no price/],
  ["Work --no-verify --require-tests", undefined, /there is no check to run the tests/],
  ["Work --no-detect", { requireTests: true }, /"requireTests" cannot take effect/],
  ["super Build --plan-only --worktree", undefined, /Add --no-worktree/],
  ["Work --runtime acp", undefined, /needs a command.*--agent-command/],
  ["Work --review-runtime acp", undefined, /needs a command.*--agent-command/],
  ["Work --agent-command agent", undefined, /Add --runtime acp/],
  ["Work --runtime codex --agent build", undefined, /--agent .* is for OpenCode/],
  ["Work --runtime claude --attach http://127.0.0.1:1", undefined, /--attach .* is for OpenCode/],
  ["stories run prd.json --file other.json", undefined, /both "prd.json" and --file/],
])("`%s` with the config %j is refused, and leaves no run", async (line, config, message) => {
  const directory = project(config);
  for (const more of [[], ["--dry-run"]]) {
    const error = await inProcess(directory, ...words(line), ...more).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
  }
  expect(await inProcess(directory, "runs")).toContain("No Ralph run");
});

test("every setting is taken by some mode", () => {
  const taken = Object.values(MODE_SETTINGS).flatMap(({ takes }) => takes);
  expect(new Set(taken)).toEqual(new Set(SETTING_NAMES));
});

test("--require-tests is not refused in a project whose checks may be found later", async () => {
  const warnings = await dryWarnings(gitProject(), words("Work --require-tests --known-failures"));
  expect(warnings).not.toContainEqual(expect.stringContaining("has no effect"));
});

test("a standing setting for another mode does not nag, but one that no mode can use as it stands does", async () => {
  const directory = project({ attempts: 2, commit: false, promise: "OK", lightModel: "a/b", setup: "npm ci" });
  expect(await dryWarnings(directory, ["Work"])).toEqual([]);
  expect(await dryWarnings(directory, words("stories run --parallel 2"))).toEqual([]);
  expect(await dryWarnings(directory, words("stories run"))).toEqual([
    expect.stringContaining('"setup" has no effect'),
  ]);
});

test("the sandbox that OpenClaw fills in asks nothing of another runtime, but one that was chosen does", async () => {
  const directory = project();
  const defaults = { runtime: "claude", sandbox: "workspace-write", commit: true, max: 20 };
  expect(await dryWarnings(directory, words("stories run"), { defaults })).toEqual([
    'The setting "sandbox" has no effect: Claude Code has no sandbox of its own.',
  ]);
  expect(() => resolveSettings({}, { directory, defaults: { ...defaults, sandbox: "read-only" } })).toThrow(
    "no sandbox",
  );
  expect(resolveSettings({}, { directory, defaults, place: "opencode" }).sandbox).toBe("workspace-write");
  expect(resolveSettings({ runtime: "codex", maxCost: 1 }, { directory }).runtime).toBe("codex");
});

test("inside OpenCode an ask waits for the person, unless --auto answers it", async () => {
  const line = words("Work --ask-timeout 1m");
  expect(await dryWarnings(project(), line, { place: "opencode" })).toEqual([]);
  expect(await dryWarnings(project(), [...line, "--auto"], { place: "opencode" })).toHaveLength(1);
});

test("outside git, --commit has nothing to commit to", async () => {
  expect(await dryWarnings(scratch(), words("super Build --commit"))).toEqual([expect.stringContaining("outside git")]);
});

test("a start and a resume say their notices as they begin, and the report keeps them", async () => {
  const directory = project();
  const said: string[] = [];
  const agent = { turn: async () => ({ ended: "replied", text: "More.", earlierText: "" }), close: async () => 0 };
  const presenter = { ...SILENT, notice: ({ text }) => said.push(text) };
  const host = { directory, place: "opencode", presenter, openOpenCode: async () => agent } as Host;
  for (const [slash, typed] of [
    ["ralph-loop", "Work --max 1 --parallel 2"],
    ["ralph-resume", "--max 2 --attempts 2 --json"],
  ]) {
    const command = COMMANDS.find((each) => each.slash === slash)!;
    await (await runCommand(command, readSlash(typed, command), host)).live.stopped;
  }
  expect(said.flatMap((text) => /^(\S+) has no effect/.exec(text)?.[1] ?? [])).toEqual([
    "--parallel",
    "--attempts",
    "--json",
  ]);
  expect(await inProcess(directory, "report")).toMatch(/Note: --parallel has no effect[^]*Note: --attempts has no/);
});

test("a resume is held to the same table, for the run's own settings too", async () => {
  const directory = gitProject(storyFile(story("two")));
  await inProcess(directory, ...words("stories run --max 1 --max-cost 5 --no-commit"));
  const resume = (line: string) => dryWarnings(directory, words(`resume --max 3 ${line}`));
  await expect(inProcess(directory, ...words("resume --max 3 --sandbox read-only"))).rejects.toThrow("no sandbox");
  await expect(resume("--runtime codex")).rejects.toThrow("--max-cost cannot take effect");
  expect(await resume("--runtime codex --max-tokens 1M")).toEqual([expect.stringMatching(/^--max-cost has no/)]);
  expect(await resume("--commit")).toEqual([expect.stringContaining("the run began without commits")]);
});

test("the dry run of a resume shows the stories as they are now", async () => {
  const directory = gitProject(storyFile(story("a", { validationCommand: undefined })));
  await inProcess(directory, ...words("stories run --verify false --max 1"));
  await inProcess(directory, ...words("stories edit a --title New"));
  await inProcess(directory, ...words("stories add Later"));
  const shown = await inProcess(directory, ...words("resume --max 5 --dry-run"));
  expect(shown).toMatch(/1\. +a +New +false\n 2\. +\S+ +Later[^]*## Task\nNew\n/);
});

test("the dry run of a resume shows a loop's edited task", async () => {
  const directory = gitProject();
  await inProcess(directory, ...words("Work --verify false --max 1"));
  writeFiles(directory, { ".opencode/ralph-loop.local.md": "---\nmaxIterations: 4\n---\nAnother task\n" });
  expect(await inProcess(directory, "resume", "--dry-run")).toContain("Another task");
});

test.each([
  ["stop", '"ralph-loop pause" or "ralph-loop cancel"'],
  ["Kill --run 12ab", '"ralph-loop cancel"'],
  ["list --json", '"ralph-loop runs"'],
  ["watch", '"ralph-loop logs"'],
  ["--max 5 continue", '"ralph-loop resume"'],
  ["version", '"ralph-loop --version"'],
  ["super status", '"ralph-loop status"'],
  ["storeis run", '"ralph-loop stories"'],
])("`ralph-loop %s` gets a suggestion", (line, suggestion) => {
  expect(() => readArgv(words(line))).toThrow(suggestion);
});

test.each(["-- stop", "stop the leak", "list -- users", "Refactor", "super refactor", "super -- list", "hint stop"])(
  "`ralph-loop %s` keeps its words",
  (line) => {
    expect(readArgv(words(line)).input.text).toBe(line.replace(/^(super|hint) /, "").replace("-- ", ""));
  },
);

test("in a slash command, quotes make a command's name a task", () => {
  const slash = (typed: string, name = "ralph-loop") =>
    readSlash(typed, COMMANDS.find((command) => command.slash === name)!).text;
  for (const typed of ["stop", "stop --run 12ab", "--max 2 Stop"])
    expect(() => slash(typed)).toThrow('"/ralph-pause" or "/cancel-ralph"? To make it a task, put it in quotes.');
  expect(() => slash("status", "super-ralph")).toThrow('"/ralph-status"');
  expect(() => slash("logs -f")).toThrow('"ralph-loop logs"');
  expect({ quoted: slash('"stop"'), inSentence: slash("stop the leak"), inHint: slash("stop", "ralph-hint") }).toEqual({
    quoted: "stop",
    inSentence: "stop the leak",
    inHint: "stop",
  });
});
