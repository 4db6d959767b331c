// The reviewer's probes, on real copies and in the real sandbox, with a script in the model's place.

import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../src/adapters/process/find-program.ts";
import { listRunKeys, readRun } from "../../src/adapters/store/runs.ts";
import { describeVerdict } from "../../src/views/verdict.ts";
import { DONE, loop, stories, useScratchHome } from "../engine/scenario.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { APPROVED, probe, verdictWith } from "../support/model/script.ts";

useScratchHome();

const TASK = "Give 10% off from ten items";
const price = (from: number) => `exports.total = (n) => (n >= ${from} ? n * 9 : n * 10);\n`;
const AT_TEN = `node -e 'const t = require("./shop").total(10); console.log("got", t); process.exit(t === 90 ? 0 : 1)'`;
const oneItem =
  'require("node:test").test("one item", () => require("assert").equal(require("./shop").total(1), 10));\n';

const shop = (more = {}) =>
  gitProject({
    "shop.js": "exports.total = (n) => n * 10;\n",
    "shop.test.js": oneItem,
    ".gitignore": "node_modules\n.env\n",
    ...more,
  });
const CHECKED = { verify: ["node --test"], detect: false };
const inTurn =
  (...replies: unknown[]) =>
  (turn) => {
    const reply = replies[turn.n - 1] ?? replies.at(-1);
    return typeof reply === "function" ? reply(turn) : reply;
  };
const writing =
  (from: number, reply = DONE) =>
  ({ write }) => {
    write({ "shop.js": price(from) });
    return reply;
  };
const REJECTING = [probe("at-ten", AT_TEN), verdictWith("unmet | ten items get the discount | probe at-ten")];

/** One round of these probes on a finished change. Gives what came of each, by its name. */
async function runRound(directory: string, scripts: Record<string, string>, settings = {}) {
  const round = Object.entries(scripts).map(([name, script]) => probe(name, script));
  const script = { worker: writing(10), reviewer: inTurn(round.join(""), APPROVED) };
  const { run, prompts } = await loop(directory, { check: false, ...settings }, script);
  expect(run.status).toBe("approved");
  return { run, prompts, ran: Object.fromEntries(run.tasks[0].review.probes.map((each) => [each.name, each])) };
}

