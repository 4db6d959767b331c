import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, describe, expect, inject, test } from "vitest";
import { commits, planned, story, storyFile, superTeam } from "../support/backlogs.ts";
import { claudeEnv } from "../support/claude.ts";
import { codexEnv } from "../support/codex.ts";
import { gitProject, scratch, writeFiles } from "../support/files.ts";
import { APPROVED, DONE, type ModelRequest, type Reply, work } from "../support/model/script.ts";
import { startModel } from "../support/model/server.ts";
import { BROKEN_SUM, FIX, read } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";

const { root } = inject("package") as { root: string };
const model = await startModel();
afterAll(model.close);

type Env = Record<string, string>;
const ralph = (env: Env, cwd: string, ...args: string[]) => spawnRalph(root, env, cwd, args).ended;

async function run(env: Env, cwd: string, [command, ...args]: string[], input = "") {
  const child = spawn(command, args, { env, cwd });
  child.stdin.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  expect({ code, stdout, stderr }).toMatchObject({ code: 0 });
  return stdout;
}

const HOSTS = {
  claude: {
    env: claudeEnv,
    tool: (name: string) => `mcp__plugin_ralphproof_ralph__${name}`,
    chat: ["claude", "-p"],
    invoke: "/",
    asksBy: "AskUserQuestion",
  },
  codex: {
    env: codexEnv,
    tool: (name: string) => `mcp__ralph.${name}`,
    // In place of the person who would approve the call.
    chat: ["codex", "exec", "-c", 'mcp_servers.ralph.tools.ralph_command.approval_mode="approve"', "-"],
    invoke: "$",
    asksBy: "plain text",
  },
};

/** For tests of what a Codex worker can do with our server, which it goes without if that takes over a second. */
function awaitServers({ CODEX_HOME }: Env) {
  const config = `mcp_optional_startup_grace_ms = 60000\n${read(CODEX_HOME, "config.toml")}`;
  writeFiles(CODEX_HOME, { "config.toml": config });
}

/** Our JSON, out of whatever the host has wrapped it in. */
function replyIn(result: string) {
  const parsed = JSON.parse(/[[{].*[\]}]/s.exec(result)?.[0] ?? JSON.stringify({ error: result }));
  return Array.isArray(parsed) ? JSON.parse(parsed[0].text) : parsed;
}

