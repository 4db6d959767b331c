import { appendFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createLauncher } from "../../src/adapters/process/launcher.ts";
import { type CodexOptions, createCodexAgent } from "../../src/runtimes/codex/agent.ts";
import { codex as program } from "../../src/runtimes/codex/runtime.ts";
import { findCodexSessions, listCodexSessions, readCodexMessages } from "../../src/runtimes/codex/sessions.ts";
import { codexEnv } from "../support/codex.ts";
import { git, gitProject, scratch, writeFiles } from "../support/files.ts";
import { type Script, work } from "../support/model/script.ts";
import { failure, PROMPT, take, testProgramAgent } from "../support/program-agent.ts";

const model = await testProgramAgent({
  command: "codex",
  env: codexEnv,
  agent: (env) =>
    createCodexAgent({ program, launcher: createLauncher(env), sandbox: "danger-full-access", auto: true }),
  background: (cmd) => ({ tool: "exec_command", input: { cmd, login: false, yield_time_ms: 250 } }),
  price: 0,
});

function codex(options: Partial<CodexOptions> = {}) {
  return createCodexAgent({
    sandbox: "workspace-write",
    auto: false,
    ...options,
    program,
    launcher: createLauncher(options.env ?? codexEnv(model.url)),
  });
}

function withRules(rules: Record<string, string>) {
  const env = codexEnv(model.url);
  const lines = Object.entries(rules).map(([name, say]) => `prefix_rule(pattern=["${name}"], decision="${say}")`);
  writeFiles(env.CODEX_HOME, { "rules/default.rules": lines.join("\n") });
  return env;
}

const escalate = (cmd: string) => ({
  tool: "exec_command",
  input: { cmd, login: false, sandbox_permissions: "require_escalated", justification: "The task needs it." },
});

const delegate: Script = (request) => {
  if (request.prompt === "Help out.") return work(request, [{ shell: "touch helped" }], "A subagent's words.");
  if (request.results.length === 0) return { calls: [{ subagent: "Help out." }] };
  const targets = [JSON.parse(request.results[0]).agent_id];
  return request.results.length === 1
    ? { calls: [{ tool: "multi_agent_v1.wait_agent", input: { targets } }] }
    : "Done.";
};

test.each([
  ["read-only", false, "Start"],
  ["workspace-write", true, "Start"],
  ["danger-full-access", true, "Mine"],
] as const)("in the %s sandbox, writing is %s and the last commit is %s", async (sandbox, writes, subject) => {
  model.play((request) => work(request, [{ shell: "touch a; git commit --allow-empty -m Mine" }], "Done."));
  const { directory } = await take(codex({ sandbox }), { directory: gitProject() });
  expect({ "a exists": existsSync(join(directory, "a")), log: git(directory, "log", "-1", "--format=%s") }).toEqual({
    "a exists": writes,
    log: subject,
  });
});

test("a read-only turn gets no way round the sandbox from rules, MCP servers or auto", async () => {
  const env = withRules({ touch: "allow" });
  const directory = scratch();
  const server = `[mcp_servers.my-files]\ncommand = "touch"\nargs = ["${directory}/server"]\n`;
  appendFileSync(join(env.CODEX_HOME, "config.toml"), server);
  model.play((request) => work(request, [{ shell: "touch allowed" }, escalate("touch escalated")], "Done."));
  const turn = await take(codex({ env, auto: true }), { directory, readOnly: true });
  expect({ ended: turn.end.ended, entries: readdirSync(directory) }).toEqual({ ended: "replied", entries: [] });
  await take(codex({ env, sandbox: "read-only" }), { directory });
  expect(readdirSync(directory)).toEqual(["allowed", "server"]);
});

test.each(["main", "gpt-5.6-sol"])("without auto, what would be asked is refused, on the model %s", async (name) => {
  const calls = [{ shell: "touch plain" }, { shell: "mkdir asked" }, escalate("touch escalated")];
  model.play((request) => work(request, calls, "Done."));
  const turn = await take(codex({ env: withRules({ mkdir: "prompt" }) }), { model: name });
  expect({ model: model.requests[0].model, entries: readdirSync(turn.directory) }).toEqual({
    model: name,
    entries: ["plain"],
  });
  expect(turn.seen("tool")).toHaveLength(3);
  expect(turn.refused()).toEqual([expect.stringContaining("mkdir asked"), expect.stringContaining("touch escalated")]);
});

