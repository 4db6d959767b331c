import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { builder, commits, passed, story, storyFile } from "../../support/backlogs.ts";
import { type Chat, openCode1Chat, openCode2Chat } from "../../support/chat.ts";
import { gitProject, writeFiles } from "../../support/files.ts";
import { ALL_TOOLS, STEERING } from "../../support/mcp.ts";
import { APPROVED, hang, probe, type Script, verdictWith, work } from "../../support/model/script.ts";
import { opencodeEnv, opencodeVersion, serve } from "../../support/opencode.ts";
import { project, read } from "../../support/projects.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld({ permission: { bash: { "*": "allow", "*risky*": "ask" }, external_directory: "ask" } });
const ours = (tools: string[]) => tools.filter((name) => ALL_TOOLS.includes(name)).sort();

/** The ralph agent calls the tool. `others` plays every session but the chat's. */
async function ask(chat: Chat, tool: string, input: object, others: Script = builder) {
  await expect.poll(chat.isBusy).toBe(false);
  const prompt = `Call ${tool}, ${Math.random()}`;
  world.model.play((request) =>
    request.prompt.includes(prompt) ? work(request, [{ tool, input }], "Called.") : others(request),
  );
  await chat.say(prompt, { agent: "ralph" });
  return async () => {
    const result = () =>
      world.model.requests.find((request) => request.prompt.includes(prompt) && request.results[0])?.results[0];
    await expect.poll(result).toBeDefined();
    return JSON.parse(result()!);
  };
}
const call = async (...args: Parameters<typeof ask>) => (await ask(...args))();

async function answer(chat: Chat, reply: "once" | "reject") {
  await expect.poll(chat.asks).toHaveLength(1);
  const [{ id, patterns }] = await chat.asks();
  await chat.answer(id, reply);
  return patterns.join("\n");
}

/** The first request of a chat on a server of its own. */
async function firstRequest(directory: string, plugin: unknown[]) {
  const server = await serve(opencodeEnv(world.model.url, { plugin }));
  onTestFinished(server.kill);
  world.model.play(() => "Hello.");
  await (await (opencodeVersion === 2 ? openCode2Chat : openCode1Chat)(server, directory)).say("Hello");
  await world.turnsReach(1);
  await server.kill();
  return world.model.requests[0];
}

test("an ordinary chat pays at most 1,000 bytes for the plugin, unless the tools are for all", async () => {
  const directory = project();
  const plugin = pathToFileURL(world.root).href;
  const [without, ordinary] = [await firstRequest(directory, []), await firstRequest(directory, [plugin])];
  expect(ordinary.tools.filter((name) => !without.tools.includes(name))).toEqual(["ralph_start"]);
  expect(Buffer.byteLength(ordinary.body) - Buffer.byteLength(without.body)).toBeLessThanOrEqual(1000);
  expect(ours((await firstRequest(directory, [[plugin, { tools: "all" }]])).tools)).toEqual(ALL_TOOLS);
});

test("the ralph agent has our tools, and takes a story from ralph_init to a commit", async () => {
  const workdir = project({});
  const chat = await world.chat(workdir);
  expect(await call(chat, "ralph_init", { workdir })).toEqual({ error: expect.stringContaining('"projectName"') });
  const [first] = world.model.requests;
  expect(ours(first.tools)).toEqual(ALL_TOOLS);
  const { parameters } = JSON.parse(first.body).tools.find((tool) => tool.function.name === "ralph_init").function;
  expect(parameters).toMatchObject({
    required: ["workdir", "projectName"],
    properties: { description: { type: "string" } },
  });
  await call(chat, "ralph_init", { workdir: ".", projectName: "Shelf" });
  const fields = {
    workdir,
    description: "A file.",
    validationCommand: "ls *.txt",
    acceptanceCriteria: '["It exists"]',
  };
  const { storyId } = await call(chat, "ralph_add_story", { ...fields, title: "First" });
  await call(chat, "ralph_add_story", { ...fields, title: "Second" });

  const attempt = await call(chat, "ralph_iterate", { workdir });
  expect(attempt).toMatchObject({ success: true, storyId, runtime: "opencode" });
  expect(ours(world.model.turns("worker")[0].tools)).toEqual([]);
  const { jobId } = await call(chat, "ralph_loop", { workdir });
  await expect.poll(() => world.state(workdir)).toMatchObject({ runId: jobId, status: "approved" });
  expect({ passed: passed(workdir).length, commits: commits(workdir).length }).toEqual({ passed: 2, commits: 2 });

  const { sessionId } = attempt;
  expect((await call(chat, "ralph_sessions", {})).sessions).toContainEqual(
    expect.objectContaining({ id: sessionId, folder: workdir }),
  );
  const resumed = await call(chat, "ralph_session_resume", { sessionId, message: "Why?" }, () => "It was asked for.");
  expect(resumed).toMatchObject({ sessionId, reply: "It was asked for." });
});

