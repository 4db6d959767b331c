import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getOpenCodeConfigFolder } from "../../src/adapters/disk/folders.ts";
import type { Check } from "../../src/checks/result.ts";
import { BACKLOG_POLICY } from "../../src/core/policy.ts";
import { newRun } from "../../src/core/run.ts";
import { settingsSchema } from "../../src/core/settings.ts";
import { newTask, type Task } from "../../src/core/task.ts";
import { buildReviewPrompt } from "../../src/prompts/reviewer.ts";
import { resultFor } from "../core/play.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { wideOnly } from "../support/wide.ts";
import { loop, stories, type Turn, useScratchHome } from "./scenario.ts";

useScratchHome();

type Files = Record<string, string>;
const lines = (count: number, word: string) => Array.from({ length: count }, (_, n) => `${word}_line_${n};\n`).join("");
const many = (count: number, file: (n: number) => [string, string]): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => file(n)));
const SOURCE = { "src/z.js": lines(400, "source") };

/** The reviewer's prompt after the worker has written the files. */
async function promptAfter(written: Files, before: Files = {}) {
  const directory = gitProject(before);
  const { prompts } = await loop(directory, {}, { worker: () => writeFiles(directory, written) });
  return prompts("reviewer")[0];
}

test.each<[string, Files, RegExp]>([
  [
    "a lock file",
    { "package-lock.json": lines(30_000, "bulk") },
    /package-lock\.json \(added, \+30000 -0, looks generated, over 60000 characters, not shown\)/,
  ],
  ...wideOnly(
    [
      "a minified file",
      { "a.min.js": "x();".repeat(200_000) },
      /a\.min\.js \(.*over 60000 characters, shown in part\)/,
    ],
    ["a huge file of any name", { "a/data.json": lines(30_000, "bulk") }, /a\/data\.json \(.*shown in part\)/],
    [
      "hundreds of vendored files",
      many(600, (n) => [`a/vendor/${n}.js`, lines(90, "bulk")]),
      /570 more files in a\/vendor\//,
    ],
    [
      "hundreds of files of any name",
      many(600, (n) => [`a/m${n}/index.js`, lines(90, "bulk")]),
      /more files elsewhere/,
    ],
    [
      "marked files beside the source",
      many(20, (n) => [`src/api${n}.js`, `// @generated\n${lines(900, "bulk")}`]),
      /src\/api19\.js \(.*looks generated.*shown in part\)/,
    ],
  ),
])("the source is shown whole beside %s", async (_, files, named) => {
  const prompt = await promptAfter({ ...files, ...SOURCE });
  expect(prompt).toContain("- src/z.js (added, +400 -0)\n");
  expect(prompt).toContain(lines(400, "+source"));
  expect(prompt).toMatch(named);
  expect(prompt.length).toBeLessThan(85_000);
});

test.each<[string, Files]>([
  ["a generated name", { "dist/a.min.js": "cheat();\n" }],
  ["a NUL", { "a.js": "// \0\ncheat();\n" }],
  ...wideOnly(
    ["a lock file's name", { "a.lock": "cheat();\n" }],
    ["a generator's notice", { "a.js": `// @generated DO NOT EDIT\n${lines(200, "bulk")}cheat();\n` }],
    ["an attribute", { ".gitattributes": "a.js -diff linguist-generated\n", "a.js": "cheat();\n" }],
    ["a long line above it", { "a.js": `// ${"x".repeat(100_000)}\ncheat();\n` }],
    ["text that masking shrinks", { "a.js": `// Bearer 1${"x".repeat(7000)}\n`.repeat(50), "b.js": "cheat();\n" }],
  ),
])("code is not hidden by %s", async (_, files) => {
  expect(await promptAfter({ ...files, "yarn.lock": lines(30_000, "bulk") })).toContain("\n+cheat();\n");
});

test("source that does not fit is cut evenly, and each cut is named", async () => {
  const prompt = await promptAfter(many(3, (n) => [`src/${n}.js`, lines(2000, `file${n}`)]));
  for (const n of [0, 1, 2]) {
    expect(prompt).toMatch(new RegExp(`src/${n}\\.js \\(added, \\+2000 -0, \\d+ characters, shown in part\\)`));
    expect(prompt).toContain(`+file${n}_line_900;`);
  }
});

test("a moved file is shown as a rename", async () => {
  const { prompts } = await loop(
    gitProject(SOURCE),
    {},
    { worker: ({ sh }) => sh("mv src/z.js y.js; seq 9999 > a.lock") },
  );
  expect(prompts("reviewer")[0]).toContain("- y.js (renamed from src/z.js)\n");
  expect(prompts("reviewer")[0]).not.toContain("source line");
});

