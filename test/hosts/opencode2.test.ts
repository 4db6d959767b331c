import { execFile, execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { builder, passed, story, storyFile } from "../support/backlogs.ts";
import { type Chat, openCode2Chat } from "../support/chat.ts";
import { writeFiles } from "../support/files.ts";
import { APPROVED, DONE, hang, work } from "../support/model/script.ts";
import { opencodeEnv, serve } from "../support/opencode.ts";
import { CHECK, fix, gate, isAlive, iterationOf, progress, project, read, taskOf } from "../support/projects.ts";
import { spawnRalph } from "../support/ralph.ts";
import { inTerminal } from "../support/tmux.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ permission: { bash: { "*": "allow", "echo risky*": "ask", "echo forbidden*": "deny" } } });
const roles = () => world.model.requests.map(({ role }) => role);
const settled = (chat: Chat) => expect.poll(chat.isBusy).toBe(false);
const post = async (chat: Chat, route: string, body: object) =>
  (await world.server()).request("POST", `/api/session/${chat.id}/${route}`, "/", body);

/** Has the model answer a message, which shows that nothing else was waiting to be sent. */
async function expectNothingPending(chat: Chat) {
  world.model.play(() => "Hello.");
  await chat.say("Hi");
  await world.turnsReach(1);
  await settled(chat);
  expect(world.model.requests.map(({ prompt }) => prompt)).toEqual(["Hi"]);
}

test("a session with an active /goal is refused, and one whose goal is paused is not", async () => {
  const directory = project();
  world.model.play((request) => (request.role === "worker" ? DONE : hang(request)));
  const chat = await world.chat(directory);
  await chat.command("goal", "Tidy up");
  await world.turnsReach(1);
  await chat.command("ralph-loop", "Work");
  await chat.interrupt();
  await expect.poll(chat.notices).toMatch(/active \/goal.*\/goal pause/);
  expect((await world.ralph(directory, "runs", "--json")).json).toEqual([]);

  await chat.command("ralph-loop", "Work --no-review");
  expect(await world.report(chat)).toMatch(/^DONE:/m);
});

test("a /goal that is set during a check, and is still active at the next turn, pauses the run", {
  tags: "wide",
}, async () => {
  const directory = project();
  world.model.play((request) => (request.role === "worker" ? progress(request, DONE) : "Not yet."));
  const chat = await world.chat(directory);
  const check = "test ! -f notes.txt || { touch .git/checking; until test -f .git/go; do sleep 0.1; done; false; }";
  await chat.command("ralph-loop", `Work --verify '${check}'`);
  await expect.poll(() => read(directory, ".git/checking")).toBe("");
  world.model.play(hang);
  await chat.command("goal", "Tidy up");
  await world.turnsReach(1);
  writeFiles(directory, { ".git/go": "" });
  await expect.poll(() => world.state(directory).detail).toContain("active /goal");
  expect({ status: world.state(directory).status, roles: roles() }).toEqual({ status: "paused", roles: ["chat"] });
  await chat.interrupt();
});

test("a manual compaction is not a turn, and notices cause no model call after one", { tags: "wide" }, async () => {
  const directory = project();
  const summary = "## Objective\n- Work\n\n## Work State\n- Begun\n\n## Next Move\n1. Go on";
  world.model.play((request) => (request.role === "worker" ? progress(request, DONE) : summary));
  const chat = await world.chat(directory);
  const check = "test ! -f notes.txt || { touch .git/checking; until test -f .git/go; do sleep 0.1; done; false; }";
  await chat.command("ralph-loop", `Work --max 2 --verify '${check}'`);
  await expect.poll(() => read(directory, ".git/checking")).toBe("");
  await post(chat, "compact", {});
  await expect.poll(chat.transcript).toMatch(/"type":"compaction".{0,200}"status":"completed"/);
  expect(world.state(directory)).toMatchObject({ status: "running", iterations: 1 });
  writeFiles(directory, { ".git/go": "" });
  await world.report(chat);
  expect(world.state(directory)).toMatchObject({ status: "max_reached", iterations: 2 });
  expect(roles()).toEqual(["worker", "worker", "chat", "worker", "worker"]);

  await post(chat, "compact", {});
  await world.turnsReach(2, "chat");
  await settled(chat);
  expect(roles()).toHaveLength(6);
  for (const { body } of world.model.requests) expect(body).not.toContain("\u2063");
});

test("Esc during a check or a review pauses, and no late prompt undoes it", async () => {
  const directory = project();
  const chat = await world.chat(directory);
  async function pressEsc(reports: number) {
    const asked = [...world.model.requests];
    expect(await chat.isBusy()).toBe(true);
    await chat.interrupt();
    await world.report(chat, reports);
    await Promise.all(asked.map(({ closed }) => closed));
    expect(world.model.requests).toEqual(asked);
    await expectNothingPending(chat);
    expect(world.state(directory)).toMatchObject({ status: "paused", reason: "interrupted", iterations: 1 });
  }

  world.model.play((request) => progress(request, DONE));
  await chat.command("ralph-loop", `Work --verify 'test -f notes.txt && echo $$ > .git/pid && exec sleep 600'`);
  await expect.poll(() => read(directory, ".git/pid")).toMatch(/\d\n/);
  await pressEsc(1);
  expect(isAlive(Number(read(directory, ".git/pid")))).toBe(false);

  world.model.play((request) => (request.role === "reviewer" ? hang(request) : fix(request)));
  await chat.command("ralph-loop", "Other work");
  await world.turnsReach(1, "reviewer");
  await pressEsc(2);
});

test("a message typed during a review is answered at once, and so is one that is queued behind notices", {
  tags: "wide",
}, async () => {
  const directory = project();
  const answered = gate();
  world.model.play((request) => {
    if (request.role === "reviewer") return answered.opened.then(() => APPROVED);
    return request.role === "worker" ? fix(request) : "It is going well.";
  });
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Work");
  await world.turnsReach(1, "reviewer");
  await chat.say("How is it going?");
  await expect.poll(chat.transcript).toContain("It is going well.");
  answered.open();
  expect(await world.report(chat)).toMatch(/^DONE:/m);
  await post(chat, "prompt", { text: "Thanks", delivery: "queue" });
  await world.turnsReach(2, "chat");
  expect(roles()).toEqual(["worker", "worker", "reviewer", "chat", "chat"]);
});

test("a turn lasts until its background subagent is done; its cached tokens count, and it gets no tool of ours", async () => {
  const directory = project();
  const chat = await world.chat(directory);
  const helper = {
    tool: "subagent",
    input: { description: "Help", prompt: "Dig", agent: "general", background: true },
  };
  world.model.play(async (request) => {
    if (request.role === "worker") return work(request, [helper], "Waiting.");
    if (request.session === chat.id) return DONE;
    await expect.poll(chat.transcript).toContain("Waiting.");
    await settled(chat);
    return { text: "Dug.", tokens: 5000, cached: 4000 };
  });
  await chat.command("ralph-loop", "Work --no-review");
  await world.report(chat);
  expect(world.state(directory)).toMatchObject({ status: "completed", iterations: 1, tokens: 3 * 120 + 5020 });
  await world.attached(directory, "Work", "--max", "1", "--max-tokens", "1");
  expect(world.model.turns("worker")).toHaveLength(2);
  expect(
    world.model.requests.flatMap(({ tools }) => tools).filter((name) => /^(ralph|autopsy)_|^question$/.test(name)),
  ).toEqual([]);
});

test("in worktrees too, asks are answered and what the agent leaves running is ended", { tags: "wide" }, async () => {
  const directory = project(storyFile(story("a"), story("b")));
  const risky = (id: string) => ({
    shell: `echo risky > ${id}.txt; sleep 600 >/dev/null 2>&1 & echo $! > "${directory}/.git/${id}"`,
  });
  world.model.play((request) =>
    request.role === "worker" && request.results.length === 0 ? { calls: [risky(taskOf(request))] } : builder(request),
  );
  const chat = await world.chat(directory);
  await chat.command("ralph-stories", "--parallel 2 --auto");
  await world.report(chat);
  expect(passed(directory)).toEqual(["a", "b"]);
  for (const id of ["a", "b"]) {
    expect(read(directory, `${id}.txt`)).toBe("risky\n");
    expect(isAlive(Number(read(directory, `.git/${id}`)))).toBe(false);
  }
});

test("reloading OpenCode's config pauses the run at its next step, and stops the turn", { tags: "wide" }, async () => {
  const directory = project();
  const reloaded = gate();
  world.model.play((request) =>
    request.results.length > 0 ? hang(request) : reloaded.opened.then(() => progress(request)),
  );
  const chat = await world.chat(directory);
  await chat.command("ralph-loop", "Work");
  await world.turnsReach(1);
  await (await world.server()).request("POST", "/api/location/reload", directory);
  reloaded.open();
  expect(await world.report(chat)).toContain("OpenCode closed the project");
  await Promise.all(world.model.requests.map(({ closed }) => closed));
  await expectNothingPending(chat);
});

/** A project with a plugin that loads only once `.git/load` exists. */
function projectWithSlowPlugin() {
  const directory = project();
  const [loading, load] = ["loading", "load"].map((name) => JSON.stringify(join(directory, ".git", name)));
  writeFiles(directory, {
    ".opencode/plugins/slow.js": `import { existsSync, writeFileSync } from "node:fs";
      export default { id: "slow", async setup() {
        writeFileSync(${loading}, "");
        while (!existsSync(${load})) await new Promise((resolve) => setTimeout(resolve, 50));
      } };`,
  });
  return directory;
}

test("the executable waits for plugins that take longer to load than OpenCode waits for them", {
  tags: "wide",
}, async () => {
  const directory = projectWithSlowPlugin();
  world.model.play((request) => (request.role === "worker" ? progress(request, DONE) : APPROVED));
  const ralph = await world.attach(directory, "Work", "--json");
  await expect.poll(() => read(directory, ".git/loading")).toBe("");
  // The executable asked first, so it has had this answer too.
  expect((await (await world.server()).request("GET", "/api/agent", directory)).status).toBe(503);
  writeFiles(directory, { ".git/load": "" });
  expect(await ralph.ended).toMatchObject({ code: 0, json: { status: "approved" } });
});

test("plugins that are slow to load again in the middle of a run delay it, and do not pause it", {
  tags: "wide",
}, async () => {
  const directory = projectWithSlowPlugin();
  writeFiles(directory, { ".git/load": "" });
  world.model.play((request) => (request.role === "worker" ? progress(request, DONE) : APPROVED));
  const check = "test -f notes.txt && touch .git/checking && until test -f .git/go; do sleep 0.1; done";
  const ralph = await world.attach(directory, "Work", "--verify", check, "--json");
  await expect.poll(() => read(directory, ".git/checking")).toBe("");
  rmSync(join(directory, ".git/load"));
  await (await world.server()).request("DELETE", "/api/debug/location", directory);
  writeFiles(directory, { ".git/go": "" });
  await expect.poll(() => ralph.output.stderr).toMatch(/OpenCode answered 503.*Trying again/);
  writeFiles(directory, { ".git/load": "" });
  expect(await ralph.ended).toMatchObject({ code: 0, json: { status: "approved" } });
  expect(roles()).toEqual(["worker", "worker", "reviewer"]);
});

test("a check that the user's rules deny starts nothing", async () => {
  const directory = project();
  const start = { tool: "ralph_start", input: { task: "Work", verify: "true; echo forbidden > ran" } };
  world.model.play((request) => work(request, [start], "It was refused."));
  const chat = await world.chat(directory);
  await chat.say("Use a Ralph loop");
  await expect.poll(chat.transcript).toContain("It was refused.");
  expect(world.model.requests[1].results[0]).toMatch(/denied/i);
  expect({ state: world.state(directory), ran: read(directory, "ran") }).toEqual({ state: {}, ran: undefined });
});

function opencodeRun(env: Record<string, string>, cwd: string, message: string) {
  return new Promise<{ code: unknown; output: string }>((resolve) => {
    execFile("opencode", ["run", "--standalone", message], { env, cwd }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    ).stdin?.end();
  });
}

test("`opencode run` points a command to the executable, and stays for a loop that the model starts", {
  tags: "wide",
}, async () => {
  const directory = project();
  const start = { tool: "ralph_start", input: { task: "Fix the sum", verify: CHECK } };
  world.model.play((request) => {
    if (request.role === "chat") return work(request, [start], "Started.");
    return request.role === "reviewer" ? APPROVED : iterationOf(request) === 1 ? DONE : fix(request);
  });
  for (const [message, instead] of [
    ["/ralph-status", "ralph-loop status"],
    ["/ralph-loop Fix the sum", "ralph-loop <task>"],
    ['ralph-loop "Fix the sum"', "ralph-loop <task>"],
  ]) {
    expect(await opencodeRun(world.env, directory, message)).toEqual({
      code: 1,
      output: expect.stringContaining(`Use the executable: ${instead}`),
    });
  }
  expect(roles()).toEqual([]);

  expect((await opencodeRun(world.env, directory, "Use a Ralph loop")).code).toBe(0);
  expect(world.state(directory)).toMatchObject({ status: "approved", iterations: 2 });
  expect((await world.ralph(directory, "report")).stdout).toMatch(/^DONE:[^]*1 file/);
});

test("after kill -9, the background service does not revive the run's turn", { tags: "wide" }, async () => {
  const directory = project();
  const env = opencodeEnv(world.model.url, { plugin: [pathToFileURL(world.root).href] });
  execFileSync("opencode", ["service", "set", "password", "scratch"], { env });
  let service = await serve(env, "--service");
  onTestFinished(() => service.kill());
  const current = { request: (...args) => service.request(...args) };
  const [looping, chatting] = [await openCode2Chat(current, directory), await openCode2Chat(current, directory)];
  world.model.play(hang);
  await looping.command("ralph-loop", "Work");
  await chatting.say("Hello");
  await world.turnsReach(2);
  await service.kill();

  world.model.play(() => "Going on.");
  service = await serve(env, "--service");
  await expect.poll(chatting.transcript).toContain("Going on.");
  await expect.poll(looping.transcript).toMatch(/The server restarted[^]*"type":"idle"/);
  expect(world.model.requests.map(({ session }) => session)).toEqual([chatting.id]);
  await looping.command("ralph-status");
  await expect.poll(looping.notices).toContain("crashed");
});

test("`install` is all that it takes, `doctor` agrees, and a request grows by at most 1,000 bytes", {
  tags: "wide",
}, async () => {
  const [env, directory] = [opencodeEnv(world.model.url), project()];
  const ralph = (...args: string[]) => spawnRalph(world.root, env, directory, args).ended;
  world.model.play(() => "Hello.");
  await opencodeRun(env, directory, "Hi");
  expect((await ralph("install")).code).toBe(0);
  await opencodeRun(env, directory, "Hi");
  const [without, installed] = world.model.requests.map(({ body }) => Buffer.byteLength(body));
  expect(world.model.requests[1].tools).toContain("ralph_start");
  expect(installed - without).toBeLessThanOrEqual(1000);
  expect(await ralph("doctor")).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/ok +opencode .*2\.2\.5 \(OpenCode 2\)\nok +plugin +registered/),
  });

  const server = await serve(env);
  onTestFinished(server.kill);
  const chat = await openCode2Chat(server, directory);
  await chat.command("ralph-help");
  await expect.poll(chat.notices).toContain("/cancel-ralph");
});

