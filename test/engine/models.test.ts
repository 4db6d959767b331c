// Fallback and escalation models, and waits for a provider, in whole runs.
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCommand } from "../../src/commands/table.ts";
import type { Agent } from "../../src/engine/agent.ts";
import { readArgv } from "../../src/hosts/cli/argv.ts";
import { story, storyFile } from "../support/backlogs.ts";
import { gitProject, scratch } from "../support/files.ts";
import { BUILDER, ralph, type Script, scriptedHost } from "../support/in-process.ts";
import { read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { useScratchHome } from "./scenario.ts";

useScratchHome();

const HOUR = 3_600_000;
const WAIT = { kind: "transient", message: "Quota used up", retryAfterMs: HOUR } as const;
const NO_CREDIT = { kind: "permanent", cause: "credit", message: "No credit" } as const;
const backlog = () => gitProject(storyFile(story("a"), story("b")));

/** Starts a run whose models fail as `failures` says. A turn that does not fail costs $1. */
async function start(directory: string, line: string, failures: Record<string, object>, script: Script = BUILDER) {
  const { host, follow } = scriptedHost(directory, script);
  const inner = await host.openOpenCode!(undefined as never);
  const asked: string[] = [];
  const agent: Agent = {
    ...inner,
    async turn(request, report, signal) {
      asked.push(`${request.role} ${request.model}`);
      const failure = failures[request.model ?? ""];
      if (failure) return { ended: "failed", failure };
      report({ kind: "usage", usage: { cost: 1, tokens: 10 } });
      return inner.turn(request, report, signal);
    },
  };
  const { command, input } = readArgv([
    ...line.split(/ (?![^']*'$)/).map((word) => word.replaceAll("'", "")),
    "--no-state",
  ]);
  const { live } = await runCommand(command, input, { ...host, clock: undefined, openOpenCode: async () => agent });
  return { asked, live, ended: follow(live), report: async () => (await ralph(directory, ["report"])).text };
}

test.each([WAIT, ...wideOnly(NO_CREDIT)])("a fallback takes over from a model that says: $message", async (failure) => {
  const { asked, ended, report } = await start(backlog(), "stories run --model p/a --fallback-model p/b", {
    "p/a": failure,
  });
  expect(await ended).toMatchObject({ status: "approved", iterations: [{ n: 1 }, { n: 2 }] });
  expect(asked).toEqual(["worker p/a", "worker p/b", "reviewer p/b", "worker p/b", "reviewer p/b"]);
  expect(await report()).toContain("By p/b: 2 worker turns, 2 reviewer turns (#1 a, #2 b) · 40 tokens · $4.00");
});

test("one budget covers all models", async () => {
  const line = "stories run --model p/a --review-model p/r --fallback-model p/b --max-cost 3";
  const { ended, report } = await start(backlog(), line, { "p/a": WAIT });
  expect(await ended).toMatchObject({ status: "budget_reached", usage: { cost: 3 } });
  expect(await report()).toMatch(/By p\/b: .*\$2\.00\nBy p\/r: 1 reviewer turn .*\$1\.00/);
});

test("a run pauses once no model has credit, and tries them all again when it is resumed", {
  tags: "wide",
}, async () => {
  const directory = backlog();
  const first = await start(directory, "stories run --model p/a --fallback-model p/b", {
    "p/a": NO_CREDIT,
    "p/b": NO_CREDIT,
  });
  expect({ ended: await first.ended, asked: first.asked }).toMatchObject({
    ended: { reason: "provider" },
    asked: ["worker p/a", "worker p/b"],
  });
  const second = await start(directory, "resume", {});
  expect({ status: (await second.ended).status, asked: second.asked[0] }).toEqual({
    status: "approved",
    asked: "worker p/a",
  });
});

test("with a fallback that does not work, the first model is waited for, visibly and with one notification", {
  tags: "wide",
}, async () => {
  const [directory, told] = [backlog(), join(scratch(), "told")];
  const line = `stories run --parallel 2 --model p/a --fallback-model p/b --notify 'cat >> ${told}'`;
  const badLogin = { kind: "permanent", cause: "login", message: "Bad key" };
  const { live, ended } = await start(directory, line, { "p/a": WAIT, "p/b": badLogin });
  const status = () => ralph(directory, ["status"]);
  await expect.poll(async () => (await status()).text).toMatch(/a waiting for the provider until \d\d:\d\d, b waiting/);
  const { json } = await status();
  expect({ status: json.status, round: Math.round((Date.parse(json.waitingUntil) - Date.now()) / 600_000) }).toEqual({
    status: "running",
    round: 6,
  });
  await expect.poll(() => read("/", told)).toContain("waitingUntil");
  live.send({ type: "cancel" });
  await ended;
  const statuses = read("/", told)!
    .trim()
    .split("\n")
    .map((each) => JSON.parse(each));
  expect(statuses).toMatchObject([{ status: "running" }, { status: "cancelled", waitingUntil: null }]);
});

test.each([
  ["on its last attempt", "stories run --attempts 3", () => gitProject(storyFile(story("a")))],
  ["about to stall", "Work --max 9 --verify 'test -f task.txt'", gitProject],
])("the escalation model takes over a task that is %s", async (_, line, project) => {
  const worker = ({ id, n, sh }) => sh(n === 3 ? `touch ${id}.txt` : "true");
  const models = "--model p/a --escalate-model p/big";
  const { asked, ended } = await start(project(), line.replace(" --", ` ${models} --`), {}, { worker });
  expect((await ended).status).toBe("approved");
  expect(asked).toEqual(["worker p/a", "worker p/a", "worker p/big", "reviewer p/a"]);
});
