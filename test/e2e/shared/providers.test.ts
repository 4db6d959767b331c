import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { openCode1Chat, openCode2Chat } from "../../support/chat.ts";
import { git } from "../../support/files.ts";
import { APPROVED, DONE, type Reply, type Script, work } from "../../support/model/script.ts";
import { opencodeEnv, opencodeVersion, serve } from "../../support/opencode.ts";
import { iterationOf, project } from "../../support/projects.ts";
import { spawnRalph } from "../../support/ralph.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld({ permission: { bash: { "rm *": "ask" } } });
const firstThenDone = (reply: Reply) => world.model.play(() => (world.model.requests.length === 1 ? reply : DONE));

test.each([
  ["one a step", 1, []],
  ["several a step", 4, []],
  ["several a step, with --auto", 4, ["--auto"]],
])("a call that is repeated, %s, stops the turn, and the next is told why", async (_name, count, flags) => {
  const calls = Array(count).fill({ read: "README.md" });
  world.model.play((request) => (iterationOf(request) === 1 ? { calls } : DONE));
  const { code, stdout } = await world.attached(project(), "Work", "--no-review", ...flags);
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: expect.stringContaining("turn stopped: the call `read README.md` was repeated"),
  });
  expect(world.model.requests.at(-1)!.prompt).toMatch(/It was stopped: .* with the same result/);
});

test("two asks in one step are both refused, and the iteration goes on", async () => {
  firstThenDone({ calls: [{ shell: "rm a" }, { shell: "rm b" }] });
  const directory = project();
  const { code, stdout } = await world.attached(directory, "Work", "--no-review");
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringMatching(/DONE:(?=[^]*rm a)(?=[^]*rm b)/) });
  expect(world.state(directory).iterations).toBe(1);
  expect(world.model.requests[1].body).toContain("nobody is here to approve");
});

test.each<[string, Reply]>([
  ["a tool call that is cut off", { calls: [{ write: "a.txt", content: "A long text" }], cutOff: true }],
  ["an error after HTTP 200", { text: DONE, streamError: { message: "Upstream error" } }],
])("%s costs no iteration", async (_name, reply) => {
  firstThenDone(reply);
  const { code, json } = await world.attached(project(), "Work", "--no-review", "--json");
  expect({ code, iterations: json.iterations, requests: world.model.requests.length }).toEqual({
    code: 0,
    iterations: 1,
    requests: 2,
  });
});

test.each([
  [429, "insufficient_quota", "You exceeded your current quota", "Add credit"],
  [503, "model_not_found", "The model `main` does not exist", "Check the model's name"],
  [402, undefined, "Insufficient credits", "Add credit"],
])("%i %s pauses before the host's first retry", async (status, code, message, remedy) => {
  world.model.play(() => ({ status, code, message }));
  const { json } = await world.attached(project(), "Work", "--json");
  expect(json).toMatchObject({ reason: "provider", detail: expect.stringMatching(`^${message}.*${remedy}`) });
  expect(world.model.requests).toHaveLength(1);
});

/** A model that needs the usual tools, and whose reviewer tries to write. Permission rules never see the last command. */
const freeModel: Script = (request) => {
  const usual = [opencodeVersion === 1 ? "bash" : "shell", "edit", "glob", "grep", "read"];
  if (!usual.every((name) => request.tools.includes(name)))
    return {
      status: 403,
      code: "FreeTierError",
      message: "OpenCode's free tier can only be used from within OpenCode",
    };
  if (request.role === "worker") return work(request, [{ write: "work.txt", content: "work" }], DONE);
  const writes = [{ write: "a.txt", content: "x" }, { shell: "touch b.txt" }, { shell: "cd . > README.md" }];
  return work(request, [{ read: "README.md" }, ...writes], APPROVED);
};

test.each([true, false])("a free model reviews and cannot write (plugin installed: %s)", async (installed) => {
  world.model.play(freeModel);
  const [directory, args] = [project(), ["Work", "--auto", "--json"]];
  const { json } = await (installed
    ? world.attached(directory, ...args)
    : spawnRalph(world.root, opencodeEnv(world.model.url), directory, args).ended);
  expect(json).toMatchObject({ status: "approved" });
  expect(git(directory, "status", "--short")).toBe("?? work.txt");
  expect(world.model.requests.at(-1)!.results).toEqual(
    ["# Project", "read-only", "read-only", "read-only"].map((text) => expect.stringContaining(text)),
  );
});

test("HTTP_PROXY without NO_PROXY keeps neither the slash command nor the executable from working", async () => {
  const proxy = createServer((_request, response) => response.writeHead(502).end()).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  onTestFinished(() => void proxy.close());
  const HTTP_PROXY = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const server = await serve({
    ...opencodeEnv(world.model.url, { plugin: [pathToFileURL(world.root).href] }),
    HTTP_PROXY,
  });
  onTestFinished(server.kill);
  const chat = await (opencodeVersion === 1 ? openCode1Chat : openCode2Chat)(server, project());
  await chat.command("ralph-help");
  await expect.poll(chat.notices).toContain("/ralph-loop");

  world.model.play(() => DONE);
  expect((await world.spawn(project(), ["Work", "--no-review"], { env: { HTTP_PROXY } }).ended).code).toBe(0);
});

test("doctor names the models that do not exist, and quotes git when it refuses the folder", async () => {
  const directory = project({ ".opencode/ralph.json": '{"reviewModel": "mock/typo", "lightModel": "mock/other"}' });
  const env = { ...opencodeEnv(world.model.url, { model: "mock/gone" }), GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" };
  const { code, stdout } = await spawnRalph(world.root, env, directory, ["doctor"]).ended;
  expect(stdout).toMatch(/FAIL +git .*dubious ownership.*safe\.directory/);
  expect(stdout).toMatch(/FAIL +models +OpenCode has no model mock\/gone, mock\/typo\. /);
  expect(code).toBe(1);
});
