import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { processesOf } from "../../faults/processes.ts";
import { builder, commits, story, storyFile } from "../../support/backlogs.ts";
import { git, scratch, writeFiles } from "../../support/files.ts";
import { APPROVED, DONE, hang, work } from "../../support/model/script.ts";
import { fixSum, reviewSum } from "../../support/probed-sum.ts";
import { BROKEN_SUM, CHECK, FIX, fix, isAlive, iterationOf, progress, project, read } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
const EDIT_FOR_EVER = "echo $$ > .git/pid; while true; do echo x >> growing.txt; sleep 0.1; done";
const editor = async (directory: string) => {
  await expect.poll(() => read(directory, "growing.txt")).toBeDefined();
  return Number(read(directory, ".git/pid"));
};

test("the executable starts a server of its own, streams plain lines, and works outside git on a task from standard input", async () => {
  const directory = join(scratch(), "plain folder");
  writeFiles(directory, BROKEN_SUM);
  const task = "---\nFix `sum`; it's $(broken)\n";
  world.model.play((request) =>
    request.role === "reviewer"
      ? APPROVED
      : work(request, [FIX, { shell: "sleep 600 >/dev/null 2>&1 & echo $! > pid" }], `\x07\x1b[31mRed\n${DONE}`),
  );
  const stateFile = join(scratch(), "new/state.json");
  const { code, stdout } = await world.spawn(
    directory,
    ["--prompt-file", "-", "--verify", CHECK, "--state", stateFile],
    { input: task },
  ).ended;
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /^Ralph started · 20 iterations[^]*> write .*sum\.mjs[^]*\n {2}Red\n[^]*\nDONE: `node --test` passed; the reviewer approved\./,
  );
  expect(stdout.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(world.model.turns().map(({ role }) => role)).toEqual(["worker", "reviewer"]);
  expect(JSON.parse(read(stateFile, "")!)).toMatchObject({ status: "approved", prompt: task });
  expect(isAlive(Number(read(directory, "pid")))).toBe(false);
  expect({
    ".git/HEAD": read(directory, ".git/HEAD"),
    ".opencode/ralph-loop.local.md": read(directory, ".opencode/ralph-loop.local.md"),
  }).toEqual({
    ".git/HEAD": undefined,
    ".opencode/ralph-loop.local.md": undefined,
  });
});

test("Ctrl-C pauses with 130, and OpenCode can resume and cancel a shell's run", async () => {
  const directory = project();
  world.model.play(hang);
  const first = await world.attach(directory, "Work", "--no-review");
  await world.turnsReach(1);
  first.child.kill("SIGINT");
  expect(await first.ended).toMatchObject({
    code: 130,
    stdout: expect.stringContaining("NOT DONE: paused, interrupted."),
  });
  await world.model.requests[0].closed;

  const chat = await world.chat(directory);
  const second = await world.attach(directory, "resume");
  await world.turnsReach(2);
  await chat.command("ralph-pause");
  expect((await second.ended).code).toBe(4);
  world.model.play(() => DONE);
  await chat.command("ralph-resume");
  await world.report(chat);
  expect(world.model.turns().map(({ session, header }) => [session, header])).toEqual([
    [chat.id, "[Ralph worker · iteration 3/20]"],
  ]);

  world.model.play(hang);
  const third = await world.attach(directory, "Other work");
  await world.turnsReach(1);
  await chat.command("cancel-ralph");
  expect((await third.ended).code).toBe(130);
});

test("kill -9 of the executable in a turn or a probe leaves no orphan, and resume keeps the task, spending and probes", async () => {
  const directory = project();
  world.model.play((request) =>
    iterationOf(request) === 1 ? progress(request) : work(request, [{ shell: EDIT_FOR_EVER }], "Never."),
  );
  const { child } = world.spawn(directory, ["The first task", "--auto", "--notify", "cat > .git/notified"]);
  const pid = await editor(directory);
  child.kill("SIGKILL");
  await expect.poll(() => isAlive(pid)).toBe(false);
  await expect.poll(() => read(directory, ".git/notified")).toContain('"reason":"crashed"');
  git(directory, "clean", "-fdxq", "-e", "node_modules", "-e", "package*.json");
  const { json: crashed } = await world.ralph(directory, "status", "--json");
  expect(crashed).toMatchObject({ status: "paused", reason: "crashed", iterations: 2 });
  expect(crashed.tokens).toBeGreaterThanOrEqual(240);

  const hangIfAsked = 'test -z "$PROBE_HANGS" || sleep 86399';
  world.model.play((request) => (request.role === "reviewer" ? reviewSum(request, hangIfAsked) : fixSum(request)));
  const probing = world.spawn(directory, ["resume"], { env: { PROBE_HANGS: "1" } });
  const findSleepers = () => processesOf(world.env.HOME).filter(({ command }) => command.includes("sleep 86399"));
  await expect.poll(() => findSleepers().map(({ command }) => command)).toContain("sleep 86399");
  probing.child.kill("SIGKILL");
  await expect.poll(findSleepers).toEqual([]);

  const { code, json } = await world.ralph(directory, "resume", "--json");
  const tokens = crashed.tokens + world.model.requests.length * 120;
  expect({ code, json }).toMatchObject({ code: 0, json: { runId: crashed.runId, iterations: 4, tokens } });
  const turns = world.model.turns();
  expect(turns[0].prompt).toContain("The first task");
  expect(turns.map(({ role, prompt }) => ({ role, seesProbe: prompt.includes("### Probe") }))).toEqual([
    { role: "worker", seesProbe: false },
    { role: "reviewer", seesProbe: false },
    { role: "reviewer", seesProbe: true },
    { role: "worker", seesProbe: true },
    { role: "reviewer", seesProbe: true },
  ]);
});