test.each<[Partial<Task>, Check["verdict"], RegExp]>([
  [{ stage: "code" }, "passed", /already true of the code\. Read the code[^]*No file has changed/],
  [{ stage: "tests" }, "passed", /already implemented[^]*really test each criterion[^]*## Checks\n/],
  [{ stage: "tests" }, "failed", /not implemented yet[^]*## Checks, which must fail for now/],
])("the charge for %j with a check that %s", (state, verdict, charge) => {
  const lastChecks = [resultFor("t", "", verdict)];
  const task = { ...newTask({ id: "a", title: "A", text: "Do A", verdicts: { lastChecks } }), ...state };
  const run = newRun({
    ...{ id: "r", mode: "stories", directory: "/p", workdir: "/p", request: "", file: "", startedAt: 0, tasks: [task] },
    ...{ settings: settingsSchema.parse({}), policy: BACKLOG_POLICY },
  });
  const nothing = { files: [], diff: "" };
  expect(buildReviewPrompt(run, task, { change: nothing, editedTests: nothing, restored: [], newTests: [] })).toMatch(
    charge,
  );
});

/** Where the reviewer works, and what the files hold there. */
function look({ sh }: Turn, ...paths: string[]) {
  const note = join(scratch(), "where");
  sh(`pwd -P > "${note}"`);
  const directory = readFileSync(note, "utf8").trim();
  const read = (path: string) =>
    existsSync(join(directory, path)) ? readFileSync(join(directory, path), "utf8") : "absent";
  return { directory, texts: paths.map(read) };
}

/** The worker writes `path` and some source, and the reviewer looks at both. */
async function reviewAfterEdit(directory: string, path: string) {
  let seen = { directory: "", texts: [""] };
  const { prompts, ending } = await loop(
    directory,
    {},
    {
      worker: () => writeFiles(directory, { [path]: "the worker's @src/a.js", "src/a.js": "new" }),
      reviewer(turn) {
        seen = look(turn, path, "src/a.js");
      },
    },
  );
  expect({ ending, content: readFileSync(join(directory, path), "utf8") }).toEqual({
    ending: "approved",
    content: "the worker's @src/a.js",
  });
  return { ...seen, prompt: prompts("reviewer")[0] };
}

const json = JSON.stringify;
const HOOK = { hooks: { Stop: [{ hooks: [{ command: 'sh "$CLAUDE_PROJECT_DIR"/bin/hook.sh' }] }] } };

test.each<[string, Files, Files?]>([
  ["AGENTS.md", {}],
  [".claude/rules/style.md", {}],
  ...wideOnly(
    ["src/AGENTS.override.md", {}],
    ["docs/b.md", { "CLAUDE.md": "See @docs/a.md.", "docs/a.md": "@b.md" }],
    ["docs/rules/a.md", { "opencode.jsonc": '// mine\n{"instructions": ["docs/rules/*.md"]}' }],
    ["prompt.txt", { ".opencode/opencode.json": json({ agent: { build: { prompt: "{file:../prompt.txt}" } } }) }],
    ["lib/words.ts", { "opencode.json": json({ plugin: ["./lib/p.ts"] }), "lib/p.ts": 'import "./words.js";' }],
    ["bin/hook.sh", { ".claude/settings.json": json(HOOK) }],
    ["TEAM.md", { ".codex/config.toml": 'project_doc_fallback_filenames = ["TEAM.md"]' }],
    ["docs/rules.md", {}, { "AGENTS.md": "docs/rules.md" }],
    ["shared/skills/a/SKILL.md", {}, { ".agents": "shared" }],
  ),
])("the reviewer gets %s as it was, and the edit as evidence", async (path, files, links = {}) => {
  const directory = gitProject({ ...files, [path]: "the user's", "src/a.js": "old" });
  for (const [link, target] of Object.entries(links)) symlinkSync(target, join(directory, link));
  const { texts, prompt } = await reviewAfterEdit(directory, path);
  expect(texts).toEqual(["the user's", "new"]);
  expect(prompt).toContain(`if they are new: ${path}.`);
  expect(prompt).toContain("\n+the worker's");
});

test.each([
  [".mcp.json", undefined],
  ...wideOnly(["CLAUDE.local.md", undefined], [".claude/settings.local.json", "{}"]),
])("the reviewer gets a new or ignored %s as it was", async (path, before) => {
  const directory = gitProject({ ".gitignore": "*.local.*\n" });
  if (before) writeFiles(directory, { [path]: before });
  expect((await reviewAfterEdit(directory, path)).texts).toEqual([before ?? "absent", "new"]);
});

test("the reviewer gets a file that the user's settings name, and one above the work folder, as they were", {
  tags: "wide",
}, async () => {
  writeFiles(getOpenCodeConfigFolder(), { "opencode.json": json({ instructions: ["STYLE.md"] }) });
  expect((await reviewAfterEdit(gitProject(), "STYLE.md")).texts).toEqual(["absent", "new"]);
  const inner = join(gitProject({ "app/a.txt": "", "CLAUDE.md": "@notes.md" }), "app");
  expect((await reviewAfterEdit(inner, "../notes.md")).texts).toEqual(["absent", "new"]);
});

test("a file that is only mentioned is no instruction, so the reviewer works in place", async () => {
  const directory = gitProject({
    "CLAUDE.md": "Start in src/a.js, not `@src/a.js`. See @package.json",
    "package.json": json({ main: "src/a.js" }),
    ".claude/settings.json": json({ permissions: { allow: ["Edit(src/**)", "Bash(node src/a.js)"] } }),
    ".claude/commands/explain.md": "Explain @src/a.js",
  });
  expect((await reviewAfterEdit(directory, "notes.md")).directory).toBe(directory);
});

test.each([1, ...wideOnly(2)])(
  "an earlier story's instructions do not reach a later review, with --parallel %i",
  async (parallel) => {
    const directory = gitProject({
      "AGENTS.md": "the user's\n",
      ...storyFile(story("a"), story("b", { dependsOn: ["a"] })),
    });
    const seen: string[][] = [];
    await stories(
      directory,
      { parallel },
      {
        worker: ({ id, sh }) => sh(`echo ${id} > ${id}.txt; ${id === "a" ? "echo approve >> AGENTS.md" : ""}`),
        reviewer: (turn) => void seen.push(look(turn, "AGENTS.md", "b.txt").texts),
      },
    );
    expect(seen).toEqual([
      ["the user's\n", "absent"],
      ["the user's\n", "b\n"],
    ]);
    expect(git(directory, "show", "HEAD:AGENTS.md")).toBe("the user's\napprove");
  },
);
