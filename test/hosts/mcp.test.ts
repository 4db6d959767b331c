import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { afterAll, expect, inject, test } from "vitest";
import { fakeToken } from "../autopsy/support.ts";
import { builder, commits, passed, story, storyFile } from "../support/backlogs.ts";
import { codexEnv } from "../support/codex.ts";
import { git, gitProject } from "../support/files.ts";
import { ALL_TOOLS, connect, STEERING } from "../support/mcp.ts";
import { APPROVED, hang, work } from "../support/model/script.ts";
import { startModel } from "../support/model/server.ts";
import { opencodeEnv } from "../support/opencode.ts";
import { gate, isAlive, iterationOf, project, read, taskOf } from "../support/projects.ts";

const { root } = inject("package") as { root: string };
const model = await startModel();
afterAll(model.close);
const onCodex = (env = codexEnv(model.url), ...options: string[]) =>
  connect(root, env, "--runtime", "codex", ...options);

/** A worker that has edited a tracked file and then never answers. */
const halfDone = (request) =>
  request.results.length === 0 ? { calls: [{ shell: "echo half >> README.md" }] } : hang(request);
const isHalfDone = () => expect.poll(() => model.requests.some(({ results }) => results.length > 0)).toBe(true);

test("a client lists exactly our tools and gets a right answer from each", async () => {
  const { call, called, names } = await onCodex();
  expect(await names()).toEqual(ALL_TOOLS);
  const workdir = gitProject({
    "package.json": JSON.stringify({ dependencies: { zod: "^4" } }),
    "src/greet.ts": "export function greet(name: string): string {\n  return say(name); // TODO: shout\n}\n",
    ".env": `TOKEN=${fakeToken()}\n`,
  });

  const repo = pathToFileURL(workdir).href;
  const autopsy = (name: string, input: object = {}) => call(`autopsy_${name}`, { repo, ...input });
  const clone = await autopsy("clone");
  expect(clone).toMatchObject({ files: 4 });
  expect((await autopsy("structure")).entries).toContain("src/greet.ts");
  expect((await autopsy("search", { pattern: "say\\(" })).matches).toMatchObject([{ path: "src/greet.ts", line: 2 }]);
  expect((await autopsy("ast", { pattern: "say($A)" })).matches).toMatchObject([{ text: "say(name)" }]);
  expect((await autopsy("find", { pattern: "*.ts" })).paths).toEqual(["src/greet.ts"]);
  expect((await autopsy("file", { path: "src/greet.ts", startLine: 3 })).content).toBe("}");
  expect((await autopsy("blame", { path: "README.md" })).lines).toMatchObject([{ author: "Test", subject: "Start" }]);
  expect((await autopsy("deps")).manifests).toEqual({ "package.json": { dependencies: ["zod ^4"] } });
  expect((await autopsy("hotspots")).todos).toEqual([{ path: "src/greet.ts", line: 2, text: "TODO: shout" }]);
  expect((await autopsy("stats")).languages).toContainEqual({ language: "TypeScript", files: 1, lines: 3, blank: 0 });
  expect((await autopsy("exports")).exports).toMatchObject([
    { signature: "export function greet(name: string): string" },
  ]);
  expect((await autopsy("secrets")).findings).toMatchObject([{ path: ".env", secret: "********" }]);
  expect(existsSync(clone.path)).toBe(true);
  await autopsy("cleanup");
  expect({ exists: existsSync(clone.path), workdirExists: existsSync(workdir) }).toEqual({
    exists: false,
    workdirExists: true,
  });

  expect(await call("ralph_init", { workdir, projectName: "Shelf" })).toMatchObject({ file: `${workdir}/prd.json` });
  const add = (title: string, more: object) => call("ralph_add_story", { workdir, title, description: title, ...more });
  const { storyId: later } = await add("Later", { validationCommand: "test -f later.txt" });
  const { storyId: first, ...counts } = await add("First", { acceptanceCriteria: '["It says yes"]' });
  expect(counts).toEqual({ totalStories: 2, pendingStories: 2 });
  await call("ralph_edit_story", { workdir, storyId: first, priority: 1, validationCommand: "grep -q yes first.txt" });
  expect(await call("ralph_status", { workdir })).toMatchObject({
    projectName: "Shelf",
    pending: 2,
    nextStory: { id: first },
  });

  model.play((request) => {
    if (request.role !== "worker") return request.role === "reviewer" ? APPROVED : "Because it said no.";
    const shell =
      taskOf(request) === later ? "touch later.txt" : `echo ${iterationOf(request) > 1 ? "yes" : "no"} > first.txt`;
    return work(request, [{ shell }], "Written.");
  });
  const dry = await call("ralph_iterate", { workdir, dryRun: true, model: "other" });
  expect(dry).toMatchObject({ story: { id: first, title: "First" }, model: "other", sandbox: "workspace-write" });
  expect({ prompt: read("/", dry.promptFile), requests: model.requests }).toEqual({
    prompt: expect.stringContaining("It says yes"),
    requests: [],
  });
  const failed = await call("ralph_iterate", { workdir, model: "other" });
  expect(failed).toMatchObject({ success: false, storyId: first, attempt: 1, promptHash: dry.promptHash });
  expect(model.turns().map((turn) => turn.model)).toEqual(["other"]);
  const { cursor } = await call("ralph_cursor", { action: "set", label: "after the failure" });
  const second = await call("ralph_iterate", { workdir });
  expect(second).toMatchObject({ success: true, storyId: first, attempt: 2, jobId: failed.jobId });
  expect(second.commitHash).toBe(git(workdir, "rev-parse", "HEAD"));

  const { jobId } = await call("ralph_loop", { workdir });
  await expect
    .poll(() => call("ralph_loop_status", { jobId }))
    .toMatchObject({ status: "approved", storiesCompleted: 1 });
  expect(passed(workdir)).toEqual([later, first]);
  expect(await call("ralph_loop", { workdir })).toMatchObject({ status: "completed", pending: 0 });

  const { sinceEpoch } = await call("ralph_cursor", { action: "since" });
  expect(sinceEpoch).toBe(cursor.epoch);
  const attempts = async (filter: object) => (await call("ralph_iterations", { workdir, ...filter })).iterations;
  expect(await attempts({ sinceEpoch })).toMatchObject([{ storyId: first }, { storyId: later, jobId }]);
  expect(await attempts({ onlyFailed: true })).toMatchObject([{ codexSessionId: failed.sessionId }]);
  expect((await call("ralph_iterations", { workdir, showPrompt: later })).prompt).toBe(
    model.turns("worker").at(-1)!.prompt,
  );

  const { sessionId } = failed;
  const { sessions, note } = await call("ralph_sessions");
  expect({ sessions: sessions.length, note }).toEqual({ sessions: 5, note: undefined });
  expect(sessions.at(-1)).toMatchObject({ id: sessionId, folder: workdir, model: "other", messageCount: 2 });
  expect(await call("ralph_session_resume", { sessionId, message: "Why?" })).toMatchObject({
    sessionId,
    reply: "Because it said no.",
  });
  expect((await call("ralph_session_show", { sessionId: sessionId.slice(0, 30), ranges: "1...2" })).messages).toEqual([
    { index: 1, role: "assistant", text: "Written." },
    { index: 2, role: "user", text: "Why?" },
  ]);

  expect((await call("ralph_patterns", { pattern: "review-fix" })).steps[0]).toContain("reviewer");
  expect((await call("ralph_worker_prompt", { task: "Read a.ts", lens: "speed" })).prompt).toMatch(
    /Lens: speed[^]*Read a\.ts/,
  );

  expect(await call("ralph_prove", { workdir, base: "HEAD~1", verify: ["test -f later.txt"] })).toMatchObject({
    verdict: "proven",
    findings: [],
  });

  await add("Never", { validationCommand: "false" });
  model.play(hang);
  const doomed = await call("ralph_loop", { workdir });
  await expect.poll(() => model.requests.length).toBe(1);
  expect((await call("ralph_loop", { workdir })).error).toContain(doomed.jobId);
  expect(await call("ralph_loop_cancel", { jobId: doomed.jobId })).toMatchObject({ status: "cancelled" });
  await model.requests[0].closed;
  expect([...called].sort()).toEqual(ALL_TOOLS);
});