test("a failing probe goes to the worker, holds its next claim with no review, and is evidence once it passes", async () => {
  const { run, outcomes, prompts } = await loop(shop(), CHECKED, {
    worker: inTurn(writing(11), writing(12), writing(10)),
    reviewer: inTurn(
      ...REJECTING,
      verdictWith(
        "met | ten items get the discount | probe at-ten",
        "met | one item costs the same | test one item",
        "met | it is quick | probe never-run",
        "met | it is tested | test no such test",
        "unverified | the banner looks right | there is no browser",
      ),
    ),
  });
  expect(outcomes).toEqual([expect.stringContaining("ten items"), "1 probe still fails (at-ten)", "passed"]);
  const [first, second, third, ...more] = prompts("reviewer");
  expect(more).toEqual([]);
  expect(first).toContain("`node --test` (1 passed) passed.");
  expect(second).toMatch(/^\[Ralph reviewer[^]*old and the new code it exits with 1:\n```\ngot 100/);
  expect(third).toMatch(/Probe at-ten[^]*new code it exits with 0:\n```\ngot 90/);
  for (const prompt of prompts("worker").slice(1)) expect(prompt).toContain(AT_TEN);
  expect(run.tasks[0].review.requirements.map(({ evidence }) => evidence.kind)).toEqual([
    "probe",
    "test",
    "read",
    "read",
    "read",
  ]);
  expect(describeVerdict(run)).toMatch(/^DONE, 1 requirement not verified: /);
});

test.each([
  ["drops", APPROVED, { status: "approved" }],
  ["upholds", REJECTING[1], { status: "max_reached" }],
])("a new reviewer %s a disputed probe", async (_ruling, reply, ending) => {
  const dispute = `<test-changes>\nshop.js: as asked\nprobe at-ten: the task says more than ten\n</test-changes>\n${DONE}`;
  const { run, prompts } = await loop(
    shop(),
    { check: false, max: 3 },
    { worker: inTurn(writing(11), dispute, DONE), reviewer: inTurn(...REJECTING, reply) },
  );
  expect(run).toMatchObject(ending);
  // The third claim, which disputes nothing, is held without a review.
  expect(prompts("reviewer")).toHaveLength(3);
  expect(prompts("reviewer")[2]).toMatch(/Rule on these disputes[^]*the task says more than ten/);
});

test("each probe gets a fresh copy, with the dependencies, and changes nothing of the user's", async () => {
  const directory = shop();
  writeFiles(directory, { "node_modules/dep/index.js": "1" });
  const IS_CLEAN =
    'test "$(cat node_modules/dep/index.js)" = 1 && test ! -e new.txt && test -e README.md && grep -c exports shop.js';
  const { ran } = await runRound(directory, {
    onlyAdds: "touch new.txt",
    addsAgain: `${IS_CLEAN} && touch new.txt`,
    rewrites: `${IS_CLEAN} && echo > shop.js`,
    adds: "grep -c exports shop.js && touch new.txt && rm README.md",
    disguises: `${IS_CLEAN} && cd node_modules/dep && cp -p index.js /tmp/was && printf 2 > index.js && touch -r /tmp/was index.js`,
    removes: `${IS_CLEAN} && rm -r node_modules`,
    afterRemoving: IS_CLEAN,
    byPath: `cd "${directory}" && touch new.txt && grep 9 shop.js`,
  });
  const exits = Object.values(ran).map(({ name, onOld, onNew }) => `${name} ${onOld.exit} ${onNew.exit}`);
  expect(exits).toEqual([
    ...["onlyadds", "addsagain", "rewrites", "adds", "disguises", "removes", "afterremoving"].map(
      (name) => `${name} 0 0`,
    ),
    "bypath 1 0",
  ]);
  expect(git(directory, "status", "--short")).toBe(" M shop.js");
});

test("a probe has a loopback of its own, no way to write outside its copy, and no secret", async () => {
  const server = createServer((_request, response) => response.end("reached")).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await expect.poll(() => server.address()).toBeTruthy();
  const url = `http://127.0.0.1:${server.address().port}`;
  const directory = shop();
  writeFiles(directory, { ".env": "API_KEY=made-up-8f3a9c1e77d2\n" });
  const { ran, prompts } = await runRound(directory, {
    ours: `node -e 'fetch("${url}").then(() => process.exit(0), () => process.exit(1))'`,
    own: `node -e 'require("http").createServer((q, r) => r.end()).listen(8080, () => fetch("http://127.0.0.1:8080").then(() => process.exit(0)))'`,
    uv: 'test "$UV_NO_SYNC" = 1',
    home: 'touch "$HOME/escaped"',
    env: "cat .env > /dev/stderr",
  });
  expect({ ours: ran.ours.onNew.exit, own: ran.own.onNew.exit, uv: ran.uv.onNew.exit }).toEqual({
    ours: 1,
    own: 0,
    uv: 0,
  });
  expect(existsSync(join(process.env.HOME, "escaped"))).toBe(false);
  expect(ran.env.onNew.output).toBe("API_KEY=[secret]");
  expect(prompts("reviewer")[1]).not.toContain("8f3a9c1e77d2");
});

test("a probe that hangs, floods or is malformed costs only itself", { tags: "wide" }, async () => {
  const scripts = { hangs: "sleep 100", floods: "yes", broken: "if then", empty: "", fine: AT_TEN };
  const { ran, prompts } = await runRound(shop(), scripts, { verifyTimeout: 2500 });
  expect(ran).toMatchObject({
    hangs: { onNew: { exit: null, stopped: expect.stringContaining("did not end") } },
    floods: { onNew: { exit: null, stopped: "printed too much" } },
    broken: { flaw: expect.stringContaining("syntax error") },
    empty: { flaw: "is empty" },
    fine: { onOld: { exit: 1 }, onNew: { exit: 0 } },
  });
  expect(prompts("reviewer")[1].length).toBeLessThan(16_000);
});

test("a run that is stopped in the middle of a round goes on with those probes, and asks for none again", {
  tags: "wide",
}, async () => {
  const directory = shop();
  const isProbing = () => readRun(listRunKeys(directory)[0]).tasks[0].step === "probe";
  const pauseSoon = ({ pause }) => {
    void vi.waitUntil(isProbing, { timeout: 30_000, interval: 10 }).then(pause);
    return probe("slow", "sleep 0.5; echo ran");
  };
  const first = await loop(directory, { check: false }, { worker: writing(10), reviewer: pauseSoon });
  expect(first.run).toMatchObject({ status: "paused", tasks: [{ step: "probe" }] });
  const { run, prompts } = await first.resume({ reviewer: () => verdictWith("met | it runs | probe slow") });
  expect(prompts("reviewer")).toEqual([expect.stringMatching(/new code it exits with 0:\n```\nran/)]);
  expect(run.tasks[0].review.requirements).toMatchObject([{ evidence: { kind: "probe", name: "slow" } }]);
});

test("a backlog holds a story's criteria and its reproduction against that story alone", { tags: "wide" }, async () => {
  const unchecked = { validationCommand: undefined };
  const criteria = ["Ten items cost 90", "The README says so"];
  const directory = shop(
    storyFile(
      story("a", { ...unchecked, acceptanceCriteria: criteria }),
      story("b", { ...unchecked, dependsOn: ["a"] }),
    ),
  );
  const onA = inTurn(
    REJECTING[0],
    verdictWith("unmet | C1 | probe at-ten"),
    verdictWith("met | ten items cost 90. | probe at-ten"),
  );
  const { run } = await stories(
    directory,
    { check: false, parallel: 2 },
    {
      worker: (turn) => (turn.id === "a" ? inTurn(writing(11), writing(10)) : writing(20))(turn),
      reviewer: (turn) => (turn.id === "a" ? onA(turn) : APPROVED),
    },
  );
  expect(run).toMatchObject({ status: "approved", iterations: { length: 3 } });
  expect(run.tasks[0].review.requirements).toMatchObject([
    { text: criteria[0], status: "met", evidence: { kind: "probe" } },
    { text: criteria[1], status: "unverified" },
  ]);
});

test("a sandbox that stops working pauses the run, and is not held against the work", { tags: "wide" }, async () => {
  const bin = scratch();
  const broken = join(bin, "broken");
  const refusal = `test -e "${broken}" && echo "no namespaces left" >&2 && exit 1`;
  writeFileSync(join(bin, "bwrap"), `#!/bin/sh\n${refusal}\nexec "${findProgram("bwrap")}" "$@"\n`, { mode: 0o755 });
  const path = process.env.PATH;
  vi.stubEnv("PATH", `${bin}:${path}`);
  onTestFinished(() => void vi.stubEnv("PATH", path));
  const first = await loop(shop(), { check: false, max: 1 }, { worker: writing(11), reviewer: inTurn(...REJECTING) });
  function breakSandbox(turn) {
    writeFileSync(broken, "");
    return writing(10)(turn);
  }
  const { run } = await first.resume({ worker: breakSandbox }, { max: 5 });
  expect(run).toMatchObject({
    status: "paused",
    detail: expect.stringMatching(/probes cannot be started.*no namespaces left.*--no-probes/s),
    tasks: [{ step: "reproduce" }],
  });
});

describe("where no sandbox can be had", () => {
  function hideSandbox() {
    const bin = scratch();
    for (const name of ["git", "node", "sh"]) symlinkSync(findProgram(name), join(bin, name));
    const path = process.env.PATH;
    vi.stubEnv("PATH", bin);
    onTestFinished(() => void vi.stubEnv("PATH", path));
  }

  test("the review is by reading, and a probe that is handed in anyway is not run", async () => {
    hideSandbox();
    const reviewer = inTurn(probe("x", `: > "$HOME/escaped"`), APPROVED);
    const { run, prompts } = await loop(shop(), { check: false }, { worker: writing(10), reviewer });
    expect(run).toMatchObject({ status: "approved", noSandbox: expect.stringContaining("Install bubblewrap") });
    expect(prompts("reviewer")[0]).not.toMatch(/probe/i);
    expect(existsSync(join(process.env.HOME, "escaped"))).toBe(false);
  });

  test("probes run with --auto", async () => {
    hideSandbox();
    expect((await runRound(shop(), { ten: AT_TEN }, { auto: true })).ran.ten.onNew.exit).toBe(0);
  });
});

describe("prove --task", () => {
  function proveWith(from: number, reviewer, ...flags: string[]) {
    const directory = shop();
    writeFiles(directory, { "shop.js": price(from) });
    return ralph(directory, ["prove", "--task", TASK, "--verify", "node --test", ...flags], { reviewer });
  }

  test("an unmet requirement is `failing`, with its probe", async () => {
    const { text, json, exitCode } = await proveWith(11, inTurn(...REJECTING));
    expect({ exitCode, json }).toMatchObject({
      exitCode: 1,
      json: { verdict: "failing", requirements: [{ status: "unmet", evidence: { kind: "probe", name: "at-ten" } }] },
    });
    expect(text).toMatch(/^FAILING: 1 requirement: 1 unmet[^]*Probe at-ten \(old code: exits with 1[^]*got 100/);
  });

  test("a task that is met is `proven`", async () => {
    const reviewer = inTurn(REJECTING[0], verdictWith("met | the discount | probe at-ten"));
    expect(await proveWith(10, reviewer)).toMatchObject({
      exitCode: 0,
      json: { verdict: "proven", review: { turns: 2 } },
    });
  });

  test("a review with no verdict is `unchecked`, and a failing check is not reviewed", { tags: "wide" }, async () => {
    expect(await proveWith(10, () => "Hmm.", "--static")).toMatchObject({
      exitCode: 4,
      json: { verdict: "unchecked" },
    });
    expect(await proveWith(0, () => APPROVED)).toMatchObject({ exitCode: 1, turns: [] });
  });

  test("a reviewer's option without a task is refused", async () => {
    await expect(ralph(shop(), ["prove", "--model", "a/b"])).rejects.toThrow(/--model is for the review.*--task/);
  });
});
