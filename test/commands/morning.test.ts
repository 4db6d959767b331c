import { readFileSync } from "node:fs";
import MarkdownIt from "markdown-it";
import { beforeAll, describe, expect, test } from "vitest";
import { getTotalFile } from "../../src/adapters/store/runs.ts";
import { totalSchema } from "../../src/formats/total.ts";
import { pushedSchema } from "../../src/pull-request/pushed.ts";
import { BODY_LIMIT, renderMarkdownReport } from "../../src/views/report/markdown.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { gitProject } from "../support/files.ts";
import { BUILDER, ralph } from "../support/in-process.ts";
import { HOSTILE, HOSTILE_TEAM, MORNING, morningProject, TOKEN } from "../support/morning.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";
import { shop } from "../support/shop.ts";
import { wideOnly } from "../support/wide.ts";

useScratchHome();

describe("a backlog with a clean story, a ruling and a story given up", () => {
  let directory: string;
  beforeAll(async () => {
    directory = morningProject();
    await ralph(directory, ["stories", "run", "--worktree", "--attempts", "2"], MORNING);
  });

  test("the report says what to merge, what to look at and what to type", async () => {
    const { text, json } = await ralph(directory, ["report"]);
    const lines = text.split("\n");
    expect(lines[0]).toBe("NOT DONE: failed, 1 task not finished: US-3.");
    expect(text).toMatch(/US-1 +Give a bulk discount +#1 +\$0\.11 +passed \(\w{7}\)\n/);
    expect(text).toMatch(/US-2 +Remove legacy\(\) .*with a ruling\n US-3 +Add sales tax.*given up: `npm test` failed/);
    expect(text).toMatch(/ M price\.js .*\n D test\/legacy\.test\.js/);
    expect(lines.filter((line) => line.startsWith("! "))).toEqual([
      expect.stringMatching(/^! Accepted in US-2: test\/legacy\.test\.js/),
      expect.stringContaining("the task removes legacy(), so its test goes."),
      '! US-2: The reviewer accepted that: "The task calls for removing that test."',
      "! New dependency: big.js ^6.2.2 (package.json, dependencies)",
    ]);
    expect(lines.slice(-2)).toEqual([
      `To merge: US-1, US-2, committed on ${json.branch}.`,
      `Next: ralph-loop diff · ralph-loop show 2 · ralph-loop show 4 · git merge ${json.branch} · ralph-loop resume --hint "…"`,
    ]);
    expect(json.report).toBe(text);
    expect(json.summary.tasks.map(({ standing }) => standing)).toEqual(["clean", "ruled", "lost"]);
  });

  test("Markdown has the same, with the verdict first and the commands last", async () => {
    const { text } = await ralph(directory, ["report", "--markdown"]);
    expect(text).toMatch(
      /^## NOT DONE: .*\n\nTo merge: US-1, US-2[^]*Look at[^]*big\.js[^]*\| ❌ US-3 \| Add sales tax/,
    );
    expect(text).toMatch(/`ralph-loop resume --hint "…" --run [\w-]+`$/);
  });

  test("show gives an iteration's words, files, checks, findings and review", async () => {
    const ruled = (await ralph(directory, ["show", "2"])).text;
    expect(ruled).toMatch(
      /^#2 · US-2 Remove legacy\(\)[^]*│ Nothing calls legacy[^]* D test\/legacy[^]*`npm test` passed \(2 passed\)[^]*Declared: test\/legacy[^]*reviewer said:\n {2}│ The task calls/,
    );
    const { text, json } = await ralph(directory, ["show", "#3"]);
    expect(text).toMatch(/a rate of 4%[^]*`npm test` failed \(2 passed, 1 failed\)[^]*tax in Utah/);
    expect(json).toMatchObject({ n: 3, task: "US-3", outcome: "check_failed", reviews: [] });
    await expect(ralph(directory, ["show", "9"])).rejects.toThrow("Give a number from 1 to 4.");
  });

  test("diff --stat lists the files, of the run or of one iteration", async () => {
    expect((await ralph(directory, ["diff", "--stat"])).text).toMatch(
      /^ M package\.json +\+3 -0\n[^]*\n4 files, \+8 -9$/,
    );
    expect((await ralph(directory, ["diff", "3", "--stat"])).json.stat).toEqual({ files: 2, added: 8, removed: 0 });
  });

  test("a body over GitHub's limit keeps its verdict, the start of each part, and the commands", async () => {
    const { summary } = (await ralph(directory, ["report"])).json;
    const files = Array.from({ length: 5000 }, (_, n) => ({ ...summary.files[0], path: `src/folder/${n}.js` }));
    const notes = Array.from({ length: 500 }, () => ({ kind: "permission", text: "<&>".repeat(300) }));
    const body = renderMarkdownReport({ ...summary, files, attention: [...summary.attention, ...notes] }, BODY_LIMIT);
    expect(body.length).toBeLessThanOrEqual(BODY_LIMIT);
    expect(body).toMatch(/^## NOT DONE[^]*Shortened[^]*big\.js[^]*US-3[^]*And 49\d\d more files[^]*### Next/);
  });
});

test("a clean run of many stories and files fits on one screen", { tags: "wide" }, async () => {
  const directory = gitProject(storyFile(...Array.from({ length: 10 }, (_, n) => story(`s${n}`))));
  const { run } = await ralph(directory, ["stories", "run", "--no-verify", "--no-review"], BUILDER);
  const lines = (await ralph(directory, ["report"])).text.split("\n");
  expect(lines.length).toBeLessThanOrEqual(24);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
  expect(lines.join("\n")).toMatch(/and 2 more: [^]*and 5 more files: [^]*To merge: all of it, committed on main\./);
  expect(Object.keys(JSON.parse(readFileSync(getTotalFile(run), "utf8")))).toEqual(
    expect.arrayContaining(["version", "changes"]),
  );
});

test.each([
  ["total", totalSchema],
  ["pushed", pushedSchema],
])("version 1 of %s.json opens whole", (name, schema) => {
  const stored = JSON.parse(read(repository, `test/fixtures/${name}-v1.json`)!);
  expect(schema.parse(stored)).toMatchObject(stored);
});

test.each([
  [
    "requirements.txt",
    "flask==2.0\nrequests\n",
    "flask==3.0\nrequests\nrich[jupyter]>=13\n",
    /Changed dependency: flask==3\.0, from flask==2\.0.*\n! New dependency: rich/,
  ],
  ...wideOnly(
    [
      "go.mod",
      "module m\n",
      "module m\n\nrequire github.com/google/uuid v1.6.0\n",
      /New dependency: github\.com\/google\/uuid v1\.6\.0/,
    ],
    [
      "pom.xml",
      "<project/>",
      "<project><dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId><version>1.10</version></dependency></dependencies></project>",
      /New dependency: g:a 1\.10/,
    ],
    ["web/package.json", "{}", '\ufeff{"devDependencies": {"@scope/kit": "1"}}', /New dependency: @scope\/kit 1 \(web/],
    ["Gemfile", "", 'gem "rails"\n', /not read for new dependencies: Gemfile/],
    ["Cargo.toml", "", "[dependencies\n", /not read for new dependencies: Cargo\.toml/],
  ),
])("a change to %s is shown", async (path, before, after, line) => {
  const directory = gitProject({ [path]: before });
  await ralph(directory, ["Work", "--no-verify", "--no-review"], { worker: ({ write }) => write({ [path]: after }) });
  expect((await ralph(directory, ["report"])).text).toMatch(line);
});

test("words from the task, the agent, a test or the reviewer stay words, and secrets are masked", async () => {
  const directory = shop();
  const { run } = await ralph(directory, ["--", HOSTILE], HOSTILE_TEAM);
  expect(run.status).toBe("approved");
  const replies = [];
  for (const args of [["report"], ["show", "1"], ["report", "--markdown"]]) replies.push(await ralph(directory, args));
  for (const { text, json } of replies) {
    expect(text).toContain("octocat");
    expect(text + JSON.stringify(json)).not.toContain(TOKEN.slice(0, 12));
    expect(text).not.toMatch(/[^\P{Cc}\n]|^\s*::|##\[/mu);
  }
  const markdown = replies[2].text;
  expect(markdown).not.toMatch(/@\w|#\d|https:\/\//);
  const tags = new MarkdownIt({ html: true }).render(markdown).match(/(?<=<)\w+/g);
  expect([...new Set(tags)].sort().join(" ")).toBe(
    "blockquote code details em h2 h3 li p pre strong summary table tbody td th thead tr ul",
  );
});
