// Agents that break the Agent Client Protocol, or that nothing keeps from writing.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findProgram } from "../../src/adapters/process/find-program.ts";
import { countedSchema } from "../../src/runtimes/acp/meter.ts";
import { isAllowed } from "../../src/runtimes/acp/permissions.ts";
import { UNKNOWN_AGENT } from "../../src/runtimes/acp/profiles.ts";
import { git, gitProject, scratch } from "../support/files.ts";
import { ralph } from "../support/in-process.ts";
import { repository } from "../support/programs.ts";
import { read } from "../support/projects.ts";
import { wideOnly } from "../support/wide.ts";
import { useScratchHome } from "./scenario.ts";

useScratchHome();

const odd = (fault: string) => `node "${join(repository, "test/support/odd-agent.mjs")}" ${fault}`;
const loop = (command: string, flags: string[] = [], directory = gitProject()) =>
  ralph(directory, ["Work", "--no-verify", "--runtime", "acp", "--agent-command", command, ...flags]);

test.each([
  ["echo Usage: agent", /does not speak the Agent Client Protocol: it printed "Usage: agent"/],
  ["yes", /does not speak the Agent Client Protocol: it printed "y"/],
  ["cat", /does not speak the Agent Client Protocol/],
  ["no-such-agent --acp", /cannot be run: .*not found.*Install it/],
  ["echo bad flag >&2; exit 3", /exited with code 3 before it answered: bad flag/],
  [odd("is-newer"), /speaks version 9/],
])("`%s` starts no run", async (command, message) => {
  await expect(loop(command)).rejects.toThrow(message);
});

test.each([
  ["dies", "crashed", /exited with code 7 during the turn/],
  ["garbles", "provider", /does not speak the Agent Client Protocol/],
  ...wideOnly(["chatters", "provider", /it printed "Loading…"/]),
])("an agent that %s in a turn pauses the run", async (fault, reason, detail) => {
  const { run } = await loop(odd(fault), ["--silence-timeout", fault === "chatters" ? "2s" : "1h"]);
  expect(run).toMatchObject({ status: "paused", reason, detail: expect.stringMatching(detail) });
});

test.each([
  { fault: "limit-once", kind: "transient", hours: 2 },
  { fault: "says-once", words: "unexpected status 503 Service Unavailable", kind: "transient", hours: 0 },
  ...wideOnly(
    { fault: "error-once", kind: "unknown", hours: 0 },
    { fault: "silent-once", kind: "unknown", hours: 0 },
    { fault: "says-once", words: "exceeded retry limit, last status: 429", kind: "transient", hours: 0 },
  ),
])("$fault $words takes the ladder, and costs no iteration", async ({ fault, words = "", kind, hours }) => {
  const { run } = await loop(odd(`${fault} "${scratch()}/once" "${words}"`), ["--no-review", "--max", "1"]);
  const climbs = run.climbs.map((climb) => ({ kind: climb.kind, hours: Math.round(climb.waitMs / 3_600_000) }));
  expect({ status: run.status, climbs }).toEqual({ status: "completed", climbs: [{ kind, hours }] });
});

test("a promise that comes after the answer to the prompt still counts", async () => {
  expect((await loop(odd("lags"), ["--no-review", "--max", "1"])).run.status).toBe("completed");
});

test("an agent that ignores a cancel is ended at the turn's limit", { tags: "wide" }, async () => {
  const { run } = await loop(odd("hangs"), ["--turn-timeout", "1s", "--max", "1"]);
  expect(run.iterations.map(({ outcome }) => outcome)).toEqual(["timeout"]);
});

test("a greeting before the protocol does no harm", async () => {
  expect((await loop(odd("greets"), ["--no-review"])).run.status).toBe("completed");
});

test.each(["is-cut", "quotes-a-test"])("a reply that %s is neither a promise nor a provider's error", async (fault) => {
  const { run } = await loop(odd(fault), ["--no-review", "--max", "1"]);
  expect(run.status).toBe("max_reached");
});

test("a command that is relative to the project serves the reviewer too", async () => {
  const directory = gitProject({ "agent.mjs": read(repository, "test/support/odd-agent.mjs")! });
  expect((await loop("node agent.mjs", [], directory)).run.status).toBe("approved");
});

test("an edit through a link that leads nowhere yet needs approval", () => {
  const directory = scratch();
  symlinkSync(join(scratch(), "new"), join(directory, "out"));
  const edit = (path) => isAllowed({ kind: "edit", locations: [{ path }] }, { directory }, UNKNOWN_AGENT);
  expect({ new: edit("new"), out: edit("out") }).toEqual({ new: true, out: false });
});

test("one process takes all turns", { tags: "wide" }, async () => {
  const directory = gitProject();
  await loop(odd("goes-on"), ["--max", "3", "--fresh"], directory);
  expect(read(directory, "a.txt")).toMatch(/^(\d+\n)\1\1$/);
});

test("an agent that reports no spending pauses the run after its first reply, and the remedy lets it go on", async () => {
  const directory = gitProject();
  const { run } = await loop(odd("goes-on"), ["--max", "2", "--max-cost", "5", "--max-time", "1h"], directory);
  expect(run).toMatchObject({
    reason: "uncounted",
    detail: expect.stringMatching(/time: --max-cost none$/),
    iterations: [{ n: 1 }],
  });
  const resumed = await ralph(directory, ["resume", "--max-cost", "none"]);
  expect(resumed.run).toMatchObject({ status: "max_reached", iterations: [{ n: 1 }, { n: 2 }] });
});

test("without a read-only mount, what a reviewer writes is put back", async () => {
  const [bin, path] = [scratch(), process.env.PATH];
  for (const name of ["git", "node", "rm", "touch"]) symlinkSync(findProgram(name)!, join(bin, name));
  vi.stubEnv("PATH", bin);
  onTestFinished(() => void vi.stubEnv("PATH", path));
  const directory = gitProject({ ".gitignore": "*.local\n", "a.txt": "" });
  const { run } = await loop(odd(`writes "${directory}"`), [], directory);
  expect({ status: run.status, "a.txt": read(directory, "a.txt") }).toEqual({
    status: "approved",
    "a.txt": expect.stringMatching(/^\d+\n$/),
  });
  expect({
    gitStatus: git(directory, "status", "--short", "--ignored"),
    log: git(directory, "log", "--format=%s"),
  }).toEqual({
    gitStatus: " M a.txt",
    log: "Start",
  });
  expect(run.warnings.join("\n")).toMatch(
    /branch moved[^]*new\.local[^]*a\.txt, new\.txt changed.*during-review\.patch/,
  );
});

test("version 1 of acp-cost.json opens whole", () => {
  const stored = JSON.parse(read(repository, "test/fixtures/acp-cost-v1.json")!);
  expect(countedSchema.parse(stored)).toEqual(stored);
});
