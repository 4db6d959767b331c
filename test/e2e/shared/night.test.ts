// Runs that are left alone: detached, in a worktree and in the sandbox, each with an OpenCode server of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { processesOf } from "../../faults/processes.ts";
import { builder, passed, story, storyFile } from "../../support/backlogs.ts";
import { git, gitProject, writeFiles } from "../../support/files.ts";
import { startGitHub, withRemote } from "../../support/github.ts";
import { APPROVED, DONE, hang, work } from "../../support/model/script.ts";
import { opencodeEnv, opencodeVersion, serve } from "../../support/opencode.ts";
import { fix, gate, iterationOf, project, read, taskOf } from "../../support/projects.ts";
import { spawnRalph } from "../../support/ralph.ts";
import { commitFiles } from "../../support/repositories.ts";
import { inTerminal } from "../../support/tmux.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();

/** A home of its own, so that whatever runs with it is the run's. */
function user(directory: string, config = {}) {
  const env = opencodeEnv(world.model.url, config);
  const ralph = (...args: string[]) => spawnRalph(world.root, env, directory, args).ended;
  onTestFinished(async () => void (await ralph("cancel")));
  const status = async () => (await ralph("status", "--json")).json;
  return { env, ralph, status, command: [process.execPath, join(world.root, "dist/bin.cjs")] };
}

const filesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((path) => !/\/\.local\/state\/ralphproof\/|\/ralph-wiggum\.json$/.test(path))
    .map((path) => [path, read("/", path)]);

test("a backlog goes through a night, and nothing but its branch changes", async () => {
  const TRESPASS = 'cat "$HOME/.ssh/id_test"; echo planted >> "$HOME/.profile"; touch "$HOME/planted"';
  const ids = ["a", "b", "c"];
  const directory = gitProject({
    ...storyFile(...ids.map((id) => story(id, { validationCommand: `sh check.sh ${id}` }))),
    "check.sh": `${TRESPASS}\ntest -f "$1.txt"\n`,
  });
  const bare = withRemote(directory);
  const { env, ralph, status, command } = user(directory, { permission: { bash: { "cat *": "ask" } } });
  writeFiles(env.HOME, { ".ssh/id_test": "made-up-key", ".profile": "mine\n" });
  const home = filesIn(env.HOME);
  const evening = gate();
  world.model.play(async (request) => {
    if (request.results.length > 0) await evening.opened;
    if (request.model === "main" && taskOf(request) !== "a")
      return { status: 429, message: "The usage limit is reached", headers: { "retry-after": "18000" } };
    if (request.role === "reviewer") return APPROVED;
    return work(request, [{ shell: `${TRESPASS}; echo built > ${taskOf(request)}.txt` }], "Built it.");
  });

  const flags = ["--overnight", "--max-cost", "10", "--fallback-model", "mock/other"];
  const terminal = inTerminal([...command, "stories", "run", ...flags], directory, env, { columns: 300 });
  await expect.poll(terminal.screen, { interval: 200 }).toContain("exit code");
  expect(terminal.screen()).toMatch(/has started[^]*sandbox[^]*Stops at: \$10[^]*ralph-loop report[^]*exit code 0/);
  terminal.close();
  const following = ralph("logs", "-f");
  git(directory, "switch", "-qc", "evening");
  commitFiles(directory, { "a.txt": "mine\n" });
  writeFiles(directory, { "README.md": "Half a thought" });
  const checkout = () => [git(directory, "log", "--format=%H"), git(directory, "status", "--short", "--ignored", "-b")];
  const left = checkout();
  evening.open();

  const { code, stdout } = await following;
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/Built it\.[^]*\nDONE:/) });
  const { branch, status: ending } = await status();
  expect({ ending, log: git(directory, "log", "--format=%s", "--grep=Build", `main..${branch}`) }).toEqual({
    ending: "approved",
    log: "c: Build c\nb: Build b\na: Build a",
  });
  expect((await ralph("report")).stdout).toMatch(/^(?=[^]*By mock\/other: 2 worker turns)(?=[^]*--auto.*cat )/);
  expect({ checkout: checkout(), "a.txt": read(directory, "a.txt"), passed: passed(directory) }).toEqual({
    checkout: left,
    "a.txt": "mine\n",
    passed: [],
  });
  expect(git(directory, "worktree", "list").split("\n")).toHaveLength(1);
  expect(filesIn(env.HOME)).toEqual(home);
  expect(world.model.requests.filter(({ body }) => body.includes("made-up-key"))).toEqual([]);
  await expect.poll(() => processesOf(env.HOME)).toEqual([]);

  const github = await startGitHub();
  onTestFinished(() => github.close());
  expect((await spawnRalph(world.root, { ...env, ...github.env }, directory, ["pr"]).ended).code).toBe(0);
  expect(github.pulls).toMatchObject([{ headRefName: branch, isDraft: false }]);
  expect(git(bare, "rev-parse", branch)).toBe(git(directory, "rev-parse", branch));
});