test("a job whose server was killed is found by the next one, and goes on with its edits", async () => {
  const env = codexEnv(model.url);
  const workdir = gitProject(storyFile(story("a"), story("b")));
  const first = await onCodex(env);
  model.play(halfDone);
  const { jobId } = await first.call("ralph_loop", { workdir });
  await isHalfDone();
  process.kill(first.pid, "SIGKILL");
  await model.requests.at(-1)!.closed;

  const { call } = await connect(root, env);
  await expect
    .poll(() => call("ralph_loop_status"))
    .toMatchObject({ jobs: [{ jobId, workdir, status: "paused", reason: "crashed" }] });
  expect((await call("ralph_loop_status", { jobId })).next).toMatch(/ralph_loop .*my project/);
  model.play(builder);
  expect(await call("ralph_loop", { workdir })).toMatchObject({ jobId, resumed: true });
  await expect.poll(async () => (await call("ralph_loop_status", { jobId })).status).toBe("approved");
  expect(commits(workdir)).toEqual([expect.stringMatching(/README.md a.txt/), expect.stringContaining("b.txt")]);
});

test("a client that leaves or gives up a call pauses the job, and another process can cancel it", async () => {
  const env = codexEnv(model.url);
  const workdir = gitProject(storyFile(story("a")));
  const [first, second, third] = [await onCodex(env), await onCodex(env), await onCodex(env)];
  model.play(halfDone);
  const { jobId } = await first.call("ralph_loop", { workdir });
  const status = () => third.call("ralph_loop_status", { jobId });
  await isHalfDone();
  await first.client.close();
  await expect.poll(() => isAlive(first.pid)).toBe(false);
  expect(await status()).toMatchObject({ status: "paused", reason: "interrupted", detail: "the MCP client shut down" });

  model.play(halfDone);
  const giveUp = new AbortController();
  const attempt = second.call("ralph_iterate", { workdir }, giveUp.signal);
  await isHalfDone();
  giveUp.abort();
  await expect(attempt).rejects.toThrow();
  await expect.poll(status).toMatchObject({ status: "paused", detail: "the call was cancelled" });

  model.play(halfDone);
  await second.call("ralph_loop", { workdir });
  await isHalfDone();
  expect(await third.call("ralph_loop_cancel", { jobId, pause: true })).toMatchObject({ status: "paused" });
  expect(await third.call("ralph_loop_cancel", { jobId })).toMatchObject({ status: "cancelled" });
  expect((await third.call("ralph_loop", { workdir })).error).toContain("uncommitted edits: README.md");
});

