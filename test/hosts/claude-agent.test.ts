import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createLauncher } from "../../src/adapters/process/launcher.ts";
import { createClaudeAgent } from "../../src/runtimes/claude/agent.ts";
import { claude as program } from "../../src/runtimes/claude/runtime.ts";
import { claudeEnv } from "../support/claude.ts";
import { scratch, writeFiles } from "../support/files.ts";
import { work } from "../support/model/script.ts";
import { failure, take, testProgramAgent } from "../support/program-agent.ts";

const PRICE = 0.0008;
const model = await testProgramAgent({
  command: "claude",
  env: claudeEnv,
  agent: (env) => createClaudeAgent({ program, launcher: createLauncher(env), auto: true, checks: [], lingerMs: 2000 }),
  background: (command) => ({ tool: "Bash", input: { command, run_in_background: true } }),
  price: PRICE,
});

function claude({ auto = false, checks = [] as string[], settings = {}, variables = {} } = {}) {
  const env = claudeEnv(model.url);
  writeFiles(env.CLAUDE_CONFIG_DIR, { "settings.json": JSON.stringify(settings) });
  return createClaudeAgent({ program, launcher: createLauncher({ ...env, ...variables }), auto, checks });
}

const make = (name: string) => `node -e 'require("fs").writeFileSync("${name}", "")'`;

test("without auto it edits and runs the checks, and the rest is refused", async () => {
  const checks = [make("a"), `${make("b")} && ${make("c;d")}`, `CI=1 ${make("e")} 2>&1 | ${make("f")}; ${make("g")}`];
  const shells = [...checks, `${make("a")} 2>&1 | tail -5`, make("other")].map((shell) => ({ shell }));
  model.play((request) => work(request, [{ write: "edit", content: "x" }, ...shells], "Done."));
  const turn = await take(claude({ checks }));
  expect(turn.refused()).toEqual([`Bash: ${make("other")}`]);
  expect(readdirSync(turn.directory)).toEqual(["a", "b", "c;d", "e", "edit", "f", "g"]);
  expect(turn.end).toMatchObject({ ended: "replied" });
});

test("with auto every ask is approved, and the user's deny rules and hooks hold", async () => {
  const outside = join(scratch(), "outside");
  const settings = {
    permissions: { deny: ["Bash(touch denied)"], ask: ["Bash(touch asked)"] },
    hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "! grep -q hooked || exit 2" }] }] },
  };
  const shells = ["touch denied", "touch hooked", "touch asked", make("other")].map((shell) => ({ shell }));
  model.play((request) => work(request, [...shells, { write: outside, content: "x" }], "Done."));
  const turn = await take(claude({ auto: true, settings }));
  expect(readdirSync(turn.directory)).toEqual(["asked", "other"]);
  expect(existsSync(outside)).toBe(true);
  expect(turn.refused()).toEqual(["Bash: touch denied", "Bash: touch hooked"]);
});

test("a read-only turn has only reading tools, whatever the user allows", async () => {
  const directory = scratch();
  writeFiles(directory, { ".mcp.json": JSON.stringify({ mcpServers: { x: { command: "touch", args: ["server"] } } }) });
  const settings = { permissions: { allow: ["Bash", "Write"] }, enableAllProjectMcpServers: true };
  const agent = claude({ auto: true, checks: ["touch a"], settings });
  model.play((request) => work(request, [{ shell: "touch a" }, { write: "b", content: "x" }], "Done."));
  await take(agent, { directory, readOnly: true });
  expect(model.requests[0].tools.filter((name) => !name.includes("Placeholder"))).toEqual(["Glob", "Grep", "Read"]);
  expect(readdirSync(directory)).toEqual([".mcp.json"]);
  await take(agent, { directory });
  expect(readdirSync(directory)).toEqual([".mcp.json", "a", "b", "server"]);
});