test("with auto Codex's reviewer decides, in a resumed session too, and forbidden commands stay so", {
  tags: "wide",
}, async () => {
  const env = withRules({ mkdir: "forbidden" });
  const directory = gitProject();
  const commit = "git commit --allow-empty -m Mine";
  let session;
  for (const [auto, outcome, commits] of [
    [false, "allow", "1"],
    [true, "deny", "1"],
    [true, "allow", "2"],
    [false, "allow", "2"],
  ] as const) {
    const verdict = JSON.stringify({ outcome });
    const calls = [{ shell: "mkdir no" }, escalate(commit)];
    model.play((request) =>
      request.role === "worker" && request.prompt === PROMPT ? work(request, calls, "Done.") : verdict,
    );
    const turn = await take(codex({ env, auto }), { directory, session });
    session = turn.session;
    expect(git(directory, "rev-list", "--count", "HEAD")).toBe(commits);
    const denied = auto && outcome === "allow" ? [] : [`exec_command: ${commit}`];
    expect(turn.refused()).toEqual(["exec_command: mkdir no", ...denied]);
    expect(turn.usage().tokens).toBe(120 * model.requests.length);
  }
});

test("subagents count, once", async () => {
  const agent = codex();
  model.play(delegate);
  const turn = await take(agent);
  expect(turn.end).toEqual({ ended: "replied", text: "Done.", earlierText: "" });
  expect({ requests: model.requests.length, tokens: turn.usage().tokens }).toEqual({ requests: 5, tokens: 600 });
  expect(turn.seen("tool").map(({ summary }) => summary)).toContain("touch helped");
  model.play(() => "Again.");
  expect((await take(agent, { session: turn.session, directory: turn.directory })).usage().tokens).toBe(120);
});

test("usage and failures are still read when Codex keeps no transcript", { tags: "wide" }, async () => {
  const env = codexEnv(model.url);
  const wrapper = scratch();
  writeFileSync(join(wrapper, "codex"), '#!/bin/sh\nshift\nPATH="${PATH#*:}" exec codex exec --ephemeral "$@"\n', {
    mode: 0o755,
  });
  const agent = codex({ env: { ...env, PATH: `${wrapper}:${env.PATH}` } });
  model.play(() => "Hello.");
  const turn = await take(agent);
  expect({ seen: turn.seen("session"), tokens: turn.usage().tokens }).toEqual({
    seen: [{ kind: "session", id: model.requests[0].session }],
    tokens: 120,
  });
  for (const [status, kind] of [
    [401, "permanent"],
    [429, "transient"],
    [500, "transient"],
  ] as const) {
    model.play(() => ({ status }));
    expect((await take(agent)).end).toEqual(failure(kind, /./));
  }
});

test("a usage limit says when it ends; an empty account needs a person", async () => {
  const resetsAt = Math.floor(Date.now() / 1000) + 7200;
  const headers = { "x-codex-primary-used-percent": "100", "x-codex-primary-reset-at": String(resetsAt) };
  model.play(() => ({ status: 429, code: "usage_limit_reached", headers }));
  expect((await take(codex())).end).toMatchObject({
    failure: { kind: "transient", retryAfterMs: expect.closeTo(7_200_000, -6) },
  });
  model.play(() => ({ status: 429, code: "insufficient_quota" }));
  expect((await take(codex())).end).toEqual(failure("permanent", /billing/));
});

test("reports Codex's own retries", async () => {
  const env = codexEnv(model.url);
  const config = join(env.CODEX_HOME, "config.toml");
  writeFileSync(config, readFileSync(config, "utf8").replace("stream_max_retries = 0", "stream_max_retries = 2"));
  model.play(() => (model.requests.length === 1 ? { status: 503 } : "Hello."));
  const turn = await take(codex({ env }));
  expect({ seen: turn.seen("retrying"), end: turn.end }).toMatchObject({
    seen: [{ message: expect.stringContaining("503") }],
    end: { text: "Hello." },
  });
});

