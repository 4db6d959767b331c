// What is particular to the adapters of Claude Code and Codex, and to the subagents of `opencode acp`.
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { claudeAcpEnv, codexAcpEnv } from "../support/acp.ts";
import { git, gitProject } from "../support/files.ts";
import { APPROVED, DONE, work } from "../support/model/script.ts";
import { type Model, startModel } from "../support/model/server.ts";
import { opencodeEnv } from "../support/opencode.ts";
import { spawnRalph } from "../support/ralph.ts";

let model: Model;
beforeAll(async () => {
  model = await startModel();
});
afterAll(() => model.close());

const ENVS = { "claude-acp": claudeAcpEnv, "codex-acp": codexAcpEnv };
const start = (env: object, directory: string, ...args: string[]) =>
  spawnRalph(inject("package").root, env, directory, args);

test.each([
  { runtime: "codex-acp", status: 503, afterCall: false },
  { runtime: "codex-acp", status: 400, afterCall: true },
  { runtime: "claude-acp", status: 503, afterCall: true },
])("HTTP $status costs $runtime no iteration", async ({ runtime, status, afterCall }) => {
  let hasFailed = false;
  model.play((request) => {
    if (hasFailed) return DONE;
    if (afterCall && request.results.length === 0) return { calls: [{ shell: "touch a.txt" }] };
    hasFailed = true;
    return { status };
  });
  const flags = ["--runtime", runtime, "--auto", "--no-review", "--max", "1"];
  const { code, stdout, stderr } = await start(ENVS[runtime](model.url), gitProject(), "Work", ...flags).ended;
  expect({ code, said: stdout + stderr }).toEqual({ code: 0, said: expect.stringContaining(`scripted ${status}`) });
});

test("a plan's limit is a wait until it resets, though Codex's adapter tells that apart from its error", async () => {
  const resetsAt = Math.round(Date.now() / 1000) + 7200;
  const headers = {
    "x-codex-primary-used-percent": "100",
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": `${resetsAt}`,
  };
  model.play(() => ({ status: 429, code: "usage_limit_reached", resetsAt, headers }));
  const env = { ...codexAcpEnv(model.url), TZ: "UTC" };
  const { child, output, ended } = start(env, gitProject(), "Work", "--runtime", "codex-acp", "--json");
  await expect.poll(() => output.stderr).toMatch(/Trying again/);
  child.kill("SIGINT");
  await ended;
  expect(/Trying again.*/.exec(output.stderr)?.[0]).toContain(new Date(resetsAt * 1000).toISOString().slice(11, 16));
});

test("without --auto, Claude's adapter may edit and run the check, and nothing else", async () => {
  const directory = gitProject();
  const calls = [
    { write: `${directory}/a.txt`, content: "a" },
    { shell: "node -e 0" },
    { shell: "node -e \"fs.writeFileSync('refused.txt', '')\"" },
  ];
  model.play(({ prompt, results }) =>
    prompt.includes("Refused:") || results.length > 2 ? DONE : { calls: [calls[results.length]] },
  );
  const flags = ["--runtime", "claude-acp", "--verify", "node -e 0", "--no-review"];
  const { code, stdout } = await start(claudeAcpEnv(model.url), directory, "Work", ...flags).ended;
  expect({ code, status: git(directory, "status", "--short") }, stdout).toEqual({ code: 0, status: "?? a.txt" });
  expect(stdout).toMatch(/Permissions refused \(--auto approves them\): shell node -e "fs[^,]*, ''\)"$/m);
});

test("behind --agent-command, Codex's adapter keeps its sandbox, and its reviewer can read", async () => {
  const directory = gitProject();
  const input = { cmd: "touch refused.txt", sandbox_permissions: "require_escalated", justification: "Needed" };
  model.play((request) => {
    if (request.role === "reviewer")
      return work(request, [{ shell: "cat a.txt" }], request.results.join().includes("built") ? APPROVED : "Unread.");
    if (request.prompt.includes("Refused:")) return DONE;
    return work(request, [{ shell: "echo built > a.txt" }, { tool: "exec_command", input }], DONE);
  });
  const flags = ["--runtime", "acp", "--agent-command", "codex-acp", "--max-tokens", "1M"];
  const { code, stdout } = await start(codexAcpEnv(model.url), directory, "Work", ...flags).ended;
  expect({ code, status: git(directory, "status", "--short") }, stdout).toEqual({ code: 0, status: "?? a.txt" });
  expect(stdout).toMatch(/Permissions refused.*touch refused\.txt/);
  expect(model.turns("worker")[0].body).not.toContain('"spawn_agent"');
});

test("Claude's price and tokens include its subagents', and are not counted twice after a restart", async () => {
  const directory = gitProject();
  const env = claudeAcpEnv(model.url);
  model.play((request) => (request.role === "chat" ? "Helped." : work(request, [{ subagent: "Help" }], "More to do.")));
  await start(env, directory, "Work", "--runtime", "claude-acp", "--max", "1").ended;
  const { json } = await start(env, directory, "resume", "--max", "2", "--json").ended;
  const counted = { byTokens: json.tokens / 120, byPrice: Math.round(json.cost / 0.0008) };
  // The model has listed six requests. Each process may add one for a title, and the adapter leaves the subagent out of
  // the tokens of a resumed session's first turn.
  expect({ requests: model.requests.length, ...counted }).toEqual({
    requests: 6,
    byTokens: expect.toBeOneOf([6, 7]),
    byPrice: expect.toBeOneOf([6, 7, 8]),
  });
});

test.each([
  { flags: ["--auto"], status: "?? sub.txt", listed: /approved.*touch sub\.txt/i },
  { flags: [], status: "", listed: /Permissions refused.*touch sub\.txt/ },
])("what a subagent of OpenCode 1 asks is answered, with $flags", async ({ flags, status, listed }) => {
  const directory = gitProject();
  model.play((request) =>
    request.role === "chat"
      ? work(request, [{ shell: "touch sub.txt" }], "Helped.")
      : work(request, [{ subagent: "Help" }], DONE),
  );
  const env = opencodeEnv(model.url, { permission: { bash: "ask" } }, 1);
  const agent = ["--runtime", "acp", "--agent-command", "opencode acp", "--no-review", "--turn-timeout", "1m"];
  const { code, stdout } = await start(env, directory, "Work", ...agent, "--max", "1", ...flags).ended;
  expect({ code, status: git(directory, "status", "--short") }, stdout).toEqual({ code: 0, status });
  expect(stdout).toMatch(listed);
});