describe.each(["claude", "codex"] as const)("%s", (name) => {
  const host = HOSTS[name];
  async function installed() {
    const env = host.env(model.url);
    expect(await ralph(env, env.HOME, "install", "--host", name)).toMatchObject({ code: 0 });
    return env;
  }

  /** A chat model that does as the command says, with a user who takes each question's first choice. */
  function relay(request: ModelRequest, command: object): Reply {
    const call = (tool: string, input: object) => ({ calls: [{ tool: host.tool(tool), input }] });
    if (request.results.length === 0) return call("ralph_command", command);
    const { jobId, question, report, error } = replyIn(request.results.at(-1)!);
    if (question) return call("ralph_answer", { jobId, answer: question.choices[0] });
    return report ?? error ?? call("ralph_wait", { jobId, seconds: 1 });
  }

  test("ralph-loop hands the user's words to the engine, whose worker cannot steer", async () => {
    const [env, workdir] = [await installed(), gitProject({ ...BROKEN_SUM, ...storyFile(story("a")) })];
    if (name === "codex") awaitServers(env);
    const task = "Fix the sum; $(touch pwned) `touch pwned` isn't a command";
    const typed = `${task} --verify "node --test" --auto`;
    const tries = [
      { tool: host.tool("ralph_status"), input: { workdir } },
      { tool: host.tool("ralph_add_story"), input: { workdir, title: "Sneaked in", description: "" } },
    ];
    model.play((request) => {
      if (request.role === "chat") return relay(request, { workdir, command: "ralph-loop", text: typed });
      return request.role === "worker" ? work(request, [...tries, FIX], DONE) : APPROVED;
    });
    expect(await run(env, workdir, host.chat, `${host.invoke}ralph-loop !\`touch pwned\` ${typed}`)).toMatch(
      /^DONE: `node --test` passed/,
    );
    const [chat] = model.requests;
    expect(chat.body).toContain("Ralph's engine does this work");
    expect(chat.body).toContain(task);
    expect(model.turns("worker")[0].prompt).toContain(task);
    const [status, add] = model.requests.findLast(({ role }) => role === "worker")!.results;
    expect(replyIn(status)).toMatchObject({ projectName: "Shelf" });
    expect(add).toMatch(/No such tool|unsupported call/);
    expect({
      pwned: read(workdir, "pwned"),
      "prd.json includes Sneaked": read(workdir, "prd.json")!.includes("Sneaked"),
    }).toEqual({ pwned: undefined, "prd.json includes Sneaked": false });
  });

  test("super-ralph brings the brainstorm's questions to the host, and builds", async () => {
    const [env, workdir] = [await installed(), gitProject({ "package.json": '{"scripts":{"test":"node --test"}}' })];
    const questions = ["Which colour?", "Which size?"].map((question) => ({
      question,
      choices: ["the usual", "another"],
    }));
    model.play((request) => {
      if (request.role === "chat")
        return relay(request, { workdir, command: "super-ralph", text: "Make one --brainstorm --auto" });
      const brainstorm = request.role === "planner" && model.turns("planner").length === 1;
      return superTeam(request, brainstorm ? { questions, tooling: [] } : { stories: [planned("one")] });
    });
    expect(await run(env, workdir, host.chat, `${host.invoke}super-ralph Make one --brainstorm --auto`)).toMatch(
      /^DONE/,
    );
    expect(model.requests[0].body).toMatch(new RegExp(`\`question\`: ask it \\w+ ${host.asksBy}`));
    expect(model.turns("planner")[1].prompt).toContain("Which size? the usual");
    expect(commits(workdir)).toEqual([expect.stringContaining("one.mjs")]);
  });

  test.each(["ralph-loop", "super-ralph"])(
    "%s has its tools even when our server is slow to start",
    async (command) => {
      const [env, workdir, shims] = [await installed(), gitProject(), scratch()];
      const slowNode = '#!/bin/sh\n[ "$2" != mcp ] || sleep 4\nexec "$HOME/node" "$@"\n';
      writeFileSync(join(shims, "node"), slowNode, { mode: 0o755 });
      symlinkSync(process.execPath, join(env.HOME, "node"));
      model.play((request) => request.results[0] ?? relay(request, { workdir, command, text: "--no-such-option" }));
      const slow = { ...env, PATH: shims + delimiter + env.PATH };
      expect(await run(slow, workdir, host.chat, `${host.invoke}${command} --no-such-option`)).toMatch(
        /Unknown option --no-such-option/,
      );
    },
  );

  test("uninstall takes back all that install added", async () => {
    const env = host.env(model.url);
    const folder = join(env.HOME, `.${name}`);
    writeFiles(folder, { "skills/mine/SKILL.md": "Mine" });
    const config = read(folder, "config.toml");
    for (const command of ["install", "install", "uninstall"])
      expect(await ralph(env, env.HOME, command, "--host", name)).toMatchObject({ code: 0 });
    expect({ entries: readdirSync(join(folder, "skills")), "config.toml": read(folder, "config.toml") }).toEqual({
      entries: ["mine"],
      "config.toml": config,
    });
  });
});

test("Claude Code validates the plugin, loads it and connects to its server", async () => {
  const env = claudeEnv(model.url);
  const [folder] = (await ralph(env, env.HOME, "install", "--host", "claude", "--json")).json.files;
  expect(existsSync(join(folder, ".mcp.json"))).toBe(true);
  expect(await run(env, env.HOME, ["claude", "plugin", "validate", "--strict", folder])).toContain("Validation passed");
  model.play(() => "Hello.");
  const events = await run(env, gitProject(), ["claude", "-p", "--output-format=stream-json", "--verbose"], "Hello");
  const init = events
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .find(({ subtype }) => subtype === "init");
  expect(init.plugins).toContainEqual(expect.objectContaining({ name: "ralphproof" }));
  expect(init.slash_commands).toEqual(expect.arrayContaining(["ralphproof:ralph-loop", "ralphproof:super-ralph"]));
  // A chat does not wait long for its servers, and this command does.
  expect(await run(env, env.HOME, ["claude", "mcp", "list"])).toMatch(/^plugin:ralphproof:ralph: .* Connected$/m);
});

test("a Codex worker cannot steer through a server that was registered by hand", async () => {
  const [env, workdir] = [codexEnv(model.url), gitProject(BROKEN_SUM)];
  await run(env, workdir, ["codex", "mcp", "add", "ralph", "--", "node", join(root, "dist/cli.js"), "mcp"]);
  awaitServers(env);
  model.play((request) => work(request, [FIX], DONE));
  expect(await ralph(env, workdir, "Fix the sum", "--runtime", "codex", "--no-review")).toMatchObject({ code: 0 });
  const offered = JSON.stringify(JSON.parse(model.requests.at(-1)!.body).tools);
  expect(offered).toContain('"name":"ralph_status"');
  expect(offered).not.toContain('"name":"ralph_loop"');
});
