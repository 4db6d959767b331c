// The words of a pull request. hosts/github.test.ts has its way to GitHub.
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { readChangeSummary, SUMMARY_FORM } from "../../src/core/change-summary.ts";
import { BODY_LIMIT, renderPullRequestBody } from "../../src/views/report/markdown.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { git, gitProject } from "../support/files.ts";
import { withRemote } from "../support/github.ts";
import { DONE, ralph, type Script } from "../support/in-process.ts";
import { HOSTILE, TOKEN } from "../support/morning.ts";
import { wideOnly } from "../support/wide.ts";

useScratchHome();

const block = (text: string) => `<change-summary>\n${text}\n</change-summary>`;
const LONG_TASK = `Look into why ${"the totals are sometimes off and ".repeat(5)}mend it`;

/** A worker that changes a file in each turn, and gives these replies. */
const replying = (...replies: string[]): Script => ({
  worker: ({ n, id, write }) => write({ [`${id}.js`]: `${n}` }) ?? replies[n - 1],
});

async function propose(args: string[], script: Script, files?: Record<string, string>) {
  const directory = gitProject(files);
  withRemote(directory);
  const { run } = await ralph(directory, [...args, "--no-verify"], script);
  const { title, body } = (await ralph(directory, ["pr", "--dry-run"])).json;
  return { directory, run, title, body };
}

test.each([
  [block("Round once\nIt was done twice."), { title: "Round once", text: "It was done twice." }],
  [block('## Title: "Round once."\n\nWhy.'), { title: "Round once", text: "Why." }],
  [block("**Title:** Use `round` for `total`"), { title: "Use `round` for `total`", text: "" }],
  [block(LONG_TASK), { title: "", text: LONG_TASK }],
  [`${block("First")} I will use <change-summary> again. ${block("Second")}`, { title: "Second", text: "" }],
  [SUMMARY_FORM, undefined],
  ["<change-summary>\nNever closed", undefined],
])("the summary in %j", (reply, summary) => {
  expect(readChangeSummary(reply)).toEqual(summary);
});

test("the worker's title names the commit and the pull request, whose body has its words, the evidence, then the cost", async () => {
  const reply = `${block("Round totals once\nEach line was rounded.\n\n- Now the sum is.")}\n${DONE}`;
  const { directory, run, title, body } = await propose([LONG_TASK, "--worktree"], replying(reply));
  const subject = git(directory, "log", "-1", "--format=%s", run.worktree.branch);
  expect({ title, subject }).toEqual({ title: "Round totals once", subject: "Round totals once" });
  expect(body.match(/(?<=^### ).*/gm)).toEqual([
    "What changed, and why",
    "Requirements",
    "Checks",
    "The run and its cost",
  ]);
  expect(body).toMatch(/_In the words of the agent.*_\n\n> Each line was rounded\.\n>\n> - Now the sum is\.\n/);
  expect(body).toMatch(/\n1 iteration · .*tokens.*$/);
});

test.each([
  ["# Task\n\nMend the totals, e.g.\nwith tax. They are off.", "Mend the totals, e.g. with tax"],
  ...wideOnly([LONG_TASK, "Change task.js"], ["Do the following:\n- one\n- two", "Change task.js"]),
])("with no summary, the title for %j is whole, and the last message stands in", async (task, expected) => {
  const { title, body } = await propose([task], replying(`I mended it.\n\nLearnings:\n- none\n\n${DONE}`));
  expect(title).toBe(expected);
  expect(body).toContain("_The agent wrote no summary. This is its last message:_\n\n> I mended it.\n\nThe task:");
});

test("a summary that later edits have overtaken is marked, and gives no title", async () => {
  const { title, body } = await propose(["Add a cache"], replying(block("Use Redis\nIt is quick."), DONE));
  expect(title).toBe("Add a cache");
  expect(body).toContain("_Written in iteration 1. The files have changed since._\n\n> It is quick.");
});

test("a summary cannot notify, close, link, skip CI or leak", async () => {
  const reply = `${block(`Fixes #99 for @octocat [skip ci]\n${HOSTILE}\n===\n\n- [x] a\n1. b\n\n    c`)}\n${DONE}`;
  const { directory, run, title, body } = await propose(["Work", "--worktree"], replying(reply));
  const all = `${title}${body}${git(directory, "log", "--format=%B", run.worktree.branch)}`;
  expect(all).not.toMatch(/@\w|#\d|https:\/\/|skip ci/);
  expect(all).not.toContain(TOKEN.slice(0, 12));
  const [quoted] = /<blockquote>[^]*<\/blockquote>/.exec(new MarkdownIt({ html: true }).render(body))!;
  expect(new Set(quoted.match(/(?<=<)\w+/g))).toEqual(new Set(["blockquote", "p", "ul", "li"]));
});

test("a backlog has each story's words and its count of iterations, and fits GitHub with hundreds", {
  tags: "wide",
}, async () => {
  const files = storyFile(...["a", "b", "c"].map((id) => ({ ...story(id), title: `Add ${id}` })));
  const script: Script = { worker: ({ id, sh }) => sh(`echo built > ${id}.txt`) ?? block(`Title\nWhy ${id}.`) };
  const { directory, title, body } = await propose(["stories", "run", "--no-review"], script, files);
  expect(title).toBe("Add a; Add b; Add c");
  expect(body).toContain("**a: Add a**\n\n> Why a.\n\n**b: Add b**\n\n> Why b.");
  expect(body.match(/(?<=passed \(\w+\) \| )\d+/g)).toEqual(["1", "1", "1"]);

  const { summary } = (await ralph(directory, ["report"])).json;
  const summaries = Array.from({ length: 500 }, () => ({ ...summary.summaries[0], text: "<&> ".repeat(1000) }));
  const large = renderPullRequestBody({ ...summary, summaries }, { isDraft: false, notes: [] });
  expect(large.length).toBeLessThanOrEqual(BODY_LIMIT);
  expect(large).toMatch(/And 4\d\d more tasks[^]*### Checks[^]*### The run and its cost/);
});
