// What the report, `show`, the notices and `prove` say of requirements and probes. --auto runs probes on any machine.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../src/adapters/process/find-program.ts";
import { WORKER_VARIABLE } from "../../src/adapters/process/worker.ts";
import { callTool } from "../../src/commands/tools/index.ts";
import { REPLY_LIMIT } from "../../src/lib/tool.ts";
import { announceDetached } from "../../src/views/night.ts";
import { BODY_LIMIT, renderMarkdownReport } from "../../src/views/report/markdown.ts";
import { renderTerminalReport } from "../../src/views/report/terminal.ts";
import { useScratchHome } from "../engine/scenario.ts";
import { storyFile } from "../support/backlogs.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { withRemote } from "../support/github.ts";
import { DONE, ralph, type Script, scriptedHost } from "../support/in-process.ts";
import { probe, verdictWith } from "../support/model/script.ts";

useScratchHome();

const LOOP = ["Set the rate to 10", "--no-verify", "--auto"];
const IS_TEN = probe("is-ten", "cat rate.txt; grep -qx 10 rate.txt");
const REJECTION = verdictWith("unmet | the rate is 10 | probe is-ten", "met | it is a number | read rate.txt");
const APPROVAL = verdictWith(
  "met | the rate is 10 | probe is-ten",
  "met | it is quick | probe never-run",
  "unverified | the banner shows it | there is no browser",
  "remark | the file has no comment | read rate.txt",
);

const project = (more = {}) => gitProject({ "rate.txt": "0\n", ...more });
/** The worker writes these rates, one a turn, and the reviewer gives these replies. */
const team = (rates: number[], replies: string[]): Script => ({
  worker({ n, write }) {
    write({ "rate.txt": `${rates[n - 1]}\n` });
    return DONE;
  },
  reviewer: ({ n }) => replies[n - 1],
});
const report = (directory: string, ...flags: string[]) => ralph(directory, ["report", ...flags]);
const listStatuses = ({ json }) => json.requirements.map(({ status, text }) => `${status}: ${text}`);

function stubVariable(name: string, value: string) {
  const before = process.env[name];
  vi.stubEnv(name, value);
  onTestFinished(() => void vi.stubEnv(name, before));
}