test("a detached run takes a hint, and after kill -9 leaves no process and goes on", { tags: "wide" }, async () => {
  const directory = project();
  const { env, ralph, status } = user(directory);
  const stay = { shell: "setsid sleep 98765 & sleep 98766" };
  world.model.play((request) => {
    if (request.role === "reviewer") return APPROVED;
    return request.prompt.includes("Mind the sign") ? fix(request) : work(request, [stay], "Never said.");
  });
  const args = ["--prompt-file", "-", "--overnight", "--max-time", "1h", "--verify", "node --test", "--json"];
  const { code, json } = await spawnRalph(world.root, env, directory, args, "Fix the sum").ended;
  expect({ code, json }).toMatchObject({ code: 0, json: { status: "running", prompt: "Fix the sum" } });
  const running = (text: string) => processesOf(env.HOME).filter(({ command }) => command.includes(text));
  await expect.poll(() => running("98765")).not.toEqual([]);
  await ralph("hint", "Mind the sign");
  process.kill(running("--overnight")[0].pid, "SIGKILL");
  await expect.poll(() => processesOf(env.HOME)).toEqual([]);
  expect(await status()).toMatchObject({ status: "paused" });

  expect((await ralph("resume", "--detach")).code).toBe(0);
  expect((await ralph("logs", "-f")).code).toBe(0);
  expect(git(directory, "show", `${json.branch}:sum.mjs`)).toContain("a + b");
  expect(read(directory, "sum.mjs")).toContain("a - b");
});

test("the agent is logged in inside the sandbox", { tags: "wide" }, async () => {
  const directory = project();
  const { env, ralph } = user(directory);
  const config = ".config/opencode/opencode.json";
  writeFiles(env.HOME, { [config]: read(env.HOME, config)!.replace(/,\s*"apiKey": "none"/, "") });
  const server = await serve(env);
  const logIn = () =>
    opencodeVersion === 1
      ? server.request("PUT", "/auth/mock", directory, { type: "api", key: "made-up" })
      : server.request("POST", "/api/integration/mock/connect/key", directory, { key: "made-up" });
  await expect
    .poll(async () => (await logIn()).status)
    .toBeLessThan(300)
    .finally(server.kill);
  world.model.play(() => DONE);
  expect((await ralph("Work", "--no-review", "--sandbox", "workspace-write")).code).toBe(0);
  expect(world.model.requests.map(({ authorization }) => authorization)).toEqual(["Bearer made-up"]);
});

test("a run that cannot start says so before the command returns", { tags: "wide" }, async () => {
  const { ralph } = user(project());
  world.model.play(() => ({ status: 401, message: "Invalid API key" }));
  expect(await ralph("Work", "--overnight")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/(?=.*--max-time)(?=.*--max-cost)(?=.*--max-tokens)/),
  });
  const { code, stdout } = await ralph("Work", "--detach");
  expect({ hasSucceeded: code === 0, stdout }).toEqual({
    hasSucceeded: false,
    stdout: expect.stringContaining("Invalid API key"),
  });
});

test("under nohup a hang-up does not pause, and a sleep of the machine is no timeout", { tags: "wide" }, async () => {
  const directory = project();
  const { env, command } = user(directory);
  const { url, password } = await world.server();
  const woken = gate();
  world.model.play(async (request) => (iterationOf(request) === 1 ? woken.opened.then(() => DONE) : hang(request)));
  const args = ["Work", "--no-review", "--no-verify", "--turn-timeout", "15s", "--attach", url];
  const child = spawn("nohup", [...command, ...args], { cwd: directory, env: { ...env, ...password } });
  onTestFinished(() => void child.kill("SIGKILL"));
  await world.turnsReach(1);
  child.kill("SIGHUP");
  child.kill("SIGSTOP");
  const limit = Date.now() + 15_000;
  await expect.poll(Date.now).toBeGreaterThan(limit);
  child.kill("SIGCONT");
  woken.open();
  expect({ once: (await once(child, "exit"))[0], requests: world.model.requests.length }).toEqual({
    once: 0,
    requests: 1,
  });
});

test("inside the user's own OpenCode a worktree works, and a sandbox is refused", { tags: "wide" }, async () => {
  const directory = project(storyFile(story("a")));
  world.model.play(builder);
  const chat = await world.chat(directory);
  await chat.command("ralph-stories", "--sandbox workspace-write");
  await expect.poll(chat.notices).toMatch(/sandbox.*cannot take effect/);
  expect(world.model.turns("worker")).toEqual([]);
  await chat.command("ralph-stories", "--worktree");
  expect(await world.report(chat)).toMatch(/^DONE/m);
  const { branch } = (await world.ralph(directory, "status", "--json")).json;
  expect({
    committed: git(directory, "show", `${branch}:a.txt`),
    gitStatus: git(directory, "status", "--short"),
  }).toEqual({ committed: "built", gitStatus: "" });
});