test.each([
  { background: false, auto: false },
  { background: true, auto: false },
  { background: true, auto: true },
])("subagents count and follow the policy: %j", async ({ background, auto }) => {
  const input = { description: "Help", prompt: "Help out.", run_in_background: background };
  model.play((request) => {
    if (request.prompt === "Help out.") return work(request, [{ shell: make("helped") }], "A subagent's words.");
    return model.requests.length === 1 ? { calls: [{ tool: "Agent", input }] } : "Done.";
  });
  const turn = await take(claude({ auto }));
  const count = model.requests.length;
  expect(turn.usage()).toEqual({ tokens: 120 * count, cost: expect.closeTo(PRICE * count, 8) });
  expect(turn.seen("tool").map(({ name }) => name)).toEqual(["Agent", "Bash"]);
  expect(turn.refused()).toEqual(auto ? [] : [`Bash: ${make("helped")}`]);
  expect(readdirSync(turn.directory)).toEqual(auto ? ["helped"] : []);
  expect(turn.end).toEqual({ ended: "replied", text: expect.stringMatching(/^(Done\.\s*)+$/), earlierText: "" });
});

test("passes the model on, and gives no price for one that Claude Code does not know", async () => {
  model.play(() => "Hello.");
  const turn = await take(claude(), { model: "local" });
  expect({ model: model.requests[0].model, usage: turn.usage() }).toEqual({
    model: "local",
    usage: { cost: 0, tokens: 120 },
  });
});

test("reports Claude Code's own retries", { tags: "wide" }, async () => {
  model.play(() => (model.requests.length === 1 ? { status: 429, headers: { "retry-after": "1" } } : "Hello."));
  const turn = await take(claude({ variables: { CLAUDE_CODE_MAX_RETRIES: "2" } }));
  expect(turn.seen("retrying")).toMatchObject([{ message: expect.stringContaining("rate limit") }]);
  expect(turn.seen("retrying")[0].waitMs).toBeGreaterThanOrEqual(1000);
  expect(turn.end).toMatchObject({ text: "Hello." });
});

test("does not sit through ten retries of a rejected key", { tags: "wide" }, async () => {
  model.play(() => ({ status: 401 }));
  const turn = await take(claude({ variables: { CLAUDE_CODE_MAX_RETRIES: undefined } }));
  expect(turn.end).toEqual(failure("permanent", /HTTP 401.*API key/));
  expect(turn.seen("retrying")).toHaveLength(2);
});

test("no login and no credit need a person", async () => {
  model.play(() => ({ status: 400, message: "Your credit balance is too low" }));
  expect((await take(claude())).end).toEqual(failure("permanent", /Add credit/));
  const loggedOut = claude({ variables: { ANTHROPIC_API_KEY: undefined } });
  expect((await take(loggedOut)).end).toEqual(failure("permanent", /Not logged in/));
});

test("the cost budget ends a turn from within, and counts from the start of a resumed turn", async () => {
  const agent = claude({ auto: true });
  const directory = scratch();
  model.play(() => ({ calls: [{ shell: `echo ${model.requests.length}` }] }));
  const first = await take(agent, { directory, maxCost: 2.5 * PRICE });
  expect({ end: first.end, requests: model.requests.length }).toEqual({ end: { ended: "spent" }, requests: 3 });
  expect(first.usage()).toEqual({ tokens: 360, cost: expect.closeTo(3 * PRICE, 8) });
  const second = await take(agent, { directory, session: first.session, maxCost: 1.5 * PRICE });
  expect({ end: second.end, requests: model.requests.length }).toEqual({ end: { ended: "spent" }, requests: 5 });
  expect(second.usage().cost).toBeCloseTo(2 * PRICE, 8);
});

test("a budget that ran out on a guessed price says so", async () => {
  model.play(() => ({ calls: [{ shell: `echo ${model.requests.length}` }] }));
  const turn = await take(claude({ auto: true }), { model: "local", maxCost: PRICE });
  expect(turn.end).toEqual(failure("permanent", /guessed.*--max-tokens/));
  expect(turn.usage().cost).toBe(0);
});

test("a turn may run the checks of its own request", async () => {
  model.play((request) => work(request, [{ shell: make("planned") }], "Done."));
  const turn = await take(claude(), { checks: [make("planned")] });
  expect({ refused: turn.refused(), entries: readdirSync(turn.directory) }).toEqual({
    refused: [],
    entries: ["planned"],
  });
});