test("loaded a second time from the project, it still drives a loop once", { tags: "wide" }, async () => {
  const directory = project();
  const entry = pathToFileURL(join(world.root, "dist/index.js")).href;
  writeFiles(directory, { ".opencode/plugins/ralph.js": `export { default } from "${entry}";\n` });
  world.model.play((request) => (iterationOf(request) === 1 ? progress(request) : DONE));
  const chat = await world.chat(directory);
  await chat.say('ralph-loop "Work" --no-review');
  expect((await world.report(chat)).split("Ralph started")).toHaveLength(2);
  expect(world.model.turns().map(iterationOf)).toEqual([1, 2]);
});

test("the terminal UI shows the status, a toast while the session is busy, and the report", async () => {
  const [env, directory] = [opencodeEnv(world.model.url), project()];
  await spawnRalph(world.root, env, directory, ["install"]).ended;
  world.model.play((request) => (request.role === "reviewer" ? hang(request) : fix(request)));
  const terminal = inTerminal(["opencode", "--standalone"], directory, env);
  onTestFinished(() => void terminal.close());
  const shows = (text: string) => expect.poll(terminal.screen, { interval: 200 }).toContain(text);

  await shows("Build · main");
  terminal.type("/ralph-l");
  await shows("/ralph-loop");
  terminal.type(`oop Fix the sum --verify "${CHECK}"`);
  await shows(`"${CHECK}"`);
  terminal.press("Enter");
  await shows("Ralph #1/20 · reviewing");
  await shows("Asking a reviewer");
  expect(terminal.screen().match(/#1\/20 · reviewing/g)).toHaveLength(2);
  terminal.press("Escape");
  await shows("esc ag");
  terminal.press("Escape");
  await shows("Next: ralph-loop diff · /ralph-resume");
  await shows("Ralph #1/20 · paused (interrupted)");

  const copied = () => JSON.parse(read(env.HOME, ".config/opencode/cli.json")!).plugins;
  expect(copied()).toEqual([pathToFileURL(world.root).href]);
  await spawnRalph(world.root, env, directory, ["uninstall"]).ended;
  expect(copied() ?? []).toEqual([]);
});