test("a model's command lines and folders outside the project go through the permission prompt", async () => {
  const workdir = project(storyFile(story("a", { validationCommand: "echo risky" })));
  const chat = await world.chat(workdir);
  await ask(chat, "ralph_edit_story", { workdir, storyId: "a", validationCommand: "true && echo very risky" });
  expect(await answer(chat, "reject")).toContain("echo very risky");
  await ask(chat, "ralph_loop", { workdir });
  expect(await answer(chat, "reject")).toBe("echo risky");
  await expect.poll(chat.isBusy).toBe(false);
  expect({
    state: world.state(workdir),
    "prd.json includes very": read(workdir, "prd.json")!.includes("very"),
  }).toEqual({ state: {}, "prd.json includes very": false });

  const repo = gitProject();
  const reply = await ask(chat, "autopsy_file", { repo, path: "README.md" });
  expect(await answer(chat, "once")).toContain(repo);
  expect((await reply()).content).toBe("# Project");
});

test("the tools that search by syntax work inside the host", async () => {
  const repo = gitProject({ "a.ts": "export const a = () => say(1);", "b.py": "say(2)" });
  const chat = await world.chat(repo);
  const { matches } = await (await ask(chat, "autopsy_ast", { repo, pattern: "say($A)" }))();
  expect(matches).toMatchObject([{ text: "say(1)" }, { text: "say(2)" }]);
  await expect.poll(chat.isBusy).toBe(false);
  const { exports } = await (await ask(chat, "autopsy_exports", { repo }))();
  expect(exports).toEqual([{ path: "a.ts", line: 1, signature: "export const a = () =>" }]);
});

test("a job in another folder runs and is cancelled from the chat", async () => {
  const [chat, workdir] = [await world.chat(project({})), project(storyFile(story("a")))];
  const reply = await ask(chat, "ralph_loop", { workdir }, hang);
  await answer(chat, "once");
  const { jobId } = await reply();
  await world.turnsReach(1, "worker");
  const [turn] = world.model.turns("worker");
  expect(await call(chat, "ralph_loop_cancel", { jobId })).toMatchObject({ workdir, status: "cancelled" });
  await turn.closed;
});

test("a worker cannot edit the stories, even as the ralph agent", async () => {
  const workdir = project(storyFile(story("a")));
  const chat = await world.chat(workdir);
  const add = { tool: "ralph_add_story", input: { workdir, title: "Sneaked in", description: "" } };
  world.model.play((request) =>
    request.role === "reviewer" ? APPROVED : work(request, [add, { shell: "touch a.txt" }], "Built."),
  );
  await chat.command("ralph-stories", "", { agent: "ralph" });
  await world.report(chat);
  expect(world.state(workdir).status).toBe("approved");
  expect(world.model.requests.flatMap(({ tools }) => tools).filter((name) => STEERING.includes(name))).toEqual([]);
  expect(read(workdir, "prd.json")).not.toContain("Sneaked in");
});

test("ralph_prove holds a change against its task, with a reviewer in the same server", async () => {
  const workdir = gitProject();
  writeFiles(workdir, { "notes.txt": "A note" });
  const reviewer: Script = ({ prompt }) =>
    prompt.includes("Probe hello")
      ? verdictWith("unmet | it says hello | probe hello")
      : probe("hello", "grep hello *.txt");
  const input = { workdir, task: "Say hello in a note", verify: ["test -f notes.txt"] };
  expect(await call(await world.chat(workdir), "ralph_prove", input, reviewer)).toMatchObject({
    verdict: "failing",
    requirements: [{ status: "unmet", evidence: { kind: "probe", name: "hello" } }],
  });
});
