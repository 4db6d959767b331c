import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { commits, passed } from "../support/backlogs.ts";
import { codexEnv } from "../support/codex.ts";
import { gitProject, writeFiles } from "../support/files.ts";
import { ALL_TOOLS } from "../support/mcp.ts";
import { APPROVED, hang } from "../support/model/script.ts";
import { startModel } from "../support/model/server.ts";
import { program } from "../support/programs.ts";
import { BROKEN_SUM, CHECK, fix, read } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";

const { root } = inject("package") as { root: string };
const model = await startModel();
afterAll(model.close);

const node24 = join(program("node-24"), "node/bin");
const openclaw = join(program("openclaw", node24 + delimiter + process.env.PATH), ".bin/openclaw");
const base = codexEnv(model.url);
const switches = "NO_AUTO_UPDATE DISABLE_BONJOUR NO_RESPAWN SKIP_CHANNELS SKIP_CRON".split(" ");
const env = {
  ...base,
  ...Object.fromEntries(switches.map((name) => [`OPENCLAW_${name}`, "1"])),
  PATH: node24 + delimiter + base.PATH,
  DO_NOT_TRACK: "1",
  OPENCLAW_EXEC_SHELL_SNAPSHOT: "0",
};
const home = join(base.HOME, ".openclaw");

const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const { port } = probe.address() as AddressInfo;
probe.close();

writeFiles(home, {
  "openclaw.json": `// The gateway of the tests
{
  update: { checkOnStart: false, auto: { enabled: false } },
  telemetry: { enabled: false },
  discovery: { mdns: { mode: "off" } },
  logging: { file: ${JSON.stringify(join(base.HOME, "openclaw.log"))} },
  models: {
    catalogRefresh: { enabled: false },
    providers: { mock: { baseUrl: "${model.url}", apiKey: "none", api: "anthropic-messages", models: [{ id: "m", name: "m" }] } },
  },
  agents: { defaults: { model: { primary: "mock/m" } } },
  tools: { profile: "coding" },
  gateway: { mode: "local", bind: "loopback", port: ${port}, auth: { mode: "token", token: "scratch" } },
  plugins: { allow: ["ralphproof"], slots: { memory: "none" }, entries: { ralphproof: { config: { model: "other" } } } },
}
`,
});
const ralph = (cwd: string, ...args: string[]) => spawnRalph(root, env, cwd, args).ended;

test("once installed, OpenClaw loads the package and lists all our tools", async () => {
  expect(await ralph(base.HOME, "install", "--host", "openclaw")).toMatchObject({ code: 0 });
  const inspect = ["plugins", "inspect", "ralphproof", "--runtime", "--json"];
  const { plugin, diagnostics } = JSON.parse((await promisify(execFile)(openclaw, inspect, { env })).stdout);
  expect({ status: plugin.status, diagnostics }).toEqual({ status: "loaded", diagnostics: [] });
  expect(plugin.toolNames.sort()).toEqual(ALL_TOOLS);
});

test("a gateway takes a story from ralph_init to a commit through Codex, and pauses its jobs when it stops", async () => {
  await ralph(base.HOME, "install", "--host", "openclaw");
  const gateway = spawn(openclaw, ["gateway", "run"], { env, cwd: base.HOME, stdio: "ignore" });
  const exited = once(gateway, "exit");
  onTestFinished(() => void gateway.kill("SIGKILL"));
  const url = `http://127.0.0.1:${port}`;
  await expect.poll(async () => (await fetch(`${url}/readyz`)).ok, { timeout: 200_000, interval: 500 }).toBe(true);
  async function call(tool: string, args: object) {
    const headers = { authorization: "Bearer scratch", "content-type": "application/json" };
    const response = await fetch(`${url}/tools/invoke`, {
      method: "POST",
      headers,
      body: JSON.stringify({ tool, args }),
    });
    const body = await response.json();
    expect(body).toMatchObject({ ok: true });
    return JSON.parse(body.result.content[0].text);
  }

  for (const tool of ALL_TOOLS)
    expect((await call(tool, { nonsense: 1 })).error).toMatch(new RegExp(`^${tool}: .*argument`));

  const workdir = gitProject(BROKEN_SUM);
  await call("ralph_init", { workdir, projectName: "Sums" });
  const fields = { workdir, title: "Fix the sum", description: "It subtracts.", validationCommand: CHECK };
  const { storyId } = await call("ralph_add_story", fields);
  model.play((request) => (request.role === "reviewer" ? APPROVED : fix(request)));
  const { jobId, maxIterations } = await call("ralph_loop", { workdir });
  await expect
    .poll(() => call("ralph_loop_status", { jobId }), { interval: 500 })
    .toMatchObject({ status: "approved" });
  expect({ passed: passed(workdir), commits: commits(workdir), maxIterations }).toEqual({
    passed: [storyId],
    commits: [expect.stringMatching(/Fix the sum.*sum.mjs/)],
    maxIterations: 20,
  });
  expect((await call("ralph_iterations", { workdir })).iterations).toMatchObject([
    { runtime: "codex", model: "other", sandbox: "workspace-write", promptFile: expect.stringContaining(home) },
  ]);
  expect(readdirSync(join(home, "ralph-events")).join()).toMatch(/loop_start.*story_committed.*loop_complete/);
  await call("ralph_cursor", { action: "set", label: "summed" });
  expect(read(home, "ralph-cursor.json")).toContain("summed");
  expect((await call("autopsy_ast", { repo: workdir, pattern: "$A + $B" })).matches).toMatchObject([
    { path: "sum.mjs" },
  ]);

  await call("ralph_add_story", { ...fields, title: "More" });
  model.play(hang);
  await call("ralph_loop", { workdir });
  await expect.poll(() => model.turns("worker").length).toBe(1);
  gateway.kill("SIGTERM");
  await exited;
  expect((await ralph(workdir, "status", "--json")).json).toMatchObject({
    status: "paused",
    detail: "OpenClaw shut down",
  });
}, 400_000);