test("after kill -9 of an attached executable its turn on the server is stopped", { tags: "wide" }, async () => {
  const directory = project();
  world.model.play((request) => work(request, [{ shell: EDIT_FOR_EVER }], "Never."));
  const { child } = await world.attach(directory, "Work");
  const pid = await editor(directory);
  child.kill("SIGKILL");
  await expect.poll(() => isAlive(pid)).toBe(false);
  await expect.poll(() => world.state(directory)).toMatchObject({ status: "paused", reason: "crashed" });
});

test("after kill -9 of an attached server its subagent's command is ended, and the user's own is not", {
  tags: "wide",
}, async () => {
  const [directory, theirs] = [project(), project()];
  world.model.play((request) =>
    work(request, [request.role === "worker" ? { subagent: "Edit" } : { shell: EDIT_FOR_EVER }], "Never."),
  );
  const { ended } = await world.attach(directory, "Work");
  await (await world.chat(theirs)).say("Edit");
  const [ours, users] = [await editor(directory), await editor(theirs)];
  onTestFinished(() => void process.kill(users, "SIGKILL"));
  await world.killServer();
  expect((await ended).code).toBe(4);
  await expect.poll(() => isAlive(ours)).toBe(false);
  expect(isAlive(users)).toBe(true);
});

test("after kill -9 the commit that a story's agent had made is folded into the story's own", {
  tags: "wide",
}, async () => {
  const directory = project(storyFile(story("a")));
  writeFiles(directory, { "mine.txt": "Untracked\n" });
  const wip = { shell: "touch wip.txt; git add -A; git commit -qm Wip" };
  world.model.play((request) => (request.results.length === 0 ? { calls: [wip] } : hang(request)));
  const { child } = await world.attach(directory, "stories", "run");
  await expect.poll(() => world.model.requests).toHaveLength(2);
  child.kill("SIGKILL");
  await expect.poll(() => world.state(directory)).toMatchObject({ reason: "crashed" });
  world.model.play(builder);
  expect((await world.attached(directory, "resume")).code).toBe(0);
  expect(commits(directory)).toEqual(["a: Build a: a.txt wip.txt"]);
});

test("after kill -9 of the host no orphan edits on, nothing revives, and a new task is a new run", {
  tags: "wide",
}, async () => {
  const directory = project();
  const elsewhere = project();
  world.model.play((request) =>
    request.prompt.includes("Old task") ? work(request, [{ shell: EDIT_FOR_EVER }], "Never.") : hang(request),
  );
  await (await world.chat(directory)).command("ralph-loop", "Old task");
  const pid = await editor(directory);
  const attached = await world.attach(elsewhere, "Attached task", "--json", "--no-state");
  await world.turnsReach(2);
  await world.killServer();
  expect(await attached.ended).toMatchObject({ code: 4, json: { status: "paused", reason: "crashed" } });
  await expect.poll(() => isAlive(pid)).toBe(false);
  await expect.poll(() => world.state(directory)).toMatchObject({ status: "paused", reason: "crashed" });

  world.model.play((request) => (request.role === "chat" ? "Hello." : fix(request)));
  const chat = await world.chat(directory);
  await chat.say("Hi");
  await world.turnsReach(1);
  await expect.poll(chat.isBusy).toBe(false);
  await chat.command("ralph-loop", "New task --no-review");
  await world.report(chat);
  expect(world.model.requests.some(({ body }) => body.includes("Old task"))).toBe(false);
  expect((await world.ralph(directory, "runs", "--json")).json).toMatchObject([
    { prompt: "New task", status: "completed", iterations: 1 },
    { prompt: "Old task", status: "paused", reason: "crashed" },
  ]);
});