describe("a loop that is rejected, held by the probe, and then approved", () => {
  let directory: string;
  beforeAll(async () => {
    directory = project();
    withRemote(directory);
    await ralph(directory, LOOP, team([11, 12, 10], [IS_TEN, REJECTION, APPROVAL]));
  });

  test("the report leads with the requirements, and names what needs a look", async () => {
    const { text, json } = await report(directory);
    expect(text.split("\n").slice(3, 7)).toEqual([
      "3 requirements: 1 not verified, 1 run, 1 read",
      " not verified  the banner shows it (there is no browser)",
      " run           the rate is 10 (probe is-ten)",
      " read          it is quick (cited, but no evidence: probe never-run)",
    ]);
    expect(text).toMatch(/ 1 +reviewer asked for fixes\n 2 +1 probe still fails \(is-ten\)\n/);
    expect(text).toContain("! Not verified: the banner shows it (there is no browser)\n! Remark: the file has no");
    expect(json.requirements[0]).toEqual({
      text: "the rate is 10",
      status: "met",
      evidence: { kind: "probe", name: "is-ten" },
    });
  });

  test("the pull request is a draft, with the requirements and the probe", async () => {
    const { json } = await ralph(directory, ["pr", "--dry-run"]);
    expect(json.draft).toBe(true);
    expect(json.body).toMatch(
      /^\*\*This is a draft\.\*\*\n\n- DONE, 1 requirement not verified[^#]*### What changed[^#]*### Requirements[^#]*\| ✅ run \| the rate is 10 \| probe is-ten \|[^#]*grep -qx 10[^#]*old code it exits with 1[^#]*new code it exits with 0[^]*### ⚠️ Look at/,
    );
  });

  test("show has each iteration's own result of the probe, and its script once", async () => {
    const { text } = await ralph(directory, ["show", "1"]);
    expect(text).toContain("Probe is-ten (old code: exits with 1 · new code: exits with 1):\n  │ cat rate.txt;");
    expect(text).toContain("  On the old code it says:\n  │ 0\n  On the new code it says:\n  │ 11\n");
    expect(text.match(/grep -qx/g)).toHaveLength(1);
    expect((await ralph(directory, ["show", "2"])).json).toMatchObject({
      probes: [{ name: "is-ten", result: "failed", onNew: { output: "12" } }],
      reviews: [],
    });
  });

  test("the notices say when probes run, and what came of them", async () => {
    const { text } = await ralph(directory, ["logs"]);
    expect(text.match(/#\d:? [a-z].*/g)).toEqual([
      "#1 said done. Asking a reviewer.",
      "#1: running the reviewer's 1 probe.",
      "#1: of the probes, 1 failed (is-ten).",
      expect.stringMatching(/^#1 needs fixes, says the reviewer: Unmet: the rate is 10/),
      "#2 said done, but 1 probe still fails (is-ten). Sent that back.",
      "#3: of the probes that failed before, 1 passed.",
      "#3 said done. Asking a reviewer.",
    ]);
  });

  test("thousands of requirements leave the terminal short and the body within GitHub's limit", async () => {
    const { summary } = (await report(directory)).json;
    const ids = Array.from({ length: 800 }, (_, n) => `US-${n}`);
    const [run, read, unverified] = summary.requirements;
    const requirements = ids.flatMap((story) => [run, read, read].map((each) => ({ ...each, story })));
    const probes = ids.map((story) => ({ ...summary.probes[0], story, script: "true\n".repeat(3000) }));
    const tasks = ids.map((id) => ({ id, title: id, standing: "clean", result: "passed", iterations: [1] }));
    const large = { ...summary, tasks, probes, requirements: [...requirements, { ...unverified, story: "last" }] };
    const lines = renderTerminalReport({ ...large, attention: [] }).split("\n");
    expect(lines.length).toBeLessThanOrEqual(24);
    expect(lines[4]).toMatch(/^ not verified +last +the banner/);
    const body = renderMarkdownReport(large, BODY_LIMIT);
    expect(body.length).toBeLessThanOrEqual(BODY_LIMIT);
    expect(body).toMatch(/2401 requirements[^]*not verified \| last[^]*And 2\d+ more requirements[^]*### Next/);
    expect(new MarkdownIt().render(body)).toContain("<td>probe is-ten</td>");
  });

  test("once the files are edited or rewound, no requirement is shown as met by them", async () => {
    writeFiles(directory, { "rate.txt": "13\n" });
    const { body } = (await ralph(directory, ["pr", "--dry-run", "--as-is"])).json;
    expect(body).toContain("### Requirements\n\nThe requirements are not listed");
    expect(body).not.toContain("✅");
    writeFiles(directory, { "rate.txt": "10\n" });
    await ralph(directory, ["rewind", "1"]);
    expect(listStatuses(await report(directory))).toEqual([]);
  });
});

test("an unfinished loop keeps of its last verdict only what is true of its files", { tags: "wide" }, async () => {
  const directory = project();
  await ralph(directory, [...LOOP, "--max", "1"], team([11], [IS_TEN, REJECTION]));
  expect(listStatuses(await report(directory))).toEqual(["unmet: the rate is 10", "met: it is a number"]);

  await ralph(directory, ["resume", "--max", "2"], team([12], []));
  expect(listStatuses(await report(directory))).toEqual(["unmet: the rate is 10"]);

  const unclaimed = ({ write }) => `${write({ "rate.txt": "10\n" })} Not done yet.`;
  await ralph(directory, ["resume", "--max", "3"], { worker: unclaimed });
  const unjudged = await report(directory);
  expect(listStatuses(unjudged)).toEqual([]);
  expect(unjudged.text).toContain("! Unmet when last reviewed: the rate is 10 (probe is-ten)");

  await ralph(directory, ["resume", "--max", "4", "--no-review"], team([9], []));
  expect((await report(directory)).json).toMatchObject({ status: "completed", requirements: [] });
});

test("a backlog lists the stories that landed, names an overruled probe, and gives a lost story's objections", {
  tags: "wide",
}, async () => {
  const directory = project(storyFile(...["a", "b"].map((id) => ({ id, title: id, passes: false }))));
  const replies = { a: [IS_TEN, REJECTION, verdictWith("met | it is 11 | read rate.txt")], b: [REJECTION, REJECTION] };
  await ralph(directory, ["stories", "run", "--no-verify", "--auto", "--attempts", "2"], {
    worker({ id, write }) {
      write({ "rate.txt": id === "a" ? "11\n" : "12\n" });
      return "<test-changes>\nprobe is-ten: the story says 11\n</test-changes>";
    },
    reviewer: ({ id, n }) => replies[id][n - 1],
  });
  const { text, json } = await report(directory);
  expect(json.requirements).toMatchObject([{ story: "a", text: "it is 11", status: "met" }]);
  expect(text).toContain("! Unmet in b when last reviewed: the rate is 10");
  expect(text).toContain("! a: Failing probes that the worker disputed and a reviewer set aside: is-ten");
});

test("where probes can have no sandbox, the dry run, the notices and the report say so", async () => {
  const bin = scratch();
  for (const name of ["git", "node", "sh"]) symlinkSync(findProgram(name), join(bin, name));
  stubVariable("PATH", bin);
  const directory = project();
  const args = LOOP.filter((word) => word !== "--auto");
  const dry = await ralph(directory, [...args, "--dry-run"]);
  const { run } = await ralph(directory, args, team([10], []));
  const later = [await ralph(directory, ["logs"]), await report(directory), await report(directory, "--markdown")];
  for (const text of [dry.text, announceDetached(run, "linux"), ...later.map((reply) => reply.text)])
    expect(text).toContain("The review is by reading, as its probes need a sandbox");
});

describe("prove with a task", () => {
  function changed(more = {}) {
    const directory = project(more);
    writeFiles(directory, { "rate.txt": "11\n" });
    return directory;
  }
  function callProve(directory: string, args: object, replies: string[], approve?) {
    const { host } = scriptedHost(directory, team([], replies));
    const caller = {
      directory,
      options: { auto: true },
      track: () => undefined,
      hostFor: () => ({ ...host, approve }),
    };
    return callTool("ralph_prove", { task: "Set the rate to 10", ...args }, caller);
  }

  test("the change's checks do not get the provider's key, unless it is allowed", async () => {
    stubVariable("ANTHROPIC_API_KEY", "made-up-8f3a9c1e77d2");
    stubVariable("DB_PASSWORD", "made-up-1c7e9a3f82b4");
    const check = 'test -n "$DB_PASSWORD" && test -n "$ANTHROPIC_API_KEY"';
    const args = ["prove", "--task", "Set the rate", "--verify", check];
    const { text, json } = await ralph(changed(), args);
    expect(json).toMatchObject({ verdict: "failing", withheld: expect.arrayContaining(["ANTHROPIC_API_KEY"]) });
    expect(text).toMatch(/The checks did not get .*ANTHROPIC_API_KEY.*--sandbox-allow/);
    expect((await ralph(changed(), [...args, "--sandbox-allow", "ANTHROPIC_API_KEY"])).json.verdict).toBe("proven");
  });

  test("the tool's reply fits its limit, and keeps what is unmet with its probe", async () => {
    const many = Array.from({ length: 150 }, (_, n) => `met | ${n} ${"word ".repeat(100)} | read rate.txt`);
    const verdict = verdictWith(...many, "unmet | the rate is 10 | probe is-ten");
    const { text } = await callProve(changed(), {}, [IS_TEN + probe("fine", "seq 5000"), verdict]);
    const reply = JSON.parse(text);
    expect(text.length).toBeLessThan(REPLY_LIMIT);
    expect(reply).toMatchObject({ verdict: "failing", truncated: expect.stringMatching(/of 151 requirements/) });
    expect(reply.requirements[0]).toMatchObject({ status: "unmet" });
    expect(reply.probes).toEqual([
      expect.objectContaining({ name: "is-ten", onNew: { exit: 1, output: "11" } }),
      { name: "fine", result: "passed" },
    ]);
  });

  test("the tool starts no agent command without approval, and no review for a run's worker", async () => {
    const directory = changed({ ".opencode/ralph.json": '{"runtime": "acp", "agentCommand": "touch started"}' });
    const refuse = (commands: string[]) => Promise.reject(new Error(`Not allowed: ${commands}`));
    expect((await callProve(directory, { static: true }, [], refuse)).text).toContain("Not allowed: touch started");
    stubVariable(WORKER_VARIABLE, "1");
    expect((await callProve(directory, {}, [])).text).toContain("gets its review from the run");
  });
});