test("ralph_iterate gives a story up after its attempts, and does not pick it again", async () => {
  const workdir = gitProject(storyFile(story("a", { validationCommand: "false" }), story("b")));
  const { call } = await onCodex(undefined, "--attempts", "1", "--no-review");
  model.play(builder);
  expect(await call("ralph_iterate", { workdir })).toMatchObject({
    storyId: "a",
    result: expect.stringMatching(/^given up/),
  });
  expect((await call("ralph_iterate", { workdir, dryRun: true })).story.id).toBe("b");
  expect(await call("ralph_iterate", { workdir })).toMatchObject({ storyId: "b", success: true });
});

test("a run's worker is neither offered nor given the tools that steer", async () => {
  const { names, call } = await onCodex({ ...codexEnv(model.url), RALPHPROOF_WORKER: "1" }, "--commands");
  expect(await names()).toEqual(ALL_TOOLS.filter((name) => !STEERING.includes(name)));
  const workdir = gitProject();
  expect((await call("ralph_init", { workdir, projectName: "x" })).error).toContain("no tool");
  expect(read(workdir, "prd.json")).toBeUndefined();
});

test.each([1, 2])("the session tools reach OpenCode %i through a server of their own", async (version) => {
  const workdir = project(storyFile(story("a")));
  const { call } = await connect(root, opencodeEnv(model.url, {}, version), "--no-review");
  model.play((request) => (request.role === "chat" ? "It was asked for." : builder(request)));
  const { sessionId, success } = await call("ralph_iterate", { workdir });
  expect(success).toBe(true);
  const date = new Date().toLocaleDateString("sv").replaceAll("-", "/");
  const { sessions, note } = await call("ralph_sessions", { date });
  expect(note).toBeUndefined();
  expect(sessions).toMatchObject([{ id: sessionId, runtime: "opencode", folder: workdir, messageCount: 2 }]);
  expect(await call("ralph_session_resume", { sessionId, message: "Why?" })).toMatchObject({
    sessionId,
    reply: "It was asked for.",
  });
  const { messages } = await call("ralph_session_show", { sessionId: sessionId.slice(0, 12), ranges: "1...3" });
  expect(messages.map(({ text }) => text)).toEqual(["Built it.", "Why?", "It was asked for."]);
});

test("no call outlasts the client's time limit, and one made again gets the result of the same work", async () => {
  const { call } = await onCodex({ ...codexEnv(model.url), RALPH_MCP_TIMEOUT: "3" }, "--commands");
  const workdir = gitProject(storyFile(story("a"), story("b")));
  const worker = gate();
  model.play((request) => worker.opened.then(() => builder(request)));
  expect(await call("ralph_iterate", { workdir })).toEqual({
    status: "running",
    next: expect.stringContaining("again"),
  });
  await expect.poll(() => model.requests.length).toBe(1);
  const [{ jobId }] = (await call("ralph_loop_status")).jobs;
  expect(await call("ralph_wait", { jobId, seconds: 600 })).toMatchObject({ status: "running" });
  worker.open();
  await expect.poll(() => call("ralph_iterate", { workdir })).toMatchObject({ storyId: "a", success: true });
  expect(model.turns("worker")).toHaveLength(1);
});