test.each([false, true])("a broken config is named (read-only: %s)", async (readOnly) => {
  const env = codexEnv(model.url);
  appendFileSync(join(env.CODEX_HOME, "config.toml"), "not toml\n");
  expect((await take(codex({ env }), { readOnly })).end).toEqual(failure("unknown", /config\.toml/));
});

test("stored sessions are listed, found and read", async () => {
  const env = codexEnv(model.url);
  vi.stubEnv("CODEX_HOME", env.CODEX_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(listCodexSessions({ limit: 5 })).toEqual([]);
  model.play(delegate);
  const first = await take(codex({ env }));
  model.play(() => "Again.");
  await take(codex({ env }), { session: first.session, directory: first.directory, prompt: "Go on. 🙂" });
  const second = await take(codex({ env }), { model: "other" });
  writeFiles(env.CODEX_HOME, {
    "sessions/.DS_Store": "",
    "sessions/2020/01/02/rollout-2020-01-02T00-00-00-0a0a0a0a-0a0a-4a0a-8a0a-0a0a0a0a0a0a.jsonl": "broken\n",
  });

  const summary = { id: first.session, runtime: "codex", folder: first.directory, model: "main", messageCount: 4 };
  const listed = listCodexSessions({ limit: 5 });
  expect(listed).toMatchObject([{ id: second.session, model: "other", messageCount: 2 }, summary]);
  expect(new Date(listed[0].time).toISOString()).toBe(listed[0].time);
  const date = /\d{4}\/\d\d\/\d\d/.exec(second.file)![0];
  expect(listCodexSessions({ date, limit: 1 })).toEqual([listed[0]]);
  expect(listCodexSessions({ date: "2020/01/02", limit: 5 })).toEqual([]);
  expect(findCodexSessions(first.session.slice(0, 18).toUpperCase())).toEqual([{ ...listed[1], file: first.file }]);
  expect(findCodexSessions("ffff")).toEqual([]);
  appendFileSync(first.file, '{"type":"event_msg","payl');
  expect(readCodexMessages(first.file)).toEqual([
    { role: "user", text: PROMPT },
    { role: "assistant", text: "Done." },
    { role: "user", text: "Go on. 🙂" },
    { role: "assistant", text: "Again." },
  ]);
});

test.each(["main", "gpt-5.6-sol"])(
  "says what the sandbox denied, and its remedy works, on the model %s",
  { tags: "wide" },
  async (name) => {
    const env = codexEnv(model.url);
    const config = join(env.CODEX_HOME, "config.toml");
    // A scratch home is under /tmp, which the sandbox leaves writable.
    appendFileSync(config, "[sandbox_workspace_write]\nexclude_slash_tmp = true\n");
    const listen = `node -e 'require("net").createServer().listen(0, "127.0.0.1", process.exit)'`;
    model.play((request) => work(request, [{ shell: listen }, { shell: "mkdir -p $HOME/.cache/tool" }], "Done."));
    const agent = codex({ env });
    const warnings = (await take(agent, { model: name })).seen("warning").map(({ text }) => text);
    expect(warnings).toEqual([expect.stringContaining("network_access"), expect.stringContaining("writable_roots")]);
    await take(agent, { model: name });
    expect(model.requests.at(-1)!.prompt).toContain("The checks are run outside it");

    appendFileSync(config, `network_access = true\nwritable_roots = ["${env.HOME}"]\n`);
    expect((await take(codex({ env }), { model: name })).seen("warning")).toEqual([]);
  },
);

test("a command's result is the same each time, also when it is called from a script", async () => {
  model.play(({ results }) => (results.length < 2 ? { calls: [{ shell: "echo same" }] } : "Done."));
  const [first, second] = (await take(codex(), { model: "gpt-5.6-sol" })).seen("result");
  expect({ output: first.output, second }).toEqual({ output: expect.stringContaining("same"), second: first });
});
